"""The text of a call, taken apart and described."""

import ast
from typing import Any

from grader.outcome.model import Call

_CHANGES = {
    *("add", "append", "clear", "discard", "extend", "fill", "fit", "fit_predict", "fit_transform", "insert"),
    *("partial_fit", "pop", "popitem", "popleft", "read", "readline", "readlines", "remove", "resize"),
    *("reverse", "set_params", "setdefault", "shuffle", "sort", "update"),
}


def steps(call: Call) -> list[Call]:
    """A script up to and including each of its statements, so that each one's outcome is a check."""
    if "\n" not in call.code and ";" not in call.code:
        return [call]
    lines = [ast.unparse(statement) for statement in ast.parse(call.code).body]
    return [call._replace(code="\n".join(lines[: end + 1])) for end in range(len(lines))]


def only_reads(code: str) -> bool:
    """Whether a call is one expression, without a method that is known to change its object."""
    body = ast.parse(code).body
    for node in ast.walk(ast.Module(body, [])):
        if getattr(node, "attr", None) in _CHANGES or getattr(node, "arg", None) in ("inplace", "out"):
            return False
        if isinstance(node, ast.Name) and node.id in ("next", "setattr"):
            return False
    return len(body) == 1 and isinstance(body[0], ast.Expr)


def describe(call: Call) -> str:
    """For a teacher, on one line."""
    pieces = [f"`{call.code}`".replace("\n", "; ")] if call.code else []
    others: dict[str, object] = {"stdin": call.stdin, "argv": list(call.argv), "files": dict(call.files)}
    others |= {
        "data": {file.name: file.source for file in call.data},
        "random": [d.value for d in call.random],
    }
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
