"""Imports a solution's files, and forgives the accidents that `docs/feedback.md` lists.

A file runs one top-level statement at a time, so that a statement that fails costs nothing but itself.
"""

import ast
import builtins
import sys
from collections.abc import Callable, Sequence
from types import ModuleType

from grader.outcome.model import Raised, Span
from grader.runner import scopes, wire
from grader.runner.consequences import LostNames
from grader.runner.errors import Describer
from grader.runner.hang import own_stack
from grader.runner.modules import Modules, Namespace, import_name, run_plainly
from grader.runner.sources import LAZY_ANNOTATIONS, SourceFile, Statement, execute
from grader.runner.streams import Streams
from grader.runner.syntax import BrokenBlock

_BUILTIN_FUNCTIONS = {name for name, value in vars(builtins).items() if callable(value) and name[0] != "_"}
_BUILTIN_FUNCTIONS |= {"exit", "quit", "help"}
_MAX_ERRORS = 20
_MAX_NAMES = 1000


class Loader:
    """`skip` holds the file and line of statements that were cut off in an earlier process.

    A `strict` loader does what Jupyter does: an error ends its cell. A file without errors stays as it is.
    """

    def __init__(
        self,
        modules: Modules,
        streams: Streams,
        describer: Describer,
        progress: memoryview,
        end_of_cell: Callable[[], object],
        skip: list[tuple[str, int]],
        definitions_only: bool,
        strict: bool,
    ) -> None:
        self._modules = modules
        self._streams = streams
        self._describer = describer
        self._progress = self._real_progress = progress
        self._has_variables = False
        self._end_of_cell = end_of_cell
        self._skip = set(skip)
        self._definitions_only = definitions_only
        self._strict = strict
        self._errors: list[Raised] = []
        self._broken: dict[str, Raised] = {}
        self._lost = LostNames()
        self._forgave = False
        self._undefined: list[tuple[str, int]] = []
        self._namespaces: dict[SourceFile, Namespace] = {}
        self._replaced: dict[SourceFile, Namespace] = {}  # functions whose name now holds something else

    def load(
        self, main: SourceFile, module: ModuleType, homes: dict[str, SourceFile], variables: Sequence[str]
    ) -> tuple[Namespace, wire.Loaded]:
        """Gives the names in `homes`, each from the main file or else from its own. No file runs twice."""
        self._modules.run_helper = self._run_helper
        self._progress, self._has_variables = self._real_progress, bool(variables)
        if main not in self._namespaces:
            self._run_as(main, module)
        found: Namespace = {}
        for name, home in homes.items():
            look_up = self._variable if name in variables else self._function
            if look_up(name, main) is ... and home not in self._namespaces:
                self._modules.open_folders(home)
                self._run_as(home, self._modules.create(f"submission_{home.number}", home))
            for file in (main, home):
                if (value := look_up(name, file)) is not ...:
                    found.setdefault(name, value)
        self._progress = memoryview(bytearray(wire.PROGRESS_BYTES)).cast(
            "q"
        )  # A later import is part of a call.
        namespace = vars(module)
        functions = [
            name[:100]
            for name, value in list(namespace.items())
            if (not name.startswith("_") if variables else _is_defined_in(module, value))
        ]
        missing = tuple(name for name in homes if name not in found)
        return found, wire.Loaded(
            missing=missing,
            broken={name: self._broken[name] for name in missing if name in self._broken},
            errors=tuple(self._errors),
            functions=tuple(functions[:_MAX_NAMES]),
            shadowed=tuple(
                {name for each in self._namespaces.values() for name in _BUILTIN_FUNCTIONS & each.keys()}
            ),
            undefined=tuple(self._undefined[:_MAX_NAMES]),
            forgave=self._forgave,
            unfilled=tuple(name for name in variables if name in missing and name in namespace),
        )

    def _variable(self, name: str, file: SourceFile) -> object:
        """Gives `...` for one that is missing, which is also what a starter file has."""
        return self._namespaces.get(file, {}).get(name, ...)

    def _function(self, name: str, file: SourceFile) -> object:
        value = self._variable(name, file)
        return value if callable(value) else self._replaced.get(file, {}).get(name, ...)

    def _run_as(self, file: SourceFile, module: ModuleType) -> None:
        if name := import_name(file):  # A file that imports this one must get the same classes.
            sys.modules.setdefault(name, module)
        self._run(file, vars(module))

    def _run_helper(self, file: SourceFile, namespace: Namespace) -> None:
        """An import inside `try` may count on an error, so it is not forgiven."""
        stack = own_stack(sys._getframe(), self._describer.files)
        (run_plainly if any(frame.f_code.co_exceptiontable for frame in stack) else self._run)(
            file, namespace
        )

    def _run(self, file: SourceFile, namespace: Namespace) -> None:
        self._namespaces[file] = namespace
        defined: Namespace = {}
        has_failed = False
        for cell in file.cells:
            is_stopped = self._strict and any(isinstance(statement, BrokenBlock) for statement in cell)
            for statement in cell:
                if not is_stopped and self._attempt(statement, file, namespace):
                    for name in scopes.definitions(statement):
                        if callable(namespace.get(name)):
                            defined[name] = namespace[name]
                    continue
                has_failed, is_stopped = True, self._strict
                self._lost.add(statement, file)
                # Jupyter would have left the rest of the cell, or all of it after a syntax error.
                goes_on = statement is not cell[-1] or isinstance(statement, BrokenBlock)
                self._forgave |= file.is_notebook and len(cell) > 1 and goes_on
                if isinstance(statement, scopes.DEFINITIONS):
                    self._undefined.append((file.path, statement.lineno))
            if file.is_notebook:
                self._end_of_cell()
        if has_failed or not self._strict:
            self._undo_trial_lines(file, namespace, defined)

    def _attempt(self, statement: Statement, file: SourceFile, namespace: Namespace) -> bool:
        if isinstance(statement, BrokenBlock):
            self._note(statement.error, statement.names, None)
            return False
        if (file.path, statement.lineno) in self._skip:
            return False
        if self._definitions_only and not _only_defines(statement):
            return False
        if _is_stray_text(statement) and statement is not file.cells[0][0]:  # It would become `__doc__`.
            return True
        progress = self._progress
        outer = progress[wire.STATEMENT_FILE], progress[wire.STATEMENT_LINE]
        progress[wire.STATEMENT_FILE], progress[wire.STATEMENT_LINE] = file.number, statement.lineno
        progress[wire.STEP] += 1
        self._describer.refused = ""
        self._streams.count_reads_anew()
        try:
            _execute(statement, file, namespace)
        except MemoryError:
            raise
        except BaseException as error:
            names = list(scopes.bound(statement)) if self._has_variables else scopes.definitions(statement)
            self._note(error, names, Span(file.path, statement.lineno))
            succeeded = False
        else:
            succeeded = True
        progress[wire.STATEMENT_FILE], progress[wire.STATEMENT_LINE] = outer
        return succeeded

    def _note(self, error: BaseException, names: list[str], statement: Span | None) -> None:
        is_listed = self._lost.is_news(error) and len(self._errors) < _MAX_ERRORS
        if names or is_listed:
            raised = self._describer.describe(error, detail=True, statement=statement)
            self._errors += [raised] if is_listed else []
            self._broken |= dict.fromkeys(names, raised)

    def _undo_trial_lines(self, file: SourceFile, namespace: Namespace, defined: Namespace) -> None:
        """`total = total(xs)` replaces a function by its result, and `sum = 0` replaces a builtin."""
        candidates = (defined.keys() | _BUILTIN_FUNCTIONS) & namespace.keys()
        lost = {name for name in candidates if not callable(namespace[name])}
        self._replaced[file] = {name: defined[name] for name in lost & defined.keys()}
        for name in lost & scopes.only_called(file.body) if lost else ():
            self._forgave = True
            if name in defined:
                namespace[name] = defined[name]
            else:
                del namespace[name]


def _execute(statement: ast.stmt, file: SourceFile, namespace: Namespace) -> None:
    try:
        execute(file.compile(statement), namespace)
    except (NameError, TypeError, AttributeError):
        if not isinstance(statement, scopes.DEFINITIONS):
            raise
        # A slip in a type hint should not cost the function.
        execute(file.compile(statement, flags=LAZY_ANNOTATIONS), namespace)


def _is_defined_in(module: ModuleType, value: object) -> bool:
    return callable(value) and getattr(value, "__module__", None) == module.__name__


def _is_stray_text(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _only_defines(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        return not any(isinstance(node, ast.Call) for node in ast.walk(statement))
    return isinstance(statement, (*scopes.DEFINITIONS, ast.Import, ast.ImportFrom))
