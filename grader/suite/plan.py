"""Which inputs a suite has, whose they are, and in which order they run."""

from typing import NamedTuple

from msgspec import Struct

from grader.exercise.model import Case, Exercise, Test
from grader.snippet import Snippet
from grader.suite.model import Input


class Terms(NamedTuple):
    """What a test can set for itself. Tests on the same terms form a group."""

    unscored: bool = False
    time_limit: float | None = None
    tolerance: float | None = None
    relative_tolerance: float | None = None


class Entry(Struct):
    input: Input
    origin: Snippet
    tests: set[int] = set()
    cases: list[Case] = []  # those that wrote this input, and perhaps its outcome
    hidden: bool = True
    examples: list[int] = []
    midway: bool = True  # only ever an earlier step of a script


def terms_of(test: Test) -> Terms:
    return Terms(not test.points, test.time_limit, test.tolerance, test.relative_tolerance)


def plan(exercise: Exercise, drawn: list[list[Input]]) -> dict[Terms, list[Entry]]:
    groups: dict[Terms, dict[Input, Entry]] = {Terms(): {}}
    shown: set[Input] = set()

    def add(script: Input, origin: Snippet, test: int | None, hidden: bool) -> Entry:
        group = groups.setdefault(Terms() if test is None else terms_of(exercise.tests[test]), {})
        for step in script.steps():
            entry = group.setdefault(step, Entry(step, origin))
            entry.tests |= set() if test is None else {test}
            shown.update(() if hidden else (step,))
        entry.midway = False
        return entry

    def add_case(case: Case, test: int | None) -> None:
        origin = case.call or case.stdin or case.prints or exercise.reference
        add(_input(case), origin, test, hidden=test is not None).cases.append(case)

    for number, case in enumerate(exercise.examples):
        add_case(case, None)
        for step in _input(case).steps():
            groups[Terms()][step].examples.append(number)
    for number, (test, inputs) in enumerate(zip(exercise.tests, drawn, strict=True)):
        for case in test.cases:
            add_case(case, number)
        for given in inputs:
            add(given, exercise.anchor(test), number, hidden=False)
    for group in groups.values():
        for entry in group.values():
            entry.hidden = entry.input not in shown
    return {
        terms: sorted(group.values(), key=lambda entry: (entry.hidden, entry.input.size, entry.input))
        for terms, group in sorted(
            groups.items(), key=lambda item: (item[0].unscored, bool(item[0].time_limit))
        )
    }


def as_lines(text: Snippet) -> str:
    return text.text + "\n" if text.text else ""


def _input(case: Case) -> Input:
    return Input(
        case.call.text if case.call else "",
        case.stdin.text + "\n" if case.stdin else "",
        tuple(word.text for word in case.argv),
        tuple((name, as_lines(text)) for name, text in case.files.items()),
    )
