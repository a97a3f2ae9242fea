"""Says which variables are wrong. Their right values stay hidden, since those could be pasted back."""

from grader.judge.result import Cause
from grader.judge.suite_run import SuiteRun
from grader.outcome.compare import same
from grader.outcome.frames import frame_of
from grader.outcome.model import Call, Value
from grader.outcome.plots import mismatch
from grader.outcome.rules import Rules
from grader.outcome.values import kind, show

_KINDS_TO_NAME = {"number", "str", "bool", "list", "set", "dict", "array", "series", "frame"}


def causes(run: SuiteRun, first: int | None) -> list[Cause]:
    """The one about the `first` failure, which the report shows, goes first."""
    suite = run.suite
    plain = {  # by its code, each check on the exercise's own data
        check.call.code: index
        for index, check in enumerate(suite.checks)
        if index in run.outcomes and check.call.world == Call()
    }
    wrong = [
        name
        for name in suite.setting.variables
        if (index := plain.get(name)) is not None and run.failures.get(index) == "value"
        if suite.checks[index].hidden
    ]
    found = [Cause("wrong-variable", details={"names": " ".join(wrong)})] if wrong else []
    for name in () if suite.checker else wrong:
        expected, actual = kind(suite.expected[plain[name]].value), kind(run.outcomes[plain[name]].value)
        if expected != actual and expected in _KINDS_TO_NAME and actual != "cut":
            found.append(Cause("variable-type", details={"name": name, "expected": expected}))
        elif how := _of_frames(
            suite.expected[plain[name]].value, run.outcomes[plain[name]].value, suite.rules
        ):
            found.append(Cause("variable-table", details={"name": name, **how}))
    for name in suite.setting.variables:
        if (
            (index := plain.get(name)) is not None
            and run.failures.get(index) == "figure"
            and suite.checks[index].hidden
        ):
            off = mismatch(suite.expected[index].plots, run.outcomes[index].plots, suite.rules)
            found += [Cause("wrong-plot", details={"part": off.part})] if off and not suite.checker else []
            break
    unchanged: dict[str, bool] = {}
    for index, outcome in run.outcomes.items():
        check = suite.checks[index]
        own = plain.get(check.call.code)
        if own is not None and own not in run.failures and index in run.failures and len(check.needs) == 1:
            is_same = (
                not outcome.raised and outcome.value == run.outcomes[own].value and not check.call.random
            )
            unchanged[check.needs[0]] = (
                unchanged.get(check.needs[0], True) and is_same and run.failures[index] == "value"
            )
    if typed_in := [name for name in suite.setting.variables if unchanged.get(name)]:
        is_shown = first is not None and set(suite.checks[first].needs) <= set(typed_in)
        found.insert(
            0 if is_shown else len(found), Cause("same-on-other-data", details={"names": " ".join(typed_in)})
        )
    return found


def _of_frames(expected: Value, actual: Value, rules: Rules) -> dict[str, str] | None:
    """How a table is off. Of the right one, this gives only the names of its columns."""
    wanted, got = frame_of(expected), frame_of(actual)
    if not (wanted and got):
        return None
    if set(wanted.columns) != set(got.columns) or (wanted.columns != got.columns and not rules.any_order):
        return {"how": "columns", "columns": ", ".join(show(name, 100) for name in wanted.columns[:20])}
    if len(wanted.rows) != len(got.rows):
        return {"how": "more" if len(got.rows) > len(wanted.rows) else "fewer"}
    if wanted.rows == got.rows:
        return {"how": "labels"}
    return {"how": "order"} if same(expected, actual, rules._replace(any_order=True)) else None
