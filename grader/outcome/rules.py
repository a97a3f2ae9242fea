"""What an exercise asks of an answer, as plain data."""

import math
from typing import Literal, NamedTuple

DEFAULT_TOLERANCE = 1e-8
Output = Literal["exact", "numbers", "words", "contains"]
FigurePart = Literal["data", "labels", "title", "legend"]


class Rules(NamedTuple):
    absolute: float = DEFAULT_TOLERANCE
    relative: float = DEFAULT_TOLERANCE
    exact_integers: bool = True
    list_for_tuple: bool = False
    any_order: bool = False
    output: Output = "exact"
    value: bool = True  # These four say which aspects count.
    printed: bool = False
    arguments: bool = False
    figure: tuple[FigurePart, ...] = ()
    answers: tuple[tuple[str, ...], ...] = ()  # for `contains`: the words of each distinct answer
    replies: tuple[tuple[str, ...], ...] = ()  # and of each line that answers only some turns of a dialogue
    status: Literal["failure", "exact", "any"] = "failure"  # what counts of the exit status
    typed: str = ""  # These three are of one check.
    matches: str = ""
    waits: bool = False

    @property
    def numbers_only(self) -> bool:
        return self.output == "numbers"

    @property
    def is_literal(self) -> bool:
        """Whether two texts differ at one spot that can be pointed at."""
        return self.output == "exact" and not (self.any_order or self.matches)


def close(expected: float, actual: float, rules: Rules) -> bool:
    if expected == actual or (expected != expected and actual != actual):
        return True
    try:
        # The margin keeps a difference of exactly the tolerance inside it.
        near = math.isclose(expected, actual, rel_tol=rules.relative, abs_tol=rules.absolute * (1 + 1e-9))
    except OverflowError:
        return False
    return near and not (rules.exact_integers and isinstance(expected, int) and round(actual) != expected)
