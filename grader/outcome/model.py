"""A call and what it did, as plain data. An outcome may be forged, so only its types can be relied on."""

from typing import Literal, NamedTuple

Kind = Literal[
    "list", "tuple", "set", "dict", "iterator", "complex",  # made of `items`; a dict's are pairs
    "array", "series", "frame",  # NumPy's rows; pandas' (values, index) and (rows, index, columns)
    "bool", "int", "float",  # spelt in `text`: True, an int past 64 bits in hex, nan or inf
    "object", "exception",  # the class name in `items` and the repr in `text`
    "cut",  # the rest was too large or too deep
]  # fmt: skip
MarkKind = Literal["line", "guide", "points", "bars", "horizontal bars", "pie", "area", "grid"]
AsideKind = Literal["read", "end", "cell", "exit", "stderr", "log"]
Refusal = Literal["", "process", "network"]


class DataFile(NamedTuple):
    """A file of the teacher's, which lies read-only in a solution's folder."""

    name: str  # its path in that folder
    source: str  # its path from the exercise's folder
    digest: str


class Draw(NamedTuple):
    """What the teacher has fixed a random draw at."""

    value: str  # as Python
    position: int = 0  # among the reference's options
    options: int = 0  # how many those were, or 0 until the reference has run


class Call(NamedTuple):
    """One input for a solution."""

    code: str = ""  # an expression or a script; a program has none
    stdin: str = ""
    argv: tuple[str, ...] = ()
    files: tuple[tuple[str, str], ...] = ()  # name and text
    data: tuple[DataFile, ...] = ()  # in place of the exercise's own
    random: tuple[Draw, ...] = ()
    waits: bool = False  # The solution is stopped when it reads past its input.
    watch_arguments: bool = False
    value_limit: int = 1000  # in items and characters
    screen_limit: int = 1000  # in bytes

    @property
    def size(self) -> int:
        texts = (self.code, self.stdin, *self.argv, *(text for _, text in self.files))
        return sum(map(len, texts)) + len(self.data) + len(self.random)

    @property
    def world(self) -> "Call":
        """All of it that a solution's top level can notice."""
        random = tuple(Draw(draw.value) for draw in self.random)
        return Call(argv=self.argv, files=self.files, data=self.data, random=random)


class Tagged(NamedTuple):
    """A value that JSON has no exact form for."""

    kind: Kind
    items: "tuple[Value, ...]" = ()
    text: str = ""


Value = None | int | float | str | Tagged


class Span(NamedTuple):
    """A line of a solution, and perhaps a part of it."""

    file: str
    line: int
    start: int = 0  # in UTF-8 bytes
    end: int = 0


class Raised(NamedTuple):
    classes: tuple[str, ...]  # its own first, then its bases
    message: str = ""
    spans: tuple[Span, ...] = ()  # in the solution, innermost last
    variables: dict[str, Value] = {}  # at the last span
    refused: Refusal = ""  # what the sandbox refused just before

    @property
    def name(self) -> str:
        return self.classes[0] if self.classes else "Exception"

    @property
    def line(self) -> int:
        return self.spans[-1].line if self.spans else 0


class Aside(NamedTuple):
    """Something on the screen that was not printed in the ordinary way."""

    at: int  # how much had been printed by then
    # A line was read, or a read met the end of input; both hold their prompt. Or a notebook showed the
    # value of a cell, or a failing program left an exit message or text on stderr. A log is
    # what a program that succeeds left on stderr.
    kind: AsideKind
    text: str


class Mark(NamedTuple):
    """Data that a plot shows in one way. A point is a pair, and a grid is made of rows."""

    kind: MarkKind
    points: tuple[tuple[float | str | None, ...], ...]  # Text is a category, and None is NaN.
    name: str = ""  # of a line, for the legend


class Plot(NamedTuple):
    """What one pair of axes shows."""

    marks: tuple[Mark, ...]
    x_label: str = ""
    y_label: str = ""
    title: str = ""
    legend: tuple[str, ...] = ()


class Outcome(NamedTuple):
    """What one call did."""

    value: Value = None
    raised: Raised | None = None
    printed: str = ""
    asides: tuple[Aside, ...] = ()
    exit_status: int = 0  # of a program
    written: dict[str, str] = {}  # the files that it made or changed
    arguments: Value = None  # as they are afterwards, if the call watches them
    changed: bool = False
    refused: Refusal = ""
    pause: Span | None = None  # where a program last met the end of input, if it would not have used the line
    written_back: tuple[str, ...] = ()  # of a reference: the files that it wrote as they were
    waited: bool = False  # It was stopped where it asked for more input.
    plots: tuple[Plot, ...] = ()
    draws: tuple[Draw, ...] = ()  # the fixed ones that a reference used, or that a solution could not


class Outcomes(NamedTuple):
    """Those of many calls. Most calls only give a value, so two lists of values compare in one step."""

    values: list[Value]
    eventful: dict[int, Outcome]  # by position, for the calls that did more

    def at(self, position: int) -> Outcome:
        return self.eventful.get(position) or Outcome(self.values[position])

    def each(self) -> list[Outcome]:
        return [self.at(position) for position in range(len(self.values))]

    @classmethod
    def of(cls, outcomes: list[Outcome]) -> "Outcomes":
        eventful = {at: outcome for at, outcome in enumerate(outcomes) if outcome != Outcome(outcome.value)}
        return cls([None if at in eventful else each.value for at, each in enumerate(outcomes)], eventful)
