"""Which functions refer to themselves, directly or through others. `observer.py` sees if it happens."""

import ast
from collections.abc import Callable, Iterator
from typing import NamedTuple

from grader.runner import scopes

Place = tuple[str, int]  # a file, and the line on which a function's code starts


class _Function(NamedTuple):
    name: str  # A method's starts with a dot.
    place: Place
    node: ast.AST


def certainly_recursive(statements: list[tuple[str, ast.stmt]]) -> list[Place]:
    """By name or through `self`. In `append`, `self.items.append(x)` is most likely another class's."""
    return _in_cycles(list(_functions(statements)), _own_references)


def possibly_recursive(statements: list[tuple[str, ast.stmt]]) -> list[Place]:
    """Through any object. An operator or a builtin may call a special method, so those all count."""
    functions = list(_functions(statements))
    special = [function.place for function in functions if function.name.startswith(".__")]
    return _in_cycles(functions, _all_references) + special


def _functions(statements: list[tuple[str, ast.stmt]]) -> Iterator[_Function]:
    for path, statement in statements:
        for node, parent, _, _ in scopes.walk(statement):
            if isinstance(node, scopes.FUNCTIONS):
                line = min(each.lineno for each in (node, *node.decorator_list))
                yield _Function("." * isinstance(parent, ast.ClassDef) + node.name, (path, line), node)
            elif isinstance(node, ast.Lambda) and isinstance(parent, ast.Assign):
                yield _Function(ast.unparse(parent.targets[0]), (path, node.lineno), node)


def _in_cycles(functions: list[_Function], references: Callable[[ast.AST], Iterator[str]]) -> list[Place]:
    referred: dict[str, set[str]] = {}
    for function in functions:
        referred.setdefault(function.name, set()).update(references(function.node))
    places = []
    for function in functions:
        reached, pending = set(), list(referred[function.name])
        while pending:
            if (name := pending.pop()) not in reached:
                reached.add(name)
                pending += referred.get(name, ())
        if function.name in reached:
            places.append(function.place)
    return places


def _own_references(function: ast.AST) -> Iterator[str]:
    inner = {
        node.name
        for node in ast.walk(function)
        if isinstance(node, scopes.FUNCTIONS) and node is not function
    }
    for node, _, local_names, _ in scopes.walk(function):
        match node:
            case ast.Name(name) if name not in local_names or name in inner:
                yield name
            case ast.Call(ast.Attribute(ast.Name("self"), name)):
                yield f".{name}"


def _all_references(function: ast.AST) -> Iterator[str]:
    yield from _own_references(function)
    for node in ast.walk(function):
        if isinstance(node, ast.Attribute):
            yield from (f".{node.attr}", node.attr)
