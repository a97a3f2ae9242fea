"""The checks on an exercise with `student_tests` that need no code to run."""

import keyword
import sys
from collections.abc import Iterator
from importlib.util import find_spec

from grader.errors import Problem
from grader.exercise.model import Exercise
from grader.snippet import Snippet

_KEYS_WITHOUT_EFFECT = (
    *("tests", "examples", "check", "forbid", "require", "tolerance", "relative_tolerance"),
    *("list_for_tuple", "result_order", "arguments", "output", "figure"),
)
_TAKEN_NAMES = ("pytest", "py", "pluggy", "conftest", "grader")


def student_tests_problems(exercise: Exercise, module: Snippet) -> Iterator[Problem]:
    """Ask this before the shared settings are added, since those may be meant for other exercises."""
    name = module.text
    if not name.isidentifier() or keyword.iskeyword(name):
        yield module.problem(
            f"`{name}` cannot be imported; write the module's name without `.py`, like `kort`"
        )
    elif name in sys.stdlib_module_names or name in _TAKEN_NAMES or name.startswith("test_"):
        yield module.problem(f"Python or pytest has its own use for the name `{name}`; choose another")
    if exercise.file and exercise.file.rpartition("/")[2] == f"{name}.py":
        yield module.problem(f"`file` is the student's test file, not the module; write `test_{name}.py`")
    if not exercise.mistakes:
        yield module.problem("`student_tests` earns a point for each of `mistakes`; add at least one")
    for key in _KEYS_WITHOUT_EFFECT:
        if getattr(exercise, key) not in (None, ()):
            yield module.problem(f"`{key}` has no effect with `student_tests`; remove it")
    if find_spec("pytest") is None:
        yield module.problem(
            "`student_tests` needs pytest; install it with pip in the environment that grader runs in"
        )
