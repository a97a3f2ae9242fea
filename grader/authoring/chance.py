"""How a reference fares against its own suite when chance falls otherwise."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from msgspec import structs

from grader.outcome.compare import numbers_in
from grader.outcome.model import Outcome
from grader.outcome.values import parts
from grader.sandbox.job import Job
from grader.sandbox.solution import Solution
from grader.suite.model import Check, Suite
from grader.suite.oracle import Oracle


class Rerun(NamedTuple):
    wrong: list[Check]
    seconds: list[float]  # by group
    largest_difference: float  # between a number and the expected one
    is_identical: bool


class Odds(NamedTuple):
    runs: int
    failures: int
    largest_difference: float


def rerun(suite: Suite, reference: Solution, oracle: Oracle, seed: int, seconds: float) -> Rerun:
    """In reverse order, which also shows what it keeps between calls."""
    suite = structs.replace(suite, setting=suite.setting._replace(seed=seed))
    wrong, times, differences = [], [], [0.0]
    is_identical = True
    for group in suite.groups:
        checks = [suite.checks[index] for index in reversed(group.indexes)]
        done = reference.run(suite.setting, Job([check.call for check in checks], seconds))
        outcomes = done.outcomes.each()
        times.append(done.seconds)
        wrong += [checks[position] for position in oracle.wrong(suite, checks, outcomes, group.rules)]
        for check, outcome in zip(checks, outcomes, strict=True):
            if (outcome.value, outcome.printed) != (check.expected.value, check.expected.printed):
                is_identical = False
                pairs = zip(_numbers(check.expected), _numbers(outcome), strict=False)
                differences += [abs(one - other) for one, other in pairs]
    return Rerun(wrong, times, max(differences), is_identical)


def odds(run: Callable[[int], Rerun], seeds: Iterable[int]) -> Odds:
    """A right answer that draws in another way is as the reference on another seed."""
    reruns = list(map(run, seeds))
    largest = max((each.largest_difference for each in reruns), default=0)
    return Odds(len(reruns), sum(bool(each.wrong) for each in reruns), largest)


def _numbers(outcome: Outcome) -> list[float]:
    found = [
        *(part for part in parts(outcome.value) if isinstance(part, int | float)),
        *numbers_in(outcome.printed),
    ]
    return [number for number in found if abs(number) < 1e300]
