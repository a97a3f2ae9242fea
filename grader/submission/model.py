"""What a student handed in. `controleer.py` embeds this, so it uses the standard library alone."""

import re
from bisect import bisect_right
from typing import Literal, NamedTuple

ZipDefect = Literal["zip_too_full", "zip_unreadable", "zip_without_code"]
Defect = Literal["empty", "pdf", "document", "binary", "too_large", "bad_notebook", ZipDefect]

_CODE_SUFFIX = r"(?i)\.(py|pyw|ipynb)(\.txt|\.py|\.json)?$"


class Source(NamedTuple):
    """One Python file or notebook. A notebook's code cells share one line numbering."""

    name: str  # as it was handed in
    path: str  # in the folder that it runs in
    cells: tuple[tuple[int, str], ...] = ()  # first line and text
    cell_numbers: tuple[int, ...] = ()  # in a notebook: each one's position among all cells
    defect: Defect | None = None

    @property
    def text(self) -> str:
        return "\n".join(text for _, text in self.cells)

    @property
    def is_notebook(self) -> bool:
        return bool(self.cell_numbers)

    def locate(self, line: int) -> tuple[int | None, int, str] | None:
        """The cell, the line within it and that line's text."""
        index = bisect_right(self.cells, line, key=lambda cell: cell[0]) - 1
        if index < 0:
            return None
        first, text = self.cells[index]
        lines = text.split("\n")
        if line - first >= len(lines):
            return None
        return self.cell_numbers[index] if self.cell_numbers else None, line - first + 1, lines[line - first]


class Submission(NamedTuple):
    name: str
    sources: list[Source]
    files: dict[str, bytes]  # all that lies in the folder, by path
    fingerprint: str = ""

    @classmethod
    def of_text(cls, text: str) -> "Submission":
        """A solution that the teacher wrote."""
        return cls("solution.py", [Source("solution.py", "solution.py", ((1, text),))], {})

    def source_at(self, path: str) -> Source | None:
        return next((source for source in self.sources if source.path == path), None)


def is_code(path: str) -> bool:
    return bool(re.search(_CODE_SUFFIX, path)) and not path.rpartition("/")[2].startswith(".")
