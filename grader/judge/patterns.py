"""Causes that show in the outcomes alone. Each is claimed only if every outcome supports it."""

import math
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from grader.judge.known import shows
from grader.judge.result import Cause
from grader.outcome.compare import same
from grader.outcome.model import Outcome, Tagged, Value
from grader.outcome.rules import Rules, close
from grader.outcome.values import kind, number, show

_DISTINCT_RESULTS = 4  # with fewer, a constant difference or factor may be chance
_SEQUENCES = ("list", "tuple", "array", "iterator")


class Seen(NamedTuple):
    expected: Outcome
    actual: Outcome
    failed: bool
    hidden: bool  # It may refute a cause, but nothing of it may reach the report.


def of_the_call(seen: list[Seen], names: tuple[str, ...]) -> Cause | None:
    errors = {(s.actual.raised.name, s.actual.raised.line) if s.actual.raised else None for s in seen}
    first = seen[0].actual.raised
    if errors == {("TypeError", 0)} and first and "positional argument" in first.message:
        # The exercise has no first line to quote for a method, so there the error's own explanation stands.
        called = first.message.partition("(")[0]
        if called in names or (len(names) == 1 and "." not in called):
            return Cause("parameter-count", details={"name": called if called in names else names[0]})
    # Between integers `^` silently does something else, so the smallest counterexample shows no error.
    if any(
        s.actual.raised and re.search(r"for \^=?: 'float' and 'int'", s.actual.raised.message) for s in seen
    ):
        return Cause("caret-for-power")
    return None


def of_exceptions(seen: list[Seen]) -> Cause | None:
    """For the inputs that should raise."""
    failed = [s for s in seen if s.failed and s.expected.raised]
    due = {s.expected.raised.name for s in failed if s.expected.raised}
    raised = {s.actual.raised.name if s.actual.raised else None for s in failed}
    elsewhere = {s.actual.raised.name for s in seen if s.actual.raised and not s.expected.raised}
    if len(due) != 1 or all(s.hidden for s in failed):
        return None
    details = {"expected": due.pop()}
    if all(kind(s.actual.value) == "exception" for s in failed):
        return Cause("exception-returned", details=details)
    if None in raised:
        return Cause("no-exception", details=details)
    if not raised & (elsewhere | {details["expected"]}):
        return Cause("wrong-exception", details=details)
    return None


def of_results(seen: list[Seen], rules: Rules, has_one_answer: bool) -> Cause | None:
    """For the inputs that should give a result."""
    seen = [s for s in seen if not s.expected.raised]
    failed = [s for s in seen if s.failed]
    if all(s.hidden for s in failed) or any(s.actual.raised for s in failed):
        return None
    if rules.printed and all(s.actual.value is not None and not s.actual.printed for s in failed):
        return Cause("returned-not-printed") if all(s.expected.value is None for s in failed) else None
    if any(same(s.expected.value, s.actual.value, rules) for s in failed):
        return None
    if all(s.actual.value is None for s in seen):
        printed = all(_prints_result(s, rules) for s in failed)
        return Cause("printed-not-returned" if printed else "no-return")
    if not has_one_answer:
        return None
    seen = [s for s in seen if s.expected.value is not None or s.failed]
    pairs = [(s.expected.value, s.actual.value) for s in seen]
    shown = [(s.expected.value, s.actual.value) for s in seen if not s.hidden]
    return _of_shape(pairs, rules) or _of_numbers(pairs, shown, rules)


def _prints_result(seen: Seen, rules: Rules) -> bool:
    value, printed = seen.expected.value, seen.actual.printed
    text = value if isinstance(value, str) else show(value, 10_000)
    return text in printed or (bool(re.search(r"\d", text)) and shows(printed, text, rules))


