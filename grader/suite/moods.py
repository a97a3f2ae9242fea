"""The strategies that `given` sees.

Beginners' bugs hide in coincidences that a wide range rarely gives: repeats, zeros, ties, the largest
size. So each input is drawn in a *mood*, which narrows every strategy to one corner of its own range.
"""

import math
import string
from collections.abc import Callable
from functools import cache, partial
from random import Random
from typing import Any, Literal, NamedTuple

from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument


class Mood(NamedTuple):
    reach: int | None  # how far numbers stray from their centre
    length: Literal["tiny", "short", "any", "longest"]
    parts: int = 1  # `numbers` draws multiples of 1/parts
    centre: float | None = None  # as a fraction of the range; None is the value nearest to zero


WIDE = Mood(None, "any", 4)
MOODS = [
    Mood(None, "any"),  # first, so that shrinking can leave a corner with the values that it has
    Mood(1, "tiny"),
    Mood(2, "tiny"),
    Mood(3, "tiny"),
    Mood(2, "short"),
    Mood(1, "tiny", 2),
    Mood(1, "tiny", 64),
    Mood(2, "short", 4),
    Mood(10, "short"),
    Mood(None, "tiny"),
    WIDE,
    Mood(None, "longest", 2),
    Mood(2, "longest"),
    Mood(1, "short", 4, centre=0.1),
    Mood(2, "tiny", centre=0.7),
    Mood(1, "any", centre=1),
    Mood(1, "tiny", centre=0),
]

_EXTRA_LENGTH = {"tiny": 3, "short": 7, "any": 14, "longest": 30}
_LONG = 60  # hypothesis is slow past this length, and gives up at a few thousand
_ALPHABET = "ab A" + string.ascii_lowercase[2:] + string.ascii_uppercase[1:] + string.digits + ".,!?-"

Strategy = st.SearchStrategy[Any]


class _Range(NamedTuple):
    """What a long or unique list needs to know of the numbers that it holds."""

    pick: Callable[[Random], float]
    widest: Callable[[], Strategy]


_ranges: dict[Strategy, _Range] = {}
_unscaled: dict[Strategy, tuple[Strategy, Callable[[int], float]]] = {}


@cache
def namespace(mood: Mood) -> dict[str, Any]:
    narrowed: dict[str, Callable[..., Strategy]] = {
        "integers": _integers,
        "numbers": _numbers,
        "lists": _lists,
        "text": _text,
        "sets": _sets,
        "dictionaries": _dictionaries,
    }
    names = {name: getattr(st, name) for name in st.__all__}
    return names | {name: partial(strategy, mood) for name, strategy in narrowed.items()}


@cache
def _integers(mood: Mood, min_value: int | None = None, max_value: int | None = None) -> Strategy:
    st.integers(min_value, max_value).validate()
    low, high = _window(mood, min_value, max_value, 1)
    strategy = st.integers(low, high)
    if mood.length == "longest" and high is not None:  # it may be a size
        strategy = st.just(high) | strategy
    if low is not None and high is not None:
        _ranges[strategy] = _Range(
            lambda rng: rng.randint(low, high), lambda: _integers(WIDE, min_value, max_value)
        )
    return strategy


@cache
def _numbers(mood: Mood, min_value: float = -100, max_value: float = 100) -> Strategy:
    """Integers, halves, quarters and 64ths: floats hold them, and their sums, exactly."""
    parts = mood.parts
    while math.floor(max_value * parts) - math.ceil(min_value * parts) < 4 and parts < 1 << 40:
        parts *= 2
    if math.ceil(min_value * parts) > math.floor(max_value * parts):
        raise InvalidArgument(f"no exact number lies between {min_value} and {max_value}")
    low, high = _window(mood, math.ceil(min_value * parts), math.floor(max_value * parts), parts)
    assert low is not None and high is not None

    def scale(steps: int) -> float:
        return steps / parts if steps % parts else steps // parts

    strategy = st.integers(low, high).map(scale)
    _unscaled[strategy] = st.integers(low, high), scale
    _ranges[strategy] = _Range(
        lambda rng: scale(rng.randint(low, high)), lambda: _numbers(WIDE, min_value, max_value)
    )
    return strategy


