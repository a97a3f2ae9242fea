"""What `grader batch` prints. Its last lines say what to upload where."""

from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from grader.classroom.hand_ins import Remark
from grader.classroom.layouts import Layout
from grader.judge.result import Student
from grader.report.pages import Writer
from grader.report.text import printable
from grader.submission.unpack import Unused

_LISTED = 25
_NAMED = 10
_GRADEBOOK = {
    "Moodle": "in the assignment, under 'Upload grading worksheet'",
    "Canvas": "under Grades > Import",
    "Brightspace": "under Grades > Import. These grades are published at once",
    "Blackboard": "in the Grade Center, under Work Offline > Upload",
}
_NEWER_RECORDS = (
    "If Moodle skips students, tick the box that allows updating records that were modified more recently, "
    "but only if you changed no grade in Moodle since the export."
)
_FEEDBACK = {
    "Moodle": "under 'Upload multiple feedback files in a zip', after the grades",
    "Brightspace": "under 'Add Feedback Files'. This layout is unconfirmed, so check one student afterwards",
}


class Change(NamedTuple):
    student: Student
    before: float
    now: float


class GradebookUpload(NamedTuple):
    lms: Layout
    path: Path | None  # None if no grade has to change
    column: str
    cells: int
    regraded: int


class FeedbackUpload(NamedTuple):
    lms: Layout
    path: Path


class Summary(Struct):
    layout: Layout
    folder: Path
    graded: int = 0  # in this run
    passed: int = 0
    faults: int = 0
    labels: dict[Student, str] = {}
    kept: list[Student] = []  # those who are only in earlier runs
    dropped: list[Student] = []
    not_graded: list[tuple[Student, list[Remark]]] = []
    flagged: list[tuple[Student, list[Remark]]] = []
    unused: list[Unused] = []
    changes: list[Change] | None = None  # None on a first run
    warnings: list[str] = []
    held: bool = False  # it looks like the wrong assignment
    gradebook: GradebookUpload | None = None
    feedback: FeedbackUpload | None = None
    unpacked: list[Student] = []  # those whom a feedback zip cannot reach
    revealed: list[Student] = []  # those whose report may show hidden cases

    def __str__(self) -> str:
        words = Writer("en", "text").say.remarks
        kind = "a plain folder" if self.layout == "plain" else f"a {self.layout} download"
        lines = [f"Graded {_counted(self.graded, 'student')} from {kind}; {self.passed} passed."]

        def worded(student: Student, remarks: list[Remark]) -> str:
            reasons = (words[kind] + (f" ({detail})" if detail else "") for kind, detail in remarks)
            return f"{self.labels[student]}: {', '.join(reasons)}"

        if self.kept:
            lines.append(f"Kept from earlier runs: {self.named(self.kept)}. --prune would remove them.")
        if self.dropped:
            lines.append(f"Removed from the folder: {self.named(self.dropped)}.")
        lines += _section("Not graded", [worded(*pair) for pair in self.not_graded])
        lines += _section("Flagged", [worded(*pair) for pair in self.flagged])
        unused = sorted(self.unused, key=lambda file: file.reason in ("system", "other-attempt", "spare"))
        lines += _section("Files not used", [f"{path}: {words[reason]}" for path, reason in unused], 10)
        if self.changes is not None:
            changes = [
                f"{self.labels[student]}: {before:g} -> {now:g}" for student, before, now in self.changes
            ]
            lines += _section("Changed since the last run", changes) or [
                "No grade changed since the last run."
            ]
        lines += [f"WARNING: {warning}" for warning in self.warnings]
        lines += ["", f"Open {self.folder / 'overview.html'} first."]
        if self.held:
            lines.append(
                "Upload nothing yet: check --exercises. With --force, a gradebook is filled in anyway."
            )
        else:
            lines += self._about_grades() + self._about_reports()
        return "\n".join(printable(line.replace("\n", "\\n")) for line in lines)

    def named(self, students: list[Student]) -> str:
        return listed([self.labels[student] for student in students])

    def _about_grades(self) -> list[str]:
        if not self.gradebook:
            return [f"The grades are in {self.folder / 'grades.csv'}. --gradebook fills in your LMS's sheet."]
        lms, path, column, cells, regraded = self.gradebook
        if not path:
            return [f"There is no grade to upload to {column!r} in {lms}."]
        count = f"{_counted(cells, 'grade')} in {column!r}" + (f", replacing {regraded}" if regraded else "")
        lines = [f"Upload {path} ({count}) to {lms}, {_GRADEBOOK[lms]}."]
        return [*lines, _NEWER_RECORDS] if lms == "Moodle" else lines

    def _about_reports(self) -> list[str]:
        lines, reports = [], self.folder / "reports"
        if self.revealed:
            lines.append(
                f"Because of --reveal, these reports in {reports} may show hidden cases, and are not "
                f"packed for upload: {self.named(self.revealed)}. Rerun without it to hand them out."
            )
        if self.feedback:
            lms, path = self.feedback
            if self.unpacked:
                lines.append(
                    f"The zip cannot reach {self.named(self.unpacked)}; send their reports yourself."
                )
            lines.append(f"Upload {path} to {lms}, {_FEEDBACK[lms]}.")
        return lines or [f"Each student's report is in {reports}; attach or send those one by one."]


def listed(names: list[str]) -> str:
    more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
    return ", ".join(names[:_NAMED]) + more


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _section(title: str, items: list[str], most: int = _LISTED) -> list[str]:
    more = [f"  and {len(items) - most} more; see overview.html"] if items[most:] else []
    return [f"{title} ({len(items)}):", *(f"  {item}" for item in items[:most]), *more] if items else []
