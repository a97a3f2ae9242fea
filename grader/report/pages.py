"""The Jinja2 side: an outline says what comes where, a wording file how it reads, a skin how it looks."""

import re
import sys
import textwrap
from collections.abc import Callable
from functools import cache as once
from functools import partial
from types import ModuleType
from typing import Any

import jinja2
from jinja2.bccache import Bucket

from grader import cache, files
from grader.config import Grading, Language
from grader.judge import score
from grader.judge.result import ExerciseResult, Result, Table
from grader.report import text
from grader.report.errors import explain
from grader.snippet import Snippet
from grader.suite.assignment import Assignment
from grader.suite.calls import arguments


class Writer:
    def __init__(self, language: Language, skin: str, colour: bool = False) -> None:
        self._environment = _environment(language, skin, colour)
        self.say: Any = self._environment.globals["say"]

    def load_now(self) -> None:
        """All that a report needs, for a process that is about to fork."""
        for template in ("report.j2", "parts.j2"):
            self._environment.get_template(template)
        text.markdown("")

    def page(self, template: str, **context: Any) -> str:
        return self._environment.get_template(template).render(context).strip() + "\n"

    def report(self, result: Result, assignment: Assignment | None, above: str = "") -> str:
        return self.page(
            "report.j2", result=result, above=above, worked_out=partial(self._worked_out, assignment)
        )

    def exercise(self, result: Result, exercise: ExerciseResult, assignment: Assignment | None) -> str:
        parts: Any = self._environment.get_template("parts.j2").module
        return str(parts.feedback(exercise, result, self._worked_out(assignment, exercise))).strip("\n")

    def fragment(self, assignment: Assignment, name: str, /, **context: Any) -> str:
        """One of the assignment's own templates, if it has that one."""
        if name not in assignment.fragments:
            return ""
        return _compiled(self._environment, assignment.fragments[name]).render(context).strip("\n")

    def working(self, assignment: Assignment, id: str, call: str) -> str:
        """How the assignment works a call out. It sees the inputs, and nothing of a student's."""
        parameters = [name for suite in assignment.suites if suite.id == id for name in suite.parameters]
        if "counterexample" not in assignment.fragments or (values := arguments(call)) is None:
            return ""
        named = dict(zip(parameters, values, strict=False))
        return self.fragment(assignment, "counterexample", **named | {"exercise": id})

    def statement_addition(self, assignment: Assignment) -> str:
        return _unless_broken("statement", lambda: self.fragment(assignment, "statement"))

    def _worked_out(self, assignment: Assignment | None, exercise: ExerciseResult) -> str:
        if not (assignment and (example := exercise.counterexample)):
            return ""
        return _unless_broken("counterexample", lambda: self.working(assignment, exercise.id, example.call))


def _unless_broken(name: str, render: Callable[[], str]) -> str:
    """An illustration is not worth a student's report or statement."""
    try:
        return render()
    except Exception as error:
        print(f"grader: {name}.j2 failed ({error!r}); `grader check` says more", file=sys.stderr)
        return ""


@once
def _environment(language: Language, skin: str, colour: bool) -> jinja2.Environment:
    """Nothing is escaped by itself: prose is Markdown, and the skin escapes all that it is given."""
    found = jinja2.Environment(
        loader=jinja2.FunctionLoader(_read_template),
        bytecode_cache=_BytecodeCache(),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        auto_reload=False,
    )
    found.filters |= {
        "code": text.code,
        "fence": text.fence,
        "printable": text.printable,
        "shorten": text.shorten,
        "markdown": text.markdown,
        "inline": text.inline,
        "one_line": text.one_line,
        "line_start": text.line_start,
        "number": lambda value, decimals=None: text.number(value, language, decimals),
        "wrap": _wrap,
        "aligned": _aligned,
        "paint": lambda line, codes: f"\x1b[{codes}m{line}\x1b[0m" if colour else line,
    }
    found.globals |= {
        "language": language,
        "format": skin,
        "explain": explain,
        "formula": _formula,
        "header_of": _header_of,
        "is_variable": lambda name, exercise: f"{name} = ..." in exercise.header.split("\n"),
        "drawing": _drawing,
    }
    found.globals["say"] = found.get_template(f"wording/{language}.j2").module
    found.globals["skin"] = found.get_template(f"skins/{skin}.j2").module
    return found


def _read_template(name: str) -> str:
    return _unindented((files.BUNDLED / "templates" / name).read_text("utf-8"))


def _unindented(source: str) -> str:
    """Indentation is for the reader of a template, and never reaches the output."""
    return re.sub(r"(?m)^ +", "", source)


@once
def _compiled(environment: jinja2.Environment, source: Snippet) -> jinja2.Template:
    loader = jinja2.FunctionLoader(lambda name: (_unindented(source.text), source.file, None))
    return loader.load(environment, source.file, environment.make_globals(None))


def _wrap(prose: str, indent: str = "") -> str:
    wrapper = textwrap.TextWrapper(96, indent, indent, break_long_words=False, break_on_hyphens=False)
    return "\n".join(map(wrapper.fill, str(prose).split("\n")))


def _aligned(table: Table) -> str:
    """As plain text, with the cells that differ between `>` and `<`."""
    rows = [
        [f">{cell}<" if (y, x) in table.marked else f"{cell} " for x, cell in enumerate(row)]
        for y, row in enumerate(table.rows)
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(" ".join(map(str.rjust, row, widths)).rstrip() for row in rows).lstrip("\n")


def _drawing() -> ModuleType:
    from grader.report import drawing

    return drawing


def _header_of(name: str, headers: str) -> str:
    """Of an exercise's `def` and `class` lines, the one for this name."""
    return next(
        (each for each in re.split(r"\n(?=\w)", headers) if re.match(rf"\w+ {name}\b", each)), headers
    )


def _formula(points: float, maximum: float, grading: Grading, language: Language) -> str:
    lowest, passing, highest = map(float, score.scale(grading))
    mark = maximum * grading.pass_mark / 100
    if abs(lowest + (highest - lowest) * mark / maximum - passing) < 1e-9:
        terms = (lowest, highest - lowest, points, 0.0, maximum)
    elif points < mark:
        terms = (lowest, passing - lowest, points, 0.0, mark)
    else:
        terms = (passing, highest - passing, points, mark, maximum)
    base, span, earned, start, end = (text.number(term, language) for term in terms)
    share = f"({earned} \u2212 {start}) / ({end} \u2212 {start})" if terms[3] else f"{earned} / {end}"
    return f"{base} + {span} \xd7 {share}".removeprefix("0 + ")


class _BytecodeCache(jinja2.BytecodeCache):
    def load_bytecode(self, bucket: Bucket) -> None:
        if data := cache.load(self._key(bucket)):
            bucket.bytecode_from_string(data)

    def dump_bytecode(self, bucket: Bucket) -> None:
        cache.store(self._key(bucket), bucket.bytecode_to_string())

    def _key(self, bucket: Bucket) -> str:
        # Jinja applies filters to constants as it compiles, so the code depends on language and colour.
        paint = bucket.environment.filters["paint"]("", "")
        return cache.key(
            "template",
            jinja2.__version__,
            bucket.key,
            bucket.checksum,
            bucket.environment.globals["language"],
            paint,
        )
