"""Draws a plot's plain data as SVG, so that no pixel of a student's reaches a report."""

import math
from collections import Counter
from collections.abc import Iterator
from html import escape

from grader.judge.result import Drawing
from grader.report.text import printable

_WIDTH, _HEIGHT = 320, 240
_LEFT, _RIGHT, _TOP, _BOTTOM = 52, 310, 26, 196
_COLOURS = ("#1f77b4", "#e8710a", "#2ca02c", "#d62728", "#9467bd", "#8c564b")
_LARGEST = 1e150
_MOST_TICKS = 6
_Coordinate = float | str | None


class _Axis:
    """Gives each number, or else each category, its place from `start` to `end`."""

    def __init__(self, values: list[_Coordinate], start: float, end: float, padding: float) -> None:
        self._start, self._end = start, end
        self._categories: dict[_Coordinate, int] = {}
        if any(isinstance(value, str) for value in values):
            self._categories = {value: n for n, value in enumerate(dict.fromkeys(values))}
        numbers = sorted({self._number(value) for value in values} or {0.0})
        self._first, self._last = numbers[0], numbers[-1]
        span = self._last - self._first or max(abs(self._first), 1)
        margin = span * max(padding / len(numbers), 0.05)
        self._low, self._high = (
            self._first - margin,
            self._first + span + margin if len(numbers) > 1 else self._first + margin,
        )
        self.step = abs(end - start) * span / (self._high - self._low) / len(numbers)

    def place(self, value: _Coordinate) -> float:
        share = (self._number(value) - self._low) / (self._high - self._low or 1)
        return round(self._start + share * (self._end - self._start), 1)

    def ticks(self) -> list[tuple[float, str]]:
        if self._categories:
            shown = list(self._categories)[:: math.ceil(len(self._categories) / _MOST_TICKS)]
            return [(self.place(name), _label(name)[:9]) for name in shown]
        values = dict.fromkeys((self._first, (self._first + self._last) / 2, self._last))
        return [(self.place(value), _label(value)) for value in values]

    def _number(self, value: _Coordinate) -> float:
        if self._categories or isinstance(value, str):
            return self._categories.get(value, 0)
        return max(min(value or 0, _LARGEST), -_LARGEST)


def svg(drawing: Drawing, description: str) -> str:
    shapes = [
        _text(_WIDTH / 2, 15, drawing.title, 'font-weight="bold"'),
        _text((_LEFT + _RIGHT) / 2, _HEIGHT - 8, drawing.x_label),
        _text(-(_TOP + _BOTTOM) / 2, 11, drawing.y_label, 'transform="rotate(-90)"'),
        *_on_axes(drawing),
    ]
    for mark in drawing.marks:
        shapes += (
            _pie(mark.points) if mark.kind == "pie" else _grid(mark.points) if mark.kind == "grid" else []
        )
    for number, name in enumerate(drawing.legend[:6]):
        shapes.append(_text(_RIGHT - 4, _TOP + 12 + 12 * number, name, 'text-anchor="end"'))
    frame = f'viewBox="0 0 {_WIDTH} {_HEIGHT}" font-size="11" text-anchor="middle"'
    return f'<svg {frame} role="img" aria-label="{escape(printable(description))}">{"".join(shapes)}</svg>'


