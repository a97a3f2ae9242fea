"""Fills grades into the sheet that the teacher exported, and leaves every other cell alone."""

import re
import unicodedata
from collections import Counter
from pathlib import Path

from grader.classroom.hand_ins import Download, HandIn, Remark
from grader.classroom.layouts import Layout
from grader.classroom.sheet import Sheet, read_number
from grader.config import Grading
from grader.errors import InputError
from grader.judge.score import out_of

_MAXIMUM_IN_TITLE = r"(?:maxpoints:|\[[^\]:]*:(?: up to)?) ?(\d+(?:[.,]\d+)?)"
_ID_COLUMNS: dict[Layout, tuple[str, ...]] = {
    "Moodle": ("identifier", "identificatie"),
    "Canvas": ("id", "sis user id", "sis login id"),
    "Brightspace": ("orgdefinedid", "username", "gebruikersnaam"),
    "Blackboard": ("username", "gebruikersnaam", "student id", "student-id"),
}
_GRADE_COLUMNS: dict[Layout, str] = {
    "Moodle": r"grade|cijfer|beoordeling",
    "Canvas": r".+ \(\d+\)",
    "Brightspace": r".*(points grade|maxpoints:).*",
    "Blackboard": r".*\] ?\|\d+",
}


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
        self._rows: dict[str, list[int]] = {}
        self._match(download)
        self._maxima = {row: self._maximum(row) for rows in self._rows.values() for row in rows}
        self._comma = self._uses_decimal_comma()

    @property
    def title(self) -> str:
        return self._sheet.titles[self._column]

    def filled(self, grades: dict[str, float], grading: Grading) -> tuple[bytes, int]:
        """The sheet, and how many cells were filled in."""
        count = 0
        for id, grade in grades.items():
            for row in self._rows.get(id, ()):
                if self._sheet.rows[row][self._column].upper() != "EX":  # excused, in Canvas
                    text = f"{out_of(self._maxima[row], grade, grading):.10g}"
                    self._sheet.set(row, self._column, text.replace(".", ",") if self._comma else text)
                    count += 1
        return self._sheet.to_bytes(), count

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
            i for i in columns if wanted and words[0] in header[i]
        ]
        if len(chosen) != 1:
            titles = "; ".join(self._sheet.titles[index] for index in columns)
            raise InputError(f"say with --column which column of {self._path} to fill in: {titles}")
        return chosen[0]

    def _match(self, download: Download) -> None:
        rows = self._rows_by_key(by_name=download.layout == "Brightspace")
        groups = self._rows_by_group()
        namesakes = Counter(_name_key(hand_in.student.name) for hand_in in download.hand_ins)
        for hand_in in download.hand_ins:
            student, name = hand_in.student, _name_key(hand_in.student.name)
            if name in groups:  # then the number in the download is the group's, not a participant's
                self._claim(hand_in, groups[name])
                continue
            found = rows.get(name if download.layout == "Brightspace" else student.id.casefold(), [])
            if len(found) > 1 or (download.layout == "Brightspace" and namesakes[name] > 1):
                hand_in.remarks.append(Remark("namesake"))
            elif found:
                self._claim(hand_in, found)
            else:
                hand_in.remarks.append(Remark("not-in-gradebook"))

    def _claim(self, hand_in: HandIn, rows: list[int]) -> None:
        self._rows[hand_in.student.id] = rows
        status = self._cell(rows[0], "status").casefold()
        for kind, words in (("draft", r"draft|concept|ontwerp"), ("late", r"\blate\b|te laat")):
            if re.search(words, status):
                hand_in.remarks.append(Remark(kind))

    def _rows_by_key(self, by_name: bool) -> dict[str, list[int]]:
        """Brightspace's download has no id that its gradebook has too."""
        rows: dict[str, list[int]] = {}
        for row in range(len(self._sheet.rows)):
            keys = {self._cell(row, title).removeprefix("#").casefold() for title in _ID_COLUMNS[self.lms]}
            if self.lms == "Moodle":  # `Participant 4821` or `Deelnemer4821`
                keys = {re.sub(r"^\D*", "", key) for key in keys}
            if by_name:
                first, last = (
                    self._cell(row, "first name", "voornaam"),
                    self._cell(row, "last name", "achternaam"),
                )
                keys = {_name_key(f"{key} {first} {last}") for key in keys | {""}}
            for key in keys - {""}:
                rows.setdefault(key, []).append(row)
        if self.lms == "Canvas":  # an SIS number may equal someone else's id
            rows |= {id: [row] for row in range(len(self._sheet.rows)) if (id := self._cell(row, "id"))}
        return rows

    def _rows_by_group(self) -> dict[str, list[int]]:
        groups: dict[str, list[int]] = {}
        for row in range(len(self._sheet.rows)) if self.lms == "Moodle" else ():
            if group := _name_key(self._cell(row, "group", "groep")):
                groups.setdefault(group, []).append(row)
        return groups

    def _maximum(self, row: int) -> float:
        if self.lms == "Moodle":
            text = self._cell(row, "maximum grade", "maximaal cijfer", "maximum cijfer")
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

    def _cell(self, row: int, *titles: str) -> str:
        column = self._sheet.column(*titles)
        return "" if column is None else self._sheet.rows[row][column]


def _lms(header: list[str]) -> Layout | None:
    for lms, ids in _ID_COLUMNS.items():
        if set(ids) & set(header) and any(re.fullmatch(_GRADE_COLUMNS[lms], title) for title in header):
            return lms
    return None


def _name_key(name: str) -> str:
    """The same whatever the order, case and accents."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c))
    return " ".join(sorted(re.findall(r"\w+", plain)))
