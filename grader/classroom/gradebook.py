"""Makes the sheet to upload from the teacher's export. It holds only the grades that we mean to change."""

import re
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from grader.classroom.hand_ins import Remark
from grader.classroom.layouts import Layout
from grader.classroom.records import Record, Sent
from grader.classroom.roster import FULL_NAME, ID_COLUMNS, Matches, Roster
from grader.classroom.sheet import Sheet, read_number
from grader.config import Grading
from grader.errors import InputError
from grader.judge.result import Student
from grader.judge.score import out_of

FILLED = "gradebook-filled"

_MAXIMUM_IN_TITLE = r"(?:maxpoints:|\[[^\]:]*:(?: up to)?) ?(\d+(?:[.,]\d+)?)"
_GRADE_COLUMNS: dict[Layout, str] = {
    "Moodle": r"grade|cijfer|beoordeling",
    "Canvas": r".+ \(\d+\)",
    "Brightspace": r".*(points grade|maxpoints:).*",
    "Blackboard": r".*\] ?\|\d+",
}
# An LMS imports these too, so their old contents would replace whatever was entered since the export.
_OTHER_IMPORTS: dict[Layout, str] = {
    "Moodle": r".*(feedback|comment|opmerking).*",
    "Canvas": r"(?!(student|lastname|firstname|(sis (user|login) |integration )?id|root account|section)$).*",
    "Brightspace": r".*(points grade|maxpoints:|grade symbol|text grade|<text>).*",
    "Blackboard": r".*\|\d+|grading notes|notes format|.*feedback.*",
}
_NO_GRADE = ("", "-", "needs grading", "in progress")
_ROUNDING = 0.0051  # An LMS exports two decimals.


class Grade(NamedTuple):
    record: Record
    rows: list[int]
    grade: float
    grading: Grading


class Filled(Struct):
    content: bytes = b""
    cells: int = 0
    regraded: int = 0  # those that held a grade
    foreign: list[tuple[Student, str]] = []  # each grade that is neither ours nor the new one
    maybe_stale: bool = False  # a cell that we filled before is empty


class Gradebook:
    def __init__(self, path: Path, column: str | None, names: list[str]) -> None:
        self._path = path
        self._sheet = Sheet(
            path, _lms, "the student ids and a grade column of Moodle, Canvas, Brightspace or Blackboard"
        )
        self.lms: Layout = _lms(self._sheet.header) or "plain"
        self.filled_name = FILLED + path.suffix
        self._column = self._choose_column(column, names)
        self._roster = Roster(self._sheet, self.lms)
        self._comma = self._uses_decimal_comma()

    @property
    def title(self) -> str:
        return self._sheet.titles[self._column]

    def refuse_other_lms(self, layout: Layout) -> None:
        if layout not in ("plain", self.lms):
            raise InputError(f"{self._path} comes from {self.lms}, but the submissions from {layout}")

    def match(self, records: list[Record]) -> Matches:
        """Also checks each row's maximum, so that a problem shows before grading starts."""
        matches = self._roster.match(records)
        for match in matches.by_id.values():
            for row in match.rows:
                self._maximum(row)
        return matches

    def fill(self, grades: list[Grade], force: bool) -> Filled:
        """Notes in each record what was sent, or why not."""
        filled = Filled()
        changes: dict[int, float] = {}
        for grade in grades:
            # A reopened attempt is a new one, so the work that we have is not its work.
            if force or Remark("reopened") not in grade.record.gradebook_remarks:
                changes |= self._changes_for(grade, force, filled)
        filled.cells = len(changes)
        filled.content = self._only(changes)
        return filled

    def _changes_for(self, grade: Grade, force: bool, filled: Filled) -> dict[int, float]:
        record = grade.record
        changes = {}
        our_cells = []
        for row in grade.rows:
            cell = self._sheet.rows[row][self._column]
            before, new = read_number(cell), out_of(self._maximum(row), grade.grade, grade.grading)
            is_empty = cell.casefold() in _NO_GRADE
            is_ours = before is not None and self._is_ours(before, row, record.sent)
            if before is not None and is_ours:
                our_cells.append(before)
            if cell.upper() == "EX" or (before is not None and abs(before - new) < _ROUNDING):
                continue  # The student is excused in Canvas, or has this grade already.
            if not is_empty and not is_ours:
                member = self._sheet.cell(row, *FULL_NAME) if len(grade.rows) > 1 else ""
                detail = f"{member}: {cell}" if member else cell
                filled.foreign.append((record.student, detail))
                if not force:
                    record.gradebook_remarks.append(Remark("grade-kept", detail))
                    continue
            changes[row] = new
            filled.regraded += not is_empty
            filled.maybe_stale |= is_empty and record.sent is not None
        if changes or our_cells:
            record.sent = Sent(
                grade.grade, grade.grading, self._column_id, self._sheet.checksum, tuple(our_cells)
            )
        return changes

    def _is_ours(self, number: float, row: int, sent: Sent | None) -> bool:
        if sent is None or sent.column not in ("", self._column_id):
            return False
        if sent.export == self._sheet.checksum and number in sent.replaced:
            return True
        return abs(number - out_of(self._maximum(row), sent.grade, sent.grading)) < _ROUNDING

    @property
    def _column_id(self) -> str:
        """Moodle's worksheet has one grade column, whose title changes with the language."""
        return "" if self.lms == "Moodle" else self.title

    def _only(self, changes: dict[int, float]) -> bytes:
        sheet = self._sheet
        columns = [
            index
            for index, title in enumerate(sheet.header)
            if index == self._column or not re.fullmatch(_OTHER_IMPORTS[self.lms], title)
        ]
        rows = [sheet.titles]
        for number, cells in enumerate(sheet.rows):
            if number in changes:
                text = f"{changes[number]:.10g}"
                rows.append(list(cells))
                rows[-1][self._column] = text.replace(".", ",") if self._comma else text
            elif self.lms == "Canvas" and _is_points_possible(cells):
                rows.append(cells)
        return sheet.in_same_form([cells[index] for index in columns] for cells in rows)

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
            text = next((r[self._column] for r in self._sheet.rows[:10] if _is_points_possible(r)), "")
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


def _is_points_possible(cells: list[str]) -> bool:
    return cells[0].casefold() == "points possible"


def _lms(header: list[str]) -> Layout | None:
    for lms, ids in ID_COLUMNS.items():
        if set(ids) & set(header) and any(re.fullmatch(_GRADE_COLUMNS[lms], title) for title in header):
            return lms
    return None
