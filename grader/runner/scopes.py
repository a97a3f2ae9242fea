"""Which names a piece of source binds, and which of those that it reads are global."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_SCOPES = (*DEFINITIONS, ast.Lambda, *COMPREHENSIONS)


class Visit(NamedTuple):
    node: ast.AST
    parent: ast.AST | None
    local_names: frozenset[str]
    is_deferred: bool  # It lies in a function's body, so it runs after the file has loaded.

    @property
    def global_read(self) -> str | None:
        node = self.node
        is_read = isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
        return node.id if is_read and isinstance(node, ast.Name) and node.id not in self.local_names else None


def walk(root: ast.AST) -> Iterator[Visit]:
    """In reading order, without the annotations."""
    pending = [Visit(root, None, frozenset(), False)]
    while pending:
        yield (visit := pending.pop())
        node, _, outer, is_deferred = visit
        inner = outer
        if isinstance(node, _SCOPES) and not isinstance(node, ast.ClassDef):
            inner = outer.union(*map(bound, ast.iter_child_nodes(node)))
            inner -= {name for n in ast.walk(node) if isinstance(n, ast.Global) for name in n.names}
        is_function = isinstance(node, (*FUNCTIONS, ast.Lambda))
        annotations = (getattr(node, "returns", None), getattr(node, "annotation", None))
        # Defaults and decorators are computed outside the function, and so is a comprehension's first list.
        children = []
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.arguments):
                defaults = filter(None, child.defaults + child.kw_defaults)
                children += [Visit(default, node, outer, is_deferred) for default in defaults]
            elif child in getattr(node, "decorator_list", ()):
                children.append(Visit(child, node, outer, is_deferred))
            elif isinstance(node, COMPREHENSIONS) and child is node.generators[0]:
                children.append(Visit(node.generators[0].iter, child, outer, is_deferred))
                children += [Visit(test, child, inner, is_deferred) for test in node.generators[0].ifs]
            elif child not in annotations:
                children.append(Visit(child, node, inner, is_deferred or is_function))
        pending += reversed(children)


def bound(root: ast.AST) -> set[str]:
    """The names that this binds in the scope around it."""
    names, pending = set(), [root]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, (*DEFINITIONS, ast.ExceptHandler, ast.MatchAs, ast.MatchStar)) and node.name:
            names.add(node.name)
        if not isinstance(node, _SCOPES):
            pending += ast.iter_child_nodes(node)
    return names


def definitions(statement: object) -> list[str]:
    """The functions and classes that a top-level statement defines or imports."""
    match statement:
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            return [name]
        case ast.Assign([ast.Name(name)], ast.Lambda()):
            return [name]
        case ast.ImportFrom(names=aliases):
            return [alias.asname or alias.name for alias in aliases]
    return []


def never_bound(body: list[ast.stmt]) -> set[str]:
    """The global names that it reads, and that no top-level statement gives a value."""
    read = {name for statement in body for visit in walk(statement) if (name := visit.global_read)}
    return {name for name in read.difference(*map(bound, body)) if not name.startswith("_")}


def only_called(body: list[ast.stmt]) -> set[str]:
    """The global names that the functions use as a function, and never as a variable."""
    called: set[str] = set()
    read: set[str] = set()
    for statement in body:
        for visit in walk(statement):
            if visit.is_deferred and (name := visit.global_read):
                (called if _is_used_as_function(visit) else read).add(name)
    return called - read


def _is_used_as_function(visit: Visit) -> bool:
    match visit.parent:
        case ast.Call(function) if function is visit.node:
            return True
        case ast.Call(ast.Name("map" | "filter"), [function, *_]) | ast.keyword("key", function):
            return function is visit.node
        case ast.Call(ast.Name("isinstance"), [_, kind]):
            return kind is visit.node
    return False
