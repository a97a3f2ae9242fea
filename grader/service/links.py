"""The rules by which an LTI link's grades are made.

A link keeps those of its first upload until it is regraded. A change to the config therefore leaves no
page at odds with its gradebook, and rewrites no earlier course.
"""

from typing import Literal

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, bindparam, delete, insert, select

from grader.config import Config, Grading
from grader.service.database import Database
from grader.service.tables import links, submissions

_THIS = (links.c.assignment == bindparam("assignment"), links.c.link == bindparam("link"))
_RULES = select(links.c.rules).where(*_THIS)


class Rules(Struct, frozen=True):
    grading: Grading
    counts: Literal["best", "last"]


class Links:
    """The upload hook has no link and no gradebook, so it always follows the config."""

    def __init__(self, database: Database, config: Config) -> None:
        self._database = database
        self.configured = Rules(config.grade, config.service.counts)

    def rules(self, assignment: str, link: str) -> Rules:
        for row in self._database.read(_RULES, assignment=assignment, link=link) if link else ():
            return msgspec.json.decode(row.rules, type=Rules)
        return self.configured

    def pin(self, assignment: str, link: str) -> None:
        """Gives a link the config's rules, unless it has its own."""
        this = {"assignment": assignment, "link": link}
        if link and not self._database.read(_RULES, **this):
            with self._database.write(lock=link) as connection:
                if not connection.execute(_RULES, this).first():
                    self.renew(connection, assignment, link)

    def pin_all(self) -> None:
        for assignment, link in self._database.read(
            select(submissions.c.assignment, submissions.c.link).distinct()
        ):
            self.pin(assignment, link)

    def renew(self, connection: Connection, assignment: str, link: str) -> None:
        this = {"assignment": assignment, "link": link}
        connection.execute(delete(links).where(*_THIS), this)
        connection.execute(insert(links), this | {"rules": msgspec.json.encode(self.configured)})
