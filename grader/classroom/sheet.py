"""CSV as spreadsheets save it: read whatever the encoding and separator, and written the same way."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Literal

from grader import files
from grader.config import Language
from grader.errors import InputError
from grader.report.text import number, printable

_MAX_BYTES = 100 << 20
_LINES_ABOVE_HEADER = 20
_FORMULA = r"(?=\s*[=+\-@\uff1d\uff0b\uff0d\uff20])"


class Sheet:
    """`header` is in lower case. `rows` are those below it, blank ones included, and as wide as it."""

    def __init__(self, path: Path, is_header: Callable[[list[str]], object], expected: str) -> None:
        data = files.read_bytes(path, _MAX_BYTES + 1)
        match = (
            None if len(data) > _MAX_BYTES or data.startswith((b"PK", b"\xd0\xcf")) else files.recognise(data)
        )
        if match is None:
            raise InputError(f"{path} is not a CSV file of at most {_MAX_BYTES >> 20} MB; save it as CSV")
        self.checksum = sha256(data).hexdigest()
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
                    self._header_line = line
                    self._read_rows(lines, index + 1)
                    return
        raise InputError(f"{path} has no header row with {expected}")

    def column(self, *titles: str) -> int | None:
        return next((self.header.index(title) for title in titles if title in self.header), None)

    def cell(self, row: int, *titles: str) -> str:
        column = self.column(*titles)
        return "" if column is None else self.rows[row][column]

    def in_same_form(self, rows: Iterable[Sequence[str]]) -> bytes:
        """Other rows, with this sheet's encoding, separator, quotes and line ends."""
        header = self._header_line.rstrip("\r\n")
        quoted = header.startswith('"') and header.count(f'"{self.separator}"') == len(self.titles) - 1
        quoting: Literal[0, 1] = csv.QUOTE_ALL if quoted else csv.QUOTE_MINIMAL
        ending = self._header_line[len(header) :]
        lines = []
        for row in rows:
            # The writer quotes a cell with a line break only if that is in its own line ending.
            line = io.StringIO()
            csv.writer(line, delimiter=self.separator, quoting=quoting).writerow(row)
            lines.append(line.getvalue().removesuffix("\r\n") + ending)
        return self._start + "".join(lines).encode(self._encoding)

    def _read_rows(self, lines: list[str], start: int) -> None:
        self.rows: list[list[str]] = []
        self.line_numbers: list[int] = []
        reader = csv.reader(lines[start:], delimiter=self.separator)
        done = start
        csv.field_size_limit(_MAX_BYTES)
        for cells in reader:
            self.rows.append([cell.strip() for cell in cells] + [""] * (len(self.header) - len(cells)))
            self.line_numbers.append(done + 1)
            done = start + reader.line_num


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


def without_guard(text: str) -> str:
    """A cell of `for_excel` as it was given."""
    return re.sub(f"^'{_FORMULA}", "", text)


def _inert(text: str) -> str:
    return re.sub(f"^{_FORMULA}", "'", printable(text))
