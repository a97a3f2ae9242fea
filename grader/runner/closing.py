"""Recognises a program's closing `input()`, which only keeps the window open."""

import ast
from types import TracebackType

from grader.runner.scopes import DEFINITIONS
from grader.runner.sources import SourceFile


def is_closing_input(frames: list[TracebackType], files: dict[str, SourceFile]) -> bool:
    """Whether nothing uses the line that was asked for here, and nothing would have happened after it."""
    for frame in frames:
        body = files[frame.tb_frame.f_code.co_filename].body
        trail = _trail(body, frame.tb_lineno, None)
        if not trail or not _is_last(trail):
            return False
        statement = trail[-1][1][0]
        if not (_is_pause(statement, body) if frame is frames[-1] else isinstance(statement, ast.Expr)):
            return False
    return bool(frames)


# From the outside in: the statement around a block, and the block from the statement with the line onwards.
_Trail = list[tuple[ast.AST | None, list[ast.stmt]]]


def _trail(block: list[ast.stmt], line: int, owner: ast.AST | None) -> _Trail:
    for index, statement in reversed(list(enumerate(block))):
        if statement.lineno <= line <= (statement.end_lineno or 0):
            parts = [statement, *getattr(statement, "handlers", ()), *getattr(statement, "cases", ())]
            blocks = [getattr(part, field, []) for part in parts for field in ("body", "orelse", "finalbody")]
            inner = next(filter(None, (_trail(each, line, statement) for each in blocks)), [])
            if not inner:  # Of several statements on one line, the one with a call is meant.
                same_line = [
                    n for n, each in enumerate(block) if each.lineno == line and not _does_nothing(each)
                ]
                index = max(same_line, default=index)
            return [(owner, block[index:]), *inner]
    return []


def _is_last(trail: _Trail) -> bool:
    leaves_loop = False
    for owner, (_, *rest) in reversed(trail):
        for statement in [] if leaves_loop else rest:
            if not _does_nothing(statement):
                return False
            if isinstance(statement, ast.Break):
                leaves_loop = True
                break
            if not isinstance(statement, ast.Pass | ast.FunctionDef):
                return True
        if isinstance(owner, DEFINITIONS):
            return True
        if isinstance(owner, ast.For | ast.While):
            if not leaves_loop:
                return False
            leaves_loop = False
    return True


def _does_nothing(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Break() | ast.FunctionDef() | ast.Return(None | ast.Constant(None | 0)):
            return True
        case ast.Expr(
            ast.Call(ast.Name("exit" | "quit") | ast.Attribute(attr="exit"), [] | [ast.Constant(0)])
        ):
            return True
    return False


def _is_pause(statement: ast.stmt, body: list[ast.stmt]) -> bool:
    match statement:
        case ast.Expr(ast.Call(ast.Name("input"))):
            return True
        case ast.Assign([ast.Name(name)], ast.Call(ast.Name("input"))):
            names = [node for each in body for node in ast.walk(each) if isinstance(node, ast.Name)]
            return not any(node.id == name and isinstance(node.ctx, ast.Load) for node in names)
    return False
