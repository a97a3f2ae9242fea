"""Runs suites on a program, and finds the checks that it fails."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct, structs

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
    """How a program did on one suite. Checks are known by their index in the suite."""

    suite: Suite
    loaded: Loaded | None = None
    outcomes: dict[int, Outcome] = {}
    failures: dict[int, Aspect] = {}
    stops: list[Stop] = []
    unscored: dict[int, tuple[Outcome, Aspect]] = {}  # the failures that cost no points
    in_company: bool = False  # another exercise ran before it in the same process

    @property
    def missing(self) -> list[str]:
        absent = self.loaded.missing if self.loaded else []
        return (
            [name for name in self.suite.setting.names if name in absent]
            if self.suite.setting.names
            else absent
        )

    @property
    def is_ended(self) -> bool:
        """A hang or crash ends the exercise, unless its test has a time limit of its own."""
        return any(not self.suite.group_of[stop.check].own_time_limit for stop in self.stops)


class _Round(NamedTuple):
    attempt: Attempt
    group: Group
    start: int
    end: int


def attempt_all(suites: Sequence[Suite], program: Program, oracle: Oracle) -> list[Attempt]:
    """For suites with the same prelude and packages. They share a process, which is most of the cost."""
    attempts = [Attempt(suite) for suite in suites]
    groups = [(attempt, group) for attempt in attempts for group in attempt.suite.groups]
    # All that a student may see is out of the process before the first hidden input enters it.
    rounds = [_Round(attempt, group, group.start, group.first_hidden) for attempt, group in groups]
    rounds += [_Round(attempt, group, group.first_hidden, group.end) for attempt, group in groups]
    setting = structs.replace(suites[0].setting, names=tuple(n for s in suites for n in s.setting.names))
    done: list[tuple[_Round, list[Outcome]]] = []
    while rounds:
        with program.start(setting, sum(each.group.seconds for each in rounds)) as (process, loaded):
            for attempt in attempts:
                attempt.loaded = attempt.loaded or loaded
            rounds = [each for each in rounds if not each.attempt.missing]
            visited: set[str] = set()
            while rounds:
                attempt, group, start, end = current = rounds.pop(0)
                visited.add(attempt.suite.id)
                attempt.in_company |= len(visited) > 1
                try:
                    done.append((current, process.run(attempt.suite.calls[start:end], group.seconds)))
                except Stopped as stop:
                    if group.scored:
                        attempt.stops.append(Stop(min(max(start + stop.step, start), end - 1), stop))
                    rounds = [
                        each for each in rounds if each.group is not group and not each.attempt.is_ended
                    ]
                    break
    for (attempt, group, start, end), outcomes in done:
        if attempt.is_ended:
            continue
        wrong = oracle.wrong(attempt.suite, attempt.suite.checks[start:end], outcomes, group.rules)
        if group.scored:
            attempt.outcomes.update(enumerate(outcomes, start))
            attempt.failures |= {start + index: aspect for index, aspect in wrong.items()}
        else:
            attempt.unscored |= {start + index: (outcomes[index], aspect) for index, aspect in wrong.items()}
    for attempt in attempts:
        if _fails_only_what_is_voided(attempt):
            attempt.failures = {}
    return attempts


def _fails_only_what_is_voided(attempt: Attempt) -> bool:
    """Setting a test's points to 0 must not make the examples of that same behaviour cost points instead."""
    checks = attempt.suite.checks
    if any(checks[index].tests for index in attempt.failures):
        return False
    voided = {checks[index].source for index in attempt.unscored}
    worthless = not any(test.points for test in attempt.suite.tests)
    return worthless or len(attempt.unscored) > 1 or all(checks[i].source in voided for i in attempt.failures)
