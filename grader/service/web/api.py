"""The upload hook. `templates/service/openapi.yaml` describes it."""

import hmac
from typing import Any

import msgspec
from flask import Blueprint, Response, request
from sqlalchemy import Row

from grader import files
from grader.exercise.model import in_language
from grader.report import Format, render
from grader.service.deliveries import Callback
from grader.service.standings import Standings
from grader.service.store import Upload, result_of
from grader.service.web.common import assignment_named, csv_download, json, refuse, service, stop
from grader.service.web.uploads import uploaded_work

routes = Blueprint("api", __name__, url_prefix="/api")

_MAX_WAIT_SECONDS = 60
_MAX_FIELD_LENGTH = 200
_REPORT_TYPES: dict[Format, str] = {"html": "text/html", "markdown": "text/markdown", "text": "text/plain"}


@routes.before_request
def require_token() -> Response | None:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "bearer" and hmac.compare_digest(
        token.encode(errors="replace"), service().keys.token.encode()
    ):
        return None
    response = refuse(401, message="send the header `Authorization: Bearer TOKEN`")
    response.headers["WWW-Authenticate"] = "Bearer"
    return response


@routes.post("/assignments/<name>/submissions")
def submit(name: str) -> Response:
    assignment_named(name)
    seconds = _wait()
    student, key = _field("student", request.form.get("student")), request.headers.get("Idempotency-Key")
    callback = request.form.get("callback")
    if callback and callback not in service().config.service.callbacks:
        stop(400, message="`callback` must be one of the addresses under `service.callbacks` in the config")
    id = service().accept(
        Upload(
            name,
            "",
            student,
            _field("name", request.form.get("name") or student),
            *uploaded_work(),
            _field("Idempotency-Key", key) if key else None,
            Callback(callback) if callback else None,
        )
    )
    row = service().wait_for(id, seconds) if seconds else None
    response = (
        _state(row)
        if row and row.state == "done"
        else json({"id": id, "state": row.state if row else "queued"}, 202)
    )
    response.headers["Location"] = f"/api/submissions/{id}"
    return response


@routes.get("/submissions/<id>")
def submission(id: str) -> Response:
    return _state(_found(service().wait_for(id, _wait())))


@routes.get("/submissions/<id>/report")
def report(id: str) -> Response:
    row = _found(service().store.get(id))
    if row.result is None:
        stop(409, message="this submission has not been graded yet")
    format: Any = request.args.get("format", "html")
    if format not in _REPORT_TYPES:
        stop(400, message=f"`format` must be one of: {', '.join(_REPORT_TYPES)}")
    text = render(result_of(row), format, service().catalogue.published(row.assignment))
    return Response(text, mimetype=_REPORT_TYPES[format])


@routes.get("/assignments")
def assignments() -> Response:
    offered, language = service().catalogue.up_to_date(), service().config.language
    listed = [
        {"name": name, "title": in_language(each.title, language), "fingerprint": each.fingerprint}
        for name, each in offered.items()
    ]
    return json({"assignments": listed, "errors": list(service().catalogue.errors.values())})


@routes.post("/assignments/<name>/regrade")
def regrade(name: str) -> Response:
    answer: dict[str, object] = {"queued": service().regrade(assignment_named(name).name)}
    if error := service().catalogue.error_of(name):
        answer["error"] = f"regrading on the last good version, since the edit does not build:\n{error}"
    return json(answer, 202)


@routes.get("/assignments/<name>/grades.csv")
def grades(name: str) -> Response:
    standings = Standings(service().store, assignment_named(name), link="", members=[])
    return csv_download(standings.overview(service().config, str).csv(standings.not_graded))


@routes.get("/openapi.json")
def description() -> Response:
    return json(msgspec.yaml.decode((files.BUNDLED / "templates/service/openapi.yaml").read_bytes()))


def _state(row: Row[Any]) -> Response:
    answer = {"id": row.id, "state": row.state, "result": row.result and msgspec.Raw(row.result)}
    if row.destination and not row.link:
        answer["delivery"] = service().store.outbox.state_of(row.id)
    return json(answer)


def _found(row: Row[Any] | None) -> Row[Any]:
    return row or stop(404, message="there is no such submission")


def _field(name: str, value: str | None) -> str:
    if not value or not value.strip() or len(value) > _MAX_FIELD_LENGTH or not value.isprintable():
        stop(400, message=f"`{name}` must be 1 to {_MAX_FIELD_LENGTH} printable characters")
    return value.strip()


def _wait() -> float:
    seconds = request.args.get("wait", type=float) if "wait" in request.args else 0
    if seconds is None or not seconds >= 0:
        stop(400, message="`wait` must be a number of seconds")
    return min(seconds, _MAX_WAIT_SECONDS)
