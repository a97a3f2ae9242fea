"""Submissions in the database, from upload to result."""

import time
import uuid
from collections.abc import Callable, Iterable
from hashlib import sha256
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, Row, bindparam, delete, func, insert, select, update

from grader.config import Config, Grading
from grader.judge import score
from grader.judge.result import Result
from grader.service.database import Database
from grader.service.deliveries import Destination, Outbox, schedule
from grader.service.links import Links, Rules, is_of_a_class, trial_link
from grader.service.tables import deliveries, members, regrades, submissions, tickets

_DOUBLE_CLICK_SECONDS = 60
_TURN_OF_A_REGRADE = 1 << 20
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
_ATTEMPTS = (
    select(_c.id, _c.student, _c.name, _c.filename, _c.created, _c.state, _c.grade)
    .add_columns(regrades.c.before, _c.destination.is_not(None))
    .outerjoin(regrades, regrades.c.submission == _c.id)
    .order_by(_c.created)
)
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


class Upload(Struct, frozen=True):
    assignment: str
    link: str
    student: str
    name: str
    filename: str
    content: bytes
    idempotency_key: str | None = None
    destination: Destination | None = None
    is_trial: bool = False  # a teacher's, which is kept apart from the class


class Attempt(NamedTuple):
    id: str
    student: str
    name: str
    filename: str
    created: float
    state: str
    grade: float | None  # the old one, while it is being regraded
    before: float | None  # its student's grade before the last regrade
    has_destination: bool


class Refused(Exception):
    def __init__(self, why: Literal["too_often", "no_attempts_left", "key_reused"], limit: int = 0) -> None:
        self.why, self.limit = why, limit


class Store:
    """`enqueue` runs inside the transaction that makes a submission wait, with its id, student and turn."""

    def __init__(
        self,
        database: Database,
        config: Config,
        enqueue: Callable[[Connection, str, str, int], object] = lambda *_: None,
    ) -> None:
        self.database = database
        self.links = Links(database, config)
        self.outbox = Outbox(database)
        self._settings = config.service
        self._enqueue = enqueue

    def accept(self, upload: Upload) -> str:
        if upload.is_trial:
            upload = msgspec.structs.replace(upload, link=trial_link(upload.link))
        elif upload.link:
            self.links.pin(upload.assignment, upload.link, self.links.configured)
            # The column may have changed since this student's own launch.
            column = self.outbox.column_of(upload.link)
            upload = msgspec.structs.replace(
                upload, destination=column and column.cell(upload.assignment, upload.student)
            )
        now = time.time()
        values = msgspec.structs.asdict(upload) | {"checksum": sha256(upload.content).hexdigest()}
        del values["is_trial"]
        with self.database.write(lock=upload.student) as connection:
            if earlier := _same_upload(connection, upload, values):
                return earlier
            ever, recent, waiting = connection.execute(_EARLIER, values | {"hour_ago": now - 3600}).one()
            if self._settings.attempts and ever >= self._settings.attempts and not upload.is_trial:
                raise Refused("no_attempts_left", self._settings.attempts)
            if recent >= self._settings.attempts_per_hour:
                raise Refused("too_often", self._settings.attempts_per_hour)
            id = uuid.uuid4().hex
            values |= {"id": id, "created": now, "state": "queued", "turn": waiting}
            values |= {"not_before": 0, "generation": 0}
            values["destination"] = upload.destination and msgspec.json.encode(upload.destination)
            connection.execute(insert(submissions), values)
            self._enqueue(connection, id, upload.student, waiting)
        return id

    def get(self, id: str) -> Row[Any] | None:
        return next(iter(self.database.read(_GET, wanted=id)), None) if id.isalnum() else None

    def content(self, id: str) -> bytes:
        ((content,),) = self.database.read(select(_c.content).where(_BY_ID), wanted=id)
        return bytes(content)

    def attempts(self, assignment: str, link: str, student: str | None = None) -> list[Attempt]:
        """Oldest first."""
        query = _ATTEMPTS.where(_c.assignment == assignment, _c.link == link)
        rows = self.database.read(query if student is None else query.where(_c.student == student))
        return [Attempt(*row) for row in rows]

    def start(self, id: str | None = None) -> Row[Any] | None:
        """Without an id, the one whose turn it is. Each student has one at a time, so nobody starves."""
        with self.database.write() as connection:
            if id:
                return connection.execute(_START.where(_c.id == id, _c.state != "done")).first()
            return connection.execute(_START_NEXT, {"now": time.time()}).first()

    def finish(self, started: Row[Any], result: Result) -> None:
        """Only the first result for a generation is kept, in one transaction with its delivery."""
        if started.link:
            result = on_scale(result, self.links.rules(started.assignment, started.link).grading)
        values = {"state": "done", "result": msgspec.json.encode(result), "grade": result.grade}
        with self.database.write(lock=started.student) as connection:
            this = {"wanted": started.id, "of_generation": started.generation}
            # A column may have appeared since it started.
            finished = connection.execute(_FINISH.returning(_c.id, _c.destination), values | this).first()
            if finished and finished.destination:
                schedule(connection, finished)

    def postpone(self, started: Row[Any], seconds: float) -> None:
        with self.database.write() as connection:
            this = {"wanted": started.id, "of_generation": started.generation}
            connection.execute(_FINISH, {"state": "queued", "not_before": time.time() + seconds} | this)

    def resume(self) -> None:
        """After a restart: what was running has no result, and what waits may have no job."""
        self.outbox.resume()
        for assignment, link in self.links.unpinned():
            self._adopt(assignment, link)
        with self.database.write() as connection:
            self._requeue(connection, update(submissions).where(_c.state != "done"))

    def regrade(self, assignment: str, link: str | None = None) -> int:
        """Each keeps its old result until the new one is there, and new uploads go first."""
        these = [_c.assignment == assignment, *([] if link is None else [_c.link == link])]
        with self.database.write(lock=f"regrade {assignment}") as connection:
            for (each,) in connection.execute(select(_c.link).where(*these).distinct()).all():
                if is_of_a_class(each):
                    _remember_grades(connection, assignment, each, self.links.rules(assignment, each))
                    self.links.renew(connection, assignment, each, self.links.configured)
            again = {"generation": _c.generation + 1, "turn": _TURN_OF_A_REGRADE}
            return self._requeue(connection, update(submissions).where(*these).values(again))

    def export(self, student: str) -> list[Row[Any]]:
        return self.database.read(
            select(*_SUMMARY, _c.result, _c.content).where(_OF_STUDENT).order_by(_c.created), student=student
        )

    def erase(self, student: str) -> int:
        with self.database.write(lock=student) as connection:
            own = select(_c.id).where(_c.student == student)
            connection.execute(delete(deliveries).where(deliveries.c.submission.in_(own)))
            connection.execute(delete(regrades).where(regrades.c.submission.in_(own)))
            connection.execute(delete(members).where(members.c.student == student))
            connection.execute(delete(tickets).where(tickets.c.student == student))
            count = connection.execute(delete(submissions).where(_c.student == student)).rowcount
        self.database.scrub()
        return count

    def _adopt(self, assignment: str, link: str) -> None:
        """Gives rules to a link of revision 0001. Its results tell the scale, but not what counted."""
        rules, cells = self.links.configured, []
        for attempts in by_student(self.attempts(assignment, link)).values():
            graded = [attempt for attempt in attempts if attempt.grade is not None]
            if graded and (row := self.get(graded[-1].id)):
                rules = Rules(result_of(row).grading, rules.counts)
                cells += [row] if row.destination and len({attempt.grade for attempt in graded}) > 1 else []
        with self.database.write() as connection:
            self.links.renew(connection, assignment, link, rules)
            for row in cells:
                schedule(connection, row)

    def _requeue(self, connection: Connection, query: Any) -> int:
        query = query.values(state="queued", not_before=0)
        rows = connection.execute(query.returning(_c.id, _c.student, _c.turn)).all()
        for id, student, turn in rows:
            self._enqueue(connection, id, student, turn)
        return len(rows)


