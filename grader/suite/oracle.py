"""Says which outcomes are wrong: by the rules, or by the exercise's own `check` function."""

import marshal
from collections.abc import Sequence
from contextlib import closing

from grader.config import Limits
from grader.errors import AuthoringError
from grader.exercise.model import CHECK_NAMES
from grader.outcome import screen
from grader.outcome.compare import Aspect, difference
from grader.outcome.model import Call, Outcome, Plot, Tagged
from grader.outcome.rules import Rules
from grader.outcome.values import to_python
from grader.sandbox.backend import Backend
from grader.sandbox.job import Job, Stopped, Unloadable
from grader.sandbox.solution import Solution
from grader.suite.model import Check, Checker, Suite

_TEACHERS_FAULTS = {"NameError", "ImportError"}  # any other exception is the answer to a malformed result


class Oracle:
    def __init__(self, sandbox: Backend, limits: Limits) -> None:
        self._sandbox = sandbox
        self._limits = limits

    def wrong(
        self, suite: Suite, checks: Sequence[Check], outcomes: Sequence[Outcome], rules: Rules
    ) -> dict[int, Aspect]:
        """By position in `checks`."""
        wrong: dict[int, Aspect] = {}
        for position, (check, outcome) in enumerate(zip(checks, outcomes, strict=True)):
            if outcome != check.expected and (aspect := differs(check, outcome, rules)):
                wrong[position] = aspect
        if not suite.checker:
            return wrong
        judged = [position for position in wrong if is_for_the_checker(checks[position])]
        aspects = ("value", "printed", "figure") if suite.checker.takes_figures else ("value", "printed")
        others = rules._replace(
            value=False, printed=False, figure=() if "figure" in aspects else rules.figure
        )
        judged = [position for position in judged if wrong[position] in aspects]
        verdicts = self.approves(suite, [checks[at] for at in judged], [outcomes[at] for at in judged])
        for position, approved in zip(judged, verdicts, strict=True):
            check, outcome = checks[position], outcomes[position]
            if not approved:
                # Where the reference only prints, the screen is what `check` is about.
                if (
                    check.expected.value is None
                    and differs(check, outcome, rules._replace(value=False)) == "printed"
                ):
                    wrong[position] = "printed"
            elif aspect := difference(check.expected, outcome, check.under(others)._replace(printed=False)):
                wrong[position] = aspect
            else:
                del wrong[position]
        return wrong

    def approves(self, suite: Suite, checks: Sequence[Check], outcomes: Sequence[Outcome]) -> list[bool]:
        """Where prompts leave several ways to read the screen, one that is approved is enough."""
        checker = suite.checker
        if not checker or not checks:
            return []
        questions = [
            (position, _call(checker, check, outcome, printed))
            for position, (check, outcome) in enumerate(zip(checks, outcomes, strict=True))
            for printed in screen.readings(outcome, is_expected=False)
        ]
        setting = suite.setting._replace(
            kind="functions", names=(checker.name,), variables=(), only_reads=False
        )
        solution = Solution.of_text(self._sandbox, suite.limits, checker.code.text)
        try:
            with closing(solution):
                done = solution.run(
                    setting, Job([call for _, call in questions], self._limits.author_seconds)
                )
        except (Stopped, Unloadable):
            raise AuthoringError(
                [checker.code.problem("`check` did not finish; make it end on any result")]
            ) from None
        approved = [False] * len(checks)
        for (position, _), verdict in zip(questions, done.outcomes.each(), strict=True):
            if (raised := verdict.raised) and _TEACHERS_FAULTS & set(raised.classes):
                message = f"`check` raised {raised.name}: {raised.message}; correct it"
                raise AuthoringError([checker.code.problem(message, raised.line)])
            approved[position] |= verdict.value == Tagged("bool", text="True")
        return approved


def is_for_the_checker(check: Check) -> bool:
    return not (check.expected.raised or check.expected.exit_status or check.matches)


def differs(check: Check, outcome: Outcome, rules: Rules) -> Aspect | None:
    return difference(check.expected, outcome, check.under(rules))


def _call(checker: Checker, check: Check, outcome: Outcome, printed: str) -> Call:
    try:
        results = [None if check.any_value else to_python(each.value) for each in (outcome, check.expected)]
        values = (*results, printed, check.call.stdin, [_plain(plot) for plot in outcome.plots])
        known = marshal.dumps(dict(zip(CHECK_NAMES, values, strict=True)), 2).hex()
    except (TypeError, ValueError, OverflowError, RecursionError):
        known = ""  # There is no plain value, which the wrapper fails on.
    code = check.call.code if checker.takes_arguments else f"{checker.name}()"
    return check.call._replace(code=code, stdin=known, watch_arguments=False, random=())


def _plain(plot: Plot) -> dict[str, object]:
    marks = [{"kind": mark.kind, "points": list(mark.points)} for mark in plot.marks]
    return plot._asdict() | {"marks": marks, "legend": list(plot.legend)}
