"""Works out what counts in an answer, from an exercise's settings and what its reference does."""

import ast
from collections import Counter
from statistics import median

from grader.exercise.model import Exercise
from grader.outcome import screen, words
from grader.outcome.rules import DEFAULT_TOLERANCE, Rules
from grader.outcome.values import parts
from grader.suite.model import Check
from grader.suite.plan import TestSettings

_MOST_REPLIES = 20


def rules_of(exercise: Exercise, checks: list[Check]) -> Rules:
    outcomes = [check.expected for check in checks]
    is_all_about_plots = exercise.figure and not any(outcome.printed for outcome in outcomes)
    is_about_text = (
        (exercise.kind == "program" and not is_all_about_plots)
        or _only_print(checks)
        or any(case.prints for case in exercise.cases)
    )
    # Where all answers are tiny, as in physics, zero must not pass for one of them.
    magnitudes = [abs(part) for o in outcomes for part in parts(o.value) if isinstance(part, float) and part]
    return Rules(
        absolute=DEFAULT_TOLERANCE * min(1, median(magnitudes or [1])),
        list_for_tuple=exercise.list_for_tuple == "tip",
        any_order=exercise.result_order == "any",
        output=exercise.output or "exact",
        printed=is_about_text and exercise.prints != "any",
        arguments=exercise.arguments in ("unchanged", "changed"),
        figure=exercise.figure or (),
        answers=_answers(checks) if exercise.output == "contains" else (),
        replies=_replies(checks) if exercise.output == "contains" else (),
        status=exercise.exits or "failure",
    )


def _answers(checks: list[Check]) -> tuple[tuple[str, ...], ...]:
    texts = (screen.required(check.expected) for check in checks if not check.matches)
    return tuple(sorted({words.keys(words.words_in(text)) for text in texts} - {()}))


def _replies(checks: list[Check]) -> tuple[tuple[str, ...], ...]:
    """The wordings that come up in more than one turn. The others are echoes of an input."""
    turns = [turn for check in checks for turn in screen.turns(check.expected)[1:]]
    counts = Counter(reply for turn in turns for reply in {words.wording(line) for line in turn.split("\n")})
    return tuple(sorted(reply for reply, count in counts.most_common(_MOST_REPLIES) if reply and count > 1))


def _only_print(checks: list[Check]) -> bool:
    gives_values = any(check.expected.value is not None and not check.any_value for check in checks)
    return any(check.expected.printed for check in checks) and not gives_values


def calls_that_only_print(checks: list[Check]) -> set[str]:
    """A case that ends with a function or method that never gives a result can only be about its text."""
    if not any(check.expected.printed for check in checks):
        return set()
    by_name: dict[str, list[Check]] = {}
    for check in checks:
        if not check.any_value:
            by_name.setdefault(_called_last(check.call.code), []).append(check)
    return {check.call.code for own in by_name.values() if _only_print(own) for check in own}


def _called_last(code: str) -> str:
    match ast.parse(code).body[-1:]:
        case [ast.Expr(ast.Call(ast.Name(name) | ast.Attribute(attr=name)))]:
            return name
    return ""


def with_tolerance(rules: Rules, exercise: Exercise, settings: TestSettings) -> Rules:
    for owner in (settings, exercise):
        if owner.tolerance is not None or owner.relative_tolerance is not None:
            absolute = rules.absolute if owner.tolerance is None else owner.tolerance
            return rules._replace(
                absolute=absolute, relative=owner.relative_tolerance or 0, exact_integers=False
            )
    return rules
