"""Tries all that a teacher wrote for students to read, so that no report is the first to trip over it."""

import traceback
from collections.abc import Iterator
from itertools import product
from typing import get_args

from grader.config import Language
from grader.errors import Problem
from grader.exercise.model import Exercise, Text, in_language
from grader.outcome import screen
from grader.outcome.compare import gives_only_a_message, numbers_in
from grader.outcome.words import keys, words_in
from grader.report.pages import Writer
from grader.report.text import broken_formulas
from grader.snippet import Snippet
from grader.suite.assignment import Assignment
from grader.suite.calls import describe
from grader.suite.model import Check, Suite


def problems(
    assignment: Assignment, exercise: Exercise, suite: Suite, language: Language
) -> Iterator[Problem]:
    yield from _formulas(exercise)
    for name in assignment.fragments:
        yield from _fragment(assignment, name, suite, language)


def untranslated(exercise: Exercise) -> Iterator[Problem]:
    """Once an exercise has one text for each language, every text needs that."""
    texts = [(text, nearby) for text, nearby in _texts(exercise) if text]
    if any(isinstance(text, dict) for text, _ in texts):
        for text, nearby in texts:
            lacking = [each for each in get_args(Language) if isinstance(text, str) or not text.get(each)]
            if lacking:
                start = " ".join(in_language(text, "nl").split())[:40]
                what = "is in one language" if isinstance(text, str) else f"has no `{lacking[0]}`"
                yield nearby.problem(f"the text {start!r} {what}; write it like `{{nl: ..., en: ...}}`")


def lookalikes(exercise: Exercise, suite: Suite) -> Iterator[Problem]:
    """Two answers of the reference that differ, but not in what `output` compares."""
    output = suite.rules.output
    seen: dict[object, Check] = {}
    for check in suite.checks if output != "exact" else ():
        if check.under(suite.rules).printed and not (check.matches or gives_only_a_message(check.expected)):
            text = screen.required(check.expected)
            compared = tuple(numbers_in(text)) if output == "numbers" else keys(words_in(text))
            key = (compared, bool(text.strip()), check.expected.value, bool(check.expected.exit_status))
            other = seen.setdefault(key, check)
            if (other_text := screen.required(other.expected)).split() != text.split():
                yield exercise.reference.problem(
                    f"`output: {output}` cannot tell {other_text[:80]!r} on {describe(other.call)} from "
                    f"{text[:80]!r} on {describe(check.call)}; "
                    f"use `output: {'words' if output == 'numbers' else 'exact'}` if the difference matters"
                )
                return


def _texts(exercise: Exercise) -> list[tuple[Text | None, Snippet]]:
    """Each with the nearest place that has a line number."""
    texts: list[tuple[Text | None, Snippet]] = [
        (text, exercise.reference) for text in (exercise.title, exercise.description)
    ]
    texts += [(mistake.hint, mistake.code) for mistake in exercise.mistakes.values()]
    return texts + [
        (text, exercise.anchor(test)) for test in exercise.tests for text in (test.name, test.hint)
    ]


def _formulas(exercise: Exercise) -> Iterator[Problem]:
    for (text, nearby), language in product(_texts(exercise), get_args(Language)):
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
