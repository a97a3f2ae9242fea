"""Says why a submission fails. A wrong cause is worse than none."""

import builtins
from collections import Counter
from contextlib import suppress

from grader.config import Language
from grader.exercise.model import in_language
from grader.judge import patterns
from grader.judge.attempt import Attempt
from grader.judge.known import behaves_like, known_mistakes
from grader.judge.result import Cause, Counterexample
from grader.outcome.values import show
from grader.sandbox.process import Stopped
from grader.sandbox.program import Program, Unloadable
from grader.suite import traits
from grader.suite.model import Probe, Suite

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
    suite: Suite,
    program: Program,
    attempt: Attempt,
    first: int | None,
    shown: Counterexample | None,
    language: Language,
) -> list[Cause]:
    """The teacher's mistakes come before general causes, and the `first` failure's before others."""
    clues = suite.clues

    def known(failures: set[int]) -> list[Cause]:
        found = known_mistakes(suite, clues.mistakes, attempt, failures)
        found.sort(key=lambda mistake: first not in mistake.failures)
        return [Cause(mistake.id, in_language(mistake.hint, language)) for mistake in found]

    if (causes := known(set(attempt.failures))) or not shown:
        return causes
    checks = {index: suite.checks[index] for index in attempt.outcomes if not suite.checks[index].any_value}
    seen = [patterns.Seen(c.expected, attempt.outcomes[i], i in attempt.failures) for i, c in checks.items()]
    if of_exceptions := patterns.of_exceptions(seen):
        causes = known({index for index in attempt.failures if not suite.checks[index].expected.raised})
        if causes:
            return [*causes, of_exceptions]
    return _general(suite, clues.probes, program, attempt, seen, shown)


def _general(
    suite: Suite,
    probes: list[Probe],
    program: Program,
    attempt: Attempt,
    seen: list[patterns.Seen],
    shown: Counterexample,
) -> list[Cause]:
    if shown.after:
        return [Cause("state-kept")]
    if cause := patterns.of_the_call(seen):
        return [cause]
    of_results = None
    if not shown.expects_exception:
        of_results = None if suite.checker else patterns.of_results(seen, suite.groups[0].rules)
        with suppress(Stopped, Unloadable):
            of_results = of_results or _global_read(suite, program, attempt)
            of_results = of_results or _constant(seen) or _ignored_items(suite, probes, program, attempt)
    causes = [of_results, patterns.of_exceptions(seen)]
    if not of_results:
        trait = _shared_trait(suite, attempt)
        causes = [*causes, trait] if shown.expects_exception else [_same_crash(seen), trait, *causes]
    return [cause for cause in causes if cause]


def _global_read(suite: Suite, program: Program, attempt: Attempt) -> Cause | None:
    """A constant is harmless, so there must be a sign that the variable stands in for an argument."""
    if not suite.parameters:
        return None
    code = program.inspect(suite.setting)
    results = [index for index in attempt.outcomes if not suite.checks[index].expected.raised]
    hardly_any_pass = sum(index in attempt.failures for index in results) > 0.8 * len(results)
    example_passes = bool(suite.examples) and suite.examples[0][-1] not in attempt.failures
    for name in code.globals:
        stands_in = set(code.sources.get(name, ())) & set(suite.parameters)
        if stands_in or (hardly_any_pass and not name.isupper() and (code.unused or example_passes)):
            return Cause("global-read", details={"name": name})
    return None


def _constant(seen: list[patterns.Seen]) -> Cause | None:
    actual = [s.actual for s in seen if not s.expected.raised and s.expected.value is not None]
    if len(actual) > 20 and all(
        not outcome.raised and show(outcome.value) == show(actual[0].value) for outcome in actual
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


def _ignored_items(suite: Suite, probes: list[Probe], program: Program, attempt: Attempt) -> Cause | None:
    group = suite.groups[0]
    if not any(probe.check in attempt.failures for probe in probes):
        return None
    outcomes = program.run(suite.setting, group.seconds, [probe.call for probe in probes])
    if any(outcome.raised for outcome in outcomes):
        return None
    noticed = [
        probe
        for probe, outcome in zip(probes, outcomes, strict=True)
        if not behaves_like(attempt.outcomes[probe.check], outcome, group.rules)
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


def _shared_trait(suite: Suite, attempt: Attempt) -> Cause | None:
    """What every failing input has, if most inputs that have it fail."""
    shared = -1
    for index in attempt.failures:
        shared &= suite.checks[index].traits
    counts = {
        name: sum(suite.checks[index].traits >> bit & 1 for index in attempt.outcomes)
        for bit, name in enumerate(traits.NAMES)
        if shared >> bit & 1
    }
    name = min(counts, key=counts.__getitem__, default="")
    if name and counts[name] * _TRAIT_PRECISION <= len(attempt.failures):
        enough = len(attempt.outcomes) - counts[name] >= _PASSES_WITHOUT_TRAIT
        return Cause(f"only-when-{name}") if enough else None
    return None
