"""Puts a suite together from an exercise and its drawn inputs."""

import ast
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

import msgspec
from msgspec import structs

from grader.config import Limits
from grader.errors import AuthoringError, Problem
from grader.exercise.data import all_data
from grader.exercise.model import Exercise
from grader.exercise.signature import definitions
from grader.outcome.model import Call, Outcome, Outcomes
from grader.runner.wire import pack_calls
from grader.sandbox.backend import Backend
from grader.suite.calls import arguments, describe
from grader.suite.checker import wrap_check
from grader.suite.hold_back import may_be_shown
from grader.suite.model import Block, Check, Diagnostics, Group, Mistake, Suite, Test
from grader.suite.oracle import Oracle, is_for_the_checker
from grader.suite.plan import Entry, TestSettings, plan
from grader.suite.probes import make_probes
from grader.suite.reference import Reference, is_there_for_its_effect
from grader.suite.rules import calls_that_only_print, rules_of, with_tolerance
from grader.suite.student_tests import build_for_student_tests
from grader.suite.traits import traits_of
from grader.suite.written import disagreements

_TIMES_THE_REFERENCE = 50
_WATCH_EVERY = 100  # enough to tip a student off that arguments change, where no rule covers that


def build_suite(
    id: str, exercise: Exercise, drawn: list[list[Call]], sandbox: Backend, limits: Limits, folder: Path
) -> Suite:
    if exercise.student_tests:
        return build_for_student_tests(id, exercise, exercise.student_tests, sandbox, limits, folder)
    reference = Reference(exercise, sandbox, limits, folder)
    planned = plan(exercise, drawn, folder)
    reference.find_out_if_it_uses_files([entry.call for members in planned.values() for entry in members])
    answers: dict[Entry, Check] = {}
    seconds: dict[TestSettings, float] = {}
    for settings, members in planned.items():
        answers |= _answer(exercise, reference, members)
        seconds[settings] = max(limits.seconds, _TIMES_THE_REFERENCE * reference.seconds)
    _raise_any(_complaints(exercise, reference, answers))

    shown = _shown_calls(exercise, planned, answers) - _giveaways(reference, answers)
    for members in planned.values():
        members.sort(key=lambda entry: entry.call not in shown)
        if exercise.kind == "variables" and reference.setting.only_reads:
            continue
        # A reference may keep a generator between calls, so it answers again in the runs that students get.
        for is_shown in (True, False):
            block = [entry for entry in members if (entry.call in shown) == is_shown]
            for entry, check in zip(
                block, reference.answer([answers[each].call for each in block]), strict=True
            ):
                answers[entry] = structs.replace(answers[entry], call=check.call, expected=check.expected)
    entries = [entry for members in planned.values() for entry in members]
    checks = _checks(planned, answers, shown, ignores_text=bool(exercise.prints))
    rules, names = rules_of(exercise, checks), reference.setting.names
    groups: list[Group] = []
    for settings, members in planned.items():
        start = groups[-1].hidden.end if groups else 0
        first_hidden = start + sum(entry.call in shown for entry in members)
        groups.append(
            Group(
                rules=with_tolerance(rules, exercise, settings),
                seconds=settings.time_limit or exercise.time_limit or seconds[settings],
                scored=not settings.unscored,
                own_time_limit=settings.time_limit is not None,
                shown=_block(checks, start, first_hidden, names),
                hidden=_block(checks, first_hidden, start + len(members), names),
                world=settings.world,
            )
        )
    main = next(iter(defined := definitions(exercise.signature)), None)
    suite = Suite(
        id=id,
        title=exercise.title or id,
        description=exercise.description,
        header="\n".join(definition.header for definition in defined),
        parameters=tuple(parameter.name for parameter in main.parameters) if main else (),
        file=exercise.file,
        setting=reference.setting,
        limits=reference.limits_for_students,
        all_data=all_data(exercise, folder),
        forbid=tuple(word.text for word in exercise.forbid or ()),
        require=reference.names_that_use([word.text for word in exercise.require or ()]),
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
    probes = make_probes(suite, reference)
    packed_probes = pack_calls([probe.call for probe in probes], names)
    diagnostics = Diagnostics(list(_mistakes(exercise, suite, reference, oracle)), probes, packed_probes)
    return structs.replace(
        suite, fingerprint=_fingerprint(suite), packed_diagnostics=msgspec.msgpack.encode(diagnostics)
    )


def _answer(exercise: Exercise, reference: Reference, entries: list[Entry]) -> dict[Entry, Check]:
    calls = [
        entry.call._replace(watch_arguments=_is_watched(exercise, entry, index))
        for index, entry in enumerate(entries)
    ]
    answers = {}
    for entry, check in zip(entries, reference.answer(calls), strict=True):
        given = arguments(entry.call.code)
        answers[entry] = structs.replace(
            check,
            tests=tuple(sorted(entry.tests)),
            needs=_needs(entry.call.code, reference.setting.names),
            traits=traits_of(given) if given else 0,
            # Students return the figure or the axes, or nothing, as they like.
            any_value=(not entry.is_last_step or bool(exercise.figure)) and is_there_for_its_effect(check),
            matches=next((case.matches.text for case in entry.cases if case.matches), ""),
            exact_status=any(case.exits is not None for case in entry.cases),
        )
    return answers


def _is_watched(exercise: Exercise, entry: Entry, index: int) -> bool:
    if exercise.kind == "variables":
        return False
    if exercise.arguments is None:
        return (bool(entry.examples) or index % _WATCH_EVERY == 0) and 0 < len(entry.call.code) < 300
    return exercise.arguments != "free"


def _needs(code: str, names: tuple[str, ...]) -> tuple[str, ...]:
    if len(names) <= 1:
        return names
    used = {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}
    return tuple(name for name in names if name in used)


def _shown_calls(
    exercise: Exercise, planned: dict[TestSettings, list[Entry]], answers: dict[Entry, Check]
) -> set[Call]:
    """The examples, the drawn inputs that are not held back, and the earlier steps of those."""
    shown = [entry for entry in answers if entry.examples]
    worlds = sorted(
        (s.world for s, members in planned.items() if any(e.is_drawn for e in members)),
        key=lambda w: (w.size, w),
    )
    for settings, members in planned.items():
        drawn = [entry for entry in members if entry.is_drawn and not entry.examples]
        if settings.world == Call():
            choices = may_be_shown([answers[entry] for entry in drawn], exercise.reference.tree())
        else:  # Generated data is shown whole or not at all, in turns.
            choices = [worlds.index(settings.world) % 2 == 0 for _ in drawn]
        shown += [entry for entry, chosen in zip(drawn, choices, strict=True) if chosen or settings.unscored]
    for entry in shown:  # The list grows on the way.
        shown += [entry.previous_step] if entry.previous_step else []
    return {entry.call for entry in shown}


def _giveaways(reference: Reference, answers: dict[Entry, Check]) -> set[Call]:
    """Where generated data leaves a variable as it is on the real data, its value could be pasted back."""
    variables = set(reference.setting.variables)
    drawn = [
        e
        for e, check in answers.items()
        if e.is_drawn and not e.examples and variables >= set(check.needs) > set()
    ]
    codes = sorted({entry.call.code for entry in drawn if entry.call.world != Call()})
    real = {
        check.call.code: check.expected.value for check in reference.answer([Call(code) for code in codes])
    }
    return {
        entry.call
        for entry in drawn
        if real.get(entry.call.code, ...) == answers[entry].expected.value and not answers[entry].any_value
    }


def _checks(
    planned: dict[TestSettings, list[Entry]],
    answers: dict[Entry, Check],
    shown: set[Call],
    ignores_text: bool,
) -> list[Check]:
    entries = [entry for members in planned.values() for entry in members]
    indexes = {entry: index for index, entry in enumerate(entries)}
    void = {entry.call for settings, members in planned.items() if settings.unscored for entry in members}
    printing = set() if ignores_text else calls_that_only_print(list(answers.values()))
    return [
        structs.replace(
            answers[entry],
            only_prints=answers[entry].call.code in printing,
            hidden=entry.call not in shown,
            previous_step=indexes[entry.previous_step] if entry.previous_step else None,
            is_void=not entry.tests and entry.call in void,
        )
        for entry in entries
    ]


def _block(checks: list[Check], start: int, end: int, names: tuple[str, ...]) -> Block:
    own = checks[start:end]
    expected = Outcomes.of([check.expected for check in own])
    return Block(start, end, pack_calls([check.call for check in own], names), expected)


def _raise_any(problems: Iterator[Problem]) -> None:
    # The smallest input for each line is enough.
    if first := {problem[:2]: problem for problem in reversed(list(problems))}:
        raise AuthoringError(first.values())


def _complaints(exercise: Exercise, reference: Reference, answers: dict[Entry, Check]) -> Iterator[Problem]:
    for entry, check in answers.items():
        if complaint := reference.complaint(check):
            message, line = complaint
            yield exercise.reference.problem(message, line) if line else entry.origin.problem(message)
        if exercise.arguments == "unchanged" and check.expected.changed:
            yield exercise.reference.problem(
                f"the reference changes the arguments of {describe(check.call)}; work on a copy"
            )
    if exercise.figure and not any(check.expected.plots for check in answers.values()):
        yield exercise.reference.problem("the reference draws no plot; remove `figure`")
    if exercise.arguments == "changed" and not any(check.expected.changed for check in answers.values()):
        yield exercise.reference.problem(
            "the reference never changes an argument; remove `arguments: changed`"
        )


def _rejected_by_check(suite: Suite, oracle: Oracle) -> Iterator[Problem]:
    checks = [check for check in suite.checks if is_for_the_checker(check)]
    checks = [check for check in checks if check.expected.plots or not check.any_value]
    for check, approved in zip(
        checks, oracle.approves(suite, checks, [c.expected for c in checks]), strict=False
    ):
        if suite.checker and not approved:
            where = describe(check.call)
            yield suite.checker.code.problem(f"`check` rejects the reference on {where}; it must return True")


def _mistakes(exercise: Exercise, suite: Suite, reference: Reference, oracle: Oracle) -> Iterator[Mistake]:
    for id, mistake in exercise.mistakes.items():
        failures: dict[int, Outcome] = {}
        for group in suite.groups:
            # Shown and hidden checks are separate runs for a student too.
            for block in (group.shown, group.hidden) if group.scored and not group.own_time_limit else ():
                if checks := suite.checks[block.start : block.end]:
                    calls = [check.call for check in checks]
                    outcomes = reference.run(mistake.code, f"the mistake `{id}`", calls, packed=block.packed)
                    wrong = oracle.wrong(suite, checks, outcomes, group.rules)
                    failures |= {block.start + position: outcomes[position] for position in wrong}
        yield Mistake(id, mistake.hint, failures)


def _fingerprint(suite: Suite) -> str:
    """Of all that decides a grade, but for the time limits, which follow the machine."""
    decisive = (
        suite.setting._replace(data_folder=""),
        suite.forbid,
        suite.require,
        suite.checker and suite.checker.code.text,
        [test.points for test in suite.tests],
        [(group.rules, group.scored, len(group.indexes)) for group in suite.groups],
        [
            (check.call, check.expected, check.tests, check.matches, check.exact_status)
            for check in suite.checks
        ],
    )
    return sha256(msgspec.msgpack.encode(decisive)).hexdigest()
