"""One exercise file to an Exercise, with all the checks that need no code to run."""

import ast
import re
from collections.abc import Iterator
from importlib.util import find_spec
from typing import get_args

from msgspec import structs

from grader.config import parse_yaml
from grader.errors import AuthoringError, Problem
from grader.exercise.folder import ExerciseFile
from grader.exercise.model import CHECK_NAMES, Case, Exercise, Test
from grader.exercise.rules import rule_problems
from grader.exercise.signature import Definition, definitions
from grader.exercise.student_tests import student_tests_problems
from grader.outcome.rules import FigurePart
from grader.snippet import Code

# In `given`, these go to the program instead of to a parameter.
WORLD_NAMES = ("stdin", "argv", "files", "random", "waits")


def load_exercise(file: ExerciseFile) -> Exercise:
    exercise = parse_yaml(file.data, file.path, Exercise)
    problems = (
        list(student_tests_problems(exercise, exercise.student_tests)) if exercise.student_tests else []
    )
    shared = {
        key: value for key, value in structs.asdict(file.shared).items() if getattr(exercise, key) is None
    }
    # Data adds up, so that an assignment can share a helper module.
    shared["data"] = (*(file.shared.data or ()), *(exercise.data or ()))
    if exercise.student_tests:  # A shared file is that of the other exercises.
        shared.pop("file", None)
    exercise = _with_its_variables(structs.replace(exercise, **shared))
    if exercise.check and "figures" in check_parameters(exercise.check):  # It judges any plot that differs.
        exercise = structs.replace(exercise, figure=get_args(FigurePart))
    if problems := problems or list(_problems(exercise, definitions(exercise.signature))):
        raise AuthoringError(problems)
    return exercise


def _with_its_variables(exercise: Exercise) -> Exercise:
    """If the first name is a variable, a test or case without a `call` checks every variable."""
    defined = definitions(exercise.signature)
    if not (exercise.signature and defined[0].is_variable):
        return exercise
    where = exercise.signature
    calls = [Code(each.name, where.file, where.line) for each in defined if each.is_variable]

    def spelt_out(cases: tuple[Case, ...]) -> tuple[Case, ...]:
        return tuple(
            structs.replace(case, call=call)
            for case in cases
            for call in ([case.call] if case.call else calls)
        )

    tests = []
    for test in exercise.tests:
        is_plain = test.is_drawn and not test.given  # There is nothing to draw, so this is a hidden case.
        cases = spelt_out((*test.cases, *([Case(call=test.call)] if is_plain else [])))
        plain = {"call": None, "where": None, "inputs": None} if is_plain else {}
        tests.append(structs.replace(test, cases=cases, **plain))
    return structs.replace(exercise, examples=spelt_out(exercise.examples), tests=tuple(tests))


def check_parameters(check: Code) -> list[str]:
    functions = [s for s in check.tree().body if isinstance(s, ast.FunctionDef) and s.name == "check"]
    return [parameter.arg for function in functions[-1:] for parameter in function.args.args]


def is_file_name(name: str) -> bool:
    """Of a file in the folder, or in a subfolder."""
    return bool(re.fullmatch(r"[^\\\0]{1,200}", name)) and not {"", ".", ".."} & set(name.split("/"))


def _problems(exercise: Exercise, defined: list[Definition]) -> Iterator[Problem]:
    anchor = exercise.signature or exercise.reference
    for package in exercise.packages or ():
        if package.text.lower().replace("_", "-") == "scikit-learn":
            yield package.problem("write `sklearn`: `packages` takes the name that `import` takes")
        elif not package.text.isidentifier() or find_spec(package.text) is None:
            yield package.problem(
                f"the package `{package.text}` is not installed; use the name that `import` takes, "
                "and install it with pip in the environment that grader runs in"
            )
    if exercise.student_tests:
        return
    yield from rule_problems(exercise)
    for case in exercise.cases:
        if defined and not case.call:
            known = case.returns or case.raises or case.prints or case.stdin or anchor
            yield known.problem("a case has no `call`; add one")
        yield from _case_problems(exercise, case)
    if exercise.figure and not {"matplotlib", "seaborn"} & {each.text for each in exercise.packages or ()}:
        yield anchor.problem("`figure` needs the real matplotlib; add `packages: [matplotlib]`")
    calls = [case.call for case in exercise.cases if case.call]
    calls += [test.call for test in exercise.tests if test.call]
    if not defined and calls:
        yield calls[0].problem("`call` needs a `signature` that says what students define; add one")
    elif not defined and not _runs_something(exercise.reference):
        yield anchor.problem("`signature` is missing; add it, like `signature: mediaan(getallen)`")
    else:
        for test in exercise.tests:
            yield from _drawing_problems(exercise, test, defined)
    if exercise.check:
        yield from _check_problems(exercise.check, defined, calls)


