"""Puts a suite together from an exercise and its drawn inputs."""

from collections.abc import Iterator
from hashlib import sha256
from statistics import median

import msgspec
from msgspec import structs

from grader.config import Limits
from grader.errors import AuthoringError, Problem
from grader.exercise.model import Exercise
from grader.exercise.signature import definitions
from grader.outcome.compare import DEFAULT_TOLERANCE, Rules
from grader.outcome.values import parts
from grader.sandbox.protocol import Outcome
from grader.sandbox.servers import Sandbox
from grader.suite.calls import arguments
from grader.suite.checker import wrap_check
from grader.suite.model import Check, Clues, Group, Input, Mistake, Suite, Test
from grader.suite.oracle import Oracle
from grader.suite.plan import Entry, Terms, plan
from grader.suite.probes import make_probes
from grader.suite.reference import Reference, describe_input
from grader.suite.traits import traits_of
from grader.suite.written import disagreements

_TIMES_THE_REFERENCE = 50
_WATCH_EVERY = 100  # enough to tip a student off that arguments change, where no rule covers that


def build_suite(
    id: str, exercise: Exercise, drawn: list[list[Input]], sandbox: Sandbox, limits: Limits
) -> Suite:
    reference = Reference(exercise, sandbox, limits)
    entries: list[Entry] = []
    checks: list[Check] = []
    layout = []
    for terms, members in plan(exercise, drawn).items():
        watched = [_is_watched(exercise, entry, index) for index, entry in enumerate(members)]
        checks += reference.answer([entry.input for entry in members], watched)
        layout.append(
            (terms, len(entries), sum(not entry.hidden for entry in members), len(checks), reference.seconds)
        )
        entries += members
    _raise_any(_complaints(exercise, reference, entries, checks))

    needs_world = any(check.call[2] != ("", (), {}) or check.expected.written for check in checks)
    checks = [_finish(check, entry, needs_world) for check, entry in zip(checks, entries, strict=True)]
    rules = _rules(exercise, checks)
    groups = [
        Group(
            _on_terms(rules, exercise, terms),
            terms.time_limit or exercise.time_limit or max(limits.seconds, _TIMES_THE_REFERENCE * seconds),
            not terms.unscored,
            terms.time_limit is not None,
            start,
            start + shown,
            end,
        )
        for terms, start, shown, end, seconds in layout
    ]
    main = next(iter(defined := definitions(exercise.signature)), None)
    suite = Suite(
        id=id,
        title=exercise.title or id,
        description=exercise.description,
        header="\n".join(definition.header for definition in defined),
        parameters=tuple(parameter.name for parameter in main.parameters) if main else (),
        file=exercise.file,
        setting=reference.setting,
        forbid=tuple(word.text for word in exercise.forbid or ()),
        require=tuple(word.text for word in exercise.require or ()),
        checker=wrap_check(exercise.check, main) if exercise.check else None,
        tests=[Test(test.name, test.points, test.hint) for test in exercise.tests],
        groups=groups,
        checks=checks,
        examples=[
            [index for index, entry in enumerate(entries) if number in entry.examples]
            for number in range(len(exercise.examples))
        ],
    )

    oracle = Oracle(sandbox, limits)
    cases = [
        (case, checks[i], suite.group_of[i].rules) for i, entry in enumerate(entries) for case in entry.cases
    ]
    _raise_any(
        iter([*disagreements(exercise, suite, cases, reference, oracle), *_rejected_by_check(suite, oracle)])
    )
    clues = Clues(list(_mistakes(exercise, suite, reference, oracle)), make_probes(suite, reference))
    return structs.replace(suite, fingerprint=_fingerprint(suite), packed_clues=msgspec.msgpack.encode(clues))


def _is_watched(exercise: Exercise, entry: Entry, index: int) -> bool:
    if exercise.arguments is None:
        return (bool(entry.examples) or index % _WATCH_EVERY == 0) and entry.input.size < 300
    return exercise.arguments != "free"


def _raise_any(problems: Iterator[Problem]) -> None:
    # The smallest input for each line is enough.
    if first := {problem[:2]: problem for problem in reversed(list(problems))}:
        raise AuthoringError(first.values())


