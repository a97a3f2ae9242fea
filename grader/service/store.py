"""Submissions in the database, from upload to result."""

import time
import uuid
from collections.abc import Callable
from hashlib import sha256
from typing import Any, Literal

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, Row, bindparam, delete, func, insert, select, update

from grader.config import ServiceSettings
from grader.judge.result import Result
from grader.service.database import Database
from grader.service.tables import deliveries, submissions, tickets

_DOUBLE_CLICK_SECONDS = 60
_c = submissions.c
_SUMMARY = (_c.id, _c.assignment, _c.link, _c.student, _c.name, _c.filename, _c.created, _c.state, _c.grade)
_BY_ID = _c.id == bindparam("wanted")
_GET = select(*_SUMMARY, _c.result, _c.destination, _c.generation).where(_BY_ID)
_OF_STUDENT = _c.student == bindparam("student")
_SAME_WORK = (_OF_STUDENT, _c.assignment == bindparam("assignment"), _c.link == bindparam("link"))
_EARLIER = select(
    func.count(),
    func.count().filter(_c.created > bindparam("hour_ago")),
    func.count().filter(_c.state != "done"),
).where(*_SAME_WORK)
_LAST = select(*_SUMMARY, _c.checksum).where(*_SAME_WORK).order_by(_c.created.desc()).limit(1)
_running = submissions.alias()
_NEXT = (
    select(_c.id)
    .where(_c.state == "queued", _c.not_before <= bindparam("now"))
    .where(_c.student.not_in(select(_running.c.student).where(_running.c.state == "running")))
    .order_by(_c.turn, _c.created)
    .limit(1)
)
_START = update(submissions).values(state="running").returning(*_SUMMARY, _c.generation, _c.content)
_START_NEXT = _START.where(_c.id == _NEXT.scalar_subquery())
_CURRENT = (_BY_ID, _c.generation == bindparam("of_generation"), _c.state != "done")
_FINISH = update(submissions).where(*_CURRENT)


class Callback(Struct, tag=True):
    url: str


class GradebookCell(Struct, tag=True):
    platform: str
    line_item: str
    user: str


Destination = Callback | GradebookCell


class Upload(Struct, frozen=True):
    assignment: str
    link: str
    student: str
    name: str
    filename: str
    content: bytes
    idempotency_key: str | None = None
    destination: Destination | None = None


class Refused(Exception):
    def __init__(self, why: Literal["too_often", "no_attempts_left", "key_reused"], limit: int = 0) -> None:
        self.why, self.limit = why, limit


