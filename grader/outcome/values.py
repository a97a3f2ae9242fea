"""Reading the plain data that stands for a value. It may be forged, so no shape is taken for granted."""

from collections.abc import Iterator
from typing import Any

from grader.outcome.model import Tagged, Value

WIDTH = 400
_BRACKETS = {
    "list": ("[", "]"),
    "tuple": ("(", ")"),
    "set": ("{", "}"),
    "dict": ("{", "}"),
    "iterator": ("iter([", "])"),
    "complex": ("complex(", ")"),
    "array": ("array([", "])"),
    "series": ("Series(", ")"),
    "frame": ("DataFrame(", ")"),
}


def kind(value: Value) -> str:
    """`none`, `number`, `str`, or the kind of a tagged value."""
    if isinstance(value, Tagged):
        return "number" if value.kind in ("int", "float") else value.kind
    return "none" if value is None else "str" if isinstance(value, str) else "number"


def number(value: Value) -> int | float | None:
    if isinstance(value, (int, float)):
        return value
    if isinstance(value, Tagged) and value.kind in ("int", "float"):
        try:
            return int(value.text, 16) if value.kind == "int" else float(value.text)
        except ValueError:
            return None
    return None


def parts(value: Value) -> Iterator[Value]:
    """The value and everything inside it, in reading order."""
    pending = [value]
    while pending:
        yield (part := pending.pop())
        if isinstance(part, Tagged):
            pending += reversed(part.items)


def size(value: Value) -> int:
    """In the units of a call's `value_limit`."""
    texts = (part.text if isinstance(part, Tagged) else part for part in parts(value))
    return sum(1 + len(text) if isinstance(text, str) else 1 for text in texts)


def show(value: Value, width: int = WIDTH) -> str:
    """Like `repr`, cut off at `width`."""
    text = ""
    for piece in _pieces(value, depth=20):
        text += piece
        if len(text) > width:
            return text[:width] + "..."
    return text


def to_python(value: Value) -> Any:
    """Arrays and iterators become lists. Raises TypeError for what has no plain form."""
    if not isinstance(value, Tagged):
        return value
    items = [to_python(item) for item in value.items]
    match value.kind:
        case "list" | "iterator" | "array":
            return items
        case "tuple" | "series" | "frame":
            return tuple(items)
        case "set":
            return {frozenset(item) if isinstance(item, set) else item for item in items}
        case "dict":
            return dict(items)
        case "complex":
            return complex(*items)
        case "bool":
            return value.text == "True"
        case "int" | "float":
            return number(value)
    raise TypeError(value.kind)


def _pieces(value: Value, depth: int) -> Iterator[str]:
    if not isinstance(value, Tagged):
        yield repr(value)
    elif value.kind == "int":
        whole = int(number(value) or 0)
        yield str(whole) if whole.bit_length() < 10_000 else value.text  # Python refuses longer decimals
    elif value.kind == "cut" or depth == 0:
        yield f"{value.text!r}..." if value.text else "..."
    elif value.kind not in _BRACKETS:
        yield value.text
    elif value.kind == "set" and not value.items:
        yield "set()"
    else:
        yield _BRACKETS[value.kind][0]
        for index, item in enumerate(value.items):
            yield ", " if index else ""
            if value.kind == "dict" and isinstance(item, Tagged) and len(item.items) == 2:
                yield from _pieces(item.items[0], depth - 1)
                yield ": "
                item = item.items[1]
            yield from _pieces(item, depth - 1)
        yield ",)" if value.kind == "tuple" and len(value.items) == 1 else _BRACKETS[value.kind][1]
