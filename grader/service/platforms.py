"""The registered LMSs, and the calls that this service makes to them."""

import time
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any, Final, NamedTuple
from urllib.parse import urlencode, urlsplit

import msgspec
import requests
from pylti1p3.assignments_grades import AssignmentsGradesService
from pylti1p3.deployment import Deployment
from pylti1p3.exception import LtiServiceException
from pylti1p3.grade import Grade
from pylti1p3.names_roles import NamesRolesProvisioningService
from pylti1p3.registration import Registration
from pylti1p3.service_connector import ServiceConnector
from pylti1p3.tool_config.dict import ToolConfDict
from sqlalchemy import delete, insert, select

from grader.config import Platform
from grader.service import tables
from grader.service.database import Database
from grader.service.deliveries import GradebookCell
from grader.service.keys import Keys

SCORE_SCOPE: Final = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
RESULT_SCOPE: Final = "https://purl.imsglobal.org/spec/lti-ags/scope/result.readonly"
MEMBERS_SCOPE: Final = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
ANY_DEPLOYMENT = "*"
_RESULTS = "application/vnd.ims.lis.v2.resultcontainer+json"
_TIMEOUT_SECONDS = 10
_PASSING_REFUSALS = (401, 408, 409, 429)  # a withdrawn token, a slow request, an early score, a busy LMS


class Score(NamedTuple):
    grade: float
    maximum: float
    submitted: float  # when the attempt that counts was handed in
    newest_attempt: float


class Reading(NamedTuple):
    share: float | None = None  # of the cell's maximum, unless it is empty
    is_allowed: bool = True


class NoToken(Exception):
    def __init__(self, response: requests.Response) -> None:
        self.response = response


class Http(requests.Session):
    """Gives up in time, and goes only where it is sent."""

    def request(self, *arguments: Any, **options: Any) -> requests.Response:
        options.update(timeout=_TIMEOUT_SECONDS, allow_redirects=False)
        return super().request(*arguments, **options)

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        response = super().send(request, **options)
        if response.is_redirect:  # `ok` is true for these, and nothing has arrived
            raise requests.TooManyRedirects(response=response)
        return response


def status_of(error: Exception) -> int | None:
    return getattr(getattr(error, "response", None), "status_code", None)


def is_refusal(error: Exception) -> bool:
    """Whether the same request would get the same answer."""
    status = status_of(error) or 0
    return 400 <= status < 500 and status not in _PASSING_REFUSALS


