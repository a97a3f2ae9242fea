"""What a student or teacher sees after a launch."""

from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlencode

from flask import Blueprint, Response, g, request
from pylti1p3.deep_link import DeepLink
from pylti1p3.deep_link_resource import DeepLinkResource
from pylti1p3.lineitem import LineItem

from grader.authoring.statement import statement_context
from grader.exercise.model import in_language
from grader.judge.score import scale
from grader.service.core import without_a_grade
from grader.service.store import Upload, result_of
from grader.service.web import session
from grader.service.web.common import (
    assignment_named,
    csv_download,
    origin,
    page,
    see_other,
    service,
    stop,
    uploaded_file,
    writer,
)
from grader.service.web.lti import public_url
from grader.suite.assignment import Assignment

routes = Blueprint("pages", __name__, url_prefix="/s/<launch>")

_PATIENCE_SECONDS = 3


@routes.get("/")
def home(launch: str) -> Response:
    visitor = session.resume(launch)
    if visitor.deep_linking:
        titles = {name: _title(each) for name, each in service().catalogue.offered().items()}
        return page("choose", titles=titles, csrf=visitor.csrf)
    if not visitor.is_teacher:
        return statement(launch)
    assignment = _assignment(visitor)
    # Counted first, so that no old grade is shown while the page says that all is done.
    attempts = service().store.attempts(assignment.name, visitor.link)
    waiting = sum(attempt.state != "done" for attempt in attempts)
    error = service().catalogue.error_of(assignment.name)
    actions = writer().page("service/actions.j2", csrf=visitor.csrf, waiting=waiting, error=error)
    overview = service().overview(assignment, visitor.link, lambda id: f"submissions/{id}")
    return Response(overview.html(actions=actions, not_graded=without_a_grade(attempts)))


@routes.get("/statement")
def statement(launch: str) -> Response:
    visitor, config = session.resume(launch), service().config
    assignment = _assignment(visitor)
    context = statement_context(assignment, config.language)
    g.trusted_html = context["extra"]
    attempts = [
        (attempt, f"{datetime.fromtimestamp(attempt.created, UTC):%Y-%m-%d %H:%M}")
        for attempt in reversed(service().store.attempts(assignment.name, visitor.link, visitor.user))
    ]
    return page("student", **context, visitor=visitor, attempts=attempts, config=config)


@routes.post("/submissions")
def submit(launch: str) -> Response:
    visitor = session.resume(launch)
    if visitor.is_teacher:
        stop(403, "launch")
    name = _assignment(visitor).name
    upload = Upload(name, visitor.link, visitor.user, visitor.name, *uploaded_file(), None, visitor.cell)
    return see_other(f"/s/{launch}/submissions/{service().accept(upload)}")


@routes.get("/submissions/<id>")
def report(launch: str, id: str) -> Response:
    visitor = session.resume(launch)
    row = service().store.get(id)
    if not row or row.link != visitor.link or not (visitor.is_teacher or row.student == visitor.user):
        stop(404, "not_found")
    row = row if row.result else service().wait_for(id, _PATIENCE_SECONDS)
    if not row or not row.result:
        return page("busy")
    assignment = service().catalogue.published(row.assignment)
    return Response(writer().report(result_of(row), assignment, above=writer().page("service/back.j2")))


@routes.get("/grades.csv")
def grades(launch: str) -> Response:
    teacher = _teacher(launch)
    return csv_download(service().overview(_assignment(teacher), teacher.link, str).csv())


@routes.post("/regrade")
def regrade(launch: str) -> Response:
    teacher = _teacher(launch)
    name = _assignment(teacher).name
    if not service().catalogue.error_of(name):  # The overview shows the error.
        service().regrade(name, teacher.link)
    return see_other(f"/s/{launch}/")


@routes.post("/sign-out")
def sign_out(launch: str) -> Response:
    visitor = session.resume(launch)
    return session.end(visitor, page("message", text=writer().say.service["signed_out"], link=None))


@routes.post("/choose")
def choose(launch: str) -> Response:
    visitor = session.resume(launch)
    settings: Any = visitor.deep_linking
    if not settings or not origin(target := settings["deep_link_return_url"]):
        stop(403, "launch")
    assignment = assignment_named(request.form.get("assignment", ""))
    column = (
        LineItem().set_score_maximum(float(scale(service().config.grade)[2])).set_label(_title(assignment))
    )
    link = DeepLinkResource().set_title(_title(assignment)).set_lineitem(column)
    link.set_url(f"{public_url()}/lti/launch?{urlencode({'assignment': assignment.name})}")
    link.set_custom_params({"assignment": assignment.name})
    answer = DeepLink(service().platforms.registration(visitor.platform), visitor.deployment, settings)
    g.form_target = target
    return page("chosen", title=_title(assignment), target=target, token=answer.get_response_jwt([link]))


def _teacher(launch: str) -> session.Session:
    visitor = session.resume(launch)
    return visitor if visitor.is_teacher else stop(403, "launch")


def _assignment(visitor: session.Session) -> Assignment:
    if visitor.deep_linking:
        stop(403, "launch")
    names = list(service().catalogue.offered())
    return assignment_named(visitor.assignment or (names[0] if len(names) == 1 else ""))


def _title(assignment: Assignment) -> str:
    return in_language(assignment.title, service().config.language)
