"""Joins a download with the students whom earlier runs put in the output folder."""

from pathlib import Path
from typing import NamedTuple

from grader.classroom.hand_ins import Download, HandIn, alphabetically
from grader.classroom.names import person_key
from grader.classroom.records import RECORDS, ClassRecords, Record, read_records
from grader.classroom.recover import recover_records
from grader.classroom.results import RESULTS, Results
from grader.errors import InputError

_FEW_FILES = 3


class ClassList(NamedTuple):
    new: list[Record]  # one for each hand-in, in the download's order
    kept: list[Record]  # those of earlier runs who are not in the download
    dropped: list[Record]

    @property
    def everyone(self) -> list[Record]:
        return sorted(self.new + self.kept, key=lambda record: alphabetically(record.student))


def read_earlier(folder: Path, results: Results) -> ClassRecords:
    """Also loads the earlier Results into `results`."""
    if (folder / RESULTS).exists():
        results.load(folder / RESULTS)
    if (folder / RECORDS).exists():
        return read_records(folder / RECORDS)
    return recover_records(folder, results)


def refuse_another_class(earlier: ClassRecords, download: Download, assignment: str, folder: Path) -> None:
    """Raises InputError if this run would replace results that are not its own."""
    if earlier.assignment not in ("", assignment) and not earlier.held:
        raise InputError(
            f"{folder} holds the results of {earlier.assignment!r}, not of {assignment!r}; "
            "choose another --output, or add --force to replace them"
        )
    by_id = {record.student.id: record for record in earlier.students}
    source = _small_source(download)
    for hand_in in download.hand_ins:
        student = hand_in.student
        if not (before := by_id.get(student.id)):
            continue
        if person_key(before.student.name) != person_key(student.name):
            raise InputError(
                f"id {student.id!r} is {before.student.name!r} in {folder}, but {student.name!r} in this "
                "download; choose another --output, or add --force if they are the same"
            )
        if source and before.small_source not in ("", source):
            raise InputError(
                f"{student.id!r} of {source} would replace {student.id!r} of {before.small_source}; "
                "name each file or subfolder after its student, or add --force if they are the same"
            )


def _small_source(download: Download) -> str:
    """`eva.zip` and `bo.zip` may each hold a `main.py`, which is then no student's name."""
    return download.name if download.layout == "plain" and len(download.hand_ins) <= _FEW_FILES else ""


def new_record(hand_in: HandIn, download: Download) -> Record:
    return Record(
        student=hand_in.student,
        layout=download.layout,
        id_uncertain=hand_in.id_uncertain,
        small_source=_small_source(download),
        feedback_folder=hand_in.feedback_folder,
        remarks=list(hand_in.remarks),
    )


def join(download: Download, earlier: ClassRecords, results: Results, prune: bool) -> ClassList:
    others = {record.student.id: record for record in earlier.students}
    joined = ClassList([], [], [])
    for hand_in in download.hand_ins:
        record = new_record(hand_in, download)
        if before := others.pop(hand_in.student.id, None):
            record.sent = before.sent
            if before.report and before.student.id in results:
                record.report, record.revealed = before.report, before.revealed
        joined.new.append(record)

    paths = {path for hand_in in download.hand_ins for path in hand_in.paths}
    for id, record in others.items():
        if record.report and id not in results and not prune:
            raise InputError(
                f"{RESULTS} is gone from --output, and with it the result of {record.student.name!r}; "
                "put it back, or add --prune to keep only the students of this download"
            )
        # The same file can come back under another id, such as `noor` when `noor.ipynb` joins `noor.py`.
        if prune or (record.report and results[id].submission in paths):
            joined.dropped.append(record)
        else:
            joined.kept.append(record)
    return joined
