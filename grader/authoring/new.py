"""Writes exercise files to start from."""

import ast
import doctest
import keyword
import re
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from grader import files
from grader.authoring.record import read_python
from grader.authoring.schema import exercise_schema
from grader.config import Limits
from grader.errors import AuthoringError, InputError
from grader.excerpt import lines_of, needed
from grader.exercise.folder import ExerciseFile
from grader.exercise.load import load_exercise
from grader.exercise.model import Settings
from grader.sandbox.linux.sandbox import Sandbox
from grader.suite.build import build_suite
from grader.suite.calls import arguments
from grader.suite.type_hints import strategy_for
from grader.suite.worker import draw_inputs

Definition = ast.FunctionDef | ast.ClassDef

_SCHEMA = "exercise.schema.json"
_FIRST_LINE = f"# yaml-language-server: $schema={_SCHEMA}\n"
_TRIAL_SECONDS = 2
# A hint does not say that a list is never empty or a number never negative. The first that works is kept.
_NOT_EMPTY = (
    r"\b(lists|sets|dictionaries)\((.*)\)$|^text\(\)$",
    lambda m: f"{m[0][:-1]}{', ' if m[1] else ''}min_size=1)",
)
NARROWINGS: list[list[tuple[str, Any]]] = [
    [],
    [_NOT_EMPTY],
    [_NOT_EMPTY, (r"\(-100, 100\)", "(0, 100)")],
    [_NOT_EMPTY, (r"\(-100, 100\)", "(1, 100)")],
    [_NOT_EMPTY, (r"\(-100, 100\)", "(1, 15)")],
]


def from_template(path: Path) -> Path:
    name = path.name.removesuffix(".yaml")
    if name.lower() in ("", "assignment", "config") or name.startswith("."):
        raise InputError(f"an exercise cannot be called {name!r}; choose another name")
    function = re.sub(r"\W+", "_", name)
    function = (
        function if function.isidentifier() and not keyword.iskeyword(function) else f"opgave_{function}"
    )
    template = (files.BUNDLED / "templates" / "new_exercise.yaml").read_text("utf-8")
    (written,) = write_exercises(path.parent, {name: template.replace("FUNCTION", function)})
    return written


def from_solution(solution: Path, folder: Path, progress: Callable[[str], object]) -> list[Path]:
    source, tree = read_python(solution)
    body = tree.body
    functions = functions_in(tree)
    texts = {}
    with Sandbox(confined=False) as sandbox:  # the teacher's own code
        for function in functions:
            drafts = list(dict.fromkeys(Draft(function, body, source).text(n) for n in NARROWINGS))
            working = next((draft for draft in drafts if not build_problem(draft, sandbox)), None)
            if working is None:
                progress(
                    f"{function.name}: could not work out which inputs are valid; write its `given` yourself"
                )
            texts[function.name] = working or drafts[0]
    return write_exercises(folder, texts)


def functions_in(tree: ast.Module) -> list[ast.FunctionDef]:
    """Those that students could be asked for."""
    return [s for s in tree.body if isinstance(s, ast.FunctionDef) and s.name != "main" and s.name[0] != "_"]


def write_exercises(folder: Path, texts: dict[str, str]) -> list[Path]:
    paths = [folder / f"{name}.yaml" for name in texts]
    if taken := [path for path in paths if path.exists()]:
        raise InputError(f"{taken[0]} already exists; move it, or choose another folder with --exercises")
    for path, text in zip(paths, texts.values(), strict=True):
        files.write(path, _FIRST_LINE + text)
    if not (folder / _SCHEMA).exists():
        files.write(folder / _SCHEMA, exercise_schema())
    return paths


def build_problem(
    text: str, sandbox: Sandbox, seconds: float | None = _TRIAL_SECONDS, folder: Path = Path()
) -> str:
    """The first reason why this exercise does not build, or nothing. `seconds` replaces the usual limit."""
    limits = Limits(author_seconds=seconds) if seconds else Limits()
    try:
        exercise = load_exercise(ExerciseFile("draft", Path("draft"), text.encode(), Settings()))
        drawn = draw_inputs(exercise, 0, Limits().author_seconds, folder.resolve())
        build_suite("draft", exercise, drawn, sandbox, limits, folder.resolve())
    except AuthoringError as error:
        return error.problems[0].message
    return ""


