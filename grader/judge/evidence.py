"""Chooses the failure that a report shows, and makes it happen again by itself."""

from contextlib import suppress

from msgspec import structs

from grader.judge.counterexample import PRINTED_LENGTH, describe, short
from grader.judge.places import place
from grader.judge.result import Counterexample, Note
from grader.judge.suite_run import SuiteRun
from grader.outcome.compare import Aspect
from grader.outcome.model import Outcome
from grader.outcome.rules import Rules
from grader.outcome.values import parts
from grader.sandbox.job import Job, Stopped, Unloadable
from grader.sandbox.solution import Solution
from grader.suite.model import Check, Suite
from grader.suite.oracle import Oracle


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
                return structs.replace(replayed, after=short(suite.calls[earlier].code))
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
            words=None,
            printed=printed[:PRINTED_LENGTH],
        )

    def describe(self, check: Check, outcome: Outcome, aspect: Aspect, rules: Rules) -> Counterexample:
        return describe(self._suite, self._solution, check, outcome, aspect, rules)
