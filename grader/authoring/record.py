"""Runs a teacher's test file on their solution in the sandbox, with the recorder."""

import ast
import sys
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

import msgspec

from grader import files
from grader.authoring.recorder.model import Recording, Run
from grader.config import Limits
from grader.errors import AuthoringError, InputError, Problem, SandboxError
from grader.excerpt import defines
from grader.outcome.model import Call
from grader.sandbox.backend import Backend, RunLimits
from grader.sandbox.job import Job, Setting, Stopped
from grader.sandbox.solution import Solution
from grader.submission.model import Submission

_SECONDS = 30
_LIMITS = Limits(memory_mb=1024, scratch_mb=50, scratch_files=2000)
_LARGEST_NEIGHBOUR, _MOST_NEIGHBOURS = 1 << 20, 200
_TEST_FILE = "test_recorded.py"
_START = """
def record(test_file, modules):
    from _recorder.plugin import record
    return record(test_file, modules)
"""


def read_python(path: Path) -> tuple[str, ast.Module]:
    source = files.decode(files.read_bytes(path)) or ""
    try:
        return source, ast.parse(source)
    except (SyntaxError, ValueError) as error:
        raise AuthoringError(
            [Problem(str(path), getattr(error, "lineno", 1) or 1, f"{error}; correct it")]
        ) from None


def record(solution: Path, tests: Path, sandbox: Backend) -> list[Run]:
    if find_spec("pytest") is None:
        raise InputError("--tests needs pytest; run `make install`, or pip install '.[pytest]'")
    source, solution_tree = read_python(solution)
    test_source, test_tree = read_python(tests)
    trees = [test_tree]
    folder = _neighbours(solution.parent) | _neighbours(tests.parent)
    if "conftest.py" in folder:
        conftest, tree = read_python(tests.with_name("conftest.py"))
        folder["conftest.py"] = conftest.encode()
        trees.append(tree)
    modules = _names_of_solution(solution, solution_tree, trees)
    for module in modules:
        folder[module.replace(".", "/") + ".py"] = source.encode()
    folder[_TEST_FILE] = test_source.encode()
    for path in Path(__file__).with_name("recorder").glob("*.py"):
        folder[f"_recorder/{path.name}"] = path.read_bytes()

    imported = {name.partition(".")[0] for tree in (solution_tree, *trees) for name in _imports(tree)}
    installed = {name for name in imported - {*modules} - sys.stdlib_module_names if _is_installed(name)}
    setting = Setting("functions", ("record",), packages=tuple(sorted({"pytest", *installed})))
    recording = _run(folder, setting, f"record({_TEST_FILE!r}, {modules!r})", sandbox, tests)
    if recording.error:
        raise InputError(f"pytest cannot run {tests} on {solution}: {recording.error}")
    return recording.runs


def _run(folder: dict[str, bytes], setting: Setting, code: str, sandbox: Backend, tests: Path) -> Recording:
    main = Submission.of_text(_START).sources[0]._replace(name="_start.py", path="_start.py")
    submission = Submission(main.name, [main], folder)
    job = Job([Call(code, value_limit=_LIMITS.value_size * 10)], _SECONDS)
    with closing(Solution(sandbox, RunLimits.of(_LIMITS), submission, main)) as runner:
        try:
            outcome = runner.run(setting, job).outcomes.at(0)
        except Stopped as stop:
            why = f"took over {_SECONDS} s" if stop.reason == "timeout" else f"were stopped ({stop.reason})"
            raise InputError(f"the tests in {tests} {why}; skip the one that is to blame") from None
    if not isinstance(outcome.value, str):
        raise SandboxError(f"recording {tests} failed: {outcome.raised or 'there is too much to record'}")
    return msgspec.json.decode(outcome.value, type=Recording)


def _neighbours(folder: Path) -> dict[str, bytes]:
    """The tests may import helpers, or read their tables from a file."""
    found: dict[str, bytes] = {}
    for path in sorted(folder.iterdir(), key=lambda path: (path.suffix != ".py", path.name)):
        is_wanted = path.is_file() and not path.name.startswith((".", "__init__"))
        if is_wanted and path.stat().st_size <= _LARGEST_NEIGHBOUR and len(found) < _MOST_NEIGHBOURS:
            found[path.name] = files.read_bytes(path)
    return found


def _names_of_solution(path: Path, solution: ast.Module, tests: list[ast.Module]) -> list[str]:
    """Its own name, and that of each module from which the tests take something that it defines."""
    definitions = [s for s in solution.body if isinstance(s, ast.FunctionDef | ast.ClassDef)]
    defined = {"*"}.union(*map(defines, definitions))
    names = {path.stem} if path.stem.isidentifier() and not _is_installed(path.stem) else set()
    for tree in tests:
        for module, taken in _imports(tree).items():
            if taken & defined and not _is_installed(module.partition(".")[0]):
                names.add(module)
    # In `from src import sums`, the package is not the solution.
    return sorted(name for name in names if not any(other.startswith(f"{name}.") for other in names))


def _imports(tree: ast.Module) -> dict[str, set[str]]:
    """For each module, the names that are taken from it."""
    attributes: dict[str, set[str]] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute):
            attributes.setdefault(ast.unparse(node.value), set()).add(node.attr)
    taken: dict[str, set[str]] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                taken.setdefault(alias.name, set()).update(attributes.get(alias.asname or alias.name, ()))
        elif isinstance(node, ast.ImportFrom) and node.module:
            for alias in node.names:
                taken.setdefault(node.module, set()).add(alias.name)
                taken[f"{node.module}.{alias.name}"] = attributes.get(alias.asname or alias.name, set())
    return taken


def _is_installed(name: str) -> bool:
    if name in sys.stdlib_module_names:
        return True
    spec = find_spec(name)
    return spec is not None and "-packages" in (spec.origin or "")
