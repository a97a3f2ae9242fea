"""Shows two DataFrames, Series or arrays as tables, with the cells that differ marked."""

from typing import NamedTuple

from grader.judge.result import Table
from grader.outcome.compare import same
from grader.outcome.frames import frame_of, items_of
from grader.outcome.model import Tagged, Value
from grader.outcome.rules import Rules
from grader.outcome.values import show

_ROWS, _COLUMNS, _CELL_WIDTH = 8, 6, 30
_ABSENT = Tagged("cut")


class _Grid(NamedTuple):
    cells: list[tuple[Value, ...]]
    labels: tuple[Value, ...]
    columns: tuple[Value, ...]

    def at(self, row: int, column: int) -> Value:
        """Row and column 0 are the labels."""
        line = (None, *self.columns) if row == 0 else ()
        if 0 < row <= min(len(self.cells), len(self.labels)):
            line = (self.labels[row - 1], *self.cells[row - 1])
        return line[column] if column < len(line) else _ABSENT


def both_tables(expected: Value, actual: Value, rules: Rules) -> tuple[Table, Table] | None:
    """None unless both are tables of one kind, and a cell can be pointed at."""
    wanted, got = _grid(expected), _grid(actual)
    if not (wanted and got and isinstance(expected, Tagged) and isinstance(actual, Tagged)):
        return None
    if expected.kind != actual.kind or rules.any_order:
        return None

    has_names = expected.kind != "array"

    def differs(row: int, column: int) -> bool:
        return not same(wanted.at(row, column), got.at(row, column), rules)

    height, width = max(len(wanted.cells), len(got.cells)), max(len(wanted.columns), len(got.columns))
    wrong: list[tuple[int, int]] = []
    for row in range(height + 1):
        wrong += [(row, column) for column in range(width + 1) if differs(row, column)][:_COLUMNS]
        if len({row for row, _ in wrong}) > _ROWS:
            break
    if not wrong:
        return None
    rows = _chosen([row for row, _ in wrong], height, _ROWS)
    columns = _chosen([column for _, column in wrong], width, _COLUMNS)

    def table(grid: _Grid) -> Table:
        lines, marked = [], []
        for y, row in enumerate(_with_gaps(rows, len(grid.cells))):
            line = []
            for x, column in enumerate(_with_gaps(columns, len(grid.columns))):
                if row is None or column is None:
                    line.append("...")
                else:
                    line.append(_text(grid.at(row, column), is_label=not (row and column)))
                    marked += [(y, x)] if differs(row, column) else []
            lines.append(line)
        return Table(lines, marked, len(grid.cells), len(grid.columns), has_names)

    return table(wanted), table(got)


def _grid(value: Value) -> _Grid | None:
    """The value may be forged, so no shape is taken for granted."""
    if not isinstance(value, Tagged):
        return None
    if frame := frame_of(value):
        return _Grid(*frame)
    parts = [items_of(item) for item in value.items]
    if value.kind == "array" and parts and all(parts) and len(set(map(len, parts))) == 1:
        return _Grid(parts, tuple(range(len(parts))), tuple(range(len(parts[0]))))
    if value.kind == "array" and len(parts) > 1 and not any(parts):
        return _Grid([value.items], ("",), tuple(range(len(parts))))
    return None


def _chosen(wrong: list[int], count: int, most: int) -> list[int]:
    """The labels, the first ones that differ, and then the first of all."""
    return sorted(list(dict.fromkeys([0, *wrong, *range(min(count, most) + 1)]))[: most + 1])


def _with_gaps(chosen: list[int], count: int) -> list[int | None]:
    shown: list[int | None] = []
    previous = -1
    for position in [*(each for each in chosen if each <= count), count + 1]:
        shown += [None, position] if position > previous + 1 else [position]
        previous = position
    return shown[:-1]


def _text(value: Value, is_label: bool) -> str:
    return "" if is_label and value in (None, "") else show(value, _CELL_WIDTH)
