"""Says which outcomes are wrong: by the rules, or by the exercise's own `check` function."""

import marshal
from collections.abc import Sequence
from itertools import compress, count
from operator import attrgetter, ne

from msgspec import structs

from grader.config import Limits
from grader.errors import AuthoringError
from grader.exercise.model import CHECK_NAMES
from grader.outcome.compare import Aspect, Rules, difference
from grader.outcome.values import to_python
from grader.sandbox.inside.wire import Call
from grader.sandbox.process import Stopped
from grader.sandbox.program import Program, Unloadable
from grader.sandbox.protocol import Outcome, Tagged
from grader.sandbox.servers import Sandbox
from grader.suite.model import Check, Checker, Suite

_TEACHERS_FAULTS = {"NameError", "ImportError"}  # any other exception is the answer to a malformed result


class Oracle:
    def __init__(self, sandbox: Sandbox, limits: Limits) -> None:
        self._sandbox = sandbox
        self._limits = limits

    def wrong(
        self, suite: Suite, checks: Sequence[Check], outcomes: Sequence[Outcome], rules: Rules
    ) -> dict[int, Aspect]:
        """By position in `checks`. Must not be called while a process is running."""
        unequal = compress(count(), map(ne, outcomes, map(attrgetter("expected"), checks)))
        wrong: dict[int, Aspect] = {
            i: aspect for i in unequal if (aspect := differs(checks[i], outcomes[i], rules))
        }
        if suite.checker:
            rest = rules._replace(value=False, printed=False)
            doubtful = [index for index in wrong if not checks[index].expected.raised]
            doubtful = [index for index in doubtful if not differs(checks[index], outcomes[index], rest)]
            verdicts = self.approves(suite, [checks[i] for i in doubtful], [outcomes[i] for i in doubtful])
            for index, approved in zip(doubtful, verdicts, strict=True):
                if approved:
                    del wrong[index]
        return wrong

    def approves(self, suite: Suite, checks: Sequence[Check], outcomes: Sequence[Outcome]) -> list[bool]:
        checker = suite.checker
        if not checker or not checks:
            return []
        calls = [_call(checker, check, outcome) for check, outcome in zip(checks, outcomes, strict=True)]
        program = Program(self._sandbox, self._limits, [(1, checker.code.text)])
        setting = structs.replace(suite.setting, names=checker.names)
        try:
            verdicts = program.run(setting, self._limits.author_seconds, calls)
        except (Stopped, Unloadable):
            raise AuthoringError(
                [checker.code.problem("`check` did not finish; make it end on any result")]
            ) from None
        for verdict in verdicts:
            if (raised := verdict.raised) and _TEACHERS_FAULTS & set(raised.classes):
                message = f"`check` raised {raised.name}: {raised.message}; correct it"
                raise AuthoringError([checker.code.problem(message, raised.line)])
        return [verdict.value == Tagged("bool", text="True") for verdict in verdicts]


def differs(check: Check, outcome: Outcome, rules: Rules) -> Aspect | None:
    return difference(check.expected, outcome, rules._replace(value=False) if check.any_value else rules)


def _call(checker: Checker, check: Check, outcome: Outcome) -> Call:
    code, room, world = check.call
    stdin, argv, files = world or ("", (), {})
    try:
        values = (to_python(outcome.value), to_python(check.expected.value), outcome.printed, stdin)
        known = marshal.dumps(dict(zip(CHECK_NAMES, values, strict=True))).hex()
    except (TypeError, ValueError, OverflowError, RecursionError):
        known = ""  # no plain value, which the wrapper fails on
    return checker.call or code, room, (known, argv, files)
