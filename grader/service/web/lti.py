"""LTI 1.3 login and launch. pylti1p3 validates; this makes each login usable once, by one browser."""

import logging
from hashlib import sha256
from typing import Any, NoReturn
from urllib.parse import parse_qs, urlencode, urlsplit

import msgspec
from flask import Blueprint, Response, g, request
from pylti1p3.contrib.flask.message_launch import FlaskMessageLaunch
from pylti1p3.contrib.flask.oidc_login import FlaskOIDCLogin
from pylti1p3.contrib.flask.request import FlaskRequest
from pylti1p3.exception import LtiException, OIDCException, ToolConfException
from pylti1p3.registration import Registration
from pylti1p3.session import SessionService

from grader.errors import InputError
from grader.service import registration
from grader.service.deliveries import LinkColumn
from grader.service.members import TEACHER_ROLES, TEST_ROLE, Member, plain_name
from grader.service.platforms import SCORE_SCOPE, Http
from grader.service.web import session
from grader.service.web.common import json, page, refuse, see_other, service, set_cookie, stop

routes = Blueprint("lti", __name__, url_prefix="/lti")

_LOGIN_SECONDS = 600
_LOGIN_FIELDS = ("iss", "login_hint", "target_link_uri", "client_id", "lti_message_hint", "lti_deployment_id")
_CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
_GRADES_CLAIM = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
_MEMBERS_CLAIM = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
_log = logging.getLogger("grader")


class _Login(msgspec.Struct):
    nonce: str
    fields: dict[str, str]
    authorise_url: str = ""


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
    service().tickets.issue(f"login {state}", msgspec.json.encode(_Login(nonce, fields, url)), _LOGIN_SECONDS)
    response = see_other(f"/lti/authorise?{urlencode({'state': state})}")
    set_cookie(response, f"lti1p3-{state}", state, _LOGIN_SECONDS)
    return response


@routes.get("/authorise")
def authorise() -> Response:
    """Finds out whether the frame may have cookies first, since Canvas takes a login's hint only once."""
    state = request.args.get("state", "")
    started = _started(service().tickets.look_up(f"login {state}"))
    if f"lti1p3-{state}" in request.cookies:
        return see_other(started.authorise_url)
    return page("new_window", url=f"/lti/login?{urlencode(started.fields)}")


@routes.post("/launch")
def launch() -> Response:
    state = request.form.get("state", "")
    started = _started(service().tickets.use_up(f"login {state}"))
    if f"lti1p3-{state}" not in request.cookies:
        _refuse(LtiException("another browser began this login"))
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
    _learn_from(visitor, claims)
    response = session.begin(visitor)
    set_cookie(response, f"lti1p3-{state}", "", 0)
    return response


@routes.get("/register/<code>")
def register(code: str) -> Response:
    g.frames = "*"  # The LMS that shows this page is not known yet, and the page can do nothing.
    url, token = (request.args.get(name, "") for name in ("openid_configuration", "registration_token"))
    try:
        registration.register(service().tickets, service().platforms, code, public_url(), url, token)
    except registration.NotInvited:
        return refuse(403, message="This address has expired or was used. `grader connect` gives a new one.")
    except InputError as error:
        return refuse(400, message=f"Not connected: {error}.")
    service().courier.start()
    return page("connected")


@routes.get("/jwks")
def public_keys() -> Response:
    return json({"keys": [Registration.get_jwk(service().keys.public)]})


def public_url() -> str:
    return (service().config.service.url or "").rstrip("/")


def _request() -> FlaskRequest:
    return FlaskRequest(session={}, request_is_secure=True)


def _started(stored: bytes | None) -> _Login:
    if not stored:
        _refuse(LtiException("the login is unknown, expired or used"))
    return msgspec.json.decode(stored, type=_Login)


def _session(platform: str, claims: dict[str, Any]) -> session.Session:
    deep_linking = claims.get("https://purl.imsglobal.org/spec/lti-dl/claim/deep_linking_settings")
    deployment, user, roles = claims[f"{_CLAIM}deployment_id"], claims["sub"], set(claims[f"{_CLAIM}roles"])
    course, link = ((claims.get(_CLAIM + name) or {}).get("id") for name in ("context", "resource_link"))
    target = parse_qs(urlsplit(claims.get(f"{_CLAIM}target_link_uri") or "").query)
    return session.Session(
        platform=platform,
        user=f"{platform}:{user}",
        name=plain_name(claims.get("name") or user),
        is_teacher=bool(TEACHER_ROLES & roles),
        is_test_student=TEST_ROLE in roles,
        course=sha256(repr((platform, deployment, course)).encode()).hexdigest(),
        link=sha256(repr((platform, deployment, course, link)).encode()).hexdigest(),
        assignment=(claims.get(f"{_CLAIM}custom") or {}).get("assignment")
        or target.get("assignment", [""])[0],
        deployment=deployment,
        deep_linking=deep_linking if claims[f"{_CLAIM}message_type"] == "LtiDeepLinkingRequest" else None,
    )


def _learn_from(visitor: session.Session, claims: dict[str, Any]) -> None:
    """A launch is the only moment at which the LMS tells where its column and its members are."""
    if visitor.is_teacher:
        service().members.add(visitor.course, Member(visitor.user, visitor.name, is_teacher=True))
    if visitor.deep_linking:
        return
    grades = claims.get(_GRADES_CLAIM) or {}
    if grades.get("lineitem") and SCORE_SCOPE in grades.get("scope", ()):
        column = LinkColumn(visitor.link, visitor.assignment_name, visitor.platform, grades["lineitem"])
        service().store.outbox.give_column(column)
    if visitor.is_teacher and (
        members_url := (claims.get(_MEMBERS_CLAIM) or {}).get("context_memberships_url")
    ):
        service().members.fetch(visitor.course, visitor.platform, members_url)


def _refuse(error: Exception) -> NoReturn:
    _log.warning("refused an LTI request: %s %r", type(error).__name__, str(error)[:120])
    stop(403, "launch")
