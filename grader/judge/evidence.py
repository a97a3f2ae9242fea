"""Outcomes in the form that a student gets to see."""

import re
from contextlib import suppress
from itertools import zip_longest
from os.path import commonprefix

from msgspec import structs

from grader.judge.drawings import both_figures
from grader.judge.result import Counterexample, Error, Note, Place
from grader.judge.suite_run import SuiteRun
from grader.judge.tables import both_tables
from grader.outcome import screen, words
from grader.outcome.compare import Aspect, gives_only_a_message, lines, wrong_file
from grader.outcome.contrast import show_both, show_both_texts
from grader.outcome.model import Outcome, Raised, Span, Tagged
from grader.outcome.rules import Rules
from grader.outcome.values import parts, show
from grader.sandbox.job import Job, Stopped, Unloadable
from grader.sandbox.solution import Solution
from grader.suite.model import Check, Suite
from grader.suite.oracle import Oracle

_TEXT_LENGTH = 20_000
_PRINTED_LENGTH = 1000
_LINE_LENGTH = 300
_SESSION_PIECES = 60
_MESSAGE_LENGTH = 500
_NOT_CODE = (
    r"""(?<![fF\w}])(['"])[^'"{]*\1|#[^'"]*$|\.[A-Za-z_]\w*"""  # plain strings, comments and attributes
)


def first_failures(run: SuiteRun, hidden: bool) -> list[int]:
    """Of a script, only the first step that goes wrong counts."""
    checks = run.suite.checks

    def follows_a_failure(index: int) -> bool:
        previous = checks[index].previous_step
        return previous is not None and (previous in run.failures or follows_a_failure(previous))

    return [
        index for index in run.failures if checks[index].hidden == hidden and not follows_a_failure(index)
    ]


def failure_to_show(run: SuiteRun) -> int | None:
    checks, own = run.suite.checks, first_failures(run, hidden=False)
    smallest = own[:20] + [index for index in own if not checks[index].expected.raised][:20]
    return min(smallest, key=lambda index: _rank(checks[index]), default=None)


def _rank(check: Check) -> tuple[bool, int, bool]:
    """A wrong result before a missing exception, then the smallest, then one whose answer is not just 0."""
    dull = not any(isinstance(part, int | float | str) and part for part in parts(check.expected.value))
    return bool(check.expected.raised or check.expected.exit_status), check.call.size, dull