def _case_problems(exercise: Exercise, case: Case) -> Iterator[Problem]:
    for name, text in (case.files | case.writes | case.data).items():
        if not is_file_name(name):
            yield text.problem(
                f"`{name}` is not a path inside the student's folder; write it like `data/x.csv`"
            )
    if case.matches:
        try:
            re.compile(case.matches.text)
        except re.error as error:
            yield case.matches.problem(f"`matches` is no regular expression ({error}); correct it")
    anchor = case.call or exercise.reference
    if case.exits is not None and exercise.kind != "program":
        yield anchor.problem("only a program has an exit status; use `raises: SystemExit` for a function")
    if exercise.kind == "variables" and (
        case.stdin or case.waits or case.writes or case.prints or case.matches
    ):
        yield anchor.problem(
            "an exercise of variables compares values and plots; leave the screen and `writes` out"
        )


def _runs_something(program: Code) -> bool:
    silent = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
    return not all(isinstance(statement, silent) for statement in program.tree().body)


def _drawing_problems(exercise: Exercise, test: Test, defined: list[Definition]) -> Iterator[Problem]:
    anchor = exercise.anchor(test)
    parameters = [parameter.name for main in defined[:1] for parameter in main.parameters]
    texts = [snippet.text for snippet in (*test.given.values(), test.where, test.call) if snippet]
    used = {*parameters, *WORLD_NAMES, *re.findall(r"\w+", " ".join(texts))}
    for name, strategy in test.given.items():
        if not name.isidentifier():
            yield strategy.problem(f"`{name}` is not a Python name; rename it")
        elif defined and name not in used:
            fix = f"rename it to a parameter ({', '.join(parameters)}), or remove it"
            yield strategy.problem(f"nothing uses `{name}`; {fix}")
    if (
        (not defined or (defined[0].is_variable and not test.call))
        and test.given
        and not test.given.keys() & set(WORLD_NAMES)
    ):
        yield anchor.problem(
            "the program gets none of these values; add `stdin`, `argv`, `files` or `random` to `given`"
        )
    if not defined or not test.is_drawn or test.call:
        return
    if defined[0].is_class:
        yield anchor.problem("a test of a class needs `cases`, or a `call` with a script; add one")
        return
    for parameter in defined[0].parameters:
        if not (parameter.name in test.given or parameter.type_hint or parameter.optional):
            yield anchor.problem(
                f"a test has no values for `{parameter.name}`; add it to `given`, "
                f"or give it a type in `signature`, like `{parameter.name}: list[int]`"
            )


def _check_problems(check: Code, defined: list[Definition], calls: list[Code]) -> Iterator[Problem]:
    functions = [s for s in check.tree().body if isinstance(s, ast.FunctionDef) and s.name == "check"]
    if not functions:
        yield check.problem("`check` must define a function, like `def check(result, xs):`")
        return
    offered = [*CHECK_NAMES, *(parameter.name for main in defined[:1] for parameter in main.parameters)]
    for parameter in functions[-1].args.args:
        if parameter.arg not in offered:
            fix = f"choose from: {', '.join(offered)}"
            yield check.problem(f"nothing is called `{parameter.arg}`; {fix}", parameter.lineno)
    needs_arguments = any(parameter.arg not in CHECK_NAMES for parameter in functions[-1].args.args)
    for call in calls if defined and needs_arguments else ():
        match call.tree().body:
            case [ast.Expr(ast.Call(ast.Name(name)))] if name == defined[0].name:
                pass
            case _:
                yield call.problem(
                    f"`check` takes the arguments, so write a plain call of `{defined[0].name}`"
                )
