"""The outbox: where each result goes, and how far it has come."""

import time
from hashlib import sha256
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, Row, delete, insert, select, update

from grader.service.database import Database
from grader.service.tables import columns, deliveries, submissions

# `failing` is tried again by itself. The last three wait for the teacher or for a new result.
State = Literal["waiting", "failing", "delivered", "refused", "kept", "ignored"]

_BETWEEN_SCORES = 1.1  # Moodle refuses a score unless it is a whole second later than the last.
_LEASE_SECONDS = 60
_c, _submission = deliveries.c, submissions.c


class Callback(Struct, tag=True):
    url: str


class GradebookCell(Struct, tag=True):
    platform: str
    line_item: str
    user: str


Destination = Callback | GradebookCell


class LinkColumn(NamedTuple):
    link: str
    assignment: str
    platform: str
    line_item: str

    def cell(self, assignment: str, student: str) -> GradebookCell | None:
        """None for an assignment that the link no longer leads to."""
        user = student.removeprefix(f"{self.platform}:")
        return GradebookCell(self.platform, self.line_item, user) if assignment == self.assignment else None


class History(Struct, frozen=True):
    """What is known of a gradebook cell. Its grades are shares of the highest grade, from 0 to 1."""

    arrived: float | None = None  # the last grade that the LMS accepted
    tried: list[float] = []  # those sent since, which may have arrived without an answer
    reported: float = 0  # when the newest attempt that the LMS knows of was handed in
    theirs: float | None = None  # a grade found in the cell that we did not write


class Delivery(NamedTuple):
    state: State
    answer: int | None = None  # the HTTP status of the last try, if that failed
    history: History = History()


class Outbox:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of_link(self, assignment: str, link: str) -> dict[str, Delivery]:
        """By student."""
        rows = self._database.read(_of_link(assignment, link))
        return {row.student: Delivery(row.state, row.answer, history_of(row)) for row in rows}

    def state_of(self, submission: str) -> State:
        query = select(_c.state).where(_c.submission == submission)
        return next((row.state for row in self._database.read(query)), "waiting")

    def take(self, receiver: str) -> Row[Any] | None:
        """The next delivery that is due, which nobody else then gets for a while."""
        now = time.time()
        ready = (_c.receiver == receiver, _c.due <= now, _c.last_tried <= now - _BETWEEN_SCORES)
        for (key,) in self._database.read(select(_c.key).where(*ready).order_by(_c.due).limit(1)):
            lease = update(deliveries).where(_c.key == key, *ready).values(due=now + _LEASE_SECONDS)
            with self._database.write() as connection:
                return connection.execute(lease.returning(deliveries)).first()
        return None

    def resume(self) -> None:
        """After a restart, nobody is still sending what was taken."""
        with self._database.write() as connection:
            connection.execute(update(deliveries).where(_c.due.is_not(None)).values(due=time.time()))

    def remember(self, taken: Row[Any], history: History) -> None:
        query = update(deliveries).where(_c.key == taken.key).values(history=msgspec.json.encode(history))
        with self._database.write() as connection:
            connection.execute(query)

    def settle(self, taken: Row[Any], state: State, answer: int | None, due: float | None) -> None:
        this = update(deliveries).where(_c.key == taken.key)
        failures = taken.failures + 1 if state in ("failing", "refused") else 0
        with self._database.write() as connection:
            connection.execute(this.values(last_tried=time.time()))
            # If a newer result came in meanwhile, that stays due.
            unchanged = this.where(_c.version == taken.version)
            connection.execute(unchanged.values(state=state, answer=answer, due=due, failures=failures))

    def send_again(self, assignment: str, link: str) -> None:
        """Also those that arrived, since their cells may have changed. A grade set by hand still stays."""
        with self._database.write() as connection:
            for row in connection.execute(_of_link(assignment, link)).all():
                _make_due(connection, row.key)

    def replace_theirs(self, assignment: str, link: str, student: str) -> None:
        """Lets our grade replace the one that was found in this student's cell, and no later one."""
        kept = _of_link(assignment, link).where(_submission.student == student, _c.state == "kept")
        with self._database.write(lock=student) as connection:
            for row in connection.execute(kept).all():
                history = history_of(row)
                history = msgspec.structs.replace(history, arrived=history.theirs)
                _make_due(connection, row.key, history=msgspec.json.encode(history))

    def column_of(self, link: str) -> LinkColumn | None:
        rows = self._database.read(select(columns).where(columns.c.link == link))
        return LinkColumn(*rows[0]) if rows else None

    def give_column(self, column: LinkColumn) -> None:
        """Sends the grades that were earned while the link had no column, or led elsewhere."""
        if self.column_of(column.link) != column:
            with self._database.write(lock=column.link) as connection:
                connection.execute(delete(columns).where(columns.c.link == column.link))
                connection.execute(insert(columns), column._asdict())
        query = select(_submission.assignment, _submission.student, _submission.destination).distinct()
        for assignment, student, destination in self._database.read(
            query.where(_submission.link == column.link)
        ):
            cell = column.cell(assignment, student)
            if destination != (encoded := msgspec.json.encode(cell) if cell else None):
                self._redirect(column.link, assignment, student, encoded)

    def _redirect(self, link: str, assignment: str, student: str, cell: bytes | None) -> None:
        own = (_submission.link == link, _submission.student == student)
        moved = update(submissions).where(*own, _submission.assignment == assignment).values(destination=cell)
        moved = moved.returning(_submission.id, _submission.destination, _submission.state)
        with self._database.write(lock=student) as connection:
            graded = [row for row in connection.execute(moved).all() if row.state == "done"]
            if cell:
                is_own = _c.submission.in_(select(_submission.id).where(*own))
                connection.execute(delete(deliveries).where(is_own, _c.key != _key_of(cell)))
            if cell and graded:
                schedule(connection, graded[0])


def schedule(connection: Connection, graded: Row[Any]) -> None:
    """Within the transaction that stores a result, so that neither exists without the other."""
    destination = destination_of(graded)
    if isinstance(destination, Callback):
        key, receiver = graded.id, destination.url
    else:
        key, receiver = _key_of(graded.destination), destination.platform
    if not _make_due(connection, key, submission=graded.id):
        new = {"key": key, "submission": graded.id, "receiver": receiver, "due": time.time()}
        connection.execute(insert(deliveries).values(**new, failures=0, version=0, last_tried=0))


def destination_of(row: Row[Any]) -> Destination:
    destination: Destination = msgspec.json.decode(row.destination, type=Destination)
    return destination


def history_of(row: Row[Any]) -> History:
    return msgspec.json.decode(row.history, type=History) if row.history else History()


def _key_of(cell: bytes) -> str:
    return sha256(cell).hexdigest()


def _of_link(assignment: str, link: str) -> Any:
    return (
        select(_c.key, _c.state, _c.answer, _c.history, _submission.student)
        .join(submissions, _c.submission == _submission.id)
        .where(_submission.assignment == assignment, _submission.link == link)
        .order_by(_submission.created)
    )


def _make_due(connection: Connection, key: str, **values: object) -> bool:
    values |= {"state": "waiting", "due": time.time(), "failures": 0, "version": _c.version + 1}
    return bool(connection.execute(update(deliveries).where(_c.key == key).values(values)).rowcount)
