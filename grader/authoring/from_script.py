"""An exercise from a teacher's notebook or script: its variables, or the whole program."""

import ast
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from grader.authoring.new import build_problem, entry, functions_in, write_exercises
from grader.authoring.record import read_python
from grader.config import Limits
from grader.errors import InputError
from grader.sandbox.linux.sandbox import Sandbox
from grader.submission.read import read_submission

_NOT_FOR_GRADING = {"IPython", "otter", "turtle"}
_PLOTTING = {"matplotlib", "seaborn"}


def is_a_script(solution: Path) -> bool:
    """A notebook, or a file that asks for no function."""
    return solution.suffix.lower() == ".ipynb" or not functions_in(read_python(solution)[1])


def from_script(solution: Path, folder: Path, progress: Callable[[str], object]) -> list[Path]:
    draft = _Draft(solution)
    with Sandbox(confined=False) as sandbox:  # the teacher's own code
        while (
            problem := build_problem(draft.text(), sandbox, None, solution.parent)
        ) and draft.drop_named_in(problem):
            progress(f"Left out: {problem.partition(';')[0]}")
    if problem:
        progress(f"It does not build yet: {problem}")
    paths = write_exercises(folder, {solution.stem: draft.text()})
    for name in draft.data:
        if not (folder / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(solution.parent / name, folder / name)
    return paths


class _Draft:
    def __init__(self, solution: Path) -> None:
        self._solution = solution
        self._code = _code(solution)
        tree = ast.parse(self._code)
        nodes = list(ast.walk(tree))
        modules = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
        modules |= {node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)}
        modules = {name.partition(".")[0] for name in modules} - sys.stdlib_module_names - _NOT_FOR_GRADING
        texts = {
            node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)
        }
        self.data = sorted(
            name for name in (*texts, *(f"{each}.py" for each in modules)) if self._lies_beside(name)
        )
        self._packages = sorted(name for name in modules if name and f"{name}.py" not in self.data)
        names = [getattr(node, "id", None) or getattr(node, "attr", None) for node in nodes]
        self._reads, self._arguments = names.count("input"), "argv" in names
        targets = [target for s in tree.body if isinstance(s, ast.Assign) for target in s.targets]
        assigned = [
            node.id
            for target in targets
            for node in ast.walk(target)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        ]
        is_program = (
            self._reads or self._arguments or (solution.suffix.lower() != ".ipynb" and "print" in names)
        )
        self._variables = [] if is_program else [name for name in dict.fromkeys(assigned) if name[0] != "_"]

    def drop_named_in(self, problem: str) -> bool:
        """Such as a model or a figure, which cannot be compared."""
        named = [name for name in self._variables if f"`{name}`" in problem]
        self._variables = [name for name in self._variables if name not in named]
        return bool(named)

    def text(self) -> str:
        lines = [entry("title", self._solution.stem.replace("_", " ").capitalize())]
        lines += [entry("signature", "\n".join(self._variables))] if self._variables else ["output: words"]
        lines += [f"packages: [{', '.join(self._packages)}]"] if self._packages else []
        lines += [f"data: {self.data}"] if self.data else []
        lines += ["figure: [data]"] if _PLOTTING & set(self._packages) and not self._variables else []
        lines += [entry("reference", self._code), "tests:"]
        for name in self._variables:
            lines += [f"  - name: '`{name}`'", f"    call: {name}"]
        if not self._variables:
            lines += ["  - name: Allerlei invoer", "    given:"]
            lines += [f"      stdin: lists(integers(1, 20), size={self._reads})"]
            lines += ["      argv: lists(integers(1, 20), size=1)"] if self._arguments else []
        return "\n".join(lines) + "\n"

    def _lies_beside(self, name: str) -> bool:
        is_plain = len(name) < 200 and name.isprintable() and not name.startswith(("/", ".."))
        return is_plain and (self._solution.parent / name).is_file()


def _code(solution: Path) -> str:
    """Without the lines that only a notebook can run."""
    (source,) = read_submission(solution, Limits()).sources
    lines = [
        line for line in source.text.split("\n") if not (source.is_notebook and line.startswith(("%", "!")))
    ]
    code = "\n".join(lines).strip("\n")
    try:
        ast.parse(code)
    except (SyntaxError, ValueError) as error:
        raise InputError(f"{solution} is not plain Python: {error}") from None
    if source.defect:
        raise InputError(f"{solution} holds no Python code")
    return code
