"""A test's `given` and `where` as one hypothesis strategy of inputs."""

import __future__

import ast
import builtins
import copy
import io
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from random import Random
from types import CodeType
from typing import Any

import hypothesis
from hypothesis import errors
from hypothesis import strategies as st

from grader.errors import AuthoringError
from grader.excerpt import needed
from grader.exercise.load import is_file_name
from grader.exercise.model import Exercise, Test
from grader.exercise.signature import definitions
from grader.outcome.model import Call, Draw
from grader.snippet import Code, Expression, Snippet
from grader.suite import moods
from grader.suite.engine import draw_until
from grader.suite.spelling import Speller
from grader.suite.type_hints import strategy_for

_ATTEMPTS_PER_INPUT = 6
_REPEATS_BEFORE_GIVING_UP = 100
_REJECTS_PER_INPUT = 20
_ANY_MOOD = st.sampled_from(moods.MOODS)
# How the names of one input relate: each in a mood of its own, or twins that are equal or in another order.
_ANY_RELATION = st.sampled_from(["none"] * 5 + ["mixed", "mixed", "echo", "shuffle"])


class Drawer:
    def __init__(
        self, exercise: Exercise, test: Test, on_attempt: Callable[[], object] = lambda: None
    ) -> None:
        self._test = test
        self._on_attempt = on_attempt
        self._main = next(iter(definitions(exercise.signature)), None)
        self._variables = [each.name for each in definitions(exercise.signature) if each.is_variable]
        self._anchor = exercise.anchor(test)
        self._scope = {package.text: import_module(package.text) for package in exercise.packages or ()}
        if exercise.prelude:
            with _blaming(exercise.prelude, "the prelude"), _quiet():
                exec(exercise.prelude.text, self._scope)
        self._speller = Speller(self._scope)
        self._given = self._with_type_hints(test.given)
        # A parameter called `text` or `max` must not hide the function of that name.
        functions = moods.namespace(moods.WIDE) | vars(builtins)
        self._shadowed = {name: f"__{name}__" for name in self._given if name in functions}
        self._code = {
            name: self._speller.compile(each.tree(), self._shadowed) for name, each in self._given.items()
        }
        self._where = test.where and self._speller.compile(test.where.tree(), self._shadowed)
        self._helpers = self._from_reference(exercise.reference, functions)
        self._rejections: list[tuple[Snippet, str]] = []
        self._strategy = st.composite(lambda draw: self._draw(draw))()

    @property
    def identity(self) -> str:
        """What shapes the draws, so that editing anything else leaves them alone."""
        snippets = [*self._given.values(), self._test.where, self._test.call]
        if self._main and self._main.is_variable:  # Exercises with the same data then share their runs.
            snippets.pop()
        return repr((list(self._given), [snippet and snippet.text for snippet in snippets]))

    def sample(self, count: int, seed: str) -> list[Call]:
        """That many distinct inputs, or all there are."""
        found: dict[Call, None] = {}
        accepted = repeats = 0

        def enough(drawn: Call) -> bool:
            nonlocal accepted, repeats
            accepted, repeats = accepted + 1, repeats + 1 if drawn in found else 0
            found[drawn] = None
            return len(found) >= count or repeats >= _REPEATS_BEFORE_GIVING_UP

        self._rejections.clear()
        self._draw_until(enough, count, seed, shrink=False)
        if len(found) < count and len(self._rejections) >= _REJECTS_PER_INPUT * accepted:
            snippet, reason = (
                self._rejections[-1] if self._rejections else (self._anchor, "no input can be drawn")
            )
            raise AuthoringError([snippet.problem(f"{reason}; narrow `given` so that most draws are valid")])
        return list(found)

    def calls_for(self, drawn: Call) -> list[Call]:
        """Drawn data without a `call` checks every variable."""
        return (
            [drawn._replace(code=name) for name in self._variables]
            if self._variables and not drawn.code
            else [drawn]
        )

    def shrink(self, is_wrong: Callable[[Call], bool], count: int, seed: str) -> None:
        """Repeats the draws of `sample`, and then offers ever smaller variants of the first wrong one."""
        self._draw_until(is_wrong, count, seed, shrink=True)

    def _draw_until(self, condition: Callable[[Call], bool], count: int, seed: str, shrink: bool) -> None:
        with _quiet():
            most = count * _ATTEMPTS_PER_INPUT + _REPEATS_BEFORE_GIVING_UP
            draw_until(self._strategy, condition, most, seed, shrink)

    def _with_type_hints(self, given: dict[str, Expression]) -> dict[str, Expression]:
        """A parameter that `given` leaves out is drawn from its type, first, so that `given` can use it."""
        hinted = {}
        for name, type_hint, optional, _ in self._main.parameters if self._main else ():
            call = self._test.call
            is_used = name in _names(compile(call.text, "", "exec")) if call else not (optional and given)
            if type_hint and is_used and name not in given:
                with _blaming(self._anchor, f"the type of `{name}`", "add it to `given`"):
                    hinted[name] = Expression(strategy_for(type_hint), self._anchor.file, self._anchor.line)
        return hinted | given

    def _from_reference(self, reference: Code, taken: dict[str, Any]) -> dict[str, Any]:
        """The reference's functions that this test names. Unlike the prelude's, students never see them."""
        wanted = {name for code in (*self._code.values(), self._where) if code for name in _names(code)}
        wanted -= {*taken, *self._given, *self._scope}
        body = reference.tree().body
        roots: list[ast.stmt] = [s for s in body if isinstance(s, ast.FunctionDef) and s.name in wanted]
        scope = dict(self._scope)
        with _blaming(reference, "the reference"), _quiet():
            flags = __future__.annotations.compiler_flag
            exec(compile(ast.Module(needed(roots, body), []), "<reference>", "exec", flags), scope)
        return {name: scope[name] for name in wanted & scope.keys()}

    def _names_in(self, mood: moods.Mood, values: dict[str, Any]) -> dict[str, Any]:
        names = self._scope | self._helpers | moods.namespace(mood)
        aliases = {
            alias: names.get(name) or getattr(builtins, name) for name, alias in self._shadowed.items()
        }
        return names | aliases | values

    def _draw(self, draw: st.DrawFn) -> Call:
        self._on_attempt()
        relation = draw(_ANY_RELATION) if len(self._given) > 1 else "none"
        mood = draw(_ANY_MOOD)
        values: dict[str, Any] = {}
        twins: dict[str, str] = {}
        for name, given in self._given.items():
            twin = twins.setdefault(given.text, name)
            if relation == "echo" and twin != name:
                values[name] = copy.deepcopy(values[twin])
            elif relation == "shuffle" and twin != name and _allows_any_order(given.text):
                values[name] = _shuffled(copy.deepcopy(values[twin]), draw(st.integers(0, 1 << 16)))
            else:
                own = draw(_ANY_MOOD) if relation == "mixed" else mood
                values[name] = self._draw_one(draw, name, own, values)
        if self._test.where and self._where:
            with _blaming(self._test.where, "`where`"):
                allowed = bool(eval(self._where, self._names_in(mood, values) | self._scope | values))
            if not allowed:
                self._reject(self._test.where, "`where` rejects nearly every input")
        with _blaming(self._anchor, "writing the input down"):
            return self._input(values)

    def _draw_one(self, draw: st.DrawFn, name: str, mood: moods.Mood, values: dict[str, Any]) -> Any:
        given = self._given[name]
        names = self._names_in(mood, values)
        with _blaming(given, f"`{name}`", known=names):
            try:
                strategy = eval(self._code[name], names)
                return draw(strategy) if isinstance(strategy, st.SearchStrategy) else strategy
            except errors.InvalidArgument as error:  # such as an index into a list that came out empty
                self._reject(given, f"`{name}` can hardly ever be drawn ({error})")

    def _reject(self, snippet: Snippet, reason: str) -> None:
        self._rejections.append((snippet, reason))
        hypothesis.reject()

    def _input(self, values: dict[str, Any]) -> Call:
        parameters = {parameter.name for parameter in self._main.parameters} if self._main else set()
        world = {name: value for name, value in values.items() if name not in parameters}
        files = tuple((name, _lines(text)) for name, text in world.get("files", {}).items())
        if not all(is_file_name(name) for name, _ in files):
            raise ValueError("`files` needs paths inside the student's folder")
        argv = tuple(map(str, world.get("argv", ())))
        fixed = world.get("random", ())
        draws = tuple(Draw(repr(value)) for value in (fixed if isinstance(fixed, list | tuple) else [fixed]))
        return Call(
            self._call(values),
            _lines(world.get("stdin", ())),
            argv,
            files,
            random=draws,
            waits=bool(world.get("waits")),
        )

    def _call(self, values: dict[str, Any]) -> str:
        if self._test.call:
            return self._speller.fill_in(self._test.call.text, values)
        if not self._main or self._main.is_variable:
            return ""
        arguments, by_name = [], False
        for parameter in self._main.parameters:
            by_name |= parameter.keyword_only or parameter.name not in values
            if parameter.name in values:
                source = self._speller.spell(values[parameter.name])
                arguments.append(f"{parameter.name}={source}" if by_name else source)
        return f"{self._main.name}({', '.join(arguments)})"


