"""The text of a call, taken apart and described."""

import ast
from typing import Any

from grader.outcome.model import Call


def steps(call: Call) -> list[Call]:
    """A script up to and including each of its statements, so that each one's outcome is a check."""
    if "\n" not in call.code and ";" not in call.code:
        return [call]
    lines = [ast.unparse(statement) for statement in ast.parse(call.code).body]
    return [call._replace(code="\n".join(lines[: end + 1])) for end in range(len(lines))]


def describe(call: Call) -> str:
    """For a teacher, on one line."""
    pieces = [f"`{call.code}`".replace("\n", "; ")] if call.code else []
    others = {"stdin": call.stdin, "argv": list(call.argv), "files": dict(call.files)}
    pieces += [f"{name} {value!r}" for name, value in others.items() if value]
    text = " with ".join(pieces) or "no input"
    return text if len(text) <= 300 else text[:300] + "..."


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
