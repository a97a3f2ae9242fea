"""CSV as spreadsheets save it: read whatever the encoding and separator, and written back the same way."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from grader import files
from grader.config import Language
from grader.errors import InputError
from grader.report.text import number, printable

_MAX_BYTES = 100 << 20
_LINES_ABOVE_HEADER = 20


class Sheet:
    """`header` is in lower case. `rows` are those below it, blank ones included, and as wide as it."""

    def __init__(self, path: Path, is_header: Callable[[list[str]], object], expected: str) -> None:
        data = files.read_bytes(path, _MAX_BYTES + 1)
        match = (
            None if len(data) > _MAX_BYTES or data.startswith((b"PK", b"\xd0\xcf")) else files.recognise(data)
        )
        if match is None:
            raise InputError(f"{path} is not a CSV file of at most {_MAX_BYTES >> 20} MB; save it as CSV")
        self._encoding = match.encoding
        self._start = b""
        if match.bom:
            self._encoding = {b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}.get(data[:2], "utf-8")
            self._start = "\ufeff".encode(self._encoding)
        lines = io.StringIO(str(match), newline="").readlines()
        for index, line in enumerate(lines[:_LINES_ABOVE_HEADER]):
            for self.separator in ";\t,":
                self.titles = [
                    cell.strip() for cell in next(csv.reader([line], delimiter=self.separator), [])
                ]
                self.header = [" ".join(title.casefold().split()) for title in self.titles]
                if is_header(self.header):
                    self._above = "".join(lines[: index + 1])
                    self._read_rows(lines, index + 1)
                    return
        raise InputError(f"{path} has no header row with {expected}")

    def column(self, *titles: str) -> int | None:
        return next((self.header.index(title) for title in titles if title in self.header), None)

    def cell(self, row: int, *titles: str) -> str:
        column = self.column(*titles)
        return "" if column is None else self.rows[row][column]

    def set(self, row: int, column: int, text: str) -> None:
        raw = self._raw[row]
        cells = next(csv.reader(io.StringIO(raw, newline=""), delimiter=self.separator))
        cells += [""] * (column + 1 - len(cells))
        ending = raw[len(raw.rstrip("\r\n")) :]
        quote_all = self._line(cells, True) + ending == raw
        cells[column] = text
        self._raw[row] = self._line(cells, quote_all) + ending

    def to_bytes(self) -> bytes:
        return self._start + (self._above + "".join(self._raw)).encode(self._encoding)

    def _read_rows(self, lines: list[str], start: int) -> None:
        self.rows: list[list[str]] = []
        self.line_numbers: list[int] = []
        self._raw: list[str] = []
        reader = csv.reader(lines[start:], delimiter=self.separator)
        done = start
        csv.field_size_limit(_MAX_BYTES)
        for cells in reader:
            self.rows.append([cell.strip() for cell in cells] + [""] * (len(self.header) - len(cells)))
            self.line_numbers.append(done + 1)
            self._raw.append("".join(lines[done : (done := start + reader.line_num)]))

    def _line(self, cells: list[str], quote_all: bool) -> str:
        text = io.StringIO()
        csv.writer(
            text, delimiter=self.separator, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
        ).writerow(cells)
        return text.getvalue().removesuffix("\r\n")


def read_number(text: str) -> float | None:
    """With either decimal mark. `1.000,5` has no place in a grade."""
    return float(text.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d+)?|[.,]\d+", text) else None


def for_excel(rows: Iterable[Sequence[str | float]], language: Language) -> bytes:
    """Opens rightly in that language's Excel, and no text becomes a formula."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=";" if language == "nl" else ",")
    for row in rows:
        writer.writerow(_inert(cell) if isinstance(cell, str) else number(cell, language) for cell in row)
    return text.getvalue().encode("utf-8-sig")


def _inert(text: str) -> str:
    return re.sub(r"^(?=\s*[=+\-@\uff1d\uff0b\uff0d\uff20])", "'", printable(text))
