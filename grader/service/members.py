"""Who is in a course, from launches and from the LMS's Names and Roles service."""

import logging
import threading
from collections.abc import Iterable
from typing import Any, NamedTuple

from sqlalchemy import delete, insert, select

from grader.service.database import Database
from grader.service.grading import describe
from grader.service.platforms import Platforms
from grader.service.tables import members

_MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership"
# Roles in this course. An institution's instructor may well be a student here.
TEACHER_ROLES = {
    *(f"{_MEMBERSHIP}#{role}" for role in ("Instructor", "Administrator")),
    f"{_MEMBERSHIP}/Instructor#TeachingAssistant",
    "Instructor",
}
TEST_ROLE = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"  # Canvas's Student View
_STUDENT_ROLES = {f"{_MEMBERSHIP}#Learner", "Learner"}
_log = logging.getLogger("grader")


class Member(NamedTuple):
    student: str
    name: str
    is_teacher: bool


class Members:
    def __init__(self, database: Database, platforms: Platforms) -> None:
        self._database = database
        self._platforms = platforms
        self.being_fetched: set[str] = set()

    def of(self, course: str) -> list[Member]:
        query = select(members.c.student, members.c.name, members.c.is_teacher)
        return [Member(*row) for row in self._database.read(query.where(members.c.course == course))]

    def add(self, course: str, member: Member) -> None:
        self._store(course, [member], members.c.student == member.student)

    def fetch(self, course: str, platform: str, url: str) -> None:
        """In the background, since a large course takes many requests."""
        if course not in self.being_fetched:
            self.being_fetched.add(course)
            threading.Thread(target=self._fetch, args=(course, platform, url), daemon=True).start()

    def _fetch(self, course: str, platform: str, url: str) -> None:
        try:
            found = {}
            for person in self._platforms.members(platform, url):
                roles = set(person.get("roles", ()))
                is_active = person.get("status", "Active") == "Active" and TEST_ROLE not in roles
                if is_active and roles & (TEACHER_ROLES | _STUDENT_ROLES):
                    id = f"{platform}:{person['user_id']}"
                    name = plain_name(person.get("name") or person["user_id"])
                    found[id] = Member(id, name, bool(roles & TEACHER_ROLES))
            self._store(course, found.values())
        except Exception as error:
            _log.warning("%s gave no list of members: %s", platform, describe(error))
        finally:
            self.being_fetched.discard(course)

    def _store(self, course: str, new: Iterable[Member], *replaced: Any) -> None:
        with self._database.write(lock=course) as connection:
            connection.execute(delete(members).where(members.c.course == course, *replaced))
            if rows := [member._asdict() | {"course": course} for member in new]:
                connection.execute(insert(members), rows)


def plain_name(name: object) -> str:
    return "".join(filter(str.isprintable, str(name)))[:200]