def _of_shape(pairs: list[tuple[Value, Value]], rules: Rules) -> Cause | None:
    if all(same(e, a, rules._replace(list_for_tuple=True)) for e, a in pairs):
        return Cause("list-for-tuple", details={"expected": _shape(pairs[0][0])})
    as_lists = all(same(a, e, rules._replace(list_for_tuple=True)) for e, a in pairs)
    if as_lists and not all(same(a, e, rules) for e, a in pairs):
        return Cause("tuple-for-list")
    kinds = {(kind(e), kind(a)) for e, a in pairs}
    if len(kinds) == 1 and len(set(found := kinds.pop())) == 2 and not {"none", "cut"} & set(found):
        shapes = {_shape(e) for e, _ in pairs}
        return Cause(
            "wrong-type",
            details={"expected": shapes.pop() if len(shapes) == 1 else found[0], "actual": found[1]},
        )
    if all(
        isinstance(e, Tagged) and e.kind in _SEQUENCES and same(Tagged(e.kind, e.items[::-1]), a, rules)
        for e, a in pairs
    ):
        return Cause("swapped-pair" if all(_shape(e) == "pair" for e, _ in pairs) else "reversed")
    if all(kind(e) in _SEQUENCES and same(e, a, rules._replace(any_order=True)) for e, a in pairs):
        return Cause("wrong-order")
    return None


def _shape(value: Value) -> str:
    return (
        "pair"
        if isinstance(value, Tagged) and value.kind == "tuple" and len(value.items) == 2
        else kind(value)
    )


def _of_numbers(
    pairs: list[tuple[Value, Value]], shown: list[tuple[Value, Value]], rules: Rules
) -> Cause | None:
    """A distortion is taken from the `shown` pairs, and must hold for all."""
    columns: dict[int, list[tuple[float, float]]] = {}
    try:
        for expected, actual in pairs:
            for column, wanted, got in _numbers(expected, actual, 0):
                columns.setdefault(column, []).append((wanted, got))
    except (ValueError, OverflowError):
        return None
    # In a pair, one half may well be right.
    numbers = [
        pair for column in columns.values() if not all(close(*p, rules) for p in column) for pair in column
    ]
    wrong = [(wanted, got) for wanted, got in numbers if not close(wanted, got, rules)]
    visible = {(wanted, got) for pair in shown for _, wanted, got in _numbers(*pair, 0)}.intersection(wrong)
    if len({wanted for wanted, _ in wrong}) < _DISTINCT_RESULTS or not visible:
        return None
    for cause, predict in _distortions(*max(sorted(visible), key=lambda pair: abs(pair[0]))):
        if all(predict(wanted, got) for wanted, got in numbers):
            return cause
    return None


def _distortions(wanted: float, got: float) -> Iterator[tuple[Cause, Callable[[float, float], bool]]]:
    """The candidates that one wrong number suggests."""

    def near(a: float, b: float) -> bool:
        return math.isclose(a, b, rel_tol=1e-7, abs_tol=1e-9)

    yield Cause("wrong-sign"), lambda e, a: near(-e, a)
    yield Cause("sign-lost"), lambda e, a: near(abs(e), a)
    for cut in (math.floor, math.trunc) if wanted % 1 else ():

        def truncated(e: float, a: float, cut: Callable[[float], int] = cut) -> bool:
            return a in (cut(e + 1e-9), cut(e - 1e-9))

        yield Cause("truncated"), truncated
    for decimals in range(9):
        step = 10.0**-decimals

        def rounded(e: float, a: float, decimals: int = decimals, step: float = step) -> bool:
            return a == round(a, decimals) and abs(a - e) <= step * 0.500001

        yield Cause("rounded", details={"decimals": str(decimals)}), rounded
    offset = got - wanted
    details = {"amount": f"{abs(offset):.6g}", "direction": "high" if offset > 0 else "low"}
    yield Cause("off-by-constant", details=details), lambda e, a: near(e + offset, a)
    if wanted and got:
        factor = got / wanted
        yield Cause("off-by-factor", details={"factor": f"{factor:.6g}"}), lambda e, a: near(e * factor, a)


def _numbers(expected: Value, actual: Value, column: int) -> Iterator[tuple[int, float, float]]:
    """Raises ValueError unless both have the same shape and differ only in finite numbers."""
    wanted, got = number(expected), number(actual)
    if wanted is not None and got is not None and abs(wanted) < 1e100 and abs(got) < 1e100:
        yield column, float(wanted), float(got)
    elif (
        isinstance(expected, Tagged)
        and isinstance(actual, Tagged)
        and {expected.kind, actual.kind} <= set(_SEQUENCES)
    ):
        for position, items in enumerate(zip(expected.items, actual.items, strict=True)):
            yield from _numbers(*items, position if expected.kind == "tuple" else column)
    elif expected != actual:
        raise ValueError
