"""Chooses the drawn inputs that a report may show. The others are held back, and run as hidden cases do.

Pasting each shown answer into an `if` then earns nothing, since a fault nearly always fails a held-back
input too. So that it also fails a small one that can be shown, inputs that are alike take turns, and the
first of each kind is shown if it is among the smallest, or just a few numbers.
"""

import ast
import re
from collections.abc import Sequence

from grader.outcome.model import Call, Outcome, Tagged
from grader.outcome.values import kind
from grader.suite.model import Check

_NUMBER = r"(?<![\w.])-?\d+(?:\.\d+)?"
_FEW_NUMBERS = 6
_SMALLEST = 0.05


def may_be_shown(drawn: Sequence[Check], reference: ast.Module) -> list[bool]:
    """For checks in order of size."""
    borders = _borders(reference)
    was_shown: dict[object, bool] = {}  # the last input of each kind
    shown = []
    for rank, check in enumerate(drawn):
        broad_kind = check.tests, _sort_of(check.expected)
        numbers = _on_borders(check.call, borders)
        narrow_kind = broad_kind, check.traits, numbers
        if narrow_kind in was_shown:
            is_shown = not was_shown[narrow_kind]
        else:
            is_shown = bool(numbers) or rank < _SMALLEST * len(drawn) or not was_shown.get(broad_kind, False)
        was_shown[narrow_kind] = was_shown[broad_kind] = is_shown
        shown.append(is_shown)
    return shown


def _borders(reference: ast.Module) -> set[float]:
    """The numbers that it compares with, and their neighbours. A wrong `<` fails on just such an input."""
    numbers: set[float] = {0}
    for comparison in ast.walk(reference):
        for node in ast.walk(comparison) if isinstance(comparison, ast.Compare | ast.Assign) else ():
            if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
                numbers |= {node.value, -node.value}
    return {number + step for number in numbers for step in (-1, 0, 1)}


def _on_borders(call: Call, borders: set[float]) -> tuple[object, ...]:
    """Where there are only a few numbers: which lie on a border, and which are equal."""
    text = " ".join((call.code, call.stdin, *call.argv))
    numbers = [] if "[" in text else [float(number) for number in re.findall(_NUMBER, text)]
    if len(numbers) > _FEW_NUMBERS:
        return ()
    return tuple(number if number in borders else f"as {numbers.index(number)}" for number in numbers)


def _sort_of(expected: Outcome) -> object:
    value = expected.value
    truth = value.text if isinstance(value, Tagged) and value.kind == "bool" else None
    sign = (value > 0) - (value < 0) if isinstance(value, int | float) else None
    return (
        expected.raised and expected.raised.name,
        expected.exit_status,
        bool(expected.printed),
        kind(value),
        truth,
        sign,
    )