def _window(mood: Mood, low: int | None, high: int | None, parts: int) -> tuple[int | None, int | None]:
    if mood.reach is None:
        return low, high
    reach = mood.reach * parts
    floor, ceiling = -math.inf if low is None else low, math.inf if high is None else high
    centre = (
        0
        if mood.centre is None or low is None or high is None
        else low + (high - low) * round(10 * mood.centre) // 10
    )
    start = max(min(centre - reach, ceiling - 2 * reach), floor)
    return int(start), int(min(start + 2 * reach, ceiling))


def _sizes(mood: Mood, size: int | None, min_size: int, max_size: int | None) -> tuple[int, int]:
    if size is not None:
        return size, size
    usual = min_size + _EXTRA_LENGTH[mood.length]
    if mood.length == "longest":
        return (usual, usual) if max_size is None else (max(max_size, min_size), max_size)
    if max_size is None:
        return min_size, usual
    return min_size, max_size if mood.length == "any" else min(usual, max_size)


def _lists(
    mood: Mood,
    elements: Strategy,
    *,
    size: int | None = None,
    min_size: int = 0,
    max_size: int | None = None,
    **uniqueness: Any,
) -> Strategy:
    low, high = _sizes(mood, size, min_size, max_size)
    unique = any(uniqueness.values())
    if unique and low > 2 and elements in _ranges:
        elements = _ranges[elements].widest()
    if high <= _LONG and elements in _unscaled and not unique:  # one `map` is quicker than one for each item
        steps, scale = _unscaled[elements]
        return st.lists(steps, min_size=low, max_size=high).map(lambda drawn: list(map(scale, drawn)))
    if high <= _LONG or "unique_by" in uniqueness or (unique and elements not in _ranges):
        return st.lists(elements, min_size=low, max_size=high, **uniqueness)
    pick = _ranges[elements].pick if elements in _ranges else None
    return st.integers(low, high).flatmap(
        lambda length: (
            _long_list(elements, pick, length, unique)
            if length > _LONG
            else st.lists(elements, min_size=length, max_size=length, unique=unique)
        )
    )


@st.composite
def _long_list(
    draw: st.DrawFn, elements: Strategy, pick: Callable[[Random], float] | None, length: int, unique: bool
) -> list[Any]:
    rng = Random(draw(st.integers(0, 1 << 32)))
    if pick is None:
        return rng.choices(draw(st.lists(elements, min_size=_LONG // 2, max_size=_LONG // 2)), k=length)
    if not unique:
        return [pick(rng) for _ in range(length)]
    found: dict[float, None] = {}
    for _ in range(30 * length):
        found[pick(rng)] = None
        if len(found) == length:
            return list(found)
    raise InvalidArgument(f"the range has too few values for {length} unique ones")


def _text(mood: Mood, alphabet: str | Strategy = _ALPHABET, **sizes: Any) -> Strategy:
    if not isinstance(alphabet, st.SearchStrategy):
        letters = list(alphabet)
        if mood.reach is not None:
            count = mood.reach + mood.parts.bit_length()
            start = round((mood.centre or 0) * max(len(letters) - count, 0))
            letters = letters[start : start + count]
        alphabet = st.sampled_from(letters)
    return _lists(mood, alphabet, **sizes).map("".join)


def _sets(mood: Mood, elements: Strategy, **sizes: Any) -> Strategy:
    return _lists(mood, elements, unique=True, **sizes).map(set)


def _dictionaries(mood: Mood, keys: Strategy, values: Strategy, **sizes: Any) -> Strategy:
    return _lists(mood, st.tuples(keys, values), unique_by=lambda pair: pair[0], **sizes).map(dict)
