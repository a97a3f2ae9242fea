"""Lifts definitions out of a Python file, with what they lean on."""

import ast


def needed(roots: list[ast.stmt], body: list[ast.stmt]) -> list[ast.stmt]:
    defined = {statement: defines(statement) for statement in body}
    found = list(roots)
    for statement in found:
        names = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)} | {"*"}
        names -= {node.arg for node in ast.walk(statement) if isinstance(node, ast.arg)}
        found += [other for other in body if names & defined[other] and other not in found]
    return sorted(found, key=lambda statement: statement.lineno)


def defines(statement: ast.stmt) -> set[str]:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return {name}
        case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
            return {alias.asname or alias.name.partition(".")[0] for alias in aliases}
        case ast.Assign(targets=[target]) | ast.AnnAssign(target=target):
            return {node.id for node in ast.walk(target) if isinstance(node, ast.Name)}
    return set()


def lines_of(statement: ast.stmt) -> range:
    first = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
    return range(first, (statement.end_lineno or first) + 1)
