"""Where each student of a link, or of the upload hook, stands: attempts, grade and delivery."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from grader.classroom.hand_ins import Remark
from grader.classroom.names import labels
from grader.classroom.overview import GradedStudent, Overview
from grader.classroom.summary import Change
from grader.config import Config
from grader.judge.result import Student
from grader.judge.score import scale
from grader.service.deliveries import Delivery
from grader.service.links import trial_link
from grader.service.members import Member
from grader.service.store import Attempt, Store, by_student, counting, on_scale, result_of
from grader.suite.assignment import Assignment

_DELIVERY_REMARKS = {
    "failing": "undelivered",
    "refused": "refused",
    "kept": "grade-kept",
    "ignored": "ignored",
}


class Standing(NamedTuple):
    student: Student
    attempts: list[Attempt]  # oldest first
    counting: Attempt | None
    delivery: Delivery | None
    remarks: list[Remark]  # why the grade is absent, or may not be the one in the LMS


class Standings:
    def __init__(self, store: Store, assignment: Assignment, link: str, members: list[Member]) -> None:
        self._store = store
        self._assignment = assignment
        self._link = link
        self.rules = store.links.rules(assignment.name, link)
        self.highest_grade = float(scale(self.rules.grading)[2])
        self.knows_members = not all(member.is_teacher for member in members)
        self.students: list[Standing] = []
        self.trials = store.attempts(assignment.name, trial_link(link)) if link else []
        self._add_those_who_handed_in({member.student for member in members if member.is_teacher})
        known = {standing.student.id for standing in self.students}
        for id, name, is_teacher in members:
            if not is_teacher and id not in known:
                self.students.append(
                    Standing(Student(id, name), [], None, None, [Remark("nothing-handed-in")])
                )
        self.students.sort(key=lambda standing: standing.student.name.casefold())
        self.trials.sort(key=lambda attempt: attempt.created)

    @property
    def labels(self) -> dict[Student, str]:
        return labels([standing.student for standing in self.students])

    @property
    def waiting(self) -> int:
        return sum(attempt.state != "done" for standing in self.students for attempt in standing.attempts)

    @property
    def delivery_states(self) -> set[str]:
        return {standing.delivery.state for standing in self.students if standing.delivery}

    @property
    def not_graded(self) -> list[tuple[Student, list[Remark]]]:
        return [(standing.student, standing.remarks) for standing in self.students if not standing.counting]

    @property
    def changes(self) -> list[Change]:
        """What the last regrade did, where a regraded attempt still counts."""
        return [
            Change(student, now.before, now.grade)
            for student, _, now, _, _ in self.students
            if now and now.before is not None and now.grade is not None and now.grade != now.before
        ]

    @property
    def regrade_changed_nothing(self) -> bool:
        """Only said until the next upload, which could hide a change."""
        attempts = [attempt for standing in self.students for attempt in standing.attempts]
        is_fresh = all(attempt.before is not None and attempt.state == "done" for attempt in attempts)
        return bool(attempts) and is_fresh and not self.changes

    def overview(self, config: Config, report_url: Callable[[str], str]) -> Overview:
        def graded() -> Iterator[GradedStudent]:
            for standing in self.students:
                if standing.counting and (row := self._store.get(standing.counting.id)):
                    result = result_of(row) if self._link else on_scale(result_of(row), self.rules.grading)
                    made_with = (result.suite_fingerprint, result.grading)
                    is_current = made_with == (self._assignment.fingerprint, self.rules.grading)
                    remarks = standing.remarks if is_current else [*standing.remarks, Remark("outdated")]
                    yield GradedStudent(result, report_url(row.id), remarks)

        return Overview(self._assignment, replace(config, grade=self.rules.grading), graded)

    def _add_those_who_handed_in(self, teachers: set[str]) -> None:
        deliveries = self._store.outbox.of_link(self._assignment.name, self._link) if self._link else {}
        for id, attempts in by_student(self._attempts()).items():
            delivery = deliveries.get(id)
            # A teacher who switches role launches as a student, but the gradebook has no row for them.
            if id in teachers and not (delivery and delivery.history.reported):
                self.trials += attempts
            else:
                student, remarks = Student(id, attempts[-1].name), self._remarks(attempts, delivery)
                self.students.append(
                    Standing(student, attempts, counting(attempts, self.rules), delivery, remarks)
                )

    def _attempts(self) -> Iterator[Attempt]:
        """The hook follows the config, so its attempts may have been graded on different scales."""
        for attempt in self._store.attempts(self._assignment.name, self._link):
            if not self._link and attempt.grade is not None and (row := self._store.get(attempt.id)):
                yield attempt._replace(grade=on_scale(result_of(row), self.rules.grading).grade)
            else:
                yield attempt

    def _remarks(self, attempts: list[Attempt], delivery: Delivery | None) -> list[Remark]:
        remarks = []
        if any(attempt.state != "done" for attempt in attempts):
            remarks.append(Remark("being-graded"))
        if self._link and not all(attempt.has_destination for attempt in attempts):
            remarks.append(Remark("no-column"))
        if delivery and delivery.state in _DELIVERY_REMARKS:
            detail = f"HTTP {delivery.answer}" if delivery.answer else ""
            remarks.append(Remark(_DELIVERY_REMARKS[delivery.state], detail))
        return remarks
