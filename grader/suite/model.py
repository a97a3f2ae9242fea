"""All that grading an exercise needs, as plain data."""

from functools import cached_property
from typing import Literal

import msgspec
from msgspec import Struct, structs

from grader.exercise.model import Text
from grader.outcome.compare import Rules
from grader.sandbox.inside.wire import Call
from grader.sandbox.program import Setting
from grader.sandbox.protocol import Outcome
from grader.snippet import Snippet

Position = Literal["first", "middle", "last"]


class Input(Struct, frozen=True, order=True):
    call: str = ""  # empty for a program
    stdin: str = ""
    argv: tuple[str, ...] = ()
    files: tuple[tuple[str, str], ...] = ()

    @property
    def size(self) -> int:
        return (
            len(self.call) + len(self.stdin) + sum(map(len, self.argv)) + sum(len(t) for _, t in self.files)
        )

    def steps(self) -> "list[Input]":
        """A script up to and including each of its statements, so that each one's outcome is a check."""
        if "\n" not in self.call and ";" not in self.call:
            return [self]
        import ast

        lines = [ast.unparse(statement) for statement in ast.parse(self.call).body]
        return [structs.replace(self, call="\n".join(lines[: end + 1])) for end in range(len(lines))]


class Check(Struct, frozen=True, array_like=True, gc=False):
    """One input and its right outcome."""

    source: str
    call: Call
    expected: Outcome
    tests: tuple[int, ...] = ()  # none for an example that no test has
    hidden: bool = False
    traits: int = 0  # bits, by `traits.NAMES`
    any_value: bool = False  # a step of a script that is there for its effect


class Group(Struct, frozen=True):
    """Checks that share their rules and a process. They run in order, smallest first and hidden ones last."""

    rules: Rules
    seconds: float
    scored: bool
    own_time_limit: bool
    start: int
    first_hidden: int
    end: int


class Test(Struct, frozen=True):
    name: Text | None
    points: float
    hint: Text | None


class Mistake(Struct, frozen=True):
    id: str
    hint: Text
    failures: dict[int, Outcome]  # by the index of the check


class Probe(Struct, frozen=True):
    """An input, and the same with the items at one position changed. It shows what a solution ignores."""

    check: int
    position: Position
    call: Call
    matters: bool  # to the reference


class Clues(Struct, frozen=True):
    """What only a failing submission needs."""

    mistakes: list[Mistake]
    probes: list[Probe]


class Checker(Struct, frozen=True):
    """An exercise's `check` function, wrapped into a program."""

    code: Snippet
    names: tuple[str, ...]
    call: bytes | None  # None if each check's own call supplies the arguments


class Suite(Struct, frozen=True, kw_only=True, dict=True):
    id: str
    title: Text
    description: Text | None
    header: str
    parameters: tuple[str, ...]
    file: str | None
    setting: Setting
    forbid: tuple[str, ...]
    require: tuple[str, ...]
    checker: Checker | None
    tests: list[Test]
    groups: list[Group]
    checks: list[Check]
    examples: list[list[int]]  # the checks of each one's steps
    fingerprint: str = ""
    packed_clues: bytes = b""

    @cached_property
    def clues(self) -> Clues:
        return msgspec.msgpack.decode(self.packed_clues, type=Clues)

    @cached_property
    def calls(self) -> list[Call]:
        return [check.call for check in self.checks]

    @cached_property
    def group_of(self) -> list[Group]:
        """By the index of a check."""
        return [group for group in self.groups for _ in range(group.start, group.end)]
