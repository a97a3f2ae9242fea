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

_TRIAL = " trial"
_THIS = (links.c.assignment == bindparam("assignment"), links.c.link == bindparam("link"))
_RULES = select(links.c.rules).where(*_THIS)


class Rules(Struct, frozen=True):
    grading: Grading
    counts: Literal["best", "last"]


def trial_link(link: str) -> str:
    """Where teachers' own uploads are kept, apart from the class."""
    return link + _TRIAL


def is_of_a_class(link: str) -> bool:
    return bool(link) and not link.endswith(_TRIAL)


class Links:
    """The upload hook has no link and no gradebook, so it always follows the config."""

    def __init__(self, database: Database, config: Config) -> None:
        self._database = database
        self.configured = Rules(config.grade, config.service.counts)

    def rules(self, assignment: str, link: str) -> Rules:
        for row in self._database.read(_RULES, assignment=assignment, link=link) if link else ():
            return msgspec.json.decode(row.rules, type=Rules)
        return self.configured

    def pin(self, assignment: str, link: str, rules: Rules) -> None:
        """Gives a link these rules, unless it has its own."""
        this = {"assignment": assignment, "link": link}
        if not self._database.read(_RULES, **this):
            with self._database.write(lock=link) as connection:
                if not connection.execute(_RULES, this).first():
                    self.renew(connection, assignment, link, rules)

    def unpinned(self) -> list[tuple[str, str]]:
        """The assignment and link of each that has grades to send, and no rules."""
        used = select(submissions.c.assignment, submissions.c.link)
        rows = self._database.read(used.except_(select(links.c.assignment, links.c.link)))
        return [(assignment, link) for assignment, link in rows if is_of_a_class(link)]

    def renew(self, connection: Connection, assignment: str, link: str, rules: Rules) -> None:
        this = {"assignment": assignment, "link": link}
        connection.execute(delete(links).where(*_THIS), this)
        connection.execute(insert(links), this | {"rules": msgspec.json.encode(rules)})
