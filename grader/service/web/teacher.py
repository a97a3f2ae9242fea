"""What only a teacher sees and does: the overview, every attempt, regrading and sending again."""

from typing import Any

from flask import Blueprint, Response, request

from grader.service.standings import Standings
from grader.service.web import session
from grader.service.web.common import csv_download, page, part, see_other, service, stop

routes = Blueprint("teacher", __name__, url_prefix="/s/<launch>")


def overview(teacher: session.Session) -> Response:
    status = _status(teacher)
    standings: Standings = status["standings"]
    html = standings.overview(service().config, lambda id: f"submissions/{id}").html(
        actions=part("actions", **status),
        not_graded=standings.not_graded,
        changes=standings.changes,
    )
    return Response(html)


@routes.get("/progress")
def progress(launch: str) -> Response:
    """The part of a teacher's pages that updates by itself."""
    return page("progress", **_status(_teacher(launch)))


@routes.get("/attempts")
def attempts(launch: str) -> Response:
    return page("attempts", **_status(_teacher(launch)))


@routes.get("/grades.csv")
def grades(launch: str) -> Response:
    standings = _standings(_teacher(launch))
    return csv_download(standings.overview(service().config, str).csv(standings.not_graded))


@routes.post("/regrade")
def regrade(launch: str) -> Response:
    teacher = _teacher(launch)
    name = session.assignment_of(teacher).name
    if not service().catalogue.error_of(name):  # The overview shows the error.
        service().regrade(name, teacher.link)
    return see_other(f"/s/{launch}/")


@routes.post("/send-again")
def send_again(launch: str) -> Response:
    teacher = _teacher(launch)
    service().store.outbox.send_again(session.assignment_of(teacher).name, teacher.link)
    return see_other(f"/s/{launch}/attempts")


@routes.post("/replace")
def replace(launch: str) -> Response:
    teacher, student = _teacher(launch), request.form.get("student", "")
    service().store.outbox.replace_theirs(session.assignment_of(teacher).name, teacher.link, student)
    return see_other(f"/s/{launch}/attempts")


def _teacher(launch: str) -> session.Session:
    visitor = session.resume(launch)
    return visitor if visitor.is_teacher else stop(403, "launch")


def _standings(teacher: session.Session) -> Standings:
    members = service().members.of(teacher.course)
    return Standings(service().store, session.assignment_of(teacher), teacher.link, members)


def _status(teacher: session.Session) -> dict[str, Any]:
    # What is under way is noted first, so that no page shows old facts while it says that all is done.
    name = session.assignment_of(teacher).name
    is_building = service().catalogue.is_building(name)
    is_fetching = teacher.course in service().members.being_fetched
    standings = _standings(teacher)
    return {
        "csrf": teacher.csrf,
        "standings": standings,
        "is_building": is_building,
        "is_fetching": is_fetching,
        "error": service().catalogue.error_of(name),
        "has_other_rules": standings.rules != service().store.links.configured,
    }