class Draft:
    """The exercise for one function or class. Students must define the `others` as well."""

    def __init__(
        self,
        function: Definition,
        body: list[ast.stmt],
        source: str,
        others: Sequence[Definition] = (),
        with_examples: bool = True,
    ) -> None:
        self._function = function
        self._asked = [function, *others]
        self._parameters = function.args.args if isinstance(function, ast.FunctionDef) else []
        self._needed = needed([*self._asked], body)
        self._lines = source.split("\n")
        try:
            self._docstring = doctest.DocTestParser().parse(ast.get_docstring(function) or "")
        except ValueError as error:
            raise InputError(f"cannot read the doctest of {function.name}: {error}") from None
        self._doctests = [
            part for part in self._docstring if with_examples and isinstance(part, doctest.Example)
        ]

    def text(self, narrowing: list[tuple[str, Any]]) -> str:
        lines = [*self.heading(in_place=self._works_in_place()), "tests:", *self.drawn_test(narrowing)]
        return "\n".join(lines) + "\n"

    def heading(self, prelude: str = "", packages: Iterable[str] = (), in_place: bool = False) -> list[str]:
        """The lines before `tests`."""
        function = self._function
        packages = sorted({*packages, *self._packages()})
        prose = re.sub(
            r"\n{3,}", "\n\n", "".join(part for part in self._docstring if isinstance(part, str))
        ).strip()
        lines = [entry("title", function.name.replace("_", " ").capitalize())]
        lines += [entry("signature", "\n".join(map(_signature, self._asked)))]
        lines += [entry("description", prose)] if prose else []
        lines += [f"packages: [{', '.join(packages)}]"] if packages else []
        lines += ["figure: [data]"] if self._plots() else []
        lines += [entry("prelude", prelude)] if prelude else []
        lines += ["arguments: changed"] if in_place else []
        lines += [entry("reference", "\n\n".join(map(self._source, self._needed)))]
        lines += ["examples:", *examples] if (examples := list(self._examples())) else []
        return lines

    def has_inputs_to_draw(self) -> bool:
        """Whether the function says what it takes, and gives something to compare."""
        is_known = bool(self._doctests) or all(parameter.annotation for parameter in self._parameters)
        return bool(self._parameters) and is_known and not self._works_in_place()

    def drawn_test(self, narrowing: list[tuple[str, Any]]) -> list[str]:
        lines = ["  - name: Willekeurige invoer"]
        if given := [entry(name, strategy, 6) for name, strategy in self._given(narrowing)]:
            lines += ["    given:", *given]
        return lines

    def _source(self, statement: ast.stmt) -> str:
        """As it was written, less the docstring, which has become the description."""
        numbers = set(lines_of(statement))
        if statement is self._function and ast.get_docstring(self._function) and self._function.body[1:]:
            docstring = self._function.body[0]
            numbers -= set(lines_of(docstring))
        return "\n".join(self._lines[number - 1] for number in sorted(numbers))

    def _packages(self) -> list[str]:
        nodes = [node for statement in self._needed for node in ast.walk(statement)]
        modules = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
        modules += [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
        return sorted({module.partition(".")[0] for module in modules} - sys.stdlib_module_names - {""})

    def prints(self) -> bool:
        return any(isinstance(node, ast.Name) and node.id == "print" for node in ast.walk(self._function))

    def _plots(self) -> bool:
        return bool({"matplotlib", "seaborn"} & set(self._packages()))

    def _works_in_place(self) -> bool:
        """With no result and nothing printed, the arguments are all there is to check."""
        results = (ast.Return, ast.Yield, ast.YieldFrom)
        gives = any(isinstance(node, results) and node.value for node in ast.walk(self._function))
        return bool(self._parameters) and not (gives or self.prints() or self._plots())

    def _examples(self) -> Iterator[str]:
        before: list[str] = []
        for test in self._doctests:
            if not test.want and (before or not test.source.startswith(f"{self._function.name}(")):
                before.append(test.source.strip())
                continue
            yield "  - " + entry("call", "\n".join([*before, test.source.strip()]), 4).lstrip()
            if test.exc_msg:
                yield entry("raises", test.exc_msg.partition(":")[0].strip().rpartition(".")[2], 4)
            elif self.prints():
                yield entry("prints", test.want.replace("<BLANKLINE>", "").rstrip(), 4)
            elif _is_literal(test.want):
                yield entry("returns", test.want.strip(), 4)

    def _given(self, narrowing: list[tuple[str, Any]]) -> Iterator[tuple[str, str]]:
        samples = [values for test in self._doctests if (values := arguments(test.source))]
        for index, parameter in enumerate(self._parameters):
            seen = [values[index] for values in samples if index < len(values)]
            hint = ast.unparse(parameter.annotation) if parameter.annotation else _hint_of(seen)
            with suppress(ValueError):
                strategy = strategy_for(hint)
                for pattern, replacement in narrowing:
                    strategy = re.sub(pattern, replacement, strategy)
                yield parameter.arg, strategy


def _signature(definition: Definition) -> str:
    if isinstance(definition, ast.ClassDef):
        return f"class {definition.name}"
    returns = f" -> {ast.unparse(definition.returns)}" if definition.returns else ""
    return f"{definition.name}({ast.unparse(definition.args)}){returns}"


def _hint_of(values: list[Any]) -> str:
    kinds = {type(value) for value in values} or {int}
    kind = float if float in kinds else min(kinds, key=lambda kind: kind.__name__)
    values = [value for value in values if type(value) is kind]
    if kind is dict:
        return (
            "dict"
            + _hint_of([item for value in values for item in value.items()] or [(0, 0)])[len("tuple") :]
        )
    if kind is tuple:
        columns = [_hint_of(list(column)) for column in zip(*values, strict=False)]
        return f"tuple[{', '.join(columns) or 'int, ...'}]"
    if kind in (list, set):
        return f"{kind.__name__}[{_hint_of([item for value in values for item in value])}]"
    return "None" if kind is type(None) else kind.__name__


def _is_literal(text: str) -> bool:
    with suppress(ValueError, SyntaxError):
        ast.literal_eval(text.strip())
        return "..." not in text
    return False


def entry(key: str, text: str, indent: int = 0) -> str:
    """On one line where YAML would leave it as it is, and as a block otherwise."""
    margin = " " * indent
    if (
        re.fullmatch(r"[\w(-][^\n#]*(?<![: ])|\[[-\d., \[\]()]*\]", text)
        and ": " not in text
        and text[:2] != "- "
    ):
        return f"{margin}{key}: {text}"
    header = "|2" if text.lstrip("\n")[:1] == " " else "|"
    return f"{margin}{key}: {header}\n{textwrap.indent(text, margin + '  ')}"
