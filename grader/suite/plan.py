"""Which inputs a suite has, and whose they are."""

import ast
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from grader.exercise.data import replacements_of
from grader.exercise.model import Case, Exercise, Test
from grader.outcome.model import Call, Draw
from grader.snippet import Snippet
from grader.suite.calls import steps


class TestSettings(NamedTuple):
    """What a test can set for itself. Tests with the same settings form a group."""

    unscored: bool = False
    time_limit: float | None = None
    tolerance: float | None = None
    relative_tolerance: float | None = None
    world: Call = Call()  # For variables, the solution runs once for each.


class Entry(Struct, eq=False):
    """An input, or a step of a script, and what has asked for it."""

    call: Call
    origin: Snippet
    previous_step: "Entry | None"
    tests: set[int] = set()
    cases: list[Case] = []  # those that wrote this input, and perhaps its outcome
    examples: list[int] = []
    is_drawn: bool = False  # as a whole, rather than as the start of a longer script
    is_last_step: bool = False


def plan(exercise: Exercise, drawn: list[list[Call]], folder: Path) -> dict[TestSettings, list[Entry]]:
    """The main group comes first, and within each group the smallest input."""
    groups: dict[TestSettings, dict[Call, Entry]] = {TestSettings(): {}}

    def add(script: Call, origin: Snippet, test: int | None) -> list[Entry]:
        settings = TestSettings() if test is None else _settings(exercise.tests[test])
        settings = settings._replace(world=script.world) if exercise.kind == "variables" else settings
        group = groups.setdefault(settings, {})
        entries: list[Entry] = []
        for step in steps(script):
            entries.append(group.setdefault(step, Entry(step, origin, entries[-1] if entries else None)))
            entries[-1].tests |= set() if test is None else {test}
        entries[-1].is_last_step = True
        return entries

    def add_case(case: Case, test: int | None) -> list[Entry]:
        entries = add(_call(case, folder), case.call or case.stdin or case.prints or exercise.reference, test)
        entries[-1].cases.append(case)
        return entries

    for number, case in enumerate(exercise.examples):
        for entry in add_case(case, None):
            entry.examples.append(number)
    for number, (test, inputs) in enumerate(zip(exercise.tests, drawn, strict=True)):
        for case in test.cases:
            add_case(case, number)
        for given in inputs:
            add(given, exercise.anchor(test), number)[-1].is_drawn = True
    in_order = sorted(groups, key=lambda settings: (settings.unscored, bool(settings.time_limit)))
    return {
        settings: sorted(groups[settings].values(), key=lambda entry: (entry.call.size, entry.call))
        for settings in in_order
    }


def _settings(test: Test) -> TestSettings:
    return TestSettings(not test.points, test.time_limit, test.tolerance, test.relative_tolerance)


def _call(case: Case, folder: Path) -> Call:
    return Call(
        case.call.text if case.call else "",
        case.stdin.text.removesuffix("\n") + "\n" if case.stdin else "",
        tuple(word.text for word in case.argv),
        tuple((name, text.text) for name, text in case.files.items()),
        replacements_of(case, folder),
        tuple(Draw(_literal(value.text)) for value in case.random),
        case.waits,
    )


def _literal(text: str) -> str:
    """`42` is a number, and a bare word is text."""
    with suppress(SyntaxError, ValueError):
        return repr(ast.literal_eval(text))
    return repr(text)
