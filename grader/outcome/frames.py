"""Takes the plain data of a DataFrame or Series apart. It may be forged, so no shape is taken for granted."""

from typing import NamedTuple

from grader.outcome.model import Tagged, Value


class Frame(NamedTuple):
    rows: list[tuple[Value, ...]]
    labels: tuple[Value, ...]
    columns: tuple[Value, ...]  # A Series has one, without a name.

    def in_any_order(self, like: "Frame") -> tuple[Value, ...]:
        """Its rows, with the columns of `like`. A DataFrame's row numbers only tell the order, so they go."""
        places = [self.columns.index(name) for name in like.columns]
        has_names = like.columns == ("",) or not all(isinstance(label, int) for label in like.labels)
        return tuple(
            Tagged("list", (label if has_names else None, *(row[place] for place in places)))
            for label, row in zip(self.labels, self.rows, strict=True)
        )


def frame_of(value: Value) -> Frame | None:
    if not isinstance(value, Tagged):
        return None
    parts = [items_of(item) for item in value.items]
    if value.kind == "frame" and len(parts) == 3:
        frame = Frame([items_of(row) for row in parts[0]], parts[1], parts[2])
    elif value.kind == "series" and len(parts) == 2:
        frame = Frame([(cell,) for cell in parts[0]], parts[1], ("",))
    else:
        return None
    is_whole = len(frame.rows) == len(frame.labels) and all(
        len(row) == len(frame.columns) for row in frame.rows
    )
    return frame if is_whole else None


def items_of(value: Value) -> tuple[Value, ...]:
    return value.items if isinstance(value, Tagged) and value.kind in ("list", "array") else ()
