"""Wraps an exercise's `check` function into a solution that the sandbox can run."""

from grader.exercise.load import check_parameters
from grader.exercise.model import CHECK_NAMES
from grader.exercise.signature import Definition
from grader.snippet import Code, Snippet
from grader.suite.model import Checker

_VERDICT = "__verdict__"


def wrap_check(check: Code, main: Definition | None) -> Checker:
    """It has the exercise's signature, so a check's own call gives it the arguments. The rest is on stdin."""
    wanted = check_parameters(check)
    text = f"""{check.text}
def {_VERDICT}(**arguments):
    known = __import__('marshal').loads(bytes.fromhex(input())) | arguments
    return bool(check(*(known[name] for name in {wanted})))
"""
    if main and not main.is_variable and set(wanted) - set(CHECK_NAMES):
        text += f"{main.header}\n    return {_VERDICT}(**locals())\n"
        return Checker(Snippet(text, check.file, check.line), main.name, True, "figures" in wanted)
    return Checker(Snippet(text, check.file, check.line), _VERDICT, False, "figures" in wanted)
