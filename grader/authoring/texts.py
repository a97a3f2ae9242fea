"""Tries all that a teacher wrote for students to read, so that no report is the first to trip over it."""

import traceback
from collections.abc import Iterator
from itertools import product
from typing import get_args

from grader.config import Language
from grader.errors import Problem
from grader.exercise.model import Exercise, in_language
from grader.report.pages import Writer
from grader.report.text import broken_formulas
from grader.suite.assignment import Assignment
from grader.suite.model import Suite


def problems(
    assignment: Assignment, exercise: Exercise, suite: Suite, language: Language
) -> Iterator[Problem]:
    yield from _formulas(exercise)
    for name in assignment.fragments:
        yield from _fragment(assignment, name, suite, language)


def _formulas(exercise: Exercise) -> Iterator[Problem]:
    texts = [(text, exercise.reference) for text in (exercise.title, exercise.description)]
    texts += [(mistake.hint, mistake.code) for mistake in exercise.mistakes.values()]
    near_tests = [(text, exercise.anchor(test)) for test in exercise.tests for text in (test.name, test.hint)]
    for (text, nearby), language in product([*texts, *near_tests], get_args(Language)):
        for latex in broken_formulas(in_language(text, language)):
            yield nearby.problem(
                f"`${latex[:100]}$` is not valid LaTeX; correct it, or write `\\$` for a dollar"
            )


def _fragment(assignment: Assignment, name: str, suite: Suite, language: Language) -> Iterator[Problem]:
    fragment, where = assignment.fragments[name], ""
    shown = [call.code for call in suite.calls[: suite.main_group.shown.end]]
    try:
        if name == "statement":
            Writer(language, "html").fragment(assignment, name)
        else:
            for skin, call in product(("text", "markdown", "html"), shown[:20] + shown[20::20]):
                where = f" on `{call[:200]}`"
                Writer(language, skin).working(assignment, suite.id, call)
    except Exception as error:
        frames = [
            each for each in traceback.extract_tb(error.__traceback__) if each.filename == fragment.file
        ]
        yield fragment.problem(
            f"fails{where} with {error!r}; correct it", frames[-1].lineno or 1 if frames else 1
        )
