"""Shows two values or texts that are too long to show whole from where they differ."""

from collections import Counter
from collections.abc import Sequence
from os.path import commonprefix
from typing import TypeVar

from grader.outcome.compare import lines, numbers_in, same, same_text
from grader.outcome.model import Tagged, Value
from grader.outcome.rules import Rules
from grader.outcome.values import WIDTH, show

_Item = TypeVar("_Item")
_LEFT_OUT = Tagged("cut")
_CONTEXT = 40  # the characters before the difference that stay
_DEPTH = 20
_SCREEN_LINES, _SCREEN_LENGTH = 20, 2000  # what every kind of report has room for


def show_both(expected: Value, actual: Value, rules: Rules) -> tuple[str, str]:
    whole = show(expected), show(actual)
    if max(map(len, whole)) <= WIDTH or same(expected, actual, rules):
        return whole
    expected, actual = _from_the_difference(expected, actual, rules, _DEPTH)
    return show(expected), show(actual)


def show_both_texts(expected: str, actual: str, rules: Rules) -> tuple[str, str]:
    """For rules under which no one spot can be marked. The lines that are right become `...`."""
    if all(len(text) <= _SCREEN_LENGTH and text.count("\n") <= _SCREEN_LINES for text in (expected, actual)):
        return expected, actual
    wanted, got = (
        [line for line in lines(text, rules) if not rules.numbers_only or numbers_in(line)]
        for text in (expected, actual)
    )
    count = len(wanted)
    if rules.any_order:
        wanted, got = _unshared(wanted, got), _unshared(got, wanted)
    right = 0
    while right < min(len(wanted), len(got)) and same_text(wanted[right], got[right], rules):
        right += 1
    if len(wanted) - right == count:
        return expected, actual
    return "\n".join(["...", *wanted[right:]]), "\n".join(["...", *got[right:]])


def _from_the_difference(expected: Value, actual: Value, rules: Rules, depth: int) -> tuple[Value, Value]:
    """Both, with `...` for what is right before it."""
    if isinstance(expected, str) and isinstance(actual, str):
        return _texts(expected, actual, quoted=True)
    if not (isinstance(expected, Tagged) and isinstance(actual, Tagged) and depth):
        return expected, actual
    if expected.kind != actual.kind and not (rules.list_for_tuple and actual.kind == "list"):
        return expected, actual
    if expected.kind == "object":
        return _texts(expected.text, actual.text, quoted=False)
    inner = rules._replace(any_order=False)
    before: list[Value]
    if expected.kind in ("set", "dict") or rules.any_order:
        wanted, got = _unshared(expected.items, actual.items), _unshared(actual.items, expected.items)
        before = [_LEFT_OUT] if len(wanted) < len(expected.items) else []
    else:
        wanted, got, before = list(expected.items), list(actual.items), []
    right = 0
    while right < min(len(wanted), len(got)) and same(wanted[right], got[right], inner):
        right += 1
    before = _context([*before, *wanted[:right]])
    wanted, got = wanted[right:], got[right:]
    if wanted and got:
        wanted[0], got[0] = _from_the_difference(wanted[0], got[0], inner, depth - 1)
    return expected._replace(items=(*before, *wanted)), actual._replace(items=(*before, *got))


def _texts(expected: str, actual: str, quoted: bool) -> tuple[Value, Value]:
    start = max(len(commonprefix([expected, actual])) - _CONTEXT, 0)

    def rest(text: str) -> Value:
        shown = repr(text[start:]) if quoted else text[start:]
        return Tagged("object", text=f"...{shown}" if start else shown)

    return rest(expected), rest(actual)


def _unshared(items: Sequence[_Item], others: Sequence[_Item]) -> list[_Item]:
    return list((Counter(items) - Counter(others)).elements())


def _context(items: list[Value]) -> list[Value]:
    """The last few, which help to find the place."""
    start, length = len(items), 0
    while start and (length := length + len(show(items[start - 1], _CONTEXT)) + 2) <= _CONTEXT:
        start -= 1
    return [_LEFT_OUT, *items[start:]] if start else items
