"""Builds the suite of an exercise with `student_tests`: the versions of the module, and their interface."""

from collections.abc import Iterator
from contextlib import closing
from hashlib import sha256
from pathlib import Path

import msgspec

from grader.config import Limits
from grader.errors import AuthoringError, Problem
from grader.exercise.data import all_data, files_of
from grader.exercise.model import Exercise
from grader.exercise.signature import definitions
from grader.outcome.model import Outcomes
from grader.outcome.rules import Rules
from grader.runner.wire import Member, pack_calls
from grader.sandbox.backend import Backend, RunLimits
from grader.sandbox.job import Setting
from grader.sandbox.relay import Versions
from grader.snippet import Code, Snippet
from grader.suite.model import Block, Group, StudentTests, Suite, Test, WrongVersion

_TIMES_THE_USUAL_LIMIT = 3  # One run holds pytest itself and all of a student's tests.


def build_for_student_tests(
    id: str, exercise: Exercise, module: Snippet, sandbox: Backend, limits: Limits, folder: Path
) -> Suite:
    setting = Setting(
        "functions",
        packages=tuple(package.text for package in exercise.packages or ()),
        data=files_of(exercise.data or (), folder),
        data_folder=str(folder),
    )
    versions = Versions(sandbox, RunLimits.of(limits), setting, module.text)
    reference = tuple(code.text for code in (exercise.prelude, exercise.reference) if code)
    interface = _narrowed(exercise, _interface(versions, reference, exercise.reference, "the reference"))
    if problems := list(_mistake_problems(exercise, versions, reference, interface)):
        raise AuthoringError(problems)
    wrong = [WrongVersion(id, mistake.hint, mistake.code.text) for id, mistake in exercise.mistakes.items()]
    decisive = (
        module.text,
        reference,
        interface,
        [each.code for each in wrong],
        setting.packages,
        setting.data,
    )
    no_checks = Block(0, 0, pack_calls([], ()), Outcomes([], {}))
    seconds = exercise.time_limit or _TIMES_THE_USUAL_LIMIT * limits.seconds
    return Suite(
        id=id,
        title=exercise.title or id,
        description=exercise.description,
        header="",
        parameters=(),
        file=exercise.file or f"test_{module.text}.py",
        setting=setting,
        limits=versions.limits,
        all_data=all_data(exercise, folder),
        forbid=(),
        require={},
        checker=None,
        tests=[Test(None, 1, None) for _ in wrong],
        groups=[Group(Rules(), seconds, True, False, no_checks, no_checks)],
        checks=[],
        examples=[],
        fingerprint=sha256(msgspec.msgpack.encode(decisive)).hexdigest(),
        student_tests=StudentTests(module.text, interface, reference, wrong),
    )


def _interface(versions: Versions, layers: tuple[str, ...], code: Code, role: str) -> list[Member]:
    process, loaded = versions.load(layers)
    with closing(process):
        if loaded.fault:
            fix = 'correct it, or put what runs under `if __name__ == "__main__":`'
            raise AuthoringError(
                [code.problem(f"{role} cannot be imported: {loaded.fault}; {fix}", loaded.line)]
            )
    return loaded.interface


def _narrowed(exercise: Exercise, interface: list[Member]) -> list[Member]:
    """A `signature` keeps the reference's helpers from the tests. Exceptions stay, for `raises`."""
    if not interface:
        raise AuthoringError(
            [exercise.reference.problem("the reference defines nothing to test; add a function")]
        )
    if not exercise.signature:
        return interface
    wanted = {definition.name for definition in definitions(exercise.signature)}
    if lacking := sorted(wanted - {member.name for member in interface}):
        raise AuthoringError(
            [exercise.signature.problem(f"the reference does not define `{lacking[0]}`; add it")]
        )
    return [member for member in interface if member.name in wanted or member.kind == "exception"]


def _mistake_problems(
    exercise: Exercise, versions: Versions, reference: tuple[str, ...], interface: list[Member]
) -> Iterator[Problem]:
    """A test that only looks whether something exists must not catch a mistake."""
    for id, mistake in exercise.mistakes.items():
        role = f"the mistake `{id}`"
        try:
            own = _interface(versions, (*reference, mistake.code.text), mistake.code, role)
        except AuthoringError as error:
            yield from error.problems
            continue
        by_name = {member.name: member for member in own}
        for member in interface:
            other = by_name.get(member.name)
            if not other or other.kind != member.kind:
                yield mistake.code.problem(f"in {role}, `{member.name}` is no {member.kind}; make it one")
            elif lacking := sorted(set(member.methods) - {*other.methods, *other.fields}):
                yield mistake.code.problem(f"{role} lacks `{member.name}.{lacking[0]}`; add it")
