"""LTI 1.3 login and launch. pylti1p3 validates; this makes each login usable once, by one browser."""

import logging
from hashlib import sha256
from typing import Any, NoReturn
from urllib.parse import parse_qs, urlencode, urlsplit

import msgspec
from flask import Blueprint, Response, request
from pylti1p3.contrib.flask.message_launch import FlaskMessageLaunch
from pylti1p3.contrib.flask.oidc_login import FlaskOIDCLogin
from pylti1p3.contrib.flask.request import FlaskRequest
from pylti1p3.exception import LtiException, OIDCException, ToolConfException
from pylti1p3.registration import Registration
from pylti1p3.session import SessionService

from grader.service.platforms import SCORE_SCOPE, Http
from grader.service.store import GradebookCell
from grader.service.web import session
from grader.service.web.common import json, page, see_other, service, set_cookie, stop, writer

routes = Blueprint("lti", __name__, url_prefix="/lti")

_LOGIN_SECONDS = 600
_LOGIN_FIELDS = ("iss", "login_hint", "target_link_uri", "client_id", "lti_message_hint", "lti_deployment_id")
_CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
_MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership"
# Roles in this course. An institution's instructor may well be a student here.
_TEACHERS = {
    *(f"{_MEMBERSHIP}#{role}" for role in ("Instructor", "Administrator")),
    f"{_MEMBERSHIP}/Instructor#TeachingAssistant",
    "Instructor",
}
_log = logging.getLogger("grader")


class _Login(msgspec.Struct):
    nonce: str
    fields: dict[str, str]


class _OneNonce(SessionService):
    """The library's own storage would accept the same launch twice, so it gets to keep nothing."""

    def __init__(self, nonce: str = "") -> None:
        self._nonce = nonce

    def check_nonce(self, nonce: str) -> bool:
        return nonce == self._nonce

    def _set_value(self, key: str, value: object) -> None:
        pass

    def _get_value(self, key: str) -> None:
        return None


@routes.route("/login", methods=["GET", "POST"])
def login() -> Response:
    fields = {name: request.values[name][:8000] for name in _LOGIN_FIELDS if name in request.values}
    try:
        flow = FlaskOIDCLogin(_request(), service().platforms.configuration, session_service=_OneNonce())  # type: ignore[arg-type]
        url = flow.get_redirect_object(f"{public_url()}/lti/launch").get_redirect_url()
    except (LtiException, OIDCException, ToolConfException) as error:
        _refuse(error)
    query = parse_qs(urlsplit(url).query)
    state, nonce = query["state"][-1], query["nonce"][-1]
    service().tickets.issue(f"login {state}", msgspec.json.encode(_Login(nonce, fields)), _LOGIN_SECONDS)
    response = see_other(url)
    set_cookie(response, f"lti1p3-{state}", state, _LOGIN_SECONDS)
    return response


@routes.post("/launch")
def launch() -> Response:
    state = request.form.get("state", "")
    if not (stored := service().tickets.use_up(f"login {state}")):
        _refuse(LtiException("the login is unknown, expired or used"))
    started = msgspec.json.decode(stored, type=_Login)
    if f"lti1p3-{state}" not in request.cookies:  # the browser blocks cookies in frames
        words = writer().say.service
        return page(
            "message",
            text=words["cookies"],
            link=(words["new_window"], f"/lti/login?{urlencode(started.fields)}"),
        )
    try:
        with Http() as http:
            message = FlaskMessageLaunch(
                _request(),
                service().platforms.configuration,
                session_service=_OneNonce(started.nonce),
                requests_session=http,
            )
            # The platform's clock may be a moment ahead, so `iat` is not held against it.
            message.set_jwt_verify_options({"verify_aud": False, "verify_iat": False, "require": ["exp"]})
            claims: Any = message.validate().get_launch_data()
        visitor = _session(service().platforms.name_of(message.get_iss(), message.get_client_id()), claims)
    except (LtiException, ToolConfException, LookupError, TypeError, AttributeError) as error:
        _refuse(error)
    if visitor.cell and not visitor.deep_linking:
        service().store.give_column(visitor.link, visitor.platform, visitor.cell.line_item)
    response = session.begin(visitor)
    set_cookie(response, f"lti1p3-{state}", "", 0)
    return response


@routes.get("/jwks")
def public_keys() -> Response:
    return json({"keys": [Registration.get_jwk(service().keys.public)]})


def public_url() -> str:
    return (service().config.service.url or "").rstrip("/")


def _request() -> FlaskRequest:
    return FlaskRequest(session={}, request_is_secure=True)


def _session(platform: str, claims: dict[str, Any]) -> session.Session:
    deep_linking = claims.get("https://purl.imsglobal.org/spec/lti-dl/claim/deep_linking_settings")
    deployment, user = claims[f"{_CLAIM}deployment_id"], claims["sub"]
    course, link = ((claims.get(_CLAIM + name) or {}).get("id") for name in ("context", "resource_link"))
    target = parse_qs(urlsplit(claims.get(f"{_CLAIM}target_link_uri") or "").query)
    grades = claims.get("https://purl.imsglobal.org/spec/lti-ags/claim/endpoint") or {}
    takes_scores = grades.get("lineitem") and SCORE_SCOPE in grades.get("scope", ())
    return session.Session(
        platform=platform,
        user=f"{platform}:{user}",
        name="".join(filter(str.isprintable, str(claims.get("name") or user)))[:200],
        is_teacher=bool(_TEACHERS & set(claims[f"{_CLAIM}roles"])),
        link=sha256(repr((platform, deployment, course, link)).encode()).hexdigest(),
        assignment=(claims.get(f"{_CLAIM}custom") or {}).get("assignment")
        or target.get("assignment", [""])[0],
        cell=GradebookCell(platform, grades["lineitem"], user) if takes_scores else None,
        deployment=deployment,
        deep_linking=deep_linking if claims[f"{_CLAIM}message_type"] == "LtiDeepLinkingRequest" else None,
    )


def _refuse(error: Exception) -> NoReturn:
    _log.warning("refused an LTI request: %s %r", type(error).__name__, str(error)[:120])
    stop(403, "launch")
