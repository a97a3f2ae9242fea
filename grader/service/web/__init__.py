"""The HTTP side: the API for upload hooks, the LTI launch, and the pages behind it."""

import logging

from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException

from grader.judge.result import Note
from grader.report.pages import Writer
from grader.service.core import Service, Ungradable
from grader.service.grading import describe
from grader.service.store import Refused
from grader.service.web import api, choosing, lti, pages, teacher
from grader.service.web.common import page, policy, refuse, service

_FORM_OVERHEAD = 16 << 10
_log = logging.getLogger("grader")


def create_app(core: Service) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.extensions["grader"] = core
    app.config["MAX_CONTENT_LENGTH"] = (core.config.service.upload_mb << 20) + _FORM_OVERHEAD
    for module in (api, lti, pages, teacher, choosing):
        app.register_blueprint(module.routes)
    app.add_url_rule("/healthz", view_func=_health)
    app.register_error_handler(Exception, _explain)
    app.after_request(_protect)
    return app


def _health() -> tuple[dict[str, bool], int]:
    healthy = service().is_healthy()
    return {"healthy": healthy}, 200 if healthy else 503


def _explain(error: Exception) -> Response:
    if isinstance(error, Refused):
        if error.why == "key_reused":
            return refuse(422, message="this Idempotency-Key was used for another file")
        return refuse(429, error.why, error.limit)
    if isinstance(error, Ungradable):
        return _turn_away(error.note)
    if not isinstance(error, HTTPException):
        _log.error("%s failed: %s", request.endpoint, describe(error))
        return refuse(503, "unavailable")
    if error.code == 413:
        return refuse(413, "too_large", service().config.service.upload_mb)
    return refuse(error.code or 500, "not_found", message=error.description)


def _turn_away(note: Note) -> Response:
    if request.blueprint == api.routes.name:
        reason = Writer(service().config.language, "text").page("service/reason.j2", note=note)
        return refuse(422, message=" ".join(reason.split()))
    response = page("turned_away", note=note)
    response.status_code = 422
    return response


def _protect(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = policy()
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "no-referrer"
    response.headers["Cache-Control"] = "no-store"
    return response
