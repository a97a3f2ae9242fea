"""The registered LMSs, and the calls that this service makes to them."""

import time
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any, Final

import requests
from pylti1p3.assignments_grades import AssignmentsGradesService
from pylti1p3.grade import Grade
from pylti1p3.registration import Registration
from pylti1p3.service_connector import ServiceConnector
from pylti1p3.tool_config.dict import ToolConfDict

from grader.config import Platform
from grader.service.keys import Keys
from grader.service.store import GradebookCell

SCORE_SCOPE: Final = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
_TIMEOUT_SECONDS = 10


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


class Platforms:
    def __init__(self, platforms: dict[str, Platform], keys: Keys) -> None:
        self.by_name = platforms
        issuers: dict[str, Any] = {}
        for platform in platforms.values():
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
        self.configuration = ToolConfDict(issuers)
        for platform in platforms.values():
            self.configuration.set_private_key(platform.issuer, keys.private, platform.client_id)
            self.configuration.set_public_key(platform.issuer, keys.public, platform.client_id)
        # One for each registration, since hosted Canvas schools share an issuer and must not share a token.
        self._connectors = {name: _Connector(self.registration(name), Http()) for name in platforms}

    def name_of(self, issuer: str, client_id: str) -> str:
        return next(
            name for name, p in self.by_name.items() if (p.issuer, p.client_id) == (issuer, client_id)
        )

    def registration(self, name: str) -> Registration:
        platform = self.by_name[name]
        found: Registration = self.configuration.find_registration_by_params(
            platform.issuer, platform.client_id
        )
        return found

    def send_score(
        self, cell: GradebookCell, grade: float, maximum: float, submitted: float, is_new: bool
    ) -> None:
        score = Grade().set_user_id(cell.user).set_score_given(grade).set_score_maximum(maximum)
        score.set_activity_progress("Completed").set_grading_progress("FullyGraded").set_timestamp(
            _iso(time.time())
        )
        # Canvas takes each score for another attempt, unless it is told otherwise.
        canvas = {"new_submission": is_new, "submitted_at": _iso(submitted)}
        score.set_extra_claims(
            {
                "submission": {"submittedAt": _iso(submitted)},
                "https://canvas.instructure.com/lti/submission": canvas,
            }
        )
        connector = self._connectors[cell.platform]
        try:
            AssignmentsGradesService(
                connector, {"scope": [SCORE_SCOPE], "lineitem": cell.line_item}
            ).put_grade(score)
        except Exception:
            connector.token = "", 0.0  # it may have been withdrawn
            raise


class _Connector(ServiceConnector):
    token = "", 0.0

    def _scope_key(self, scopes: Iterable[str]) -> str:
        return SCORE_SCOPE

    def _get_cached_access_token(self, scope_key: str) -> str | None:
        return self.token[0] if time.time() < self.token[1] else None

    def _cache_access_token(self, scope_key: str, access_token: str, expires_in: float) -> None:
        self.token = access_token, time.time() + 0.9 * float(expires_in)


def _iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")
