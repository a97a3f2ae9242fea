"""What a matplotlib figure shows, as plain data. It is the same for pyplot, pandas and seaborn."""

import math
import sys
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Any

from grader.outcome.model import Mark, Plot

Coordinate = float | str | None
_Reader = Callable[[Any], Coordinate]
_MAX_POINTS, _MAX_PLOTS, _TEXT_LENGTH = 20_000, 50, 200


def plots_of(figure: Any) -> list[Plot]:
    """A figure's own title, labels and legend stand in where its axes have none."""
    plots = []
    for axes in figure.axes[:_MAX_PLOTS]:
        if axes.get_label() != "<colorbar>" and (marks := _marks(axes)):
            legends = [legend] if (legend := axes.get_legend()) else figure.legends
            titles = [axes.get_title(side) for side in ("center", "left", "right")]
            texts = (
                axes.get_xlabel() or figure.get_supxlabel(),
                axes.get_ylabel() or figure.get_supylabel(),
                next(filter(None, titles), figure.get_suptitle()),
            )
            x_label, y_label, title = (text[:_TEXT_LENGTH] for text in texts)
            entries = [text.get_text()[:_TEXT_LENGTH] for each in legends for text in each.get_texts()]
            plots.append(Plot(marks, x_label, y_label, title, tuple(entries[:_MAX_PLOTS])))
    return plots


def _marks(axes: Any) -> tuple[Mark, ...]:
    """Colour is style, so all the points of a plot are one mark, and so are all its bars."""
    read_x, read_y = _reader(axes.xaxis), _reader(axes.yaxis)

    def read(pairs: Iterable[Any]) -> list[tuple[Coordinate, ...]]:
        return [(read_x(x), read_y(y)) for x, y in pairs]

    marks, merged = [], dict[Any, list[Any]]()
    for line in axes.lines:
        points = [point for point in read(_line_points(line)) if None not in point]
        if line.get_linestyle() == "None" or not line.get_linewidth():
            merged.setdefault("points", []).extend(points)
        elif points and line.get_transform() != axes.transData:  # It spans the axes, as `axhline` does.
            marks.append(Mark("guide", tuple(points[:_MAX_POINTS])))
        elif points:
            marks.append(Mark("line", tuple(points[:_MAX_POINTS]), str(line.get_label())[:_TEXT_LENGTH]))
    for collection in axes.collections:
        kinds = {kind.__name__ for kind in type(collection).__mro__}
        if "PathCollection" in kinds:
            points = [point for point in read(collection.get_offsets().tolist()) if None not in point]
            merged.setdefault("points", []).extend(points)
        elif "QuadMesh" in kinds:
            marks.append(_grid(collection.get_array()))
        elif "PolyCollection" in kinds:
            corners = [corner for path in collection.get_paths() for corner in path.vertices.tolist()]
            merged.setdefault("area", []).extend(dict.fromkeys(read(corners)))
    marks += [_grid(image.get_array()) for image in axes.images]
    for container in axes.containers:
        is_upright = getattr(container, "orientation", None) == "vertical"
        for bar in getattr(container, "patches", ()):
            x, y = bar.get_center()
            point = (
                (read_x(x), _number(bar.get_height()))
                if is_upright
                else (read_y(y), _number(bar.get_width()))
            )
            if point[1]:  # An empty bar shows nothing, and only some libraries draw it.
                merged.setdefault("bars" if is_upright else "horizontal bars", []).append(point)
    for outline in (patch for patch in axes.patches if type(patch).__name__ in ("Polygon", "StepPatch")):
        merged.setdefault("bars", []).extend(_steps(outline.get_path().vertices.tolist()))
    for wedge in (patch for patch in axes.patches if hasattr(patch, "theta2")):
        # matplotlib has its angles in single precision.
        share = round(float(wedge.theta2 - wedge.theta1) / 360, 4)
        merged.setdefault("pie", []).append((_category(str(wedge.get_label())), share))
    marks += [Mark(kind, tuple(points[:_MAX_POINTS])) for kind, points in merged.items() if points]
    return tuple(marks[:_MAX_PLOTS])


def _steps(corners: list[list[float]]) -> list[tuple[Coordinate, ...]]:
    """The bars of a histogram that is drawn as one outline. Any other shape has none."""
    sides = list(pairwise(corners))
    if any(start[0] != end[0] and start[1] != end[1] for start, end in sides):
        return []
    tops = [(start, end) for start, end in sides if start[0] < end[0] and start[1]]
    return [(_number((start[0] + end[0]) / 2), _number(start[1])) for start, end in tops]


def _line_points(line: Any) -> Any:
    """pandas counts a time series in periods, where matplotlib counts in days."""
    points, times = line.get_xydata().tolist(), line.get_xdata()
    if len(points) and hasattr(next(iter(times)), "to_timestamp"):
        days = sys.modules["matplotlib.dates"].date2num([period.to_timestamp() for period in times])
        return [(day, y) for day, (_, y) in zip(days, points, strict=True)]
    return points


def _reader(axis: Any) -> _Reader:
    """On an axis of categories, a position stands for the name of the nearest one."""
    formatter = axis.get_major_formatter()
    if type(formatter).__name__ not in ("StrCategoryFormatter", "FixedFormatter", "FuncFormatter"):
        return _number
    places = [float(place) for place in axis.get_majorticklocs()]
    if len(places) == 0 or places not in ([*range(len(places))], [*range(1, len(places) + 1)]):
        return _number
    is_named = (
        type(formatter).__name__ != "FuncFormatter"
        or type(axis.get_major_locator()).__name__ == "FixedLocator"
    )
    names = dict(zip(places, formatter.format_ticks(places), strict=True)) if is_named else {}

    def read(value: Any) -> Coordinate:
        number = _number(value)
        return _category(names[round(number)]) if number is not None and names.get(round(number)) else number

    return read


def _category(name: str) -> Coordinate:
    """pandas writes the number 2019 as text under its bar."""
    try:
        return _number(float(name.replace("\N{MINUS SIGN}", "-")))
    except ValueError:
        return "" if name.startswith("_") else name[:_TEXT_LENGTH]


def _number(value: Any) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None


def _grid(cells: Any) -> Mark:
    rows = cells.reshape(len(cells), -1)
    rows = rows[: max(_MAX_POINTS // max(rows.shape[1], 1), 1), :_MAX_POINTS]
    return Mark("grid", tuple(tuple(map(_number, row)) for row in rows.tolist()))
