"""The formats that upload hooks read."""

import os
import re
from collections.abc import Callable

import msgspec

from grader.judge import score
from grader.judge.result import Result
from grader.report.pages import Writer
from grader.report.text import printable
from grader.suite.assignment import Assignment


def gradescope(result: Result, assignment: Assignment | None) -> str:
    writer = Writer(result.language, "text")
    tests = [
        {
            "name": exercise.title,
            "score": exercise.score,
            "max_score": exercise.max_score,
            "status": "passed" if exercise.status == "passed" else "failed",
            "output": writer.exercise(result, exercise, assignment),
        }
        for exercise in result.exercises
    ]
    # Gradescope's default format renders HTML.
    formats = dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text")
    document = {
        "score": result.score,
        "output": writer.page("summary.j2", result=result),
        **formats,
        "tests": tests,
    }
    return msgspec.json.format(msgspec.json.encode(document)).decode() + "\n"


def vpl(result: Result, assignment: Assignment | None) -> str:
    report = Writer(result.language, "text").report(result, assignment)
    maximum = os.environ.get("VPL_GRADEMAX", "")
    grade = (
        score.out_of(float(maximum), result.grade, result.grading)
        if re.fullmatch(r"\d+(\.\d+)?", maximum)
        else result.grade
    )
    # VPL takes orders from any line without the `>`, and the last grade wins.
    return "\n".join(
        ["<|--", *(f">{line}" for line in report.splitlines()), "--|>", f"Grade :=>> {grade:.6g}\n"]
    )


def junit(result: Result, assignment: Assignment | None) -> str:
    from xml.etree import ElementTree as xml

    writer = Writer(result.language, "text")
    tags = [
        "failure" if e.status in ("failed", "missing") else "error" if e.status != "passed" else ""
        for e in result.exercises
    ]
    counts = {
        "tests": str(len(tags)),
        "failures": str(tags.count("failure")),
        "errors": str(tags.count("error")),
    }
    root = xml.Element("testsuites", counts)
    suite = xml.SubElement(root, "testsuite", counts, name=printable(result.assignment))
    properties = xml.SubElement(suite, "properties")
    for name in ("submission", "score", "max_score", "grade"):
        xml.SubElement(properties, "property", name=name, value=printable(str(getattr(result, name))))
    for exercise, tag in zip(result.exercises, tags, strict=True):
        case = xml.SubElement(
            suite, "testcase", classname=printable(result.assignment), name=printable(exercise.id)
        )
        if tag:
            xml.SubElement(case, tag, message=exercise.status).text = writer.exercise(
                result, exercise, assignment
            )
    xml.indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + xml.tostring(root, "unicode") + "\n"


FORMATS: dict[str, Callable[[Result, Assignment | None], str]] = {
    "gradescope": gradescope,
    "vpl": vpl,
    "junit": junit,
}
