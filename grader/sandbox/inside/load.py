"""Runs a file statement by statement, so that an accident at the top level costs no definition."""

import __future__

import ast
import builtins
import gc
import sys
from collections.abc import Iterator
from types import CodeType, ModuleType

from . import wire
from .parse import BrokenBlock, statements
from .raised import describe

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_BUILTIN_FUNCTIONS = {name for name, value in vars(builtins).items() if callable(value) and name[0] != "_"}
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
    for name in namespace.keys() & _BUILTIN_FUNCTIONS:  # and `sum = 0` replaces a builtin
        if not callable(namespace[name]) and _only_called(name, cells):
            del namespace[name]
    return {"errors": errors[:_MAX_REPORTED], "broken": broken}


def compile_program(cells: list[tuple[int, str]]) -> CodeType:
    """The whole file, to be run once for each input. It has no definitions to save from a syntax error."""
    body = []
    for statement in all_statements(cells):
        if isinstance(statement, BrokenBlock):
            raise statement.error
        body.append(_SkipPauses().visit(statement))
    return _compile(body)


class _SkipPauses(ast.NodeTransformer):
    """A bare `input("Press enter")` wants no input, so it may find none."""

    def generic_visit(self, node: ast.AST) -> ast.AST:
        return node if isinstance(node, ast.expr) else super().generic_visit(node)  # these may nest deeply

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        match node.value:
            case ast.Call(ast.Name("input")):
                handler = ast.ExceptHandler(ast.Name("EOFError", ast.Load()), None, [ast.Pass()])
                return ast.fix_missing_locations(ast.copy_location(ast.Try([node], [handler], [], []), node))
        return node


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


def _only_called(name: str, cells: list[tuple[int, str]]) -> bool:
    """Whether the definitions use this name as a function, and never as a variable."""
    definitions = [statement for statement in all_statements(cells) if isinstance(statement, _DEFINITIONS)]
    nodes = [node for definition in definitions for node in ast.walk(definition)]
    uses = {node for node in nodes if isinstance(node, ast.Name) and node.id == name}
    return bool(uses) and uses <= {node.func for node in nodes if isinstance(node, ast.Call)}
