"""The page that tells students what to make."""

import ast
import re
from pathlib import PurePosixPath
from typing import Any

from grader.config import Language
from grader.exercise.load import load_exercise
from grader.exercise.model import Case, Exercise, in_language
from grader.exercise.signature import Definition, definitions
from grader.judge.drawings import drawing
from grader.judge.score import total
from grader.outcome import screen
from grader.outcome.model import Tagged
from grader.outcome.values import show
from grader.report.pages import Writer
from grader.suite.assignment import Assignment
from grader.suite.model import Check, Suite

_KINDS_OF_METHOD = ("property", "setter", "staticmethod", "classmethod")


def file_of(suite: Suite, assignment: Assignment) -> str:
    """Functions and variables can share a file, but each program needs its own."""
    if suite.file or suite.setting.kind == "program":
        return PurePosixPath(suite.file or f"{suite.id}.py").name
    has_variables = any(each.setting.variables for each in assignment.suites if not each.file)
    return PurePosixPath(assignment.name).name + (".ipynb" if has_variables else ".py")


def statement_page(assignment: Assignment, language: Language) -> str:
    return Writer(language, "html").page("handout/page.j2", **statement_context(assignment, language))


def statement_context(assignment: Assignment, language: Language) -> dict[str, Any]:
    """For `templates/handout/statement.j2`."""
    written = {file.id: load_exercise(file) for file in assignment.files}
    exercises = [
        {
            "suite": suite,
            "title": in_language(suite.title, language),
            "description": in_language(suite.description, language),
            "points": total(test.points for test in suite.tests),
            "file": file_of(suite, assignment),
            "classes": (_tested_module if suite.student_tests else _classes)(written[suite.id], suite),
            "examples": [
                _example(suite, case, [suite.checks[index] for index in steps])
                for case, steps in zip(written[suite.id].examples, suite.examples, strict=True)
            ],
            "unchanged": suite.rules.arguments and not any(c.expected.changed for c in suite.checks),
        }
        for suite in assignment.suites
    ]
    extra = Writer(language, "html").statement_addition(assignment)
    return {"title": in_language(assignment.title, language), "exercises": exercises, "extra": extra}


def _classes(exercise: Exercise, suite: Suite) -> list[str]:
    """An outline of each class that students write, since its header names no parameters."""
    wanted = [definition for definition in definitions(exercise.signature) if definition.is_class]
    if not wanted:
        return []
    used = {name for call in suite.calls for name in re.findall(r"\.(\w+)", call.code)}
    models = {node.name: node for node in exercise.reference.tree().body if isinstance(node, ast.ClassDef)}
    return [_outline(definition, models.get(definition.name), used) for definition in wanted]


def _tested_module(exercise: Exercise, suite: Suite) -> list[str]:
    """An outline of all that a student's tests can import, without the code."""
    nodes = {getattr(node, "name", ""): node for node in exercise.reference.tree().body}
    outlines = []
    for member in suite.student_tests.interface if suite.student_tests else ():
        node = nodes.get(member.name)
        if isinstance(node, ast.FunctionDef):
            outlines.append(f"def {node.name}({ast.unparse(node.args)}): ...")
        elif isinstance(node, ast.ClassDef):
            functions = [each for each in node.body if isinstance(each, ast.FunctionDef)]
            methods = "".join(_method(each) for each in functions if not re.match("_(?!_.+__$)", each.name))
            outlines.append(f"class {node.name}:\n{methods or '    ...'}".rstrip())
        else:
            outlines.append(f"{member.name} = ...")
    return outlines


def _outline(definition: Definition, model: ast.ClassDef | None, used: set[str]) -> str:
    """The signature has the last word. Of the reference, it shows only the methods that the checks call."""
    methods = {"__init__": ""}  # The constructor comes first.
    for node in model.body if model else ():
        if isinstance(node, ast.FunctionDef) and (node.name == "__init__" or node.name in used):
            methods.setdefault(node.name, "")
            methods[node.name] += _method(node)  # A property's setter has the name of its getter.
    header = definition.header
    parameters = ast.unparse(definition.stub.args)
    if model and model.bases and parameters == ", ".join(map(ast.unparse, model.bases)):
        header = f"class {definition.name}({parameters}):"
    elif parameters:
        methods["__init__"] = f"    def __init__(self, {parameters.removeprefix('self, ')}): ...\n"
    for node in definition.stub.body:
        if isinstance(node, ast.FunctionDef):
            methods[node.name] = _method(node)
    return f"{header}\n{''.join(methods.values()) or '    ...'}".rstrip()


def _method(node: ast.FunctionDef) -> str:
    """Of its decorators, only those that change how it is called. Others may give the solution away."""
    decorators = [ast.unparse(decorator) for decorator in node.decorator_list]
    lines = [f"@{name}" for name in decorators if name.rpartition(".")[2] in _KINDS_OF_METHOD]
    lines.append(f"def {node.name}({ast.unparse(node.args)}): ...")
    return "".join(f"    {line}\n" for line in lines)


def _example(suite: Suite, case: Case, steps: list[Check]) -> dict[str, Any]:
    """An outcome that the teacher wrote is shown as written. The others come from the reference."""
    *earlier, last = steps
    expected, rules = last.expected, last.under(suite.rules)
    lines, shown = [], ""
    for step in earlier:
        outcome = step.expected.raised.name if step.expected.raised else show(step.expected.value)
        silent = step.any_value and not step.expected.raised
        lines.append(step.call.code.removeprefix(shown).strip() + ("" if silent else f"  # {outcome}"))
        shown = step.call.code
    after = expected.arguments.items if expected.changed and isinstance(expected.arguments, Tagged) else ()
    returns_nothing = expected.value is None and (
        rules.printed or expected.written or after or expected.plots
    )
    returns = None if expected.raised or returns_nothing or last.any_value else show(expected.value, 2000)
    prints = screen.required(expected) if rules.printed else ""
    return {
        "call": "\n".join([*lines, last.call.code.removeprefix(shown).strip()]),
        "after": None,
        "stdin": last.call.stdin,
        "argv": last.call.argv,
        "files": dict(last.call.files),
        "data": {file.name: file.source for file in last.call.data},
        "random": [draw.value for draw in last.call.random],
        "of_variables": suite.setting.kind == "variables",
        "drawings": [drawing(plot) for plot in expected.plots[:4]],
        "exits": case.exits,
        "waits": case.waits,
        "raises": case.raises.text if case.raises else expected.raised and expected.raised.name,
        "returns": case.returns.text if case.returns else returns,
        "prints": case.prints.text if case.prints else prints,
        "written": expected.written | {name: text.text for name, text in case.writes.items()},
        "arguments": ", ".join(map(show, after)),
    }
