"""Chooses the drawn inputs that a report may show. The others are held back, and run as hidden cases do.

Pasting each shown answer into an `if` then earns nothing, since a fault nearly always fails a held-back
input too. So that it also fails a small one that can be shown, inputs that are alike take turns, and the
smallest of each kind is shown.
"""

import ast
import re
from collections.abc import Iterable

from grader.outcome.model import Call, Outcome, Tagged
from grader.outcome.values import kind
from grader.suite.model import Check

_NUMBER = r"(?<![\w.])-?\d+(?:\.\d+)?"
_FEW_NUMBERS = 6


def may_be_shown(drawn: Iterable[Check], reference: ast.Module) -> list[bool]:
    """For checks in order of size."""
    borders = _borders(reference)
    turns: dict[object, bool] = {}
    shown = []
    for check in drawn:
        likeness = check.tests, check.traits, _sort_of(check.expected), _on_borders(check.call, borders)
        turns[likeness] = not turns.get(likeness, False)
        shown.append(turns[likeness])
    return shown


def _borders(reference: ast.Module) -> set[float]:
    """The numbers that it compares with, and their neighbours. A wrong `<` fails on just such an input."""
    numbers: set[float] = {0}
    for comparison in ast.walk(reference):
        for node in ast.walk(comparison) if isinstance(comparison, ast.Compare | ast.Assign) else ():
            if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
                numbers |= {node.value, -node.value}
    return {number + step for number in numbers for step in (-1, 0, 1)}


def _on_borders(call: Call, borders: set[float]) -> tuple[tuple[int, float], ...]:
    text = " ".join((call.code, call.stdin, *call.argv))
    numbers = [] if "[" in text else re.findall(_NUMBER, text)
    if len(numbers) > _FEW_NUMBERS:
        return ()
    return tuple((at, float(number)) for at, number in enumerate(numbers) if float(number) in borders)


def _sort_of(expected: Outcome) -> object:
    value = expected.value
    truth = value.text if isinstance(value, Tagged) and value.kind == "bool" else None
    sign = (value > 0) - (value < 0) if isinstance(value, int | float) else None
    return expected.raised and expected.raised.name, expected.exit_status, kind(value), truth, sign
