"""The statement, the upload and the report, as they are seen after a launch."""

import io
from typing import Any

from flask import Blueprint, Response, g, send_file
from sqlalchemy import Row

from grader.authoring.statement import statement_context
from grader.service.downloads import handout_zip
from grader.service.links import trial_link
from grader.service.store import Upload, counting, result_of
from grader.service.web import choosing, session, teacher
from grader.service.web.common import page, part, see_other, service, stop, writer
from grader.service.web.uploads import uploaded_work

routes = Blueprint("pages", __name__, url_prefix="/s/<launch>")

_PATIENCE_SECONDS = 3


@routes.get("/")
def home(launch: str) -> Response:
    visitor = session.resume(launch)
    if visitor.deep_linking:
        return choosing.offer(visitor)
    return teacher.overview(visitor) if visitor.is_teacher else statement(launch)


@routes.get("/statement")
def statement(launch: str) -> Response:
    visitor = session.resume(launch)
    context = statement_context(session.assignment_of(visitor), service().config.language)
    g.trusted_html = context["extra"]
    return page("student", **context, **_own_attempts(visitor), megabytes=service().config.service.upload_mb)


@routes.get("/own-attempts")
def own_attempts(launch: str) -> Response:
    """The part of the statement's page that updates by itself."""
    return page("own_attempts", **_own_attempts(session.resume(launch)))


@routes.get("/handout.zip")
def handout(launch: str) -> Response:
    assignment = service().catalogue.published(session.assignment_of(session.resume(launch)).name)
    return send_file(
        handout_zip(assignment, service().config), as_attachment=True, download_name=f"{assignment.name}.zip"
    )


@routes.post("/submissions")
def submit(launch: str) -> Response:
    visitor = session.resume(launch)
    name = session.assignment_of(visitor).name
    filename, content = uploaded_work()
    upload = Upload(
        name, visitor.link, visitor.user, visitor.name, filename, content, is_trial=visitor.is_trying_out
    )
    return see_other(f"/s/{launch}/submissions/{service().accept(upload)}")


@routes.get("/submissions/<id>")
def report(launch: str, id: str) -> Response:
    visitor = session.resume(launch)
    row: Row[Any] | None = _submission(visitor, id)
    if row and row.state != "done":
        row = service().wait_for(id, _PATIENCE_SECONDS)
    if not row or row.state != "done":
        return page("busy", visitor=visitor)
    attempts = service().store.attempts(row.assignment, row.link, row.student)
    rules = service().store.links.rules(row.assignment, row.link)
    above = part(
        "above_report",
        visitor=visitor,
        shown=row,
        is_trial=row.link != visitor.link,
        attempts=attempts,
        counting=counting(attempts, rules),
        rules=rules,
    )
    return Response(writer().report(result_of(row), service().catalogue.published(row.assignment), above))


@routes.get("/submissions/<id>/file")
def file(launch: str, id: str) -> Response:
    name = "".join(filter(str.isprintable, _submission(session.resume(launch), id).filename))
    content = io.BytesIO(service().store.content(id))
    return send_file(content, "application/octet-stream", as_attachment=True, download_name=name or "work")


@routes.post("/sign-out")
def sign_out(launch: str) -> Response:
    visitor = session.resume(launch)
    return session.end(visitor, page("message", text=writer().say.service["signed_out"], home=None))


def _submission(visitor: session.Session, id: str) -> Row[Any]:
    row = service().store.get(id)
    is_of_link = row and row.link in (visitor.link, trial_link(visitor.link))
    if not (row and is_of_link and (visitor.is_teacher or row.student == visitor.user)):
        stop(404, "not_found")
    return row


def _own_attempts(visitor: session.Session) -> dict[str, Any]:
    store, name = service().store, session.assignment_of(visitor).name
    link = trial_link(visitor.link) if visitor.is_trying_out else visitor.link
    attempts, rules = store.attempts(name, link, visitor.user), store.links.rules(name, link)
    return {
        "visitor": visitor,
        "attempts": attempts,
        "counting": None if visitor.is_trying_out else counting(attempts, rules),
        "rules": rules,
        "allowed": service().config.service.attempts,
    }