def _on_axes(drawing: Drawing) -> Iterator[str]:
    marks = [
        (
            mark.kind,
            [
                point[::-1] if mark.kind == "horizontal bars" else point
                for point in mark.points
                if len(point) == 2
            ],
        )
        for mark in drawing.marks
        if mark.kind not in ("pie", "grid", "guide")
    ]
    if not marks:
        return
    kinds = {kind for kind, _ in marks}
    xs, ys = ([point[side] for _, points in marks for point in points] for side in (0, 1))
    x = _Axis(xs + ([0.0] if "horizontal bars" in kinds else []), _LEFT, _RIGHT, padding="bars" in kinds)
    y = _Axis(ys + ([0.0] if "bars" in kinds else []), _BOTTOM, _TOP, padding="horizontal bars" in kinds)
    yield f'<path d="M{_LEFT} {_TOP}V{_BOTTOM}H{_RIGHT}" fill="none" stroke="currentColor"/>'
    yield from (_text(place, _BOTTOM + 14, label) for place, label in x.ticks())
    yield from (_text(_LEFT - 4, place + 4, label, 'text-anchor="end"') for place, label in y.ticks())
    for number, (kind, points) in enumerate(marks):
        places = [(x.place(a), y.place(b)) for a, b in points]
        stroke = f'fill="none" stroke="{_COLOURS[number % len(_COLOURS)]}"'
        if kind == "bars":
            spread, width = _side_by_side(places, x.step)
            path = "".join(f"M{a} {y.place(0.0)}V{b}" for a, b in spread)
            yield f'<path d="{path}" {stroke} stroke-width="{width}"/>'
        elif kind == "horizontal bars":
            spread, width = _side_by_side([(b, a) for a, b in places], y.step)
            path = "".join(f"M{x.place(0.0)} {b}H{a}" for b, a in spread)
            yield f'<path d="{path}" {stroke} stroke-width="{width}"/>'
        elif kind == "points":
            path = "".join(f"M{a} {b}h0" for a, b in places)
            yield f'<path d="{path}" {stroke} stroke-width="5" stroke-linecap="round"/>'
        else:
            yield f'<polyline points="{" ".join(f"{a},{b}" for a, b in places)}" {stroke} stroke-width="2"/>'


def _side_by_side(bars: list[tuple[float, float]], room: float) -> tuple[list[tuple[float, float]], float]:
    """Bars with one position share its room. Also gives the width of each."""
    most = max(Counter(position for position, _ in bars).values(), default=1)
    step, seen, spread = min(0.8 * room, 50 * most) / most, Counter[float](), []
    for position, end in bars:
        spread.append((round(position + step * (seen[position] - (most - 1) / 2), 1), end))
        seen[position] += 1
    return spread, round(0.9 * step, 1)


def _pie(points: list[tuple[_Coordinate, ...]]) -> list[str]:
    shapes, start, centre = [], 0.0, (_WIDTH / 2, 115)
    for number, point in enumerate(points):
        if len(point) == 2 and isinstance(share := point[1], float | int) and 0 < share <= 1:
            ring = f'cx="{centre[0]}" cy="{centre[1]}" r="34" fill="none" stroke-width="68" pathLength="1"'
            dashes = f'stroke-dasharray="{share} 1" stroke-dashoffset="{-start:.4f}"'
            shapes.append(f'<circle {ring} stroke="{_COLOURS[number % len(_COLOURS)]}" {dashes}/>')
            angle = 2 * math.pi * (start + share / 2)
            label = f"{_label(point[0])[:12]} {share:.0%}"
            shapes.append(
                _text(centre[0] + 105 * math.cos(angle), centre[1] + 84 * math.sin(angle) + 4, label)
            )
            start += share
    return shapes


def _grid(rows: list[tuple[_Coordinate, ...]]) -> list[str]:
    cells = {
        (row, column): max(min(value, _LARGEST), -_LARGEST)
        for row, values in enumerate(rows)
        for column, value in enumerate(values)
        if isinstance(value, float | int)
    }
    if not cells:
        return []
    low, high = min(cells.values()), max(cells.values())
    width, height = (_RIGHT - _LEFT) / max(map(len, rows)), (_BOTTOM - _TOP) / len(rows)
    return [
        f'<rect x="{_LEFT + column * width:.1f}" y="{_TOP + row * height:.1f}" width="{width:.1f}" '
        f'height="{height:.1f}" fill="{_COLOURS[0]}" '
        f'opacity="{0.1 + 0.9 * (value - low) / (high - low or 1):.2f}"/>'
        for (row, column), value in cells.items()
    ]


def in_words(points: list[tuple[_Coordinate, ...]], most: int = 8) -> str:
    """For a report without pictures."""
    shown = [f"({', '.join(map(_label, point[:most]))})" for point in points[:most]]
    return " ".join([*shown, "..."] if points[most:] else shown)


def _label(value: _Coordinate) -> str:
    return value if isinstance(value, str) else "nan" if value is None else f"{value:.5g}"


def _text(x: float, y: float, text: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(printable(text[:50]))}</text>' if text else ""
