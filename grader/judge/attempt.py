"""Runs a suite on a program, and finds the checks that it fails."""

from msgspec import Struct

from grader.outcome.compare import Aspect
from grader.sandbox.process import Stopped
from grader.sandbox.program import Program
from grader.sandbox.protocol import Loaded, Outcome
from grader.suite.model import Group, Suite
from grader.suite.oracle import Oracle


class Stop(Struct, frozen=True):
    check: int
    how: Stopped


class Attempt(Struct):
    """Checks are known by their index in the suite."""

    loaded: Loaded | None = None
    outcomes: dict[int, Outcome] = {}
    failures: dict[int, Aspect] = {}
    stops: list[Stop] = []

    def run(self, suite: Suite, group: Group, program: Program, oracle: Oracle) -> None:
        checks = suite.checks[group.start : group.end]
        outcomes: list[Outcome] = []
        with program.start(suite.setting, group.seconds) as (process, self.loaded):
            if self.loaded.missing:
                return
            # Two rounds, so that all a student may see is out of the process before a hidden input enters.
            for start, end in ((group.start, group.first_hidden), (group.first_hidden, group.end)):
                try:
                    outcomes += process.run([check.call for check in suite.checks[start:end]])
                except Stopped as stop:
                    self.stops.append(Stop(min(max(start + stop.step, start), end - 1), stop))
                    return
        self.outcomes.update(enumerate(outcomes, group.start))
        self.failures |= {
            group.start + i: aspect for i, aspect in oracle.wrong(checks, outcomes, group.rules).items()
        }


def attempt_scored(suite: Suite, program: Program, oracle: Oracle) -> Attempt:
    attempt = Attempt()
    for group in suite.groups:
        if group.scored and (group.end > group.start or not attempt.loaded):
            attempt.run(suite, group, program, oracle)
            if (attempt.loaded and attempt.loaded.missing) or is_ended(suite, attempt):
                break
    return attempt


def is_ended(suite: Suite, attempt: Attempt) -> bool:
    """A hang or crash ends the exercise, unless its test has a time limit of its own."""
    return any(not suite.group_of(stop.check).own_time_limit for stop in attempt.stops)
