"""The text of a call, taken apart and compiled."""

import ast
import marshal
from contextlib import suppress
from typing import Any

from grader.sandbox.inside import wire


def compile_call(source: str, names: tuple[str, ...] = (), watch: bool = False) -> bytes:
    """`names` are the student's functions. With `watch`, their arguments are noted before and after."""
    *before, last = ast.parse(source or f"{wire.PROGRAM}()").body
    match last:
        case ast.Expr(ast.Call(ast.Name(name), given, [])) if name in names and not (before or watch):
            with suppress(ValueError, TypeError):  # plain data loads several times faster than code
                return marshal.dumps((name, [ast.literal_eval(argument) for argument in given]))
    for node in ast.walk(last) if watch else ():
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in names:
            node.args = [a if isinstance(a, ast.Starred) else _noted(a) for a in node.args]
            for keyword in node.keywords:
                keyword.value = _noted(keyword.value)
    if isinstance(last, ast.Expr):
        last = ast.copy_location(
            ast.Assign([_at(last, ast.Name(wire.RESULT, ast.Store()))], last.value), last
        )
    body = [_carrying_on(statement) for statement in before] + [last]
    return marshal.dumps(compile(ast.Module(body, []), "<call>", "exec"))


def arguments(source: str) -> list[Any] | None:
    """Those of a plain call with literal arguments."""
    try:
        match ast.parse(source).body:
            case [ast.Expr(ast.Call(ast.Name(), given, []))]:
                return [ast.literal_eval(_without_array(argument)) for argument in given]
    except (ValueError, TypeError):
        pass
    return None


def _without_array(argument: ast.expr) -> ast.expr:
    match argument:
        case ast.Call(ast.Attribute(attr="array"), [items]):
            return items
    return argument


def _noted(argument: ast.expr) -> ast.expr:
    return _at(argument, ast.Call(_at(argument, ast.Name(wire.ARGUMENT, ast.Load())), [argument], []))


def _carrying_on(statement: ast.stmt) -> ast.stmt:
    """An earlier step has a check of its own, so a refused withdrawal does not end the script."""
    if not isinstance(statement, ast.Expr):
        return statement
    (guard,) = ast.parse("try: pass\nexcept Exception: pass").body
    assert isinstance(guard, ast.Try)
    guard.body = [statement]
    return guard


def _at(place: ast.AST, node: ast.expr) -> ast.expr:
    return ast.copy_location(node, place)
