"""What an output folder remembers of each student between runs, beside the Results."""

from pathlib import Path

import msgspec
from msgspec import Struct

from grader import files
from grader.classroom.hand_ins import Remark
from grader.classroom.layouts import Layout
from grader.config import Grading
from grader.errors import InputError
from grader.judge.result import Student
from grader.submission.unpack import Unused

RECORDS = ".grader-class.json"


class Sent(Struct, frozen=True):
    """The grade that we last wrote in a gradebook. It tells our own grades from the teacher's."""

    grade: float
    grading: Grading
    column: str = ""  # empty if it is not known, or if the sheet has only one
    # We cannot know whether that sheet was uploaded. While the export is the same, these are still ours too.
    export: str = ""  # its checksum
    replaced: tuple[float, ...] = ()


class Record(Struct, kw_only=True):
    student: Student
    layout: Layout
    id_uncertain: bool = False
    small_source: str = ""  # the zip or folder that it came in, if that may have been one student's own
    feedback_folder: str = ""
    report: str = ""  # its path in the output folder; empty if there is no result
    revealed: bool = False  # the result may show hidden cases
    remarks: list[Remark] = []  # from the download and from grading
    gradebook_remarks: list[Remark] = []
    outdated: bool = False
    unused: list[Unused] = []
    sent: Sent | None = None

    @property
    def all_remarks(self) -> list[Remark]:
        outdated = [Remark("outdated")] if self.outdated else []
        return list(dict.fromkeys(self.remarks + self.gradebook_remarks + outdated))

    @property
    def can_be_sent(self) -> bool:
        """Whether there is a result, and it is of the work that was handed in last."""
        return bool(self.report) and Remark("earlier-result") not in self.remarks


class ClassRecords(Struct):
    assignment: str
    students: list[Record]
    held: bool = False  # it looked like the wrong assignment
    feedback_revealed: bool = False  # the folder's feedback.zip may show hidden cases


def read_records(path: Path) -> ClassRecords:
    try:
        return msgspec.json.decode(files.read_bytes(path), type=ClassRecords)
    except msgspec.DecodeError as error:
        raise InputError(f"cannot read {path} ({error}); choose another --output") from None