@cache
def _allows_any_order(strategy: str) -> bool:
    """Unlike `lists(...).map(sorted)`."""
    match ast.parse(f"({strategy}\n)", mode="eval").body:
        case ast.Call(ast.Name("lists" | "text")):
            return True
    return False


def _shuffled(items: Any, seed: int) -> Any:
    shuffled = Random(seed).sample(items, len(items))
    return "".join(shuffled) if isinstance(items, str) else shuffled


def _lines(value: Any) -> str:
    """Text as it is, and anything else one item a line."""
    if isinstance(value, str):
        return value if value.endswith("\n") else value + "\n"
    return "".join(f"{item}\n" for item in (value if isinstance(value, list | tuple) else [value]))


def _names(code: CodeType) -> set[str]:
    return set(code.co_names).union(*(_names(c) for c in code.co_consts if isinstance(c, CodeType)))


@contextmanager
def _blaming(snippet: Snippet, what: str, fix: str = "correct it", known: Any = ()) -> Iterator[None]:
    try:
        yield
    except (errors.UnsatisfiedAssumption, AuthoringError):
        raise
    except (Exception, SystemExit) as error:
        if isinstance(error, NameError):
            near = get_close_matches(error.name or "", list(known), 1)
            fix = f"did you mean `{near[0]}`?" if near else "draw it above, or define it in `reference`"
        raise AuthoringError(
            [snippet.problem(f"{what} raised {type(error).__name__}: {error}; {fix}")]
        ) from None


@contextmanager
def _quiet() -> Iterator[None]:
    with redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        yield
