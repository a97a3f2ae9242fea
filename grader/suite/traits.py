"""What is special about an input, to say what a submission's failures have in common."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple


class _Parts(NamedTuple):
    arguments: list[Any]
    lists: list[list[Any]]
    texts: list[str]
    numbers: list[float]


def _repeats(items: list[Any]) -> int:
    return len(items) - len(set(map(repr, items)))


# Of two that explain failures equally well, the earlier is named.
_TRAITS: dict[str, Callable[[_Parts], bool]] = {
    "empty-list": lambda p: any(not items for items in p.lists),
    "empty-text": lambda p: "" in p.texts,
    "unequal-lengths": lambda p: len(set(map(len, p.lists))) > 1,
    "single-item": lambda p: any(len(items) == 1 for items in p.lists),
    "equal-arguments": lambda p: _repeats(p.arguments) > 0,
    "all-equal": lambda p: any(items and _repeats(items) == len(items) - 1 for items in p.lists),
    "long-list": lambda p: any(len(items) > 100 for items in p.lists),
    "all-negative": lambda p: bool(p.lists and p.numbers) and max(p.numbers) < 0,
    "negative": lambda p: any(number < 0 for number in p.numbers),
    "zero": lambda p: 0 in p.numbers,
    "fraction": lambda p: any(number % 1 for number in p.numbers),
    "duplicate": lambda p: any(map(_repeats, p.lists)),
    "even-length": lambda p: any(len(items) % 2 == 0 for items in p.lists),
    "odd-length": lambda p: any(len(items) % 2 for items in p.lists),
    "unsorted": lambda p: any(set(map(type, xs)) <= {int, float} and xs != sorted(xs) for xs in p.lists),
    "capital": lambda p: any(text != text.lower() for text in p.texts),
    "space": lambda p: any(" " in text for text in p.texts),
}
NAMES = list(_TRAITS)


def traits_of(arguments: list[Any]) -> int:
    leaves = list(_leaves(arguments))
    parts = _Parts(
        arguments,
        [list(argument) for argument in arguments if isinstance(argument, list | tuple)],
        [leaf for leaf in leaves if isinstance(leaf, str)],
        [leaf for leaf in leaves if type(leaf) in (int, float)],
    )
    return sum(1 << bit for bit, holds in enumerate(_TRAITS.values()) if holds(parts))


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, list | tuple | set | dict):
        for item in value.items() if isinstance(value, dict) else value:
            yield from _leaves(item)
    else:
        yield value
