"""Short-lived secrets: a login that is under way, and a browser's session."""

import time
from hashlib import sha256

from sqlalchemy import delete, insert, select

from grader.service.database import Database
from grader.service.tables import tickets


class Tickets:
    def __init__(self, database: Database) -> None:
        self._database = database

    def issue(self, secret: str, value: bytes, seconds: float, student: str | None = None) -> None:
        """Issuing a secret again renews it."""
        outdated = (tickets.c.expires < time.time()) | (tickets.c.key == _key(secret))
        with self._database.write(lock=_key(secret)) as connection:
            connection.execute(delete(tickets).where(outdated))
            row = {"key": _key(secret), "student": student, "value": value, "expires": time.time() + seconds}
            connection.execute(insert(tickets), row)

    def look_up(self, secret: str) -> bytes | None:
        query = select(tickets.c.value).where(tickets.c.key == _key(secret), tickets.c.expires > time.time())
        return next((row.value for row in self._database.read(query)), None)

    def use_up(self, secret: str) -> bytes | None:
        """Gives the value to one caller, ever."""
        query = delete(tickets).where(tickets.c.key == _key(secret), tickets.c.expires > time.time())
        with self._database.write() as connection:
            value: bytes | None = connection.execute(query.returning(tickets.c.value)).scalar()
        return value


def _key(secret: str) -> str:
    return sha256(secret.encode(errors="replace")).hexdigest()
