"""Finds each hand-in's rows in a gradebook. Where there is doubt, it finds none and says so."""

import re
import unicodedata
from collections import Counter

from grader.classroom.hand_ins import Download, HandIn, Remark
from grader.classroom.layouts import Layout
from grader.classroom.sheet import Sheet
from grader.errors import InputError
from grader.judge.result import Student

ID_COLUMNS: dict[Layout, tuple[str, ...]] = {
    "Moodle": ("identifier", "identificatie"),
    "Canvas": ("id", "sis user id", "sis login id"),
    "Brightspace": ("orgdefinedid", "username", "gebruikersnaam"),
    "Blackboard": ("username", "gebruikersnaam", "student id", "student-id"),
}
_FULL_NAME = "full name", "volledige naam"
_GROUP = "group", "groep"
_STATUSES = {"draft": r"draft|concept|ontwerp", "late": r"\blate\b|te laat"}
_SUBMITTED = r"submitted|ingestuurd|ingeleverd"


class Roster:
    def __init__(self, sheet: Sheet, lms: Layout) -> None:
        self._sheet = sheet
        self._lms = lms
        self._rows = range(len(sheet.rows))
        self._groups: dict[str, list[int]] = {}
        for row in self._rows if lms == "Moodle" else ():
            if group := _group_key(sheet.cell(row, *_GROUP)):
                self._groups.setdefault(group, []).append(row)

    def match(self, download: Download) -> dict[str, list[int]]:
        """The rows by student id. Adds its remarks to the hand-ins."""
        by_name = download.layout == "Brightspace"  # its download has no id that its gradebook has too
        rows = self._rows_by_key(by_name)
        key_of = _name_key if by_name else _group_key
        namesakes = Counter(key_of(hand_in.student.name) for hand_in in download.hand_ins)
        matched, doubts = {}, 0
        for hand_in in download.hand_ins:
            student, name = hand_in.student, key_of(hand_in.student.name)
            if name in self._groups:  # then the number in the download is the group's, not a participant's
                found = self._groups[name]
                doubt = namesakes[name] > 1 or len({self._sheet.cell(row, *_GROUP) for row in found}) > 1
            else:
                found = rows.get(name if by_name else student.id.casefold(), [])
                if self._groups and download.layout == "Moodle":
                    found = [row for row in found if self._bears_name(row, student)]
                doubt = len(found) > 1 or (by_name and namesakes[name] > 1)
            if found and not doubt:
                matched[student.id] = found
                self._note_status(hand_in, found[0])
            else:
                hand_in.remarks.append(Remark("namesake" if found else "not-in-gradebook"))
                doubts += bool(found)
        if not matched and not doubts:
            fix = "export it with first and last names" if by_name else "export that of this assignment"
            raise InputError(f"the gradebook has none of the students in the download; {fix}")
        return matched

    def submitted_but_absent(self, matched: dict[str, list[int]]) -> list[str]:
        """Those who handed something in, says Moodle's worksheet, and yet have no hand-in."""
        taken = {row for rows in matched.values() for row in rows}
        return [
            self._sheet.cell(row, *_FULL_NAME, *ID_COLUMNS["Moodle"])
            for row in (self._rows if self._lms == "Moodle" else ())
            if row not in taken and re.match(_SUBMITTED, self._sheet.cell(row, "status"), re.I)
        ]

    def _note_status(self, hand_in: HandIn, row: int) -> None:
        status = self._sheet.cell(row, "status").casefold()
        hand_in.remarks += [Remark(kind) for kind, words in _STATUSES.items() if re.search(words, status)]

    def _bears_name(self, row: int, student: Student) -> bool:
        own = set(_words(self._sheet.cell(row, *_FULL_NAME)))
        return bool(own) and own <= set(_words(student.name))

    def _rows_by_key(self, by_name: bool) -> dict[str, list[int]]:
        cell = self._sheet.cell
        rows: dict[str, list[int]] = {}
        for row in self._rows:
            keys = {cell(row, title).removeprefix("#").casefold() for title in ID_COLUMNS[self._lms]}
            if self._lms == "Moodle":  # `Participant 4821` or `Deelnemer4821`
                keys = {re.sub(r"^\D*", "", key) for key in keys}
            if by_name:
                first, last = cell(row, "first name", "voornaam"), cell(row, "last name", "achternaam")
                keys = {_name_key(f"{key} {first} {last}") for key in keys | {""}}
            for key in keys - {""}:
                rows.setdefault(key, []).append(row)
        if self._lms == "Canvas":  # an SIS number may equal someone else's id
            rows |= {id: [row] for row in self._rows if (id := cell(row, "id"))}
        return rows


def _words(name: str) -> list[str]:
    """Without case, accents, and the signs that an LMS drops from a file name."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+", re.sub(r"""[&<>"`|':\\/]""", "", plain))


def _name_key(name: str) -> str:
    return " ".join(sorted(_words(name)))


def _group_key(name: str) -> str:
    return " ".join(_words(name))
