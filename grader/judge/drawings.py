"""A plot in the form that a report keeps: small enough to draw, and from where it differs."""

from grader.judge.result import Drawing, DrawnMark, Figures
from grader.outcome.model import Mark, Outcome, Plot
from grader.outcome.plots import mismatch
from grader.outcome.rules import Rules

_MARKS, _POINTS, _GRID_SIDE, _TEXT_LENGTH = 8, 400, 24, 100


def both_figures(expected: Outcome, actual: Outcome, rules: Rules) -> Figures | None:
    if not (found := mismatch(expected.plots, actual.plots, rules)):
        return None
    return Figures(
        drawing(found.expected),
        drawing(found.actual) if found.actual else None,
        found.part,
        len(expected.plots),
    )


def drawing(plot: Plot) -> Drawing:
    texts = (text[:_TEXT_LENGTH] for text in (plot.x_label, plot.y_label, plot.title))
    legend = [name[:_TEXT_LENGTH] for name in plot.legend[:_MARKS]]
    return Drawing([_thinned(mark) for mark in plot.marks[:_MARKS]], legend, *texts)


def _thinned(mark: Mark) -> DrawnMark:
    most = _GRID_SIDE if mark.kind == "grid" else _POINTS
    points = [
        tuple(
            each[:_TEXT_LENGTH] if isinstance(each, str) else each
            for each in point[:: len(point) // (_GRID_SIDE + 1) + 1]
        )
        for point in mark.points[:: len(mark.points) // (most + 1) + 1]
    ]
    return DrawnMark(mark.kind, points, len(mark.points))
