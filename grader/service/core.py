"""The service's parts, and what both the API and the pages do with them."""

import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

from sqlalchemy import Row

from grader.classroom.hand_ins import Remark
from grader.classroom.overview import GradedStudent, Overview
from grader.config import Config
from grader.judge.result import Note, Student
from grader.service.catalogue import Catalogue
from grader.service.grading import Threads
from grader.service.keys import Keys
from grader.service.platforms import Platforms
from grader.service.queue import Queue
from grader.service.store import Store, Upload, result_of
from grader.service.tickets import Tickets
from grader.submission.read import from_upload
from grader.suite.assignment import Assignment

MAX_WAITERS = 96  # each holds one of the web server's threads
_RECHECK_SECONDS = 0.5


class Ungradable(Exception):
    """No file of an upload is code. That is known before anything runs, so it costs no attempt."""

    def __init__(self, note: Note) -> None:
        self.note = note


class Service:
    def __init__(
        self, config: Config, store: Store, catalogue: Catalogue, graders: Threads | Queue, keys: Keys
    ) -> None:
        self.config = config
        self.store = store
        self.catalogue = catalogue
        self.graders = graders
        self.keys = keys
        self.tickets = Tickets(store.database)
        self.platforms = Platforms(config.service.platforms, keys)
        self._waiters = threading.BoundedSemaphore(MAX_WAITERS)

    def accept(self, upload: Upload) -> str:
        sources = from_upload(upload.filename, upload.content, self.config.limits).sources
        if (defect := sources[0].defect) and all(source.defect for source in sources):
            raise Ungradable(Note(defect, sources[0].name))
        id = self.store.accept(upload)
        self.graders.wake()
        return id

    def wait_for(self, id: str, seconds: float) -> Row[Any] | None:
        """The submission, once it is done or the time is up."""
        deadline = time.monotonic() + seconds
        if not seconds or not self._waiters.acquire(blocking=False):
            return self.store.get(id)
        try:
            while (
                (row := self.store.get(id))
                and row.state != "done"
                and (left := deadline - time.monotonic()) > 0
            ):
                self.graders.wait(id, min(left, _RECHECK_SECONDS))
            return row
        finally:
            self._waiters.release()

    def regrade(self, assignment: str, link: str | None = None) -> int:
        count = self.store.regrade(assignment, link)
        self.graders.wake()
        return count

    def overview(self, assignment: Assignment, link: str, report_url: Callable[[str], str]) -> Overview:
        attempts = self.store.attempts(assignment.name, link)
        counting = self.store.counting(attempts)
        counting.sort(key=lambda attempt: attempt.name.casefold())
        remarks = self._remarks(assignment.name, link, attempts) if link else {}

        def students() -> Iterator[GradedStudent]:
            for row in filter(None, (self.store.get(attempt.id) for attempt in counting)):
                yield GradedStudent(result_of(row), report_url(row.id), remarks.get(row.student, []))

        return Overview(assignment, self.config, students)

    def _remarks(self, assignment: str, link: str, attempts: list[Row[Any]]) -> dict[str, list[Remark]]:
        """Why a student's grade on the page may not be the one in the LMS."""
        students_by_kind = {
            "being-graded": {attempt.student for attempt in attempts if attempt.state != "done"},
            "no-column": self.store.without_a_column(assignment, link),
            "undelivered": self.store.undelivered(assignment, link),
        }
        remarks: dict[str, list[Remark]] = {}
        for kind, students in students_by_kind.items():
            for student in students:
                remarks.setdefault(student, []).append(Remark(kind))
        return remarks


def without_a_grade(attempts: list[Row[Any]]) -> list[tuple[Student, list[Remark]]]:
    graded = {attempt.student for attempt in attempts if attempt.grade is not None}
    names = {attempt.student: attempt.name for attempt in attempts if attempt.student not in graded}
    return [(Student(id, name), [Remark("being-graded")]) for id, name in names.items()]
