"""Wraps an exercise's `check` function into a solution that the sandbox can run."""

import ast

from grader.exercise.model import CHECK_NAMES
from grader.exercise.signature import Definition
from grader.snippet import Code, Snippet
from grader.suite.model import Checker

_VERDICT = "__verdict__"


def wrap_check(check: Code, main: Definition | None) -> Checker:
    """It has the exercise's signature, so a check's own call gives it the arguments. The rest is on stdin."""
    function = [s for s in check.tree().body if isinstance(s, ast.FunctionDef) and s.name == "check"][-1]
    wanted = [parameter.arg for parameter in function.args.args]
    text = f"""{check.text}
def {_VERDICT}(**arguments):
    known = __import__('marshal').loads(bytes.fromhex(input())) | arguments
    return bool(check(*(known[name] for name in {wanted})))
"""
    if main and set(wanted) - set(CHECK_NAMES):
        text += f"{main.header}\n    return {_VERDICT}(**locals())\n"
        return Checker(Snippet(text, check.file, check.line), main.name, takes_arguments=True)
    return Checker(Snippet(text, check.file, check.line), _VERDICT, takes_arguments=False)
