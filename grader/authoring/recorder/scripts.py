"""Sorts the steps of a test into cases. Steps that share no variable do not share a script."""

import ast
import builtins
import re
from dataclasses import replace

from .model import Case, Step
from .terms import VARIABLE


def cases_of(steps: list[Step], taken: set[str]) -> list[Case]:
    """`taken` holds the names that no variable may hide."""
    cases = []
    for group in _groups(steps):
        if all(step.is_literal or (step.is_set_up and not step.is_checked) for step in group):
            continue
        script = _inline(_catch_where_needed(group))
        for end, step in enumerate(script, 1):
            # An exception must be named by some case, and only a last step can do that.
            if step.raises or end == len(script):
                cases.append(_case(script[:end], taken))
    return cases


def _variables(text: str) -> list[str]:
    return [match[0] for match in VARIABLE.finditer(text)]


def _groups(steps: list[Step]) -> list[list[Step]]:
    groups: dict[int, list[int]] = {}
    group_of: dict[str, int] = {}
    for index, step in enumerate(steps):
        variables = _variables(f"{step.code} {step.ties} {step.error}")
        joined = {group_of[variable] for variable in variables if variable in group_of}
        groups[index] = sorted([index, *(member for key in joined for member in groups.pop(key))])
        if joined:
            variables += [variable for variable, key in group_of.items() if key in joined]
        group_of |= dict.fromkeys(variables, index)
    return [[steps[index] for index in group] for group in sorted(groups.values())]


def _catch_where_needed(steps: list[Step]) -> list[Step]:
    """A script goes on after an expression that raises, but only `try` keeps the exception."""
    used = {variable for step in steps for variable in _variables(step.code)}
    script = []
    for step in steps:
        is_expression = isinstance(ast.parse(step.code).body[0], ast.Expr)
        goes_on = step is steps[-1] or (is_expression and step.raises != "SystemExit")
        if step.raises and (step.error in used or not goes_on):
            script.append(replace(step, code=step.catching, raises=None))
            if step.error not in used:
                script.append(Step(f"{step.error} is not None", True, returns="True"))
        else:
            script.append(step)
    return script


def _inline(steps: list[Step]) -> list[Step]:
    """`xs = [1]`, `result = f(xs)` and `result` become `f([1])`."""
    script = list(steps)
    for index in reversed(range(len(script) - 1)):
        step = script[index]
        variable, _, value = step.code.partition(" = ")
        if not VARIABLE.fullmatch(variable) or re.match(rf"{VARIABLE.pattern} = ", value):
            continue
        users = [at for at in range(index + 1, len(script)) if variable in _variables(script[at].code)]
        if len(users) != 1 or _variables(script[users[0]].code).count(variable) != 1:
            continue
        user = script[users[0]]
        is_repeated = re.search(r"\b(for|lambda)\b", user.code)
        is_result = users[0] == index + 1 and re.fullmatch(rf"(\w+\()?{variable}\)?", user.code)
        if is_result or (step.is_literal and not is_repeated):
            script[users[0]] = replace(
                user,
                code=re.sub(rf"\b{variable}\b", f"({value})".replace("\\", r"\\"), user.code),
                stdin=step.stdin + user.stdin,
                prints=user.prints if step.prints is None else step.prints + (user.prints or ""),
            )
            del script[index]
    return script


def _case(script: list[Step], taken: set[str]) -> Case:
    last = script[-1]
    lines = [step.code for step in script]
    if not last.is_checked and isinstance(ast.parse(last.code).body[-1], ast.Expr):
        lines[-1] = f"_ = {last.code}"  # It only has to run.
    code = "\n".join(lines)
    words = {*taken, *dir(builtins), *re.findall(r"\w+", code)}
    for variable, name in {match[0]: match[1] for match in VARIABLE.finditer(code)}.items():
        candidates = (f"{name}{number if number > 1 else ''}" for number in range(1, len(words) + 2))
        free = next(candidate for candidate in candidates if candidate not in words)
        words.add(free)
        code = re.sub(rf"\b{variable}\b", free, code)
    printed = [step.prints for step in script if step.prints is not None]
    return Case(
        call=ast.unparse(ast.parse(code)),
        stdin="".join(step.stdin for step in script) or None,
        returns=last.returns,
        raises=last.raises,
        prints="".join(printed) if printed else None,
    )
