"""Holds the outcomes that a teacher wrote down against the reference."""

from collections.abc import Iterator

from msgspec import structs

from grader.errors import Problem
from grader.exercise.model import Case, Exercise
from grader.outcome.compare import Rules, same_text
from grader.outcome.values import kind, show
from grader.sandbox.protocol import Outcome, Tagged
from grader.suite.calls import compile_call
from grader.suite.model import Check, Suite
from grader.suite.oracle import Oracle
from grader.suite.reference import Reference


def disagreements(
    exercise: Exercise,
    suite: Suite,
    cases: list[tuple[Case, Check, Rules]],
    reference: Reference,
    oracle: Oracle,
) -> Iterator[Problem]:
    sources = [f"({case.returns.text}\n)" for case, _, _ in cases if case.returns]
    rooms = [check.call[1] for case, check, _ in cases if case.returns]
    calls = [(compile_call(source), room, None) for source, room in zip(sources, rooms, strict=True)]
    values = iter(reference.run(exercise.reference, "the reference", sources, calls))
    for case, check, rules in cases:
        expected = check.expected
        does = f"raises {expected.raised.name}" if expected.raised else f"returns {show(expected.value)}"
        fix = "correct one of them, or leave the outcome out"
        if case.raises and not (expected.raised and expected.raised.name == case.raises.text):
            yield case.raises.problem(f"`raises` says {case.raises.text}, but the reference {does}; {fix}")
        if case.returns and (written := next(values)).raised:
            yield case.returns.problem(
                f'`returns` is Python, and {written.raised.message}; text needs "quotes"'
            )
        elif case.returns and oracle.wrong(suite, [check], [_with_value(expected, written)], rules):
            yield case.returns.problem(
                f"`returns` says {show(written.value)}, but the reference {does}; {fix}"
            )
        if case.prints and oracle.wrong(
            suite, [check], [structs.replace(expected, printed=case.prints.text)], rules
        ):
            yield case.prints.problem(
                f"`prints` differs from the reference's {expected.printed[:300]!r}; {fix}"
            )
        for name, text in case.writes.items():
            if name not in expected.written:
                yield text.problem(f"the reference does not write `{name}`; {fix}")
            elif not same_text(expected.written[name], text.text, rules):
                yield text.problem(
                    f"the reference writes {expected.written[name][:300]!r} to `{name}`; {fix}"
                )


def _with_value(expected: Outcome, written: Outcome) -> Outcome:
    value = written.value
    if isinstance(value, Tagged) and (kind(expected.value), value.kind) == ("iterator", "list"):
        value = Tagged("iterator", value.items)  # a generator has no literal of its own
    return structs.replace(expected, value=value, raised=None)
