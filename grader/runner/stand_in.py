"""An object that takes whatever plotting code does to it."""

import math
import sys
from collections.abc import Iterator
from itertools import cycle
from typing import Any

_OPERATORS = "add sub mul truediv floordiv mod pow and or matmul"
# A loop that waits for a turtle to get somewhere then ends, whichever way round it asks.
_comparisons = cycle([False] * 6 + [True])


class StandIn:
    """`shape` is that of a grid of axes."""

    def __init__(self, shape: tuple[int, ...] = ()) -> None:
        self._shape = shape

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if self._shape and name in ("flat", "flatten", "ravel", "reshape"):
            return StandIn((math.prod(self._shape),))
        return StandIn()

    def __getitem__(self, key: object) -> "StandIn":
        return StandIn(self._shape[1:])

    def __len__(self) -> int:
        return self._shape[0] if self._shape else 2

    def __iter__(self) -> Iterator["StandIn"]:
        count = _names_to_unpack_into(sys._getframe(1)) or len(self)
        return iter([self[position] for position in range(count)])

    def __array__(self, *arguments: object, **options: object) -> Any:
        """A grid of axes stays one. Anything else is a single number, which fits every other array."""
        numpy = sys.modules["numpy"]
        if not self._shape:
            return numpy.ones(1)
        grid = numpy.empty(self._shape, dtype=object)
        grid.fill(StandIn())
        return grid

    def __mro_entries__(self, bases: object) -> tuple[type]:
        return (_Base,)

    def __exit__(self, *error: object) -> None:
        """An exception passes."""

    def __format__(self, style: str) -> str:
        return repr(self)

    def __repr__(self) -> str:
        return "<plot>"

    def _itself(self, *arguments: object, **options: object) -> "StandIn":
        return self

    def _one(self, *arguments: object) -> int:
        return 1

    def __float__(self) -> float:
        return 1.0

    def _compare(self, other: object) -> bool:
        return next(_comparisons)

    __call__ = __setitem__ = __enter__ = __neg__ = __abs__ = __round__ = _itself
    __int__ = __index__ = _one
    __lt__ = __le__ = __gt__ = __ge__ = _compare


for _operator in _OPERATORS.split():
    setattr(StandIn, f"__{_operator}__", StandIn._itself)
    setattr(StandIn, f"__r{_operator}__", StandIn._itself)


class _Base:
    """What a class gets that derives from a stand-in, as from `turtle.Turtle`."""

    def __init__(self, *arguments: object, **options: object) -> None:
        """It takes any arguments."""

    def __getattr__(self, name: str) -> Any:
        return getattr(StandIn(), name)


def _names_to_unpack_into(frame: Any) -> int:
    """How many targets the instruction that is running has, or 0 if it does not unpack."""
    from opcode import opname

    operation, count = frame.f_code.co_code[frame.f_lasti : frame.f_lasti + 2]
    return int({"UNPACK_SEQUENCE": count, "UNPACK_EX": count + 8}.get(opname[operation], 0))
