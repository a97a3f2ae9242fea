"""Says which variables are wrong. Their right values stay hidden, since those could be pasted back."""

from grader.judge.result import Cause
from grader.judge.suite_run import SuiteRun
from grader.outcome.model import Call
from grader.outcome.values import kind

_KINDS_TO_NAME = {"number", "str", "bool", "list", "set", "dict", "array", "series", "frame"}


def causes(run: SuiteRun) -> list[Cause]:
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
        found.append(Cause("same-on-other-data", details={"names": " ".join(typed_in)}))
    return found
