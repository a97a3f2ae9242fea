"""All that grading an exercise needs, as plain data."""

from functools import cached_property
from typing import Literal

import msgspec
from msgspec import Struct

from grader.exercise.model import Text
from grader.outcome.model import Call, DataFile, Outcome, Outcomes
from grader.outcome.rules import Rules
from grader.runner.wire import Member, Packed
from grader.sandbox.backend import RunLimits
from grader.sandbox.job import Setting
from grader.snippet import Snippet
from grader.submission.choice import Wanted

Position = Literal["first", "middle", "last"]


class Check(Struct, frozen=True, array_like=True, gc=False):
    """One call and its right outcome."""

    call: Call
    expected: Outcome
    tests: tuple[int, ...] = ()  # none for an example that no test has
    hidden: bool = False  # a hidden case, or a drawn input that is held back
    needs: tuple[str, ...] = ()  # the names from the signature that it uses
    traits: int = 0  # bits, by `traits.NAMES`
    any_value: bool = False  # a step of a script that is there for its effect
    previous_step: int | None = None  # the check of the same script, one statement shorter
    is_void: bool = False  # an example that a test without points has too
    only_prints: bool = False  # Its function or method does, although others give results.
    matches: str = ""
    exact_status: bool = False

    def under(self, rules: Rules) -> Rules:
        """The rules of its group, as they hold for this check."""
        is_special = (
            self.any_value or self.only_prints or self.matches or self.exact_status or self.call.waits
        )
        if not (is_special or rules.answers):
            return rules
        return rules._replace(
            value=rules.value and not (self.any_value or self.only_prints),
            printed=rules.printed or self.only_prints or bool(self.matches),
            typed="\n".join((self.call.stdin, *self.call.argv, self.call.code.partition("(")[2])),
            matches=self.matches,
            status="exact" if self.exact_status else rules.status,
            waits=self.call.waits,
        )


class Block(Struct, frozen=True):
    """The checks from `start` to `end`, smallest first, ready to be sent and compared as a whole."""

    start: int
    end: int
    packed: Packed
    expected: Outcomes


class Group(Struct, frozen=True):
    """Checks that share their rules and their time limit."""

    rules: Rules
    seconds: float
    scored: bool
    own_time_limit: bool
    shown: Block
    hidden: Block
    world: Call = Call()  # for variables: the files and the draws that its checks share

    @property
    def indexes(self) -> range:
        return range(self.shown.start, self.hidden.end)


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


class Diagnostics(Struct, frozen=True):
    """What only a failing submission needs."""

    mistakes: list[Mistake]
    probes: list[Probe]
    packed_probes: Packed


class Checker(Struct, frozen=True):
    """An exercise's `check` function, wrapped into a solution."""

    code: Snippet
    name: str  # of the function to call
    takes_arguments: bool  # Each check's own call then supplies them.
    takes_figures: bool


class WrongVersion(Struct, frozen=True):
    id: str
    hint: Text
    code: str  # It runs after the reference, so it need only hold what it replaces.


class StudentTests(Struct, frozen=True):
    """The module that students write tests for. Its code goes to no student's process, report or handout."""

    module: str
    interface: list[Member]
    reference: tuple[str, ...]  # the prelude, if there is one, and the reference
    mistakes: list[WrongVersion]


class Suite(Struct, frozen=True, kw_only=True, dict=True):
    id: str
    title: Text
    description: Text | None
    header: str
    parameters: tuple[str, ...]
    file: str | None
    setting: Setting
    limits: RunLimits  # the config's, or more if the reference needs much
    all_data: list[DataFile]  # the cases' too
    forbid: tuple[str, ...]
    require: dict[str, tuple[str, ...]]  # and the names that meet it in the reference, if there are several
    checker: Checker | None
    tests: list[Test]
    groups: list[Group]
    checks: list[Check]
    examples: list[list[int]]  # the checks of each one's steps
    fingerprint: str = ""
    packed_diagnostics: bytes = b""
    student_tests: StudentTests | None = None  # Such a suite has no checks.

    @property
    def main_group(self) -> Group:
        """That of the examples, and of every test with no settings of its own."""
        return self.groups[0]

    @property
    def wanted(self) -> Wanted:
        return Wanted(self.id, self.file, self.setting.names)

    @property
    def rules(self) -> Rules:
        return self.main_group.rules

    @cached_property
    def diagnostics(self) -> Diagnostics:
        return msgspec.msgpack.decode(self.packed_diagnostics, type=Diagnostics)

    @cached_property
    def calls(self) -> list[Call]:
        return [check.call for check in self.checks]

    @cached_property
    def expected(self) -> list[Outcome]:
        return [check.expected for check in self.checks]

    @cached_property
    def group_of(self) -> list[Group]:
        """By the index of a check."""
        return [group for group in self.groups for _ in group.indexes]
