"""Says why a submission fails. A wrong cause is worse than none."""

import builtins
from collections import Counter
from contextlib import suppress

from grader.config import Language
from grader.exercise.model import in_language
from grader.judge import patterns, variables, wrong_variables
from grader.judge.known import behaves_like, known_mistakes
from grader.judge.result import Cause, Counterexample
from grader.judge.suite_run import SuiteRun
from grader.sandbox.job import Job, Stopped, Unloadable
from grader.sandbox.solution import Solution
from grader.suite import traits
from grader.suite.model import Check, Suite
from grader.suite.oracle import Oracle

_PROBES_NEEDED = 8
_MIDDLE_NOTICED = 0.75
_IGNORED = {
    ("last", "middle"): "only-first",
    ("first", "middle"): "only-last",
    ("last",): "skips-last",
    ("first",): "skips-first",
}
_TRAIT_PRECISION = 0.7
_PASSES_WITHOUT_TRAIT = 20


def diagnose(
    run: SuiteRun,
    solution: Solution,
    oracle: Oracle,
    first: int | None,
    shown: Counterexample | None,
    language: Language,
) -> list[Cause]:
    """The teacher's mistakes come before general causes, and the `first` failure's before others."""
    suite = run.suite

    def known(failures: set[int]) -> list[Cause]:
        found = known_mistakes(suite, suite.diagnostics.mistakes, run, failures)
        found.sort(key=lambda mistake: first not in mistake.failures)
        return [Cause(mistake.id, in_language(mistake.hint, language)) for mistake in found]

    if suite.setting.variables:
        causes = known(set(run.failures)) or wrong_variables.causes(run, first)
        if causes or suite.setting.kind == "variables" or not shown or shown.of_variables:
            return causes
    if shown and shown.aspect == "figure":
        return known(set(run.failures))
    with suppress(Stopped, Unloadable):
        if shown and (cause := variables.changed_later(run, solution, oracle)):
            return [cause]
    if (causes := known(set(run.failures))) or not shown or first is None:
        return causes
    # What one function does says nothing of another.
    needs = suite.checks[first].needs
    seen = {
        index: patterns.Seen(check.expected, outcome, index in run.failures, check.hidden)
        for index, outcome in run.outcomes.items()
        if not (check := suite.checks[index]).any_value and check.needs == needs
    }
    if of_exceptions := patterns.of_exceptions(list(seen.values())):
        causes = known({index for index in run.failures if not suite.checks[index].expected.raised})
        if causes:
            return [*causes, of_exceptions]
    return _general(suite, solution, run, list(seen.values()), shown, suite.checks[first]) if seen else []


def _general(
    suite: Suite,
    solution: Solution,
    run: SuiteRun,
    seen: list[patterns.Seen],
    shown: Counterexample,
    check: Check,
) -> list[Cause]:
    if shown.after:
        return [Cause("state-kept")]
    if cause := patterns.of_the_call(seen, check.needs):
        return [cause]
    of_results = None
    if not shown.expects_exception and suite.setting.kind == "functions":
        of_results = patterns.of_results(
            seen,
            suite.rules._replace(printed=check.under(suite.rules).printed),
            has_one_answer=not suite.checker,
        )
        with suppress(Stopped, Unloadable):
            of_results = of_results or variables.read_for_a_parameter(run, solution)
            of_results = of_results or _constant(seen) or _ignored_items(suite, solution, run)
    causes = [of_results, patterns.of_exceptions(seen) if suite.setting.kind == "functions" else None]
    if not of_results:
        # With checks that did not finish, it goes wrong on more than the failures.
        trait = None if run.stops else _shared_trait(suite, run)
        causes = [*causes, trait] if shown.expects_exception else [_same_crash(seen), trait, *causes]
    return [cause for cause in causes if cause]


def _constant(seen: list[patterns.Seen]) -> Cause | None:
    actual = [s.actual for s in seen if not s.expected.raised and s.expected.value is not None]
    if len(actual) > 20 and all(
        not outcome.raised and outcome.value == actual[0].value for outcome in actual
    ):
        return Cause("constant-result")
    return None


def _same_crash(seen: list[patterns.Seen]) -> Cause | None:
    """The report explains the exception itself; this gives it an id to count by."""
    failed = [s.actual.raised for s in seen if s.failed and not s.expected.raised]
    crashes = {raised and (raised.name, raised.line) for raised in failed}
    if len(crashes) == 1 and failed[0] and hasattr(builtins, failed[0].name):
        return Cause(f"raises-{failed[0].name}")
    return None


def _ignored_items(suite: Suite, solution: Solution, run: SuiteRun) -> Cause | None:
    group, probes = suite.main_group, suite.diagnostics.probes
    if run.stops or run.loaded.missing or not any(probe.check in run.failures for probe in probes):
        return None
    job = Job([probe.call for probe in probes], group.seconds, suite.diagnostics.packed_probes)
    outcomes = solution.run(suite.setting, job).outcomes.each()
    if not outcomes or any(outcome.raised for outcome in outcomes):
        return None
    noticed = [
        probe
        for probe, outcome in zip(probes, outcomes, strict=True)
        if not behaves_like(run.outcomes[probe.check], outcome, group.rules)
    ]
    ignored = tuple(sorted({"first", "middle", "last"} - {probe.position for probe in noticed}))
    due, met = (Counter[str](probe.position for probe in each if probe.matters) for each in (probes, noticed))
    # One that reads just the first two items also ignores the last, but that is not its mistake.
    reads_the_rest = "middle" in ignored or met["middle"] >= _MIDDLE_NOTICED * due["middle"]
    if (
        ignored in _IGNORED
        and reads_the_rest
        and all(due[position] >= _PROBES_NEEDED for position in ignored)
    ):
        return Cause(_IGNORED[ignored])
    return None


def _shared_trait(suite: Suite, run: SuiteRun) -> Cause | None:
    """What every failing input has, if most inputs that have it fail."""
    shared = -1
    for index in run.failures:
        shared &= suite.checks[index].traits
    counts = {
        name: sum(suite.checks[index].traits >> bit & 1 for index in run.outcomes)
        for bit, name in enumerate(traits.NAMES)
        if shared >> bit & 1
    }
    name = min(counts, key=counts.__getitem__, default="")
    if name and counts[name] * _TRAIT_PRECISION <= len(run.failures):
        enough = len(run.outcomes) - counts[name] >= _PASSES_WITHOUT_TRAIT
        return Cause(f"only-when-{name}") if enough else None
    return None
