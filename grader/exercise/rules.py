"""Finds the words of `forbid` and `require` that could never match, and so would silently do nothing."""

import builtins
import keyword
import re
import sys
from collections.abc import Iterator
from difflib import get_close_matches
from importlib import import_module

from grader.errors import Problem
from grader.exercise.model import Exercise

CONSTRUCTS = ["for", "while", "comprehension", "loop", "recursion", "lambda", "try", "global"]
CONSTRUCTS += ["break", "continue", "yield", "if", "in", "slice"]
CONSTRUCTS += ["list_literal", "tuple_literal", "set_literal", "dict_literal"]
_TYPES = {kind.__name__: kind for kind in (list, str, dict, set, tuple, int, float)}
_EVERYDAY_MODULES = (
    "bisect collections copy functools heapq itertools math operator random re statistics string"
)


def rule_problems(exercise: Exercise) -> Iterator[Problem]:
    own = re.findall(r"\w+", " ".join(code.text for code in (exercise.prelude, exercise.reference) if code))
    for word in (*(exercise.forbid or ()), *(exercise.require or ())):
        owner, _, name = word.text.rpartition(".")
        if not re.fullmatch(r"\w+(\.\w+)*", word.text):
            yield word.problem(f"`{word.text}` is not a name; write it like `sorted`, `math.sqrt` or `while`")
        elif keyword.iskeyword(word.text) and word.text not in CONSTRUCTS:
            yield word.problem(f"there is no rule for `{name}`; the constructs are: {', '.join(CONSTRUCTS)}")
        elif owner in _TYPES and hasattr(_TYPES[owner], name):
            yield word.problem(f"source code does not show whose method it calls; write just `{name}`")
        elif not exercise.packages and name not in own and (meant := _misspelling_of(owner, name)):
            yield word.problem(f"`{word.text}` would never match; did you mean `{meant}`?")


def _misspelling_of(owner: str, name: str) -> str | None:
    """A name that resembles nothing may well come from a rarer module."""
    modules = {module: import_module(module) for module in _EVERYDAY_MODULES.split()}
    if owner:
        known = dir((modules | _TYPES)[owner]) if owner in modules | _TYPES else []
    else:
        known = [word for each in (builtins, *_TYPES.values(), *modules.values()) for word in dir(each)]
        known += [*CONSTRUCTS, *sys.stdlib_module_names]
    near = get_close_matches(name.lower(), known, 1, 0.85)
    return near[0] if near and name not in known else None
