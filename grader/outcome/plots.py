"""Compares plots on what they show. Further plots beside the ones that are asked for cost nothing."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

from grader.outcome.model import Mark, Plot
from grader.outcome.rules import Rules, close
from grader.outcome.words import same_words, words_in

# In order of weight: a plot of another kind is further off than one with another title.
Part = Literal["absent", "kind", "data", "x_label", "y_label", "title", "legend"]
_Point = tuple[float | str | None, ...]
_TEXT = Rules(output="words")


class Mismatch(NamedTuple):
    expected: Plot
    actual: Plot | None  # the one that comes closest
    part: Part


def mismatch(expected: Sequence[Plot], actual: Sequence[Plot], rules: Rules) -> Mismatch | None:
    """The first expected plot that has no equal of its own."""
    unmatched, lacking = list(actual), []
    for plot in expected:
        # The last one goes first, since a notebook tries a plot out before it gets it right.
        if equal := next((other for other in reversed(unmatched) if not _parts(plot, other, rules)), None):
            unmatched.remove(equal)
        else:
            lacking.append(plot)
    if not lacking:
        return None
    if not unmatched:
        return Mismatch(lacking[0], None, "absent")

    def distance(other: Plot) -> tuple[bool, bool, int]:
        parts = _parts(lacking[0], other, rules)
        return "kind" in parts, "data" in parts, len(parts)

    closest = min(reversed(unmatched), key=distance)
    return Mismatch(lacking[0], closest, _parts(lacking[0], closest, rules)[0])


def _parts(expected: Plot, actual: Plot, rules: Rules) -> list[Part]:
    """Those that differ. A text that the reference leaves out is free."""
    parts: list[Part] = []
    if "data" in rules.figure:
        marks = _without_decoration(actual.marks, expected)
        if {mark.kind for mark in expected.marks} != {mark.kind for mark in marks}:
            parts.append("kind")
        elif not _same_marks(expected.marks, marks, rules):
            parts.append("data")
    texts: dict[Part, tuple[str, str, str]] = {
        "x_label": ("labels", expected.x_label, actual.x_label),
        "y_label": ("labels", expected.y_label, actual.y_label),
        "title": ("title", expected.title, actual.title),
        "legend": ("legend", "\n".join(expected.legend), "\n".join(actual.legend)),
    }
    for part, (asked, wanted, got) in texts.items():
        if (
            asked in rules.figure
            and wanted
            and not same_words(wanted, got, _TEXT._replace(any_order=part == "legend"))
        ):
            parts.append(part)
    if not parts and {"data", "legend"} <= set(rules.figure) and _is_mislabelled(expected, actual, rules):
        parts.append("legend")
    return parts


def _without_decoration(marks: Sequence[Mark], expected: Plot) -> list[Mark]:
    """Guide lines, and dots on a line, are style unless the reference has some too."""
    asked = {mark.kind for mark in expected.marks}
    corners = {point for mark in marks if mark.kind == "line" for point in mark.points}
    return [
        mark
        for mark in marks
        if mark.kind in asked
        or not (mark.kind == "guide" or (mark.kind == "points" and corners >= set(mark.points)))
    ]


def _is_mislabelled(expected: Plot, actual: Plot, rules: Rules) -> bool:
    """Whether the right lines have each other's names."""
    named = [mark for mark in expected.marks if mark.name and mark.name in expected.legend]
    return any(
        words_in(other.name) == words_in(mark.name) and not _same_mark(mark, other, rules)
        for mark in named
        for other in actual.marks
    ) and len({mark.name for mark in named}) == len(named)


def _same_marks(expected: Sequence[Mark], actual: Sequence[Mark], rules: Rules) -> bool:
    unmatched = list(actual)
    for mark in expected:
        if not (equal := next((other for other in unmatched if _same_mark(mark, other, rules)), None)):
            return False
        unmatched.remove(equal)
    return not unmatched


def _same_mark(expected: Mark, actual: Mark, rules: Rules) -> bool:
    wanted, got = list(expected.points), list(actual.points)
    if expected.kind == "line" and len(wanted) != len(got):
        wanted, got = _corners(wanted), _corners(got)
    if expected.kind != actual.kind or len(wanted) != len(got):
        return False
    if expected.kind == "pie" and not all(
        point[:1] != ("",) for point in wanted + got
    ):  # Its names are in a legend.
        wanted, got = [point[1:] for point in wanted], [point[1:] for point in got]
    if expected.kind == "line":
        # With a wide tolerance, a line that runs the other way must not pass for this one.
        is_reversed = _same_points(
            [point[:1] for point in wanted], [point[:1] for point in got[::-1]], Rules()
        )
        return _same_points(wanted, got, rules) or (is_reversed and _same_points(wanted, got[::-1], rules))
    if expected.kind == "grid":
        return _same_points(wanted, got, rules)
    return _same_points(sorted(wanted, key=_order), sorted(got, key=_order), rules)


def _corners(line: list[_Point]) -> list[_Point]:
    """Without the points that lie on a straight stretch."""
    corners: list[_Point] = []
    for point in line:
        if corners[1:] and _is_straight(corners[-2], corners[-1], point):
            corners.pop()
        corners.append(point)
    return corners


def _is_straight(*points: _Point) -> bool:
    numbers = [each for point in points for each in point if isinstance(each, float | int)]
    if len(numbers) != 6:
        return False
    x0, y0, x1, y1, x2, y2 = numbers
    goes_on = (x1 - x0) * (x2 - x1) + (y1 - y0) * (y2 - y1) >= 0
    return goes_on and math.isclose((x1 - x0) * (y2 - y1), (x2 - x1) * (y1 - y0), rel_tol=1e-6, abs_tol=1e-12)


def _same_points(expected: Sequence[_Point], actual: Sequence[_Point], rules: Rules) -> bool:
    for wanted, got in zip(expected, actual, strict=True):
        if len(wanted) != len(got):
            return False
        for one, other in zip(wanted, got, strict=True) if wanted != got else ():
            if isinstance(one, str) and isinstance(other, str):
                is_same = same_words(one, other, _TEXT)
            elif isinstance(one, float | int) and isinstance(other, float | int):
                is_same = close(float(one), other, rules)
            else:
                is_same = one == other
            if not is_same:
                return False
    return True


def _order(point: _Point) -> list[tuple[str, float]]:
    """Rounded, so that a last digit cannot decide."""
    return [
        (str(words_in(each)), 0) if isinstance(each, str) else ("", float(f"{each or 0:.6g}"))
        for each in point
    ]
