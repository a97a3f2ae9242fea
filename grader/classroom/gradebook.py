"""Fills grades into the sheet that the teacher exported, and leaves every other cell alone."""

import re
from pathlib import Path
from typing import NamedTuple

from grader.classroom.hand_ins import Download
from grader.classroom.layouts import Layout
from grader.classroom.roster import ID_COLUMNS, Roster
from grader.classroom.sheet import Sheet, read_number
from grader.config import Grading
from grader.errors import InputError
from grader.judge.score import out_of

_MAXIMUM_IN_TITLE = r"(?:maxpoints:|\[[^\]:]*:(?: up to)?) ?(\d+(?:[.,]\d+)?)"
_GRADE_COLUMNS: dict[Layout, str] = {
    "Moodle": r"grade|cijfer|beoordeling",
    "Canvas": r".+ \(\d+\)",
    "Brightspace": r".*(points grade|maxpoints:).*",
    "Blackboard": r".*\] ?\|\d+",
}


class Filled(NamedTuple):
    content: bytes
    cells: int
    replaced: int  # those that held another grade


class Gradebook:
    def __init__(self, path: Path, download: Download, column: str | None, names: list[str]) -> None:
        """Finds the column and each student's row now, so that a problem shows before grading starts."""
        self._path = path
        self._sheet = Sheet(
            path, _lms, "the student ids and a grade column of Moodle, Canvas, Brightspace or Blackboard"
        )
        self.lms: Layout = _lms(self._sheet.header) or "plain"
        if download.layout not in ("plain", self.lms):
            raise InputError(f"{path} comes from {self.lms}, but the submissions from {download.layout}")
        self._column = self._choose_column(column, names)
        roster = Roster(self._sheet, self.lms)
        self._rows = roster.match(download)
        self.absent = roster.submitted_but_absent(self._rows)
        self._maxima = {row: self._maximum(row) for rows in self._rows.values() for row in rows}
        self._comma = self._uses_decimal_comma()

    @property
    def title(self) -> str:
        return self._sheet.titles[self._column]

    def filled(self, grades: dict[str, float], grading: Grading) -> Filled:
        count = replaced = 0
        for id, grade in grades.items():
            for row in self._rows.get(id, ()):
                before = self._sheet.rows[row][self._column]
                if before.upper() != "EX":  # excused, in Canvas
                    text = f"{out_of(self._maxima[row], grade, grading):.10g}"
                    self._sheet.set(row, self._column, text.replace(".", ",") if self._comma else text)
                    count += 1
                    replaced += read_number(before) not in (None, float(text))
        return Filled(self._sheet.to_bytes(), count, replaced)

    def _choose_column(self, wanted: str | None, names: list[str]) -> int:
        header = self._sheet.header
        columns = [
            index for index, title in enumerate(header) if re.fullmatch(_GRADE_COLUMNS[self.lms], title)
        ]
        if not wanted and len(columns) == 1:
            return columns[0]
        words = [word.casefold() for word in ([wanted] if wanted else names)]
        bare = {i: re.sub(r" (\(\d+\)$|points grade.*|\[.*)", "", header[i]) for i in columns}
        chosen = [i for i in columns if bare[i] in words] or [
            i for i in columns if wanted and re.search(rf"(?<!\w){re.escape(words[0])}(?![.,]?\w)", header[i])
        ]
        if len(chosen) != 1:
            titles = "; ".join(self._sheet.titles[index] for index in columns)
            raise InputError(f"say with --column which column of {self._path} to fill in: {titles}")
        return chosen[0]

    def _maximum(self, row: int) -> float:
        if self.lms == "Moodle":
            text = self._sheet.cell(row, "maximum grade", "maximaal cijfer", "maximum cijfer")
        elif self.lms == "Canvas":
            text = next(
                (r[self._column] for r in self._sheet.rows[:10] if "points possible" in r[0].casefold()), ""
            )
        else:
            text = "".join(re.findall(_MAXIMUM_IN_TITLE, self._sheet.header[self._column])[:1])
        if not (maximum := read_number(text)):
            raise InputError(
                f"{self._path} gives no maximum for {self.title!r}; export a column that is graded in points"
            )
        return maximum

    def _uses_decimal_comma(self) -> bool:
        cells = [cell for row in self._sheet.rows for cell in row if read_number(cell) is not None]
        commas, points = (sum(mark in cell for cell in cells) for mark in ",.")
        return commas > points if commas or points else self._sheet.separator == ";"


def _lms(header: list[str]) -> Layout | None:
    for lms, ids in ID_COLUMNS.items():
        if set(ids) & set(header) and any(re.fullmatch(_GRADE_COLUMNS[lms], title) for title in header):
            return lms
    return None