def _complaints(
    exercise: Exercise, reference: Reference, entries: list[Entry], checks: list[Check]
) -> Iterator[Problem]:
    for entry, check in zip(entries, checks, strict=True):
        if complaint := reference.complaint(check):
            message, line = complaint
            yield exercise.reference.problem(message, line) if line else entry.origin.problem(message)
        if exercise.arguments == "unchanged" and check.expected.changed:
            where = describe_input(check.source, check.call)
            yield exercise.reference.problem(
                f"the reference changes the arguments of {where}; work on a copy"
            )
    if exercise.arguments == "changed" and not any(check.expected.changed for check in checks):
        yield exercise.reference.problem(
            "the reference never changes an argument; remove `arguments: changed`"
        )


def _finish(check: Check, entry: Entry, needs_world: bool) -> Check:
    given = arguments(check.source)
    return structs.replace(
        check,
        call=check.call if needs_world else (*check.call[:2], None),
        tests=tuple(sorted(entry.tests)),
        hidden=entry.hidden,
        traits=traits_of(given) if given else 0,
        any_value=entry.midway and check.expected.value is None,
    )


def _rules(exercise: Exercise, checks: list[Check]) -> Rules:
    outcomes = [check.expected for check in checks]
    only_prints = any(o.printed for o in outcomes) and all(o.value is None for o in outcomes)
    # Where all answers are tiny, as in physics, zero must not pass for one of them.
    magnitudes = [abs(part) for o in outcomes for part in parts(o.value) if isinstance(part, float) and part]
    return Rules(
        absolute=DEFAULT_TOLERANCE * min(1, median(magnitudes or [1])),
        list_for_tuple=exercise.list_for_tuple == "tip",
        any_order=exercise.result_order == "any",
        numbers_only=exercise.output == "numbers",
        printed=not exercise.signature or only_prints or any(case.prints for case in exercise.cases),
        arguments=exercise.arguments in ("unchanged", "changed"),
    )


def _on_terms(rules: Rules, exercise: Exercise, terms: Terms) -> Rules:
    for absolute, relative in (terms[2:], (exercise.tolerance, exercise.relative_tolerance)):
        if absolute is not None or relative is not None:
            absolute = rules.absolute if absolute is None else absolute
            return rules._replace(absolute=absolute, relative=relative or 0, exact_integers=False)
    return rules


def _rejected_by_check(suite: Suite, oracle: Oracle) -> Iterator[Problem]:
    checks = [check for check in suite.checks if not check.expected.raised]
    for check, approved in zip(
        checks, oracle.approves(suite, checks, [c.expected for c in checks]), strict=False
    ):
        if suite.checker and not approved:
            where = describe_input(check.source, check.call)
            yield suite.checker.code.problem(f"`check` rejects the reference on {where}; it must return True")


def _mistakes(exercise: Exercise, suite: Suite, reference: Reference, oracle: Oracle) -> Iterator[Mistake]:
    for id, mistake in exercise.mistakes.items():
        failures: dict[int, Outcome] = {}
        for group in suite.groups:
            if group.scored and not group.own_time_limit:
                checks = suite.checks[group.start : group.end]
                sources, calls = [check.source for check in checks], [check.call for check in checks]
                outcomes = reference.run(mistake.code, f"the mistake `{id}`", sources, calls)
                failures |= {
                    group.start + i: outcomes[i] for i in oracle.wrong(suite, checks, outcomes, group.rules)
                }
        yield Mistake(id, mistake.hint, failures)


def _fingerprint(suite: Suite) -> str:
    """Of all that decides a grade, but for the time limits, which follow the machine."""
    decisive = (
        suite.setting,
        suite.forbid,
        suite.require,
        suite.checker and suite.checker.code.text,
        [test.points for test in suite.tests],
        [structs.replace(group, seconds=0) for group in suite.groups],
        [(check.source, check.call[2], check.expected, check.tests) for check in suite.checks],
    )
    return sha256(msgspec.msgpack.encode(decisive)).hexdigest()
