"""What a signature asks a student to define."""

import ast
import re
from typing import NamedTuple

from grader.errors import AuthoringError
from grader.snippet import Snippet


class Parameter(NamedTuple):
    name: str
    type_hint: str | None
    optional: bool
    keyword_only: bool


class Definition(NamedTuple):
    name: str
    parameters: list[Parameter]
    header: str  # the first line of a solution
    is_class: bool
    stub: ast.FunctionDef  # as written; for a class, with the parameters of its constructor
    is_variable: bool = False


def definitions(signature: Snippet | None) -> list[Definition]:
    """One for each unindented line. Drawn inputs go to the first."""
    if signature is None:
        return []
    found = []
    for text in re.split(r"\n+(?=\w)", signature.text.strip()):
        is_class = text.startswith("class ")
        head = re.sub(r"^(def|class) +|:\s*(\.\.\.|pass)?$", "", text.strip())
        if variable := re.fullmatch(r"(\w+)(?: *:[^\n]+)?", text.strip()):
            head = variable[1]
        try:
            is_bare = (is_class or variable) and "(" not in head
            (function,) = ast.parse(f"def {head}{'()' if is_bare else ''}: pass").body
        except (SyntaxError, ValueError):
            fix = "write it like `top_k(xs: list[int], k: int)`, `class Rekening(saldo)` or `gemiddelde`"
            raise AuthoringError([signature.problem(f"cannot read the signature; {fix}")]) from None
        assert isinstance(function, ast.FunctionDef)
        header = f"class {function.name}:" if is_class else f"def {head}:"
        header = f"{head} = ..." if variable else header
        parameters = _parameters(function.args)
        found.append(Definition(function.name, parameters, header, is_class, function, bool(variable)))
    return found


def _parameters(arguments: ast.arguments) -> list[Parameter]:
    positional = arguments.posonlyargs + arguments.args
    defaults = (
        [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults + arguments.kw_defaults
    )
    return [
        Parameter(
            argument.arg,
            ast.unparse(argument.annotation) if argument.annotation else None,
            optional=default is not None,
            keyword_only=argument in arguments.kwonlyargs,
        )
        for argument, default in zip(positional + arguments.kwonlyargs, defaults, strict=True)
    ]
