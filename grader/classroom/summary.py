"""What `grader batch` prints. Its last lines say what to upload where."""

from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from grader.classroom.hand_ins import Download, Remark
from grader.judge.result import Student
from grader.report.pages import Writer
from grader.report.text import printable

_LISTED = 25
_GRADEBOOK = {
    "Moodle": "in the assignment, under 'Upload grading worksheet'. When regrading, tick the box that allows "
    "updating records that were modified more recently",
    "Canvas": "under Grades > Import",
    "Brightspace": "under Grades > Import. These grades are published at once",
    "Blackboard": "in the Grade Center, under Work Offline > Upload",
}
_FEEDBACK = {
    "Moodle": "under 'Upload multiple feedback files in a zip', after the grades",
    "Brightspace": "under 'Add Feedback Files'. This layout is unconfirmed, so check one student afterwards",
}


class Change(NamedTuple):
    student: Student
    before: float
    now: float


class Summary(Struct):
    download: Download
    folder: Path
    graded: int = 0
    passed: int = 0
    not_graded: list[tuple[Student, list[Remark]]] = []
    changes: list[Change] | None = None  # None on a first run
    warnings: list[str] = []
    held: bool = False  # it looks like the wrong assignment
    # Its LMS, the filled copy, the column, and how many cells were filled.
    gradebook: tuple[str, Path, str, int] | None = None
    feedback: Path | None = None

    @property
    def faults(self) -> int:
        return sum(remark.kind == "fault" for _, remarks in self.not_graded for remark in remarks)

    def __str__(self) -> str:
        words, layout = Writer("en", "text").say.remarks, self.download.layout
        kind = "a plain folder" if layout == "plain" else f"a {layout} download"
        lines = [f"Graded {self.graded} students from {kind}; {self.passed} passed."]

        def worded(student: Student, remarks: list[Remark]) -> str:
            reasons = (words[kind] + (f" ({detail})" if detail else "") for kind, detail in remarks)
            return f"{student.name}: {', '.join(reasons)}"

        flagged = [
            (hand_in.student, hand_in.remarks) for hand_in in self.download.hand_ins if hand_in.remarks
        ]
        ungraded = {student for student, _ in self.not_graded}
        lines += _section("Not graded", [worded(*pair) for pair in self.not_graded])
        lines += _section("Flagged", [worded(*pair) for pair in flagged if pair[0] not in ungraded])
        unused = sorted(
            self.download.unused, key=lambda file: file.reason in ("system", "other-attempt", "spare")
        )
        lines += _section("Files not used", [f"{path}: {words[reason]}" for path, reason in unused], 10)
        if self.changes is not None:
            changes = [f"{student.name}: {before:g} -> {now:g}" for student, before, now in self.changes]
            lines += _section("Changed since the last run", changes) or [
                "No grade changed since the last run."
            ]
        lines += [f"WARNING: {warning}" for warning in self.warnings]
        lines += ["", f"Open {self.folder / 'overview.html'} first.", *self._uploads()]
        return "\n".join(printable(line.replace("\n", "\\n")) for line in lines)

    def _uploads(self) -> list[str]:
        layout = self.download.layout
        if self.held:
            return ["Upload nothing yet: check --exercises. With --force, a gradebook is filled in anyway."]
        if self.gradebook:
            lms, path, column, count = self.gradebook
            lines = [f"Upload {path} ({count} grades in {column!r}) to {lms}, {_GRADEBOOK[lms]}."]
        else:
            lines = [
                f"The grades are in {self.folder / 'grades.csv'}. --gradebook fills in your LMS's sheet."
            ]
        if self.feedback:
            return [*lines, f"Upload {self.feedback} to {layout}, {_FEEDBACK[layout]}."]
        return [
            *lines,
            f"Each student's report is in {self.folder / 'reports'}; attach or send those one by one.",
        ]


def _section(title: str, items: list[str], most: int = _LISTED) -> list[str]:
    more = [f"  and {len(items) - most} more; see overview.html"] if items[most:] else []
    return [f"{title} ({len(items)}):", *(f"  {item}" for item in items[:most]), *more] if items else []