class Store:
    """`enqueue` runs inside the transaction that makes a submission wait, with its id and student."""

    def __init__(
        self,
        database: Database,
        settings: ServiceSettings,
        enqueue: Callable[[Connection, str, str], object] = lambda *_: None,
    ) -> None:
        self.database = database
        self._settings = settings
        self._enqueue = enqueue

    def accept(self, upload: Upload) -> str:
        values = msgspec.structs.asdict(upload)
        checksum, now = sha256(upload.content).hexdigest(), time.time()
        with self.database.write(lock=upload.student) as connection:
            if upload.idempotency_key:
                same = select(_c.id, _c.checksum).where(
                    *_SAME_WORK, _c.idempotency_key == upload.idempotency_key
                )
                for earlier in connection.execute(same, values):
                    if earlier.checksum != checksum:  # answering with the old id would lose this file
                        raise Refused("key_reused")
                    return str(earlier.id)
            if upload.link and (last := connection.execute(_LAST, values).first()):
                is_recent = now - last.created < _DOUBLE_CLICK_SECONDS
                if last.checksum == checksum and last.filename == upload.filename and is_recent:
                    return str(last.id)
            ever, recent, waiting = connection.execute(_EARLIER, values | {"hour_ago": now - 3600}).one()
            if self._settings.attempts and ever >= self._settings.attempts:
                raise Refused("no_attempts_left", self._settings.attempts)
            if recent >= self._settings.attempts_per_hour:
                raise Refused("too_often", self._settings.attempts_per_hour)
            id = uuid.uuid4().hex
            values |= {"id": id, "created": now, "state": "queued", "turn": waiting, "checksum": checksum}
            values |= {"not_before": 0, "generation": 0}
            values["destination"] = upload.destination and msgspec.json.encode(upload.destination)
            connection.execute(insert(submissions), values)
            self._enqueue(connection, id, upload.student)
        return id

    def get(self, id: str) -> Row[Any] | None:
        return next(iter(self.database.read(_GET, wanted=id)), None) if id.isalnum() else None

    def attempts(self, assignment: str, link: str, student: str | None = None) -> list[Row[Any]]:
        """Oldest first."""
        query = select(*_SUMMARY).where(_c.assignment == assignment, _c.link == link).order_by(_c.created)
        return self.database.read(query if student is None else query.where(_c.student == student))

    def counting(self, attempts: list[Row[Any]]) -> list[Row[Any]]:
        """For each student, the graded attempt that counts."""
        graded = [attempt for attempt in attempts if attempt.grade is not None]
        if self._settings.counts == "best":
            graded.sort(key=lambda attempt: attempt.grade)
        return list({attempt.student: attempt for attempt in graded}.values())

    def start(self, id: str | None = None) -> Row[Any] | None:
        """Without an id, the one whose turn it is. Each student has one at a time, so nobody starves."""
        with self.database.write() as connection:
            if id:
                return connection.execute(_START.where(_c.id == id, _c.state != "done")).first()
            return connection.execute(_START_NEXT, {"now": time.time()}).first()

    def finish(self, started: Row[Any], result: Result) -> None:
        """Only the first result for a generation is kept, in one transaction with its delivery."""
        values = {"state": "done", "result": msgspec.json.encode(result), "grade": result.grade}
        with self.database.write(lock=started.student) as connection:
            this = {"wanted": started.id, "of_generation": started.generation}
            # A column may have appeared since it started.
            finished = connection.execute(_FINISH.returning(_c.id, _c.destination), values | this).first()
            if finished and finished.destination:
                _schedule_delivery(connection, finished)

    def without_a_column(self, assignment: str, link: str) -> set[str]:
        query = select(_c.student).where(_c.assignment == assignment, _c.link == link)
        return {row.student for row in self.database.read(query.where(_c.destination.is_(None)))}

    def undelivered(self, assignment: str, link: str) -> set[str]:
        """The students whose grade was sent, and has not arrived."""
        query = (
            select(_c.student)
            .join(deliveries, deliveries.c.submission == _c.id)
            .where(_c.assignment == assignment, _c.link == link)
            .where(deliveries.c.due.is_not(None), deliveries.c.failures > 0)
        )
        return {row.student for row in self.database.read(query)}

    def give_column(self, link: str, platform: str, line_item: str) -> None:
        """Sends the grades of a link that were earned while it had no column."""
        stranded = (_c.link == link, _c.destination.is_(None))
        for (student,) in self.database.read(select(_c.student).where(*stranded).distinct()):
            cell = GradebookCell(platform, line_item, student.removeprefix(f"{platform}:"))
            query = update(submissions).where(*stranded, _c.student == student)
            query = query.values(destination=msgspec.json.encode(cell))
            with self.database.write(lock=student) as connection:
                for row in connection.execute(query.returning(_c.id, _c.destination, _c.state)).all():
                    if row.state == "done":
                        _schedule_delivery(connection, row)

    def postpone(self, started: Row[Any], seconds: float) -> None:
        with self.database.write() as connection:
            this = {"wanted": started.id, "of_generation": started.generation}
            connection.execute(_FINISH, {"state": "queued", "not_before": time.time() + seconds} | this)

    def resume(self) -> None:
        """After a restart: what was running has no result, and what waits may have no job."""
        self._requeue(update(submissions).where(_c.state != "done").values(state="queued", not_before=0))

    def regrade(self, assignment: str, link: str | None = None) -> int:
        """Each keeps its old result until the new one is there, and new uploads go first."""
        query = update(submissions).where(
            _c.assignment == assignment, *([] if link is None else [_c.link == link])
        )
        return self._requeue(
            query.values(state="queued", generation=_c.generation + 1, turn=1 << 20, not_before=0)
        )

    def export(self, student: str) -> list[Row[Any]]:
        return self.database.read(
            select(*_SUMMARY, _c.result, _c.content).where(_OF_STUDENT).order_by(_c.created), student=student
        )

    def erase(self, student: str) -> int:
        with self.database.write(lock=student) as connection:
            own = select(_c.id).where(_c.student == student)
            connection.execute(delete(deliveries).where(deliveries.c.submission.in_(own)))
            connection.execute(delete(tickets).where(tickets.c.student == student))
            count = connection.execute(delete(submissions).where(_c.student == student)).rowcount
        self.database.scrub()
        return count

    def _requeue(self, query: Any) -> int:
        with self.database.write() as connection:
            rows = connection.execute(query.returning(_c.id, _c.student)).all()
            for id, student in rows:
                self._enqueue(connection, id, student)
        return len(rows)


def result_of(row: Row[Any]) -> Result:
    return msgspec.json.decode(row.result, type=Result)


def destination_of(row: Row[Any]) -> Destination:
    destination: Destination = msgspec.json.decode(row.destination, type=Destination)
    return destination


def _schedule_delivery(connection: Connection, graded: Row[Any]) -> None:
    destination = destination_of(graded)
    if isinstance(destination, Callback):
        key, receiver = graded.id, destination.url
    else:
        key, receiver = sha256(graded.destination).hexdigest(), destination.platform
    values = {"submission": graded.id, "due": time.time(), "failures": 0}
    again = (
        update(deliveries).where(deliveries.c.key == key).values(**values, version=deliveries.c.version + 1)
    )
    if not connection.execute(again).rowcount:
        connection.execute(
            insert(deliveries).values(**values, key=key, receiver=receiver, version=0, last_tried=0)
        )
