"""Who a browser is after a launch. The address names the launch, and a cookie proves the browser."""

import hmac
import re
import secrets
from typing import Any

import msgspec
from flask import Response, request
from msgspec import Struct

from grader.service.store import GradebookCell
from grader.service.web.common import see_other, service, set_cookie, stop

_COOKIE = "__Host-grader"
_SECONDS = 8 * 3600


class Session(Struct, kw_only=True):
    platform: str
    user: str
    name: str
    is_teacher: bool
    link: str  # one placement of an assignment in one course
    assignment: str
    cell: GradebookCell | None
    deployment: str
    deep_linking: dict[str, Any] | None
    csrf: str = msgspec.field(default_factory=secrets.token_urlsafe)


def begin(session: Session) -> Response:
    launch, browser = secrets.token_urlsafe(16), request.cookies.get(_COOKIE, "")
    if not re.fullmatch(r"[\w-]{43}", browser):
        browser = secrets.token_urlsafe(32)
    service().tickets.issue(
        f"session {launch} {browser}", msgspec.json.encode(session), _SECONDS, session.user
    )
    response = see_other(f"/s/{launch}/")
    set_cookie(response, _COOKIE, browser, _SECONDS)
    return response


def resume(launch: str) -> Session:
    if not (stored := service().tickets.look_up(f"session {launch} {request.cookies.get(_COOKIE, '')}")):
        stop(403, "launch")
    session = msgspec.json.decode(stored, type=Session)
    given = request.form.get("csrf", "").encode(errors="replace")
    if request.method == "POST" and not hmac.compare_digest(given, session.csrf.encode()):
        stop(403, "launch")
    return session
