"""One check and a wrong outcome, in the form that a student gets to see."""

from itertools import zip_longest
from os.path import commonprefix

from msgspec.structs import replace

from grader.judge.drawings import both_figures
from grader.judge.places import error
from grader.judge.result import Counterexample, Place
from grader.judge.tables import both_tables
from grader.outcome import screen, words
from grader.outcome.compare import Aspect, gives_only_a_message, lines, wrong_file
from grader.outcome.contrast import show_both, show_both_texts
from grader.outcome.model import Outcome, Tagged
from grader.outcome.rules import Rules
from grader.outcome.values import show
from grader.sandbox.solution import Solution
from grader.suite.model import Check, Suite

PRINTED_LENGTH = 1000
_TEXT_LENGTH = 20_000
_SESSION_PIECES = 60


def describe(
    suite: Suite, solution: Solution, check: Check, outcome: Outcome, aspect: Aspect, rules: Rules
) -> Counterexample:
    call, expected, rules = check.call, check.expected, check.under(rules)
    is_a_crash = outcome.raised and (aspect == "raised" or not expected.raised)
    if aspect == "raised" and rules.printed and expected.value is None and not expected.raised:
        aspect = "printed"
    unfit = {draw.value for draw in outcome.draws if draw.position < 0}
    is_about_the_screen = aspect in ("printed", "waits")
    example = Counterexample(
        call=short(call.code),
        expected=_result(expected),
        actual=_result(outcome),
        aspect=aspect,
        error=error(solution, outcome.raised) if outcome.raised and is_a_crash else None,
        printed="" if is_about_the_screen else screen.required(outcome)[:PRINTED_LENGTH],
        stdin=short(call.stdin),
        argv=call.argv,
        files={name: short(text) for name, text in call.files},
        data={file.name: file.source for file in call.data},
        random=tuple(draw.value for draw in call.random),
        cannot_draw=next((fixed.value for fixed in call.random if fixed.value in unfit), ""),
        waits=call.waits,
        of_variables=suite.setting.kind == "variables" or call.code in suite.setting.variables,
        refused=outcome.refused,
        session=_session(outcome, call.stdin)
        if rules.printed and (is_about_the_screen or aspect == "exit")
        else [],
    )
    match aspect:
        case "raised" | "value":
            return _of_the_result(example, expected, outcome, rules, has_a_checker=bool(suite.checker))
        case "printed" | "waits":
            return _of_the_screen(example, expected, outcome, rules, has_a_checker=bool(suite.checker))
        case "written":
            return _of_a_file(example, expected, outcome, rules)
        case "exit":
            return replace(example, expected=str(expected.exit_status), actual=str(outcome.exit_status))
        case "arguments":
            wanted, got = _both_arguments(expected, outcome, rules._replace(any_order=False))
            return replace(example, expected=wanted, actual=got)
        case "figure":
            return replace(example, expected="", actual="", figures=both_figures(expected, outcome, rules))


def short(text: str) -> str:
    return text if len(text) <= _TEXT_LENGTH else text[:_TEXT_LENGTH] + "..."


def _result(outcome: Outcome) -> str:
    return outcome.raised.name[:100] if outcome.raised else show(outcome.value)


def _of_the_result(
    example: Counterexample, expected: Outcome, actual: Outcome, rules: Rules, has_a_checker: bool
) -> Counterexample:
    if expected.raised or actual.raised or has_a_checker:
        one_of_several = has_a_checker and not expected.raised and expected.value is not None
        return replace(example, expects_exception=bool(expected.raised), one_of_several=one_of_several)
    wanted, got = show_both(expected.value, actual.value, rules)
    return replace(
        example, expected=wanted, actual=got, tables=both_tables(expected.value, actual.value, rules)
    )


def _of_the_screen(
    example: Counterexample, expected: Outcome, actual: Outcome, rules: Rules, has_a_checker: bool
) -> Counterexample:
    if rules.matches:
        wanted, got = screen.everything(expected), screen.everything(actual)
    else:
        wanted = screen.required(expected)
        got = _closest_reading(actual, wanted, rules)
    example = replace(example, expected=short(wanted), actual=short(got))
    if example.aspect == "waits":
        return example
    if rules.matches or gives_only_a_message(expected) or has_a_checker:
        wanted, got = show_both_texts(wanted, got, Rules())
        return replace(example, expected=short(wanted), actual=short(got), one_of_several=not expected.raised)
    return example if example.error else _of_two_texts(example, wanted, got, rules)


def _of_a_file(example: Counterexample, expected: Outcome, actual: Outcome, rules: Rules) -> Counterexample:
    file = wrong_file(expected, actual, rules) or ""
    wanted, got = expected.written[file], actual.written.get(file)
    example = replace(
        example, written_file=file, expected=short(wanted), actual=None if got is None else short(got)
    )
    return example if got is None else _of_two_texts(example, wanted, got, rules)


def _of_two_texts(example: Counterexample, wanted: str, got: str, rules: Rules) -> Counterexample:
    """Points at the difference, in the way that the rules allow."""
    example = replace(example, output=rules.output, numbers_only=rules.numbers_only)
    if rules.is_literal:
        return replace(example, differing=_differing(wanted, got, rules))
    if rules.output in ("words", "contains"):
        return replace(example, words=None if rules.any_order else words.first_difference(wanted, got, rules))
    wanted, got = show_both_texts(wanted, got, rules)
    return replace(example, expected=short(wanted), actual=short(got))


def _session(outcome: Outcome, stdin: str) -> list[tuple[bool, str]]:
    """Only for a dialogue: a run that asks for something, or prints between its reads."""
    pieces = screen.session(outcome, stdin)
    if len(pieces) > _SESSION_PIECES:
        half = _SESSION_PIECES // 2
        pieces = [*pieces[:half], (False, "...\n"), *pieces[-half:]]
    last_typed = max((number for number, (is_typed, _) in enumerate(pieces) if is_typed), default=0)
    if all(is_typed for is_typed, _ in pieces[:last_typed]):
        return []
    return [
        (is_typed, text if len(text) <= PRINTED_LENGTH else f"{text[:PRINTED_LENGTH]}...\n")
        for is_typed, text in pieces
    ]


def _closest_reading(outcome: Outcome, wanted: str, rules: Rules) -> str:
    """The way to count the student's prompts that stays right for longest."""
    target = "\n".join(lines(wanted, rules))

    def agreement(reading: str) -> tuple[int, int]:
        return len(commonprefix([target, "\n".join(lines(reading, rules))])), -len(reading)

    return max(screen.readings(outcome, is_expected=False), key=agreement)


def _both_arguments(expected: Outcome, actual: Outcome, rules: Rules) -> tuple[str, str]:
    wanted, got = (
        each.arguments.items[:20] if isinstance(each.arguments, Tagged) else () for each in (expected, actual)
    )
    pairs = [show_both(one, other, rules) for one, other in zip_longest(wanted, got, fillvalue=Tagged("cut"))]
    return ", ".join(one for one, _ in pairs), ", ".join(other for _, other in pairs)


def _differing(expected: str, actual: str, rules: Rules) -> tuple[Place, Place] | None:
    for number, pair in enumerate(zip_longest(lines(expected, rules), lines(actual, rules), fillvalue=""), 1):
        if pair[0] != pair[1]:
            column = len(commonprefix(pair))
            start = max(column - 40, 0)
            wanted, got = (
                Place(number, line[start : start + 80], None, column - start, column - start + 1)
                for line in pair
            )
            return wanted, got
    return None
