"""A child's replies. Student code can write anything to its channel, so every byte is checked here."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

Kind = Literal[
    "list", "tuple", "set", "dict", "iterator", "complex",  # made of `items`; a dict's are pairs
    "array", "series", "frame",  # NumPy's rows; pandas' (values, index) and (rows, index, columns)
    "bool", "int", "float",  # spelt in `text`: True, an int past 64 bits in hex, nan or inf
    "object", "exception",  # the class name in `items` and the repr in `text`
    "cut",  # the rest was too large or too deep
]  # fmt: skip
_Short = Annotated[str, Meta(max_length=500)]


class Tagged(Struct, frozen=True, array_like=True, gc=False):
    """A value that JSON has no exact form for."""

    kind: Kind
    items: "tuple[Value, ...]" = ()
    text: str = ""


Value = None | int | float | str | Tagged


class Spot(Struct, frozen=True, array_like=True, gc=False):
    line: int
    start: int = 0  # in UTF-8 bytes; no `end` marks nothing
    end: int = 0


class Raised(Struct, frozen=True, array_like=True, gc=False):
    classes: Annotated[tuple[_Short, ...], Meta(min_length=1)]  # its own first, then its bases
    message: _Short
    spots: Annotated[tuple[Spot, ...], Meta(max_length=5)] = ()  # in the program, innermost last
    variables: Annotated[dict[_Short, Value], Meta(max_length=30)] = {}  # at the last spot

    @property
    def name(self) -> str:
        return self.classes[0]

    @property
    def line(self) -> int:
        return self.spots[-1].line if self.spots else 0


class Outcome(Struct, frozen=True, array_like=True, gc=False):
    """What one call did."""

    value: Value = None
    raised: Raised | None = None
    printed: str = ""
    written: dict[str, str] = {}  # the files that it made or changed
    arguments: Value = None  # as they are afterwards, if the call watches them
    changed: bool = False


class Ready(Struct, tag=True):
    pass


class Fault(Struct, tag=True):
    message: str


class Loaded(Struct, tag=True):
    missing: list[str]
    functions: Annotated[list[_Short], Meta(max_length=1000)]  # all that the program defines
    errors: Annotated[list[Raised], Meta(max_length=200)]  # of top-level statements
    broken: dict[str, Raised]  # for each name whose definition failed


class Inspected(Struct, tag=True):
    uses: dict[str, int]  # a builtin, method, module or construct, and a line that uses it
    globals: dict[_Short, int]  # a top-level variable that the solution reads, and where
    sources: dict[_Short, list[_Short]]  # the top-level variables that each of those was computed from
    unused: list[_Short]  # parameters


class Answered(Struct, tag=True):
    outcomes: list[Outcome]
    seconds: float


class Interrupted(Struct, tag=True):
    printed: str


Reply = Ready | Fault | Inspected | Loaded | Answered | Interrupted
_decoder = msgspec.json.Decoder(Reply)


def decode(line: bytes | bytearray) -> Reply | None:
    """None for anything that is not a well-formed reply."""
    try:
        reply: Reply = _decoder.decode(line)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None
    return reply
