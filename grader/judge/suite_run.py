"""Runs suites on a solution, and finds the checks that it fails."""

import math
from collections.abc import Callable, Sequence
from itertools import compress, count
from operator import ne

from msgspec import Struct

from grader.judge.result import Counterexample
from grader.outcome.compare import Aspect
from grader.outcome.model import Outcome, Outcomes, Raised
from grader.runner.wire import Loaded
from grader.sandbox.job import Job, Stopped, Unloadable
from grader.sandbox.solution import Solution
from grader.suite.model import Block, Check, Group, Suite
from grader.suite.oracle import Oracle

# Once a call has hung, the others are likely to. Each then gets this share of the time limit.
_SHARE_AFTER_A_HANG = 0.25
_NOT_DEFINED = Outcome(raised=Raised(("NameError",)))


class SuiteRun(Struct):
    """How a solution did on one suite. Checks are known by their index in the suite."""

    suite: Suite
    strict: bool = False
    loaded: Loaded = Loaded()
    was_forgiven: bool = False  # In some run, it may have done better without our help.
    is_unloadable: bool = False
    outcomes: dict[int, Outcome] = {}  # of the scored checks that gave one
    unexpected: dict[int, Outcome] = {}  # of all checks, those that need a closer look
    failures: dict[int, Aspect] = {}
    stops: dict[int, Stopped] = {}  # the checks that did not finish
    unscored: dict[int, Aspect] = {}  # the failures that cost no points
    counterexamples: dict[int, Counterexample] = {}  # those that have been reproduced

    @property
    def lacks_everything(self) -> bool:
        return self.loaded.lacks_all(self.suite.setting.names)

    @property
    def impossible(self) -> set[int]:
        """The checks that need a name that the solution lacks."""
        if not (missing := set(self.loaded.missing)):
            return set()
        return {index for index, check in enumerate(self.suite.checks) if missing.intersection(check.needs)}


def run_suites(
    suites: Sequence[Suite],
    solution: Solution,
    oracle: Oracle,
    strict: bool = False,
    before_hidden: Callable[[SuiteRun], object] = lambda run: None,
) -> list[SuiteRun]:
    """All shown checks go before all hidden ones, so a self-contained solution needs one process."""
    runs = [SuiteRun(suite, strict) for suite in suites]
    scripts = [run for run in runs if run.suite.setting.kind == "variables"]
    others = [run for run in runs if run.suite.setting.kind != "variables"]
    # A script's time goes into loading it, so all that needs one set of files goes together.
    for world in dict.fromkeys(group.world for run in scripts for group in run.suite.groups):
        for hidden in (False, True):
            for run in scripts:
                _run_groups(
                    run, solution, [group for group in run.suite.groups if group.world == world], hidden
                )
    for hidden in (False, True):
        for run in others:
            _run_groups(run, solution, run.suite.groups, hidden)
        for run in runs:
            _compare(run, oracle, hidden)
            if not hidden:
                before_hidden(run)
    return runs


def _run_groups(run: SuiteRun, solution: Solution, groups: list[Group], hidden: bool) -> None:
    try:
        for group in groups:
            if not (run.is_unloadable or run.lacks_everything):
                _run_block(run, solution, group, hidden)
    except Unloadable:
        run.is_unloadable = True


def _run_block(run: SuiteRun, solution: Solution, group: Group, hidden: bool) -> None:
    """A check that does not finish costs its own tests. The other tests then start again without those."""
    suite, block = run.suite, group.hidden if hidden else group.shown
    is_first = group is suite.main_group and not hidden
    while (indexes := _still_to_run(run, block)) or (is_first and not run.stops):
        is_whole = len(indexes) == block.end - block.start
        has_hung = any(stop.reason == "timeout" for stop in run.stops.values()) and not group.own_time_limit
        job = Job(
            suite.calls[block.start : block.end] if is_whole else [suite.calls[index] for index in indexes],
            group.seconds,
            packed=block.packed if is_whole else None,
            hidden=hidden,
            seconds_a_call=group.seconds * _SHARE_AFTER_A_HANG if has_hung else math.inf,
            strict=run.strict,
        )
        try:
            done = solution.run(suite.setting, job)
        except Stopped as stop:
            if not group.scored:
                return
            run.was_forgiven |= stop.loaded.forgave
            if is_first and not run.stops:
                run.loaded = stop.loaded
            run.stops[indexes[stop.position]] = stop
            continue
        if is_first and not run.stops:
            run.loaded = done.loaded
        run.was_forgiven |= done.loaded.forgave
        if not run.lacks_everything:
            outcomes = done.outcomes if done.outcomes.values else Outcomes.of([_NOT_DEFINED] * len(indexes))
            if suite.setting.kind == "variables" and done.loaded.missing:
                outcomes = _with_their_cause(
                    outcomes, [suite.checks[i] for i in indexes], done.loaded, run.loaded
                )
            expected = block.expected if is_whole else Outcomes.of([suite.expected[i] for i in indexes])
            unexpected = {indexes[at]: outcomes.at(at) for at in _differing(expected, outcomes)}
            run.unexpected |= unexpected
            if group.scored:
                run.outcomes.update(zip(indexes, map(suite.expected.__getitem__, indexes), strict=True))
                run.outcomes |= unexpected
        return


def _with_their_cause(outcomes: Outcomes, checks: list[Check], loaded: Loaded, usual: Loaded) -> Outcomes:
    """A variable that is only missing on other data gets the error that arose there."""
    new = [error for error in loaded.errors if error.spans not in [each.spans for each in usual.errors]]
    found = outcomes.each()
    for position, check in enumerate(checks):
        for name in set(check.needs) & loaded.broken.keys():
            is_a_consequence = new and loaded.broken[name].name == "NameError"
            found[position] = Outcome(raised=new[0] if is_a_consequence else loaded.broken[name])
    return Outcomes.of(found)


def _still_to_run(run: SuiteRun, block: Block) -> Sequence[int]:
    indexes, checks = range(block.start, block.end), run.suite.checks
    if not run.stops:
        return indexes
    lost = {test for index in run.stops for test in checks[index].tests}
    return [index for index in indexes if not lost.issuperset(checks[index].tests)]


def _differing(expected: Outcomes, actual: Outcomes) -> list[int]:
    """Eventful outcomes are few, and nearly always differ in a message or a prompt, so those all count."""
    positions = expected.eventful.keys() | actual.eventful.keys()
    if expected.values != actual.values:
        positions.update(compress(count(), map(ne, expected.values, actual.values)))
    return sorted(positions)


def _compare(run: SuiteRun, oracle: Oracle, hidden: bool) -> None:
    suite = run.suite
    for index in run.impossible:
        run.outcomes.pop(index, None)
        run.unexpected.pop(index, None)
    for group in suite.groups:
        block = group.hidden if hidden else group.shown
        indexes = sorted(index for index in run.unexpected if block.start <= index < block.end)
        checks, outcomes = [suite.checks[i] for i in indexes], [run.unexpected[i] for i in indexes]
        for position, aspect in oracle.wrong(suite, checks, outcomes, group.rules).items():
            is_scored = group.scored and not checks[position].is_void
            (run.failures if is_scored else run.unscored)[indexes[position]] = aspect
