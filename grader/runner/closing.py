"""Tells whether an `input()` only waits for Enter, as one that keeps a window open does."""

import ast


def is_a_pause(body: list[ast.stmt], line: int) -> bool:
    """Whether the statement on this line lets the typed text go unused."""
    nodes = [node for statement in body for node in ast.walk(statement)]
    names = [node for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)]
    for node in nodes:
        if isinstance(node, ast.Expr | ast.Assign | ast.Return) and node.lineno <= line <= (
            node.end_lineno or 0
        ):
            match node:
                case ast.Expr(value) | ast.Return(value) if value and _is_input(value):
                    return True
                case ast.Assign([ast.Name(target)], value) if _is_input(value):
                    return not any(
                        name.id == target and name.lineno > line for name in names
                    ) and not _is_tested(nodes, target)
    return False


def _is_input(node: ast.expr) -> bool:
    match node:
        case ast.Call(ast.Name("input")):
            return True
        case ast.Call(ast.Attribute(text)):  # as in `input().strip()`
            return _is_input(text)
    return False


def _is_tested(nodes: list[ast.AST], name: str) -> bool:
    """A `while` above the line would see the text too."""
    tests = [each for node in nodes if isinstance(node, ast.While) for each in ast.walk(node.test)]
    return any(isinstance(each, ast.Name) and each.id == name for each in tests)
