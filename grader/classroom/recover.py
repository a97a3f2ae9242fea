"""Works out the records of an output folder that has none, from its results and its grades.csv."""

import csv
import io
from pathlib import Path
from typing import get_args

from grader import files
from grader.classroom.gradebook import FILLED
from grader.classroom.hand_ins import Remark
from grader.classroom.layouts import PARSERS
from grader.classroom.records import ClassRecords, Record, Sent
from grader.classroom.report_names import ReportNames
from grader.classroom.results import Results
from grader.classroom.sheet import without_guard
from grader.config import Language
from grader.judge.result import Student
from grader.report.pages import Writer

# The overview derives the other kinds from the results.
_FROM_GRADING = (
    *("late", "late-ignored", "tie", "no-time", "ambiguous"),
    *("not-code", "unreadable", "too-much", "partly-set", "fault"),
)
_FROM_GRADEBOOK = ("draft", "not-in-gradebook", "namesake")


def recover_records(folder: Path, results: Results) -> ClassRecords:
    had_gradebook = any(folder.glob(f"{FILLED}*"))
    names = ReportNames([])
    recovered = ClassRecords("", [])
    for student in results.earlier_grades:
        result = results[student.id]
        record = _from_path(student, result.submission)
        record.report = names.new(student)
        record.sent = Sent(result.grade, result.grading) if had_gradebook else None
        recovered.students.append(record)
        recovered.assignment = result.assignment
        recovered.feedback_revealed |= any(exercise.revealed for exercise in result.exercises)
    for record in recovered.students:
        record.revealed = recovered.feedback_revealed
    if (folder / "grades.csv").exists():
        _add_remarks(recovered.students, files.read_bytes(folder / "grades.csv").decode("utf-8-sig"))
    return recovered


def _from_path(student: Student, path: str) -> Record:
    for layout, parse in PARSERS.items():
        slot = parse(path)
        # Blackboard puts the assignment's title in front of the id.
        if slot and (slot.id == student.id or (layout == "Blackboard" and slot.id.endswith(student.id))):
            folder = slot.feedback_folder(layout)
            uncertain = slot.anonymous or slot.id_uncertain
            return Record(student=student, layout=layout, feedback_folder=folder, id_uncertain=uncertain)
    return Record(student=student, layout="plain")


def _add_remarks(records: list[Record], grades_csv: str) -> None:
    """Only grades.csv has the remarks, in words, and the students who got no grade."""
    kinds: dict[str, str] = {}
    for language in get_args(Language):
        wording = Writer(language, "text").say.remarks
        kinds |= {wording[kind]: kind for kind in _FROM_GRADING + _FROM_GRADEBOOK}
    by_id = {record.student.id: record for record in records}
    layout = records[0].layout if records else "plain"
    separator = ";" if ";" in grades_csv.partition("\n")[0] else ","
    _, *rows = csv.reader(io.StringIO(grades_csv, newline=""), delimiter=separator)
    for id, name, grade, *_, remarks in rows:
        student = Student(without_guard(id), without_guard(name))
        record = by_id.get(student.id) or Record(student=student, layout=layout)
        if not grade:
            records.append(record)
        for words, kind in kinds.items():
            if f", {words}," in f", {remarks},":
                own = record.gradebook_remarks if kind in _FROM_GRADEBOOK else record.remarks
                own.append(Remark(kind))
