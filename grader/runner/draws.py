"""Gives the draws that a teacher has fixed, through `randint`, `randrange` and `choice` alike."""

import ast
import random
from collections.abc import Sequence
from typing import Any

from grader.outcome.model import Draw

_NOT_FIXED = -1


class FixedDraws:
    def __init__(self) -> None:
        self._waiting: list[Draw] = []
        self._used: list[Draw] = []
        plain_range, plain_choice = random.Random.randrange, random.Random.choice

        # `randint` goes through `randrange`. The plain functions go first, and object to a wrong call.
        def randrange(
            generator: random.Random, start: Any, stop: Any = None, *step: Any, **named: Any
        ) -> int:
            drawn = plain_range(generator, start, stop, *step, **named)
            if not self._waiting:
                return drawn
            bounds = (0, start) if stop is None else (start, stop, *step, *named.values())
            return int(self._pick(range(*map(int, bounds)), drawn))

        def choice(generator: random.Random, seq: Any) -> Any:
            drawn = plain_choice(generator, seq)
            return self._pick(seq, drawn) if self._waiting else drawn

        for method in (randrange, choice):
            setattr(random.Random, method.__name__, method)
            setattr(random, method.__name__, getattr(vars(random)["_inst"], method.__name__))

    def fix(self, draws: Sequence[tuple[str, int, int]]) -> None:
        self._waiting, self._used = [Draw(*draw) for draw in draws], []

    def take(self) -> tuple[Draw, ...]:
        """For a reference, those that it used, each with its place. For others, those that did not fit."""
        used, self._waiting, self._used = tuple(self._used), [], []
        return used

    def _pick(self, options: Sequence[Any], otherwise: object) -> Any:
        draw = self._waiting.pop(0)
        position = _position(draw, options)
        if not draw.options or position == _NOT_FIXED:
            self._used.append(Draw(draw.value, position, len(options)))
        return otherwise if position == _NOT_FIXED else options[position]


def _position(draw: Draw, options: Sequence[Any]) -> int:
    """`randrange(6) + 1` throws a die too, so as many options as the reference had are taken in order."""
    value, is_like_the_reference = ast.literal_eval(draw.value), len(options) == draw.options
    if isinstance(options, range):
        if is_like_the_reference and options.step > 0:
            return draw.position
        return options.index(value) if isinstance(value, int) and value in options else _NOT_FIXED
    for position, option in enumerate(options):
        if isinstance(is_equal := option == value, bool) and is_equal:
            return position
    return draw.position if is_like_the_reference else _NOT_FIXED
