"""Outcomes in the form that a student gets to see."""

import re
from contextlib import suppress
from itertools import zip_longest
from os.path import commonprefix

from msgspec import structs

from grader.judge.attempt import Attempt, Stop
from grader.judge.result import Counterexample, Error, Note, Place
from grader.outcome.compare import Aspect, Rules, lines, wrong_file
from grader.outcome.values import show
from grader.sandbox.process import Stopped
from grader.sandbox.program import Program, Unloadable
from grader.sandbox.protocol import Outcome, Raised, Spot, Tagged
from grader.submission import Source
from grader.suite.model import Check, Suite
from grader.suite.oracle import Oracle

_TEXT_LENGTH = 20_000
_PRINTED_LENGTH = 1000
_LINE_LENGTH = 300


class Witness:
    """Shows how one file does on one suite."""

    def __init__(self, suite: Suite, source: Source, program: Program, oracle: Oracle) -> None:
        self._suite = suite
        self.source = source
        self.program = program
        self._oracle = oracle

    def counterexample(self, attempt: Attempt, index: int) -> Counterexample:
        """From a fresh process, so that it happens to the student too, and carries no hidden input."""
        check, group = self._suite.checks[index], self._suite.group_of[index]
        if alone := self.replay([check], group.rules, group.seconds):
            return alone
        shown = range(group.start, min(index, group.first_hidden))
        results = [i for i in shown if not self._suite.checks[i].expected.raised]
        for earlier in dict.fromkeys([index, *shown[-1:], *results[-3:], *results[:3]]):
            if replayed := self.replay([self._suite.checks[earlier], check], group.rules, group.seconds):
                return structs.replace(replayed, after=_short(self._suite.checks[earlier].source) or "...")
        in_the_run = self.describe(check, attempt.outcomes[index], attempt.failures[index], group.rules)
        return structs.replace(in_the_run, after="")

    def replay(self, checks: list[Check], rules: Rules, seconds: float) -> Counterexample | None:
        """None unless the last check fails."""
        with suppress(Stopped, Unloadable):
            *_, outcome = self.program.run(
                self._suite.setting, seconds, [c.call for c in checks], detail=True
            )
            for aspect in self._oracle.wrong(self._suite, checks[-1:], [outcome], rules).values():
                return self.describe(checks[-1], outcome, aspect, rules)
        return None

    def stopped(self, stop: Stop, reveal: bool) -> tuple[Note, Counterexample | None]:
        if self._suite.checks[stop.check].hidden and not reveal:  # even the line could spell out an input
            return Note(stop.how.reason), None
        note = Note(stop.how.reason, place=place(self.source, Spot(stop.how.line)))
        return note, self.unfinished(
            self._suite.checks[stop.check], self._suite.group_of[stop.check].rules, stop.how.printed
        )

    def unfinished(self, check: Check, rules: Rules, printed: str = "") -> Counterexample:
        aspect: Aspect = "printed" if rules.printed and check.expected.value is None else "value"
        return structs.replace(
            self.describe(check, Outcome(printed=printed), aspect, rules),
            actual=None,
            differing=None,
            printed=printed[:_PRINTED_LENGTH],
        )

    def describe(self, check: Check, outcome: Outcome, aspect: Aspect, rules: Rules) -> Counterexample:
        stdin, argv, files = check.call[2] or ("", (), {})
        if (
            aspect == "raised"
            and rules.printed
            and check.expected.value is None
            and not check.expected.raised
        ):
            aspect = "printed"
        file = wrong_file(check.expected, outcome, rules) if aspect == "written" else None
        return Counterexample(
            call=_short(check.source),
            expected=_text(check.expected, aspect, file) or "",
            actual=_text(outcome, aspect, file),
            aspect=aspect,
            expects_exception=bool(check.expected.raised) and aspect in ("raised", "value"),
            one_of_several=self._suite.checker is not None and not check.expected.raised,
            error=error(self.source, outcome.raised)
            if outcome.raised and aspect in ("raised", "printed")
            else None,
            printed="" if aspect == "printed" else outcome.printed[:_PRINTED_LENGTH],
            stdin=_short(stdin),
            argv=argv,
            files={name: _short(text) for name, text in files.items()},
            written_file=file,
            differing=_differing(check.expected, outcome, aspect, file, rules),
        )


def _text(outcome: Outcome, aspect: Aspect, file: str | None) -> str | None:
    match aspect:
        case "printed":
            return _short(outcome.printed)
        case "written":
            return _short(outcome.written[file]) if file in outcome.written else None
        case "arguments":
            return (
                ", ".join(map(show, outcome.arguments.items[:20]))
                if isinstance(outcome.arguments, Tagged)
                else ""
            )
    return outcome.raised.name if outcome.raised else show(outcome.value)


def _differing(
    expected: Outcome, actual: Outcome, aspect: Aspect, file: str | None, rules: Rules
) -> tuple[Place, Place] | None:
    if aspect not in ("printed", "written") or rules.numbers_only or rules.any_order or actual.raised:
        return None
    texts = [
        lines(outcome.written.get(file, "") if file else outcome.printed, rules)
        for outcome in (expected, actual)
    ]
    for number, pair in enumerate(zip_longest(*texts, fillvalue=""), 1):
        if pair[0] != pair[1]:
            column = len(commonprefix(pair))
            start = max(column - 40, 0)
            wanted, got = (
                Place(number, line[start : start + 80], None, column - start, column - start + 1)
                for line in pair
            )
            return wanted, got
    return None


def error(source: Source, raised: Raised) -> Error:
    places = [found for spot in raised.spots if (found := place(source, spot))]
    words = re.findall(r"\w+", places[-1].text) if places else []
    variables = {name: show(raised.variables[name], 80) for name in words if name in raised.variables}
    return Error(raised.name, raised.message, places, variables)


def place(source: Source, spot: Spot) -> Place | None:
    if not (found := source.locate(spot.line)):
        return None
    cell, line, text = found
    start, end = (len(text.encode()[: max(n, 0)].decode(errors="ignore")) for n in (spot.start, spot.end))
    if spot.end > spot.start:
        end = max(end, start + 1)
    return Place(line, text[:_LINE_LENGTH], cell, *((start, end) if start < end <= _LINE_LENGTH else (0, 0)))


def _short(text: str) -> str:
    return text if len(text) <= _TEXT_LENGTH else text[:_TEXT_LENGTH] + "..."
