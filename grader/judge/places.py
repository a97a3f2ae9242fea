"""Errors and spans as the runner gives them, with the student's own lines."""

import re

from grader.judge.result import Error, Place
from grader.outcome.model import Raised, Span
from grader.outcome.values import show
from grader.sandbox.solution import Solution

_LINE_LENGTH = 300
_MESSAGE_LENGTH = 500
_NOT_CODE = (
    r"""(?<![fF\w}])(['"])[^'"{]*\1|#[^'"]*$|\.[A-Za-z_]\w*"""  # plain strings, comments and attributes
)


def error(solution: Solution, raised: Raised) -> Error:
    places = [found for span in raised.spans[-5:] if (found := place(solution, span))]
    words = re.findall(r"\w+", re.sub(_NOT_CODE, " ", places[-1].text)) if places else []
    variables = {name: show(raised.variables[name], 80) for name in words if name in raised.variables}
    return Error(raised.name[:100], raised.message[:_MESSAGE_LENGTH], places, variables, raised.refused)


def place(solution: Solution, span: Span) -> Place | None:
    source = solution.submission.source_at(span.file)
    if not source or not (found := source.locate(span.line)):
        return None
    cell, line, text = found
    start, end = (len(text.encode()[: max(n, 0)].decode(errors="ignore")) for n in (span.start, span.end))
    if span.end > span.start:
        end = max(end, start + 1)
    if not start < end <= _LINE_LENGTH:
        start = end = 0
    return Place(
        line, text[:_LINE_LENGTH], cell, start, end, None if source is solution.main else source.name
    )
