"""A live search, on inputs beyond the suite, for one where some code differs from the reference."""

import sys
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from grader.config import Limits
from grader.errors import AuthoringError
from grader.exercise.model import Exercise
from grader.outcome.model import Call
from grader.outcome.rules import Rules
from grader.sandbox.backend import Backend
from grader.sandbox.job import Job, Stopped
from grader.sandbox.solution import Solution
from grader.suite.calls import steps
from grader.suite.drawing import Drawer
from grader.suite.model import Check, Group, Suite
from grader.suite.oracle import Oracle
from grader.suite.reference import Reference, is_there_for_its_effect

_SHRINK_SECONDS = 10  # shrinking takes well under a second, unless the code hangs


class Finding(NamedTuple):
    check: Check
    rules: Rules


class _Draws(NamedTuple):
    drawer: Drawer
    wanted: int
    inputs: list[Call]


class _Pool(NamedTuple):
    """The tests of one group, which can share a process."""

    group: Group
    draws: list[_Draws]
    checks: list[tuple[Call, Check]]


class Search:
    """Draws `count` inputs once, spread over the tests, and tries them on any number of solutions."""

    def __init__(
        self, exercise: Exercise, suite: Suite, sandbox: Backend, limits: Limits, count: int, seed: str
    ):
        self._exercise = exercise
        self._suite = suite
        self._reference = Reference(exercise, sandbox, limits, Path(suite.setting.data_folder))
        self._reference.setting = suite.setting
        self._oracle = Oracle(sandbox, limits)
        self._count = count
        self._seed = seed

    @property
    def size(self) -> int:
        return sum(len(pool.checks) for pool in self._pools)

    def find(self, solution: Solution) -> Finding | None:
        for pool in self._pools:
            if wrong := self._wrong(solution, pool.checks, pool.group):
                return Finding(self._shrink(solution, pool, wrong), pool.group.rules)
        return None

    @cached_property
    def _pools(self) -> list[_Pool]:
        suite = self._suite
        sizes: dict[int, int] = {}
        groups: dict[int, int] = {}  # by test
        for index, check in enumerate(suite.checks):
            group = suite.group_of[index]
            for test in check.tests:
                if self._exercise.tests[test].is_drawn and group.scored and not group.own_time_limit:
                    sizes[test], groups[test] = sizes.get(test, 0) + 1, suite.groups.index(group)
        by_group: dict[int, list[_Draws]] = {}
        for test, size in sorted(sizes.items()):
            with _beside_its_data(suite):
                drawer = Drawer(self._exercise, self._exercise.tests[test])
            count = -(-self._count * size // sum(sizes.values()))
            by_group.setdefault(groups[test], []).append(
                _Draws(drawer, count, drawer.sample(count, self._seed))
            )
        return [
            _Pool(
                suite.groups[number],
                draws,
                list(self._answer([given for each in draws for given in each.inputs])),
            )
            for number, draws in by_group.items()
        ]

    def _answer(self, inputs: list[Call]) -> Iterator[tuple[Call, Check]]:
        """Leaves out the inputs that the reference has no proper answer to."""
        variables = self._suite.setting.variables
        calls = [
            (given, given._replace(code=code))
            for given in inputs
            for code in ([given.code] if given.code or not variables else variables)
        ]
        scripts = [(given, step) for given, call in calls for step in steps(call)]
        watched = self._exercise.arguments in ("unchanged", "changed")
        checks = self._reference.answer([step._replace(watch_arguments=watched) for _, step in scripts])
        for (given, step), check in zip(scripts, checks, strict=True):
            is_earlier_step = step != steps(given)[-1] and bool(given.code)
            check = structs.replace(
                check,
                any_value=(is_earlier_step or bool(self._exercise.figure)) and is_there_for_its_effect(check),
            )
            if not self._reference.complaint(check):
                yield given, check

    def _wrong(self, solution: Solution, pairs: list[tuple[Call, Check]], group: Group) -> dict[Call, Check]:
        checks = [check for _, check in pairs]
        try:
            job = Job([check.call for check in checks], group.seconds)
            outcomes = solution.run(self._suite.setting, job).outcomes.each()
        except Stopped as stop:
            if len(pairs) <= 1:
                return dict(pairs)
            # Code that is only slow for so many inputs at once does not differ.
            parts = [pairs[stop.position]], pairs[: len(pairs) // 2], pairs[len(pairs) // 2 :]
            return next(filter(None, (self._wrong(solution, part, group) for part in parts)), {})
        if not outcomes:  # The solution has none of the names.
            return dict(pairs)
        return dict(
            pairs[index] for index in reversed(self._oracle.wrong(self._suite, checks, outcomes, group.rules))
        )

    def _shrink(self, solution: Solution, pool: _Pool, wrong: dict[Call, Check]) -> Check:
        tried = set(wrong)
        deadline = time.monotonic() + _SHRINK_SECONDS

        def is_wrong(given: Call) -> bool:
            if given not in tried and time.monotonic() < deadline:
                tried.add(given)
                try:
                    wrong.update(self._wrong(solution, list(self._answer([given])), pool.group))
                except AuthoringError:  # the reference itself does not finish
                    return False
            return given in wrong

        drawer, count, _ = next(each for each in pool.draws if not wrong.keys().isdisjoint(each.inputs))
        drawer.shrink(is_wrong, count, self._seed)
        return wrong[min(wrong, key=lambda given: (given.size, given))]


@contextmanager
def _beside_its_data(suite: Suite) -> Iterator[None]:
    """The prelude and the reference may read the teacher's files, and import their modules."""
    folder = suite.setting.data_folder if suite.setting.data else "."
    sys.path += [folder] if suite.setting.data else []
    try:
        with chdir(folder):
            yield
    finally:
        if suite.setting.data:
            sys.path.remove(folder)