class Reproducer:
    """Shows how one solution does on one suite."""

    def __init__(self, suite: Suite, solution: Solution, oracle: Oracle) -> None:
        self._suite = suite
        self._solution = solution
        self._oracle = oracle

    def counterexample(self, run: SuiteRun, index: int) -> Counterexample:
        """From a run of its own, so that it happens to the student too."""
        if index not in run.counterexamples:
            run.counterexamples[index] = self._reproduce(run, index)
        return run.counterexamples[index]

    def _reproduce(self, run: SuiteRun, index: int) -> Counterexample:
        suite = self._suite
        check, group = suite.checks[index], suite.group_of[index]
        if suite.setting.only_reads:  # Running the whole notebook again would show nothing new.
            return self.describe(check, run.outcomes[index], run.failures[index], group.rules)
        if alone := self.replay([check], group.rules, group.seconds):
            return alone
        in_the_run = self.describe(check, run.outcomes[index], run.failures[index], group.rules)
        if suite.setting.kind == "program" or suite.setting.uses_files:  # No call comes after another.
            return in_the_run
        before = range((group.hidden if check.hidden else group.shown).start, index)
        results = [i for i in before if not suite.checks[i].expected.raised]
        for earlier in dict.fromkeys([index, *before[-1:], *results[-3:], *results[:3]]):
            if replayed := self.replay([suite.checks[earlier], check], group.rules, group.seconds):
                return structs.replace(replayed, after=_short(suite.calls[earlier].code))
        return structs.replace(in_the_run, after="")

    def replay(self, checks: list[Check], rules: Rules, seconds: float) -> Counterexample | None:
        """None unless the last check fails."""
        job = Job([check.call for check in checks], seconds, hidden=checks[-1].hidden, detail=True)
        with suppress(Stopped, Unloadable):
            for outcome in self._solution.run(self._suite.setting, job).outcomes.each()[-1:]:
                for aspect in self._oracle.wrong(self._suite, checks[-1:], [outcome], rules).values():
                    return self.describe(checks[-1], outcome, aspect, rules)
        return None

    def stopped(self, index: int, stop: Stopped, reveal: bool) -> tuple[Note, Counterexample | None]:
        check = self._suite.checks[index]
        if check.hidden and not reveal:  # Even the line could spell out an input.
            return Note(stop.reason), None
        note = Note(stop.reason, place=place(self._solution, stop.span))
        return note, self.unfinished(check, self._suite.group_of[index].rules, stop.printed)

    def unfinished(self, check: Check, rules: Rules, printed: str = "") -> Counterexample:
        aspect: Aspect = "printed" if check.under(rules).printed and check.expected.value is None else "value"
        return structs.replace(
            self.describe(check, Outcome(printed=printed), aspect, rules),
            actual=None,
            differing=None,
            printed=printed[:_PRINTED_LENGTH],
        )

    def describe(self, check: Check, outcome: Outcome, aspect: Aspect, rules: Rules) -> Counterexample:
        call, expected, rules = check.call, check.expected, check.under(rules)
        if aspect == "raised" and rules.printed and expected.value is None and not expected.raised:
            aspect = "printed"
        file = wrong_file(expected, outcome, rules) if aspect == "written" else None
        wanted = screen.required(expected)
        printed = _closest_reading(outcome, wanted, rules)
        texts: tuple[str, str | None]
        is_about_the_value = aspect == "value" and not (
            expected.raised or outcome.raised or self._suite.checker
        )
        if aspect == "figure":
            texts = "", ""
        elif aspect == "waits":
            texts = _short(wanted), _short(printed)
        elif aspect == "printed" and rules.matches:
            texts = _short(screen.everything(expected)), _short(screen.everything(outcome))
        elif aspect == "printed":
            texts = _short(wanted), _short(printed)
        elif is_about_the_value:
            texts = show_both(expected.value, outcome.value, rules)
        elif aspect == "arguments":
            texts = _both_arguments(expected, outcome, rules._replace(any_order=False))
        else:
            texts = _text(expected, aspect, file) or "", _text(outcome, aspect, file)
        any_message = aspect == "printed" and (gives_only_a_message(expected) or bool(rules.matches))
        is_judged_by_check = self._suite.checker is not None and aspect in ("value", "printed", "raised")
        is_comparable = aspect in ("printed", "written") and not (
            outcome.raised or any_message or is_judged_by_check
        )
        if file:
            wanted, printed = expected.written[file], outcome.written.get(file, "")
        if (
            is_comparable
            and texts[1] is not None
            and rules.output in ("exact", "numbers")
            and not rules.is_literal
        ):
            shortened = show_both_texts(wanted, printed, rules)
            texts = _short(shortened[0]), _short(shortened[1])
        is_about_words = is_comparable and rules.output in ("words", "contains") and not rules.any_order
        unfit = {draw.value for draw in outcome.draws if draw.position < 0}
        return Counterexample(
            call=_short(call.code),
            expected=texts[0],
            actual=texts[1],
            aspect=aspect,
            expects_exception=bool(expected.raised) and aspect in ("raised", "value"),
            one_of_several=any_message or (is_judged_by_check and not expected.raised and texts[0] != "None"),
            error=error(self._solution, outcome.raised)
            if outcome.raised and aspect in ("raised", "printed")
            else None,
            printed="" if aspect in ("printed", "waits") else screen.required(outcome)[:_PRINTED_LENGTH],
            stdin=_short(call.stdin),
            argv=call.argv,
            files={name: _short(text) for name, text in call.files},
            written_file=file,
            differing=_differing(wanted, printed, rules) if is_comparable else None,
            refused=outcome.refused,
            numbers_only=is_comparable and rules.numbers_only,
            output=rules.output if is_comparable else "exact",
            words=words.first_difference(wanted, printed, rules) if is_about_words else None,
            of_variables=self._suite.setting.kind == "variables"
            or call.code in self._suite.setting.variables,
            data={file.name: file.source for file in call.data},
            random=tuple(draw.value for draw in call.random),
            cannot_draw=next((fixed.value for fixed in call.random if fixed.value in unfit), ""),
            waits=call.waits,
            session=_session(outcome, call.stdin)
            if rules.printed and aspect in ("printed", "waits", "exit")
            else [],
            tables=both_tables(expected.value, outcome.value, rules) if is_about_the_value else None,
            figures=both_figures(expected, outcome, rules) if aspect == "figure" else None,
        )


def _session(outcome: Outcome, stdin: str) -> list[tuple[bool, str]]:
    """Only for a dialogue: a run that asks for something, or prints between its reads."""
    pieces = screen.session(outcome, stdin)[:_SESSION_PIECES]
    last_typed = max((number for number, (is_typed, _) in enumerate(pieces) if is_typed), default=0)
    if all(is_typed for is_typed, _ in pieces[:last_typed]):
        return []
    return [
        (is_typed, text if len(text) <= _PRINTED_LENGTH else f"{text[:_PRINTED_LENGTH]}...\n")
        for is_typed, text in pieces
    ]


def _closest_reading(outcome: Outcome, wanted: str, rules: Rules) -> str:
    """The way to count the student's prompts that stays right for longest."""
    target = "\n".join(lines(wanted, rules))

    def agreement(reading: str) -> tuple[int, int]:
        return len(commonprefix([target, "\n".join(lines(reading, rules))])), -len(reading)

    return max(screen.readings(outcome, is_expected=False), key=agreement)


def _text(outcome: Outcome, aspect: Aspect, file: str | None) -> str | None:
    match aspect:
        case "exit":
            return str(outcome.exit_status)
        case "written":
            return _short(outcome.written[file]) if file in outcome.written else None
    return outcome.raised.name[:100] if outcome.raised else show(outcome.value)


def _both_arguments(expected: Outcome, actual: Outcome, rules: Rules) -> tuple[str, str]:
    wanted, got = (
        each.arguments.items[:20] if isinstance(each.arguments, Tagged) else () for each in (expected, actual)
    )
    pairs = [show_both(one, other, rules) for one, other in zip_longest(wanted, got, fillvalue=Tagged("cut"))]
    return ", ".join(one for one, _ in pairs), ", ".join(other for _, other in pairs)


def _differing(expected: str, actual: str, rules: Rules) -> tuple[Place, Place] | None:
    if not rules.is_literal:
        return None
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


def _short(text: str) -> str:
    return text if len(text) <= _TEXT_LENGTH else text[:_TEXT_LENGTH] + "..."
