"""Makes calls on a loaded solution, and notes all that each one does."""

import ast
import marshal
from collections.abc import Callable, Iterator
from types import CodeType
from typing import Any, NamedTuple

from grader.outcome.model import Outcome, Outcomes
from grader.runner import wire
from grader.runner.draws import FixedDraws
from grader.runner.errors import Describer
from grader.runner.figures import Figures
from grader.runner.streams import Streams
from grader.runner.values import EXACT, NUMBERS, encode

_RESULT, _WATCH = "__result__", "__watch__"


class Surroundings(NamedTuple):
    streams: Streams
    describer: Describer
    draws: FixedDraws
    figures: Figures


class Caller:
    """`scope` holds all that a call can name. `reseed` is None for a solution that cannot draw.

    For a script, `top_level` has its plots and its draws, which belong to each call.
    """

    def __init__(
        self,
        scope: dict[str, Any],
        names: list[str],
        surroundings: Surroundings,
        reseed: Callable[[], object] | None,
        self_contained: bool,
        depth: int,
        top_level: Outcome | None,
    ) -> None:
        self._scope = scope | {_WATCH: self._watch}
        self._names = names
        self._streams, self._describer, self._draws, self._figures = surroundings
        self._top_level = top_level
        self._reseed = reseed
        self._self_contained = self_contained
        self._depth = depth
        self._limit = 0
        self._watched: list[tuple[object, object]] = []  # each argument, and how it was before the call

    def call(self, chunks: list[bytes], detail: bool, progress: memoryview) -> Outcomes:
        """This loop runs thousands of times for a submission, so a plain number takes the shortest way."""
        streams, screen, describer, scope = self._streams, self._streams.screen, self._describer, self._scope
        values: list[Any] = []
        eventful: dict[int, Outcome] = {}
        has_input, figures, top_level = False, self._figures, self._top_level
        value: Any
        for position, (code, arguments, stdin, _, draws, watch, limit, screen_limit) in enumerate(
            unpack(chunks)
        ):
            progress[wire.STEP] = position
            screen.limit = screen_limit
            if self._reseed:
                self._reseed()
            if draws and not top_level:
                self._draws.fix(draws)
            if stdin or has_input:
                streams.type(stdin)
                has_input = bool(stdin)
            raised = None
            try:
                if arguments is None or watch or code not in scope:
                    value = self._evaluate(code, arguments, watch, limit)
                else:
                    value = scope[code](*arguments)
                if not (type(value) in NUMBERS and -EXACT < value < EXACT):
                    value = encode(value, limit, self._depth, is_result=True)
            except MemoryError:
                raise
            except BaseException as error:
                value, raised = None, describer.describe(error, detail)
            did_more = watch or draws or top_level or figures.made or describer.refused
            if did_more or not streams.is_blank(self._self_contained):
                eventful[position], value = self._outcome(value, raised), None
            elif raised:
                eventful[position] = Outcome(None, raised)
            values.append(value)
        return Outcomes(values, eventful)

    def _outcome(self, value: Any, raised: Any) -> Outcome:
        printed, asides = self._streams.take()
        after = [encode(argument, self._limit, self._depth) for argument, _ in self._watched]
        changed = after != [before for _, before in self._watched]
        arguments: Any = ("tuple", after) if after else None
        outcome = Outcome(value, raised, printed, asides, 0, {}, arguments, changed, self._describer.refused)
        self._watched, self._describer.refused = [], ""
        before = self._top_level or Outcome()
        return outcome._replace(
            plots=before.plots + self._figures.take(), draws=before.draws + self._draws.take()
        )

    def _evaluate(self, code: str, arguments: list[Any] | None, watch: bool, limit: int) -> object:
        self._limit = limit
        if arguments is not None:
            return eval(code, self._scope)(*map(self._watch, arguments) if watch else arguments)
        scope = self._scope.copy()
        exec(_compile(code, self._names if watch else []), scope)
        return scope.get(_RESULT)

    def _watch(self, argument: object) -> object:
        if not hasattr(argument, "__next__"):  # Looking at an iterator would use it up.
            self._watched.append((argument, encode(argument, self._limit, self._depth)))
        return argument


def unpack(chunks: list[bytes]) -> Iterator[Any]:
    for chunk in chunks:
        yield from marshal.loads(chunk)


def _compile(script: str, watched: list[str]) -> CodeType:
    """Its last value goes to `_RESULT`, and the arguments of `watched` functions are noted."""
    *before, last = ast.parse(script).body
    for node in ast.walk(last) if watched else ():
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in watched:
            node.args = [each if isinstance(each, ast.Starred) else _noted(each) for each in node.args]
            for keyword in node.keywords:
                keyword.value = _noted(keyword.value)
    if isinstance(last, ast.Expr):
        target = ast.copy_location(ast.Name(_RESULT, ast.Store()), last)
        last = ast.copy_location(ast.Assign([target], last.value), last)
    return compile(ast.Module([*map(_carrying_on, before), last], []), "<call>", "exec", dont_inherit=True)


def _noted(argument: ast.expr) -> ast.expr:
    function = ast.copy_location(ast.Name(_WATCH, ast.Load()), argument)
    return ast.copy_location(ast.Call(function, [argument], []), argument)


def _carrying_on(statement: ast.stmt) -> ast.stmt:
    """An earlier step has a check of its own, so a refused withdrawal does not end the script."""
    if not isinstance(statement, ast.Expr):
        return statement
    (guard,) = ast.parse("try: pass\nexcept Exception: pass").body
    assert isinstance(guard, ast.Try)
    guard.body = [statement]
    return guard
