"""Who a browser is after a launch. The address names the launch, and a cookie proves the browser."""

import hmac
import secrets
from typing import Any

import msgspec
from flask import Response, g, request
from msgspec import Struct

from grader.service.web.common import assignment_named, see_other, service, set_cookie, stop
from grader.suite.assignment import Assignment

_COOKIE = "__Host-grader"
_SECONDS = 8 * 3600


class Session(Struct, kw_only=True):
    platform: str
    user: str
    name: str
    is_teacher: bool
    is_test_student: bool = False
    course: str = ""
    link: str  # one placement of an assignment in one course
    assignment: str
    deployment: str
    deep_linking: dict[str, Any] | None
    csrf: str = msgspec.field(default_factory=secrets.token_urlsafe)

    @property
    def assignment_name(self) -> str:
        """A link that names none leads to the only one."""
        names = [self.assignment] if self.assignment else list(service().catalogue.offered())
        return names[0] if len(names) == 1 else ""

    @property
    def is_trying_out(self) -> bool:
        return self.is_teacher or self.is_test_student


def begin(session: Session) -> Response:
    launch, browser = secrets.token_urlsafe(16), request.cookies.get(_COOKIE, "")
    # Another person gets another cookie, so that Back no longer leads into the pages of the last.
    if not service().tickets.look_up(f"browser {session.user} {browser}"):
        browser = secrets.token_urlsafe(32)
    service().tickets.issue(f"browser {session.user} {browser}", b"known", _SECONDS, session.user)
    service().tickets.issue(
        f"session {launch} {browser}", msgspec.json.encode(session), _SECONDS, session.user
    )
    response = see_other(f"/s/{launch}/")
    set_cookie(response, _COOKIE, browser, _SECONDS)
    return response


def end(session: Session, response: Response) -> Response:
    """Ends all that this browser has open, also for a copy of its cookie."""
    service().tickets.use_up(f"browser {session.user} {request.cookies[_COOKIE]}")
    set_cookie(response, _COOKIE, "", 0)
    return response


def resume(launch: str) -> Session:
    browser = request.cookies.get(_COOKIE, "")
    if not (stored := service().tickets.look_up(f"session {launch} {browser}")):
        stop(403, "launch")
    session = msgspec.json.decode(stored, type=Session)
    if not service().tickets.look_up(f"browser {session.user} {browser}"):
        stop(403, "launch")
    g.home = f"/s/{launch}/"
    given = request.form.get("csrf", "").encode(errors="replace")
    if request.method == "POST" and not hmac.compare_digest(given, session.csrf.encode()):
        stop(403, "launch")
    return session


def assignment_of(session: Session) -> Assignment:
    if session.deep_linking:
        stop(403, "launch")
    return assignment_named(session.assignment_name, for_a_teacher=session.is_teacher)
