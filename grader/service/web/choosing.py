"""Deep Linking: a teacher picks the assignment that a new link in their course leads to."""

from typing import Any
from urllib.parse import urlencode

from flask import Blueprint, Response, g, request
from pylti1p3.deep_link import DeepLink
from pylti1p3.deep_link_resource import DeepLinkResource
from pylti1p3.lineitem import LineItem

from grader.exercise.model import in_language
from grader.judge.score import scale
from grader.service.web import session
from grader.service.web.common import assignment_named, origin, page, service, stop
from grader.service.web.lti import public_url
from grader.suite.assignment import Assignment

routes = Blueprint("choosing", __name__, url_prefix="/s/<launch>")


def offer(visitor: session.Session) -> Response:
    titles = {name: _title(each) for name, each in service().catalogue.offered().items()}
    is_building = service().catalogue.is_building()
    return page("choose", titles=titles, csrf=visitor.csrf, is_building=is_building)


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


def _title(assignment: Assignment) -> str:
    return in_language(assignment.title, service().config.language)