def by_student(attempts: Iterable[Attempt]) -> dict[str, list[Attempt]]:
    found: dict[str, list[Attempt]] = {}
    for attempt in attempts:
        found.setdefault(attempt.student, []).append(attempt)
    return found


def counting(attempts: list[Attempt], rules: Rules) -> Attempt | None:
    """Of one student's attempts, the one that counts. None does while they are being regraded."""
    graded = [attempt for attempt in attempts if attempt.grade is not None]
    if not graded or any(attempt.state != "done" for attempt in graded):
        return None
    if rules.counts == "best":
        graded.sort(key=lambda attempt: attempt.grade or 0)
    return graded[-1]


def result_of(row: Row[Any]) -> Result:
    return msgspec.json.decode(row.result, type=Result)


def on_scale(result: Result, grading: Grading) -> Result:
    grade, passed = score.grade(result.score, result.max_score, grading)
    return msgspec.structs.replace(result, grade=grade, passed=passed, grading=grading)


def _same_upload(connection: Connection, upload: Upload, values: dict[str, Any]) -> str | None:
    """The id of the upload that this one repeats: a hook's second try, or a double click."""
    if upload.idempotency_key:
        same = select(_c.id, _c.checksum).where(*_SAME_WORK, _c.idempotency_key == upload.idempotency_key)
        for earlier in connection.execute(same, values):
            if earlier.checksum != values["checksum"]:  # Answering with the old id would lose this file.
                raise Refused("key_reused")
            return str(earlier.id)
    # A teacher tries the same file again after editing an exercise.
    if upload.link and not upload.is_trial and (last := connection.execute(_LAST, values).first()):
        is_recent = time.time() - last.created < _DOUBLE_CLICK_SECONDS
        if last.checksum == values["checksum"] and last.filename == upload.filename and is_recent:
            return str(last.id)
    return None


def _remember_grades(connection: Connection, assignment: str, link: str, rules: Rules) -> None:
    """Pressing the button again during a regrade keeps the grades from before the first press."""
    graded = (_c.assignment == assignment, _c.link == link, _c.grade.is_not(None))
    attempts = [Attempt._make(row) for row in connection.execute(_ATTEMPTS.where(*graded)).all()]
    if not attempts or any(attempt.state != "done" for attempt in attempts):
        return
    rows = []
    for own in by_student(attempts).values():
        counts = counting(own, rules)
        rows += [{"submission": attempt.id, "before": counts and counts.grade} for attempt in own]
    connection.execute(delete(regrades).where(regrades.c.submission.in_(select(_c.id).where(*graded))))
    connection.execute(insert(regrades), rows)
