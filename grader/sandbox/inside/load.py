"""Runs a file statement by statement, so that an accident at the top level costs no definition."""

import __future__

import ast
import gc
import sys
from collections.abc import Iterator
from types import CodeType, ModuleType

from . import wire
from .parse import BrokenBlock, statements
from .raised import describe

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_MAX_REPORTED = 200


def load(
    namespace: dict[str, object],
    progress: memoryview,
    cells: list[tuple[int, str]],
    skip: list[int],
    definitions_only: bool,
) -> dict[str, object]:
    errors: list[object] = []
    broken: dict[str, object] = {}
    defined: dict[str, object] = {}
    for statement in all_statements(cells):
        if isinstance(statement, BrokenBlock):
            errors.append(describe(statement.error))
            broken |= dict.fromkeys(statement.names, errors[-1])
            continue
        if statement.lineno in skip or (definitions_only and not _only_defines(statement)):
            continue
        progress[wire.STEP] = statement.lineno
        try:
            exec(_compile([statement]), namespace)
        except MemoryError:
            raise
        except BaseException as error:
            errors.append(describe(error, detail=True, statement=statement.lineno))
            if isinstance(statement, _DEFINITIONS):
                broken[statement.name] = errors[-1]
        else:
            if isinstance(statement, _DEFINITIONS):
                defined[statement.name] = namespace[statement.name]
        progress[wire.STEP] = 0
    # A trial line such as `total = total(xs)` replaces a function by its result.
    namespace |= {name: value for name, value in defined.items() if not callable(namespace.get(name))}
    return {"errors": errors[:_MAX_REPORTED], "broken": broken}


def compile_program(cells: list[tuple[int, str]]) -> CodeType:
    """The whole file, to be run once for each input. It has no definitions to save from a syntax error."""
    body = []
    for statement in all_statements(cells):
        if isinstance(statement, BrokenBlock):
            raise statement.error
        body.append(statement)
    return _compile(body)


def run_program(code: CodeType, prelude: dict[str, object]) -> None:
    namespace = new_module("__main__")
    namespace |= prelude | {"__name__": "__main__"}
    try:
        exec(code, namespace)
    except SystemExit as stop:
        if stop.code:
            raise
    finally:
        namespace.clear()  # as at a real exit, this flushes the files that were never closed
        gc.collect(0)


def new_module(name: str) -> dict[str, object]:
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = "submission.py"
    return vars(module)


def _compile(body: list[ast.stmt]) -> CodeType:
    # Annotations stay unevaluated: a slip in one should not cost the function.
    flags = __future__.annotations.compiler_flag
    code: CodeType = compile(ast.Module(body, []), wire.FILENAME, "exec", flags)
    return code


def all_statements(cells: list[tuple[int, str]]) -> Iterator[ast.stmt | BrokenBlock]:
    for first_line, text in cells:
        for statement in statements(text, first_line):
            if isinstance(statement, ast.Import):  # one missing module should not take the others along
                yield from (ast.copy_location(ast.Import([name]), statement) for name in statement.names)
            else:
                yield statement


def _only_defines(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        return not any(isinstance(node, ast.Call) for node in ast.walk(statement))
    return isinstance(statement, (*_DEFINITIONS, ast.Import, ast.ImportFrom))
