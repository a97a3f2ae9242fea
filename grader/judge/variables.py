"""Causes that lie in a top-level variable which a function reads."""

import re
from collections import Counter

from grader.judge import places
from grader.judge.result import Cause
from grader.judge.suite_run import SuiteRun
from grader.outcome.model import Span
from grader.sandbox.job import Job
from grader.sandbox.solution import Solution
from grader.suite.oracle import Oracle

_MAX_TRIES = 4
# Reading the source properly takes a process, so this first tells whether that can be worth it.
_ASSIGNMENT = r"(?m)^(?:for )?(\w+)[\w, ]*(?:[-+*/]?=(?!=)| in |: \w)"


def changed_later(run: SuiteRun, solution: Solution, oracle: Oracle) -> Cause | None:
    """A variable is set again further down, and without that line every shown check passes."""
    suite, group = run.suite, run.suite.main_group
    counts = Counter(re.findall(_ASSIGNMENT, solution.main.text))
    if (
        not suite.setting.names
        or max(counts.values(), default=0) < 2
        or max(run.failures) >= group.hidden.end
    ):
        return None
    lines_by_name = solution.inspect(suite.setting, run.loaded).globals
    tries = [(name, lines[start:]) for name, lines in lines_by_name.items() for start in range(1, len(lines))]
    checks = suite.checks[: group.shown.end]
    for name, lines in tries[::-1][:_MAX_TRIES]:
        skip = tuple(Span(solution.main.path, line) for line in lines)
        job = Job(suite.calls[: group.shown.end], group.seconds, group.shown.packed, skip=skip)
        outcomes = solution.run(suite.setting, job).outcomes.each()
        if outcomes and not oracle.wrong(suite, checks, outcomes, group.rules):
            place = places.place(solution, skip[0])
            where = {"line": str(place.line), "cell": str(place.cell or "")} if place else {}
            return Cause("global-changed", details={"name": name, **where}) if place else None
    return None


def read_for_a_parameter(run: SuiteRun, solution: Solution) -> Cause | None:
    """A constant is harmless, so there must be a sign that the variable stands in for an argument."""
    suite = run.suite
    if not suite.parameters or len(suite.setting.names) > 1 or not re.search(_ASSIGNMENT, solution.main.text):
        return None
    code = solution.inspect(suite.setting, run.loaded)
    results = [index for index in run.outcomes if not suite.checks[index].expected.raised]
    hardly_any_pass = sum(index in run.failures for index in results) > 0.8 * len(results)
    example_passes = bool(suite.examples) and suite.examples[0][-1] not in run.failures
    for name in code.globals:
        stands_in = set(code.origins.get(name, ())) & set(suite.parameters)
        if stands_in or (hardly_any_pass and not name.isupper() and (code.unused or example_passes)):
            return Cause("global-read", details={"name": name})
    return None
