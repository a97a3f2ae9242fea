"""The page that tells students what to make."""

from pathlib import PurePosixPath
from typing import Any

from grader.config import Language
from grader.exercise.model import in_language
from grader.judge.score import total
from grader.outcome import screen
from grader.outcome.model import Tagged
from grader.outcome.values import show
from grader.report.pages import Writer
from grader.suite.assignment import Assignment
from grader.suite.model import Check, Suite


def file_of(suite: Suite, assignment: Assignment) -> str:
    """Functions can share a file, but each program needs its own."""
    stem = assignment.name if suite.setting.kind == "functions" else suite.id
    return PurePosixPath(suite.file or f"{stem}.py").name


def statement_page(assignment: Assignment, language: Language) -> str:
    return Writer(language, "html").page("handout/page.j2", **statement_context(assignment, language))


def statement_context(assignment: Assignment, language: Language) -> dict[str, Any]:
    """For `templates/handout/statement.j2`."""
    exercises = [
        {
            "suite": suite,
            "title": in_language(suite.title, language),
            "description": in_language(suite.description, language),
            "points": total(test.points for test in suite.tests),
            "file": file_of(suite, assignment),
            "examples": [
                _example(suite, [suite.checks[index] for index in steps]) for steps in suite.examples
            ],
            "unchanged": suite.rules.arguments and not any(c.expected.changed for c in suite.checks),
        }
        for suite in assignment.suites
    ]
    extra = Writer(language, "html").statement_addition(assignment)
    return {"title": in_language(assignment.title, language), "exercises": exercises, "extra": extra}


def _example(suite: Suite, steps: list[Check]) -> dict[str, Any]:
    *earlier, last = steps
    expected, rules = last.expected, last.under(suite.rules)
    lines, shown = [], ""
    for step in earlier:
        outcome = step.expected.raised.name if step.expected.raised else show(step.expected.value)
        silent = step.any_value and not step.expected.raised
        lines.append(step.call.code.removeprefix(shown).strip() + ("" if silent else f"  # {outcome}"))
        shown = step.call.code
    after = expected.arguments.items if expected.changed and isinstance(expected.arguments, Tagged) else ()
    returns_nothing = expected.value is None and (rules.printed or expected.written or after)
    return {
        "call": "\n".join([*lines, last.call.code.removeprefix(shown).strip()]),
        "after": None,
        "stdin": last.call.stdin,
        "argv": last.call.argv,
        "files": dict(last.call.files),
        "raises": expected.raised and expected.raised.name,
        "returns": None if expected.raised or returns_nothing else show(expected.value, 2000),
        "prints": screen.required(expected) if rules.printed else "",
        "written": expected.written,
        "arguments": ", ".join(map(show, after)),
    }