class Platforms:
    """Those that were connected through Dynamic Registration, and those of the config, which win."""

    def __init__(self, configured: dict[str, Platform], database: Database, keys: Keys) -> None:
        self._configured = configured
        self._database = database
        self._keys = keys
        self._load()

    def connect(self, name: str, platform: Platform) -> None:
        with self._database.write(lock="platforms") as connection:
            connection.execute(delete(tables.platforms).where(tables.platforms.c.name == name))
            row = {"name": name, "settings": msgspec.json.encode(platform)}
            connection.execute(insert(tables.platforms), row)
        self._load()

    def name_of(self, issuer: str, client_id: str) -> str:
        return next(
            name for name, p in self.by_name.items() if (p.issuer, p.client_id) == (issuer, client_id)
        )

    def registration(self, name: str) -> Registration:
        return _registration(self.configuration, self.by_name[name])

    def read_score(self, cell: GradebookCell) -> Reading:
        address = urlsplit(cell.line_item)
        query = "&".join(filter(None, (address.query, urlencode({"user_id": cell.user}))))
        url = address._replace(path=address.path.rstrip("/") + "/results", query=query).geturl()
        try:
            for page in self._connectors[cell.platform].get_paginated_data(
                [RESULT_SCOPE], url, accept=_RESULTS
            ):
                results: Any = page["body"]
                for result in results or ():
                    if str(result["userId"]) == cell.user and result.get("resultScore") is not None:
                        return Reading(float(result["resultScore"]) / float(result.get("resultMaximum") or 1))
        except (LtiServiceException, NoToken) as error:
            if not is_refusal(error):
                raise
            return Reading(is_allowed=False)
        return Reading()

    def send_score(self, cell: GradebookCell, score: Score, is_new: bool) -> None:
        grade = Grade().set_user_id(cell.user).set_score_given(score.grade).set_score_maximum(score.maximum)
        grade.set_activity_progress("Completed").set_grading_progress("FullyGraded")
        grade.set_timestamp(_iso(time.time()))
        # Canvas takes each score for another attempt, unless it is told otherwise.
        canvas = {"new_submission": is_new, "submitted_at": _iso(score.submitted)}
        grade.set_extra_claims(
            {
                "submission": {"submittedAt": _iso(score.submitted)},
                "https://canvas.instructure.com/lti/submission": canvas,
            }
        )
        connector = self._connectors[cell.platform]
        gradebook = AssignmentsGradesService(connector, {"scope": [SCORE_SCOPE], "lineitem": cell.line_item})
        gradebook.put_grade(grade)

    def members(self, platform: str, url: str) -> Sequence[Any]:
        connector = self._connectors[platform]
        return NamesRolesProvisioningService(connector, {"context_memberships_url": url}).get_members()

    def _load(self) -> None:
        rows = self._database.read(select(tables.platforms))
        connected = {row.name: msgspec.json.decode(row.settings, type=Platform) for row in rows}
        platforms: dict[str, Platform] = connected | self._configured
        configuration = _Configuration(platforms.values(), self._keys)
        # One for each registration, since hosted Canvas schools share an issuer and must not share a token.
        self._connectors = {
            name: _Connector(_registration(configuration, platform)) for name, platform in platforms.items()
        }
        self.configuration = configuration
        self.by_name: dict[str, Platform] = platforms


class _Configuration(ToolConfDict):
    def __init__(self, platforms: Iterable[Platform], keys: Keys) -> None:
        issuers: dict[str, Any] = {}
        for platform in platforms:
            issuers.setdefault(platform.issuer, []).append(
                {
                    "default": not issuers[platform.issuer],
                    "client_id": platform.client_id,
                    "deployment_ids": list(platform.deployments),
                    "auth_login_url": platform.auth_url,
                    "auth_token_url": platform.token_url,
                    "auth_audience": platform.audience,
                    "key_set_url": platform.keys_url,
                }
            )
        super().__init__(issuers)
        for issuer, clients in issuers.items():
            for client in clients:
                self.set_private_key(issuer, keys.private, client["client_id"])
                self.set_public_key(issuer, keys.public, client["client_id"])

    def _get_deployment(self, iss_conf: Any, deployment_id: str) -> Deployment | None:
        is_known = {deployment_id, ANY_DEPLOYMENT} & set(iss_conf["deployment_ids"])
        return Deployment().set_deployment_id(deployment_id) if is_known else None


class _Connector(ServiceConnector):
    def __init__(self, registration: Registration) -> None:
        super().__init__(registration, Http())
        self._tokens: dict[str, tuple[str, float]] = {}

    def get_access_token(self, scopes: Sequence[str]) -> str:
        try:
            return super().get_access_token(scopes)
        except LtiServiceException as error:
            raise NoToken(error.response) from None

    def make_service_request(self, *arguments: Any, **options: Any) -> Any:
        try:
            return super().make_service_request(*arguments, **options)
        except LtiServiceException:
            self._tokens.clear()  # It may have been withdrawn.
            raise

    def _get_cached_access_token(self, scope_key: str) -> str | None:
        token, expires = self._tokens.get(scope_key, ("", 0))
        return token if time.time() < expires else None

    def _cache_access_token(self, scope_key: str, access_token: str, expires_in: float) -> None:
        self._tokens[scope_key] = access_token, time.time() + 0.9 * float(expires_in)


def _registration(configuration: ToolConfDict, platform: Platform) -> Registration:
    found: Registration = configuration.find_registration_by_params(platform.issuer, platform.client_id)
    return found


def _iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")
