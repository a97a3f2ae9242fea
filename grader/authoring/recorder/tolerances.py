"""From a margin around the teacher's number to one around the reference's."""

import numbers
from decimal import ROUND_CEILING, Context
from typing import Any, NamedTuple

from .model import CannotCarry, Tolerance


class Margin(NamedTuple):
    """What an assertion allows. NumPy adds the two parts up, and others take the larger."""

    absolute: float
    relative: float
    adds_up: bool = False


def covering(margin: Margin, result: Any, expected: Any) -> Tolerance:
    """The least tolerance around `result` that accepts all that `margin` accepts around `expected`."""
    absolute, relative = margin.absolute, margin.relative
    for got, wanted in _pairs(result, expected):
        scaled = margin.relative * abs(wanted)
        allowed = margin.absolute + scaled if margin.adds_up else max(margin.absolute, scaled)
        needed = allowed + abs(got - wanted)
        if scaled > margin.absolute and got:
            relative = max(relative, needed / abs(got))
        else:
            absolute = max(absolute, needed)
    return Tolerance(_round_up(absolute), _round_up(relative))


def _pairs(result: Any, expected: Any) -> list[tuple[Any, Any]]:
    result, expected = _as_lists(result), _as_lists(expected)
    if isinstance(result, dict) and isinstance(expected, dict):
        return _pairs(list(result.values()), [expected[key] for key in result])
    if isinstance(result, list | tuple):
        others = expected if isinstance(expected, list | tuple) else [expected] * len(result)
        if len(others) != len(result):
            raise CannotCarry("it compares arrays of different shapes")
        return [pair for got, wanted in zip(result, others, strict=True) for pair in _pairs(got, wanted)]
    if isinstance(result, numbers.Number) and isinstance(expected, numbers.Number):
        got, wanted = complex(result), complex(expected)  # type: ignore[call-overload]
        return [(got, wanted)] if abs(wanted) < float("inf") else []
    return []


def _as_lists(value: Any) -> Any:
    value = value.to_numpy() if hasattr(value, "to_numpy") else value
    return value.tolist() if hasattr(value, "tolist") else value


def _round_up(number: float) -> float:
    """To three digits, without counting the noise of floats."""
    return float(Context(3, ROUND_CEILING).create_decimal(f"{number:.7g}"))
