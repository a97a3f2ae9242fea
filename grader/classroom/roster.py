"""Finds each student's rows in a gradebook. Where there is doubt, it finds none and says so."""

import re
from collections import Counter
from typing import NamedTuple

from grader.classroom.hand_ins import Remark
from grader.classroom.layouts import Layout
from grader.classroom.names import group_key, person_key
from grader.classroom.records import Record
from grader.classroom.sheet import Sheet
from grader.errors import InputError
from grader.judge.result import Student

ID_COLUMNS: dict[Layout, tuple[str, ...]] = {
    "Moodle": ("identifier", "identificatie"),
    "Canvas": ("id", "sis user id", "sis login id"),
    "Brightspace": ("orgdefinedid", "username", "gebruikersnaam"),
    "Blackboard": ("username", "gebruikersnaam", "student id", "student-id"),
}
# What a teacher may name a file after. Moodle's bare number is not among them: `2.py` could mean anything.
_MOODLE_IDENTITY = ("email address", "e-mailadres", "id number", "id-nummer", "username", "gebruikersnaam")
FULL_NAME = "full name", "volledige naam"
_GROUP = "group", "groep"
_ANONYMOUS = "participant", "deelnemer"
# How Moodle's status starts, in English and in Dutch.
_STATES = {
    "draft": r"draft|kladwerk|concept|ontwerp",
    "reopened": r"reopened|heropend",
    "submitted": r"submitted|(opdracht )?(ingestuurd|ingeleverd)",
}


class Match(NamedTuple):
    rows: list[int]  # several for a group; none if there is doubt
    remarks: list[Remark]


class Matches(NamedTuple):
    by_id: dict[str, Match]
    absent: list[tuple[Student, list[Remark]]]  # Moodle knows of work of theirs, and we have none


class _Candidates(NamedTuple):
    rows: list[int]
    doubt: str = ""  # a key of `remarks` in the wording


class Roster:
    def __init__(self, sheet: Sheet, lms: Layout) -> None:
        self._sheet = sheet
        self._lms = lms
        self._by_id: dict[str, list[int]] = {}  # as a download of this LMS has it
        self._by_label: dict[str, list[int]] = {}  # as a file in a plain folder may have it
        self._by_name: dict[str, list[int]] = {}
        self._by_group: dict[str, list[int]] = {}
        for row in range(len(sheet.rows)):
            self._index(row)

    def match(self, records: list[Record]) -> Matches:
        candidates = {record.student.id: self._candidates(record) for record in records}
        claims = Counter(
            row for found in candidates.values() if found.doubt != "other-name" for row in found.rows
        )
        if not claims:
            raise InputError(f"the gradebook has none of the students in the download; {self._fix(records)}")
        by_id = {}
        for id, (rows, doubt) in candidates.items():
            if not doubt and any(claims[row] > 1 for row in rows):
                doubt = "namesake"
            if doubt or not rows:
                by_id[id] = Match([], [Remark(doubt or "not-in-gradebook")])
            else:
                by_id[id] = Match(rows, self._status_remarks(rows[0]))

        absent = []
        for row in range(len(self._sheet.rows)):
            if row not in claims and self._state(row):
                identifier = self._sheet.cell(row, *ID_COLUMNS["Moodle"])
                student = Student(identifier, self._sheet.cell(row, *FULL_NAME) or identifier)
                absent.append((student, [Remark("not-in-download"), *self._status_remarks(row)]))
        return Matches(by_id, absent)

    def _fix(self, records: list[Record]) -> str:
        if records[0].layout == "Brightspace":
            return "export it with first and last names"
        if records[0].layout == "plain":
            return "name each file after the student's user name, student number or e-mail address in it"
        return "export that of this assignment"

    def _index(self, row: int) -> None:
        cell = self._sheet.cell
        labels = {cell(row, title).removeprefix("#").casefold() for title in ID_COLUMNS[self._lms]} - {""}
        ids, names, groups = set(labels), set(), set()
        if self._lms == "Moodle":
            ids = {re.sub(r"^\D*", "", label) for label in labels}  # `Participant 4821` or `Deelnemer4821`
            labels |= {cell(row, title).casefold() for title in _MOODLE_IDENTITY}
            groups = {group_key(cell(row, *_GROUP))}
        elif self._lms == "Canvas":
            ids = {cell(row, "id")}  # An SIS number may equal someone else's id.
        elif self._lms == "Brightspace":
            name = f"{cell(row, 'first name', 'voornaam')} {cell(row, 'last name', 'achternaam')}"
            names = {person_key(f"{label} {name}") for label in labels | {""}}
        indexes = (
            (self._by_id, ids),
            (self._by_label, labels),
            (self._by_name, names),
            (self._by_group, groups),
        )
        for index, keys in indexes:
            for key in keys - {""}:
                index.setdefault(key, []).append(row)

    def _candidates(self, record: Record) -> _Candidates:
        student = record.student
        if record.layout not in ("plain", self._lms):
            return _Candidates([])
        if rows := self._by_group.get(group_key(student.name)):
            # The number in the download is then the group's, and says nothing about a participant.
            spellings = {self._sheet.cell(row, *_GROUP) for row in rows}
            return _Candidates(rows, "namesake" if len(spellings) > 1 else "")
        if record.layout == "plain":
            rows = self._by_label.get(student.id.casefold(), [])
        elif record.layout == "Brightspace":  # Its download has no id that its gradebook has too.
            rows = self._by_name.get(person_key(student.name), [])
        else:
            rows = self._by_id.get(student.id.casefold(), [])
        if len(rows) > 1 or (rows and any(remark.kind == "same-id" for remark in record.remarks)):
            return _Candidates(rows, "namesake")
        if rows and not self._name_agrees(record, rows[0]):
            return _Candidates(rows, "other-name")
        return _Candidates(rows)

    def _name_agrees(self, record: Record, row: int) -> bool:
        """Moodle numbers groups and participants alike, so its number alone proves nothing."""
        cell, name = self._sheet.cell, record.student.name
        if record.layout == "Moodle":
            if name.casefold() in _ANONYMOUS:
                return True
            full_name = cell(row, *FULL_NAME)
            spellings = person_key(full_name), person_key(f"{cell(row, *_GROUP)} {full_name}")
            return bool(full_name) and person_key(name) in spellings
        if record.id_uncertain:  # Canvas writes `de Wit, Noor` as `dewitnoor`.
            full_name = cell(row, "student") or cell(row, "lastname") + cell(row, "firstname")
            return group_key(name).replace(" ", "") == group_key(full_name).replace(" ", "")
        return True

    def _state(self, row: int) -> str | None:
        status = self._sheet.cell(row, "status") if self._lms == "Moodle" else ""
        return next((state for state, words in _STATES.items() if re.match(words, status, re.I)), None)

    def _status_remarks(self, row: int) -> list[Remark]:
        state = self._state(row)
        remarks = [Remark(state)] if state in ("draft", "reopened") else []
        # Moodle also calls an attempt late in which nothing was handed in.
        status = self._sheet.cell(row, "status")
        if state in ("draft", "submitted") and re.search(r"\b(late|laat)\b", status, re.I):
            remarks.append(Remark("late"))
        return remarks
