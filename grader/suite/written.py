"""Holds the outcomes that a teacher wrote down against the reference."""

from collections.abc import Iterator

from grader.errors import Problem
from grader.exercise.model import Case, Exercise
from grader.outcome import screen
from grader.outcome.compare import same_screen, same_text
from grader.outcome.model import Call, Outcome, Tagged
from grader.outcome.rules import Rules
from grader.outcome.values import kind, show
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
    calls = [
        Call(f"({case.returns.text}\n)", value_limit=check.call.value_limit)
        for case, check, _ in cases
        if case.returns
    ]
    values = iter(reference.run(exercise.reference, "the reference", calls))
    for case, check, rules in cases:
        expected = check.expected
        raised = expected.raised.name if expected.raised else "SystemExit" if expected.exit_status else None
        does = f"raises {raised}" if raised else f"returns {show(expected.value)}"
        fix = "correct one of them, or leave the outcome out"
        if case.raises and raised != case.raises.text:
            yield case.raises.problem(f"`raises` says {case.raises.text}, but the reference {does}; {fix}")
        if case.returns and (written := next(values)).raised:
            yield case.returns.problem(
                f'`returns` is Python, and {written.raised.message}; text needs "quotes"'
            )
        elif case.returns and oracle.wrong(suite, [check], [_with_value(expected, written)], rules):
            yield case.returns.problem(
                f"`returns` says {show(written.value)}, but the reference {does}; {fix}"
            )
        if case.exits is not None and case.exits != expected.exit_status:
            message = f"`exits` says {case.exits}, but the reference exits with {expected.exit_status}; {fix}"
            yield (case.matches or case.prints or case.stdin or exercise.reference).problem(message)
        if case.matches and not same_screen(expected, expected, check.under(rules)):
            shows = screen.everything(expected)[:300]
            yield case.matches.problem(f"`matches` is not found in the reference's {shows!r}; {fix}")
        if case.prints and _prints_otherwise(suite, check, case.prints.text, rules, oracle):
            printed = screen.required(expected)[:300]
            yield case.prints.problem(f"`prints` differs from the reference's {printed!r}; {fix}")
        for name, text in case.writes.items():
            if name not in expected.written:
                yield text.problem(f"the reference does not write `{name}`; {fix}")
            elif not same_text(expected.written[name], text.text, rules):
                yield text.problem(
                    f"the reference writes {expected.written[name][:300]!r} to `{name}`; {fix}"
                )


def _prints_otherwise(suite: Suite, check: Check, text: str, rules: Rules, oracle: Oracle) -> bool:
    """The teacher may leave the exit message out."""
    if same_text(check.expected.printed, text, rules):
        return False
    return bool(oracle.wrong(suite, [check], [check.expected._replace(printed=text, asides=())], rules))


def _with_value(expected: Outcome, written: Outcome) -> Outcome:
    value = written.value
    if isinstance(value, Tagged) and (kind(expected.value), value.kind) == ("iterator", "list"):
        value = Tagged("iterator", value.items)  # a generator has no literal of its own
    return expected._replace(value=value, raised=None)
