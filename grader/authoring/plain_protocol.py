"""Stands in for `sandbox/protocol.py` inside `controleer.py`, which has the standard library alone."""

from typing import Any, NamedTuple

Value = Any


class Tagged(NamedTuple):
    kind: str
    items: tuple[Any, ...] = ()
    text: str = ""


class Raised(NamedTuple):
    name: str
    classes: list[str]
    message: str
    line: int


class Outcome(NamedTuple):
    value: Value
    raised: Raised | None
    printed: str
    written: dict[str, str]
    arguments: Value


def outcome(
    value: Any, error: Any, printed: str, written: Any = None, arguments: Any = None, *_: Any
) -> Outcome:
    return Outcome(_value(value), error and raised(*error), printed, written or {}, _value(arguments))


def raised(classes: list[str], message: str, spots: Any = (), *_: Any) -> Raised:
    return Raised(classes[0], classes, message, spots[-1][0] if spots else 0)


def _value(plain: Any) -> Value:
    if not isinstance(plain, list | tuple):
        return plain
    kind, items, text = Tagged(*plain)
    return Tagged(kind, tuple(map(_value, items)), text)
