"""A Result in, text out. All that students read is worded in `templates/`."""

from typing import TYPE_CHECKING, Literal

import msgspec

if TYPE_CHECKING:
    from grader.judge.result import Result
    from grader.suite.assignment import Assignment

Format = Literal["text", "html", "markdown", "json", "gradescope", "vpl", "junit"]


def render(
    result: "Result", format: Format, assignment: "Assignment | None" = None, *, colour: bool = False
) -> str:
    """With the `assignment`, its own fragment works each counterexample out."""
    if format == "json":
        return msgspec.json.format(msgspec.json.encode(result)).decode() + "\n"
    from grader.report import hooks, pages

    if format in ("text", "html", "markdown"):
        return pages.Writer(result.language, format, colour).report(result, assignment)
    return hooks.FORMATS[format](result, assignment)
