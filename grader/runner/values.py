"""Any Python value as plain data of bounded size. `outcome/model.py` describes the shapes."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from math import isfinite, nan
from typing import Any

_ADDRESS = re.compile(r" at 0x[0-9a-f]+")
_CUT = ("cut",)
TEXT_LENGTH = 500
NUMBERS, EXACT = (float, int), 2.0**62  # these types, within this size, go as they are
_ITERATOR_LENGTH = 1000  # so that an endless generator has a value too


def encode(value: Any, limit: int, depth: int, is_result: bool = False) -> Any:
    """`limit` counts items and characters. Only a call's result is run if it is an iterator."""
    kind = type(value)
    if (kind is tuple or kind is list) and len(value) < limit:  # A row of plain numbers is the commonest.
        for item in value:
            if not (type(item) in NUMBERS and -EXACT < item < EXACT):
                break
        else:
            return kind.__name__, tuple(value)
    return _Encoder(limit, value if is_result else None).encode(value, depth)


class _Encoder:
    """Spends one unit of its limit for each item or character, and cuts off what does not fit."""

    def __init__(self, limit: int, result: Any) -> None:
        self._left = limit
        self._result = result

    def encode(self, value: Any, depth: int) -> object:
        self._left -= 1
        kind = type(value)  # isinstance would believe a `__class__` attribute
        if value is None:
            return value
        if depth and (kind is tuple or kind is list):  # the commonest go first
            return kind.__name__, self._items(value, depth - 1)
        if kind is bool:
            return "bool", (), str(value)
        if issubclass(kind, int):
            number = int.__int__(value)
            return number if number.bit_length() < 64 else self._text("int", hex(number))
        if issubclass(kind, float):
            real = float.__float__(value)
            return real if isfinite(real) else ("float", (), repr(real))
        if issubclass(kind, str):
            text = str.__str__(value)
            return text if self._fits(text) else ("cut", (), text[:TEXT_LENGTH])
        if depth == 0:
            return _CUT
        return self._compound(value, kind, depth - 1)

    def _compound(self, value: Any, kind: type, depth: int) -> object:
        if issubclass(kind, tuple):
            return "tuple", self._items(tuple.__iter__(value), depth)
        if issubclass(kind, list):
            return "list", self._items(list.__iter__(value), depth)
        if issubclass(kind, set | frozenset):
            return "set", sorted(self._items(value, depth), key=lambda item: (len(repr(item)), repr(item)))
        if issubclass(kind, dict):
            return "dict", self._items(dict.items(value), depth + 1)
        if issubclass(kind, complex):
            return "complex", self._items((value.real, value.imag), depth)
        if issubclass(kind, Iterator) and value is self._result:  # a caller would not run an inner one
            return "iterator", self._items(islice(value, _ITERATOR_LENGTH), depth)
        if issubclass(kind, BaseException):
            return "exception", (kind.__name__[:100],), safely(repr, value)[:TEXT_LENGTH]
        # By name, since importing these libraries only to ask would be slow.
        bases = {f"{str(base.__module__).partition('.')[0]}.{base.__name__}" for base in kind.__mro__}
        if bases & {"fractions.Fraction", "decimal.Decimal"}:
            return self.encode(_plain_number(value), depth)
        if bases & {"numpy.generic", "numpy.ndarray"} and value.shape == ():
            return self.encode(value.item(), depth)
        if "numpy.ndarray" in bases:
            return "array", self._items(value if value.ndim > 1 else value[: self._left + 1].tolist(), depth)
        if bases & {"pandas.Index", "pandas.ExtensionArray"}:
            return "array", self._items(value[: self._left + 1].tolist(), depth)
        if "scipy._spbase" in bases:
            return self.encode(value.tocsr()[: self._left + 1].toarray(), depth)
        if "sklearn.BaseEstimator" in bases:  # Its `repr` says nothing of what it has learnt.
            return self._text("object", f"<{kind.__name__[:100]} object>", kind.__name__[:100])
        if "datascience.Table" in bases:
            return self.encode(value.to_df(), depth)
        if "pandas.Series" in bases:
            value = value.iloc[: self._left + 1]
            return "series", self._items((_cells(value), value.index.tolist()), depth)
        if "pandas.DataFrame" in bases:
            value = value.iloc[: self._left + 1]
            columns = [_cells(column) for _, column in value.items()]
            rows = list(map(list, zip(*columns, strict=True))) if columns else [[]] * len(value)
            return "frame", self._items((rows, value.index.tolist(), value.columns.tolist()), depth)
        return self._text("object", safely(repr, value), kind.__name__[:100])

    def _items(self, values: Iterable[Any], depth: int) -> list[object]:
        items: list[object] = []
        for value in values:
            if self._left <= 0:
                return [*items, _CUT]
            if type(value) in NUMBERS and -EXACT < value < EXACT:
                self._left -= 1
                items.append(value)
            else:
                items.append(self.encode(value, depth))
        return items

    def _text(self, kind: str, text: str, *items: str) -> object:
        return (kind, items, text) if self._fits(text) else ("cut", (), text[:TEXT_LENGTH])

    def _fits(self, text: str) -> bool:
        self._left -= len(text)
        return self._left >= 0


def _cells(column: Any) -> list[Any]:
    """pandas has several spellings of a missing value, and which one comes up depends on the method."""
    cells: list[Any] = column.tolist()
    if not column.hasnans:
        return cells
    return [nan if is_missing else cell for cell, is_missing in zip(cells, column.isna(), strict=True)]


def _plain_number(value: Any) -> int | float:
    try:
        numerator, denominator = value.as_integer_ratio()
    except (ValueError, OverflowError):  # a Decimal that is not finite
        return float(value)
    return int(numerator) if denominator == 1 else float(value)


def safely(show: Any, value: object) -> str:
    try:
        # Addresses differ from run to run, and results must not.
        text = str.__str__(show(value))
        return _ADDRESS.sub("", text) if " at 0x" in text else text
    except BaseException:
        return f"<{type(value).__name__} object>"
