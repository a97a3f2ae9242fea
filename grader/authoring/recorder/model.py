"""What a recording is made of."""

from dataclasses import dataclass
from typing import NamedTuple


class CannotCarry(Exception):
    """Why a test cannot become cases. The message is for the teacher."""


class Tolerance(NamedTuple):
    absolute: float = 0
    relative: float = 0


@dataclass
class Step:
    """One statement of a script. Its variables are numbered, so that each name is used once."""

    code: str
    is_checked: bool = False
    is_literal: bool = False  # It only gives a name to an argument.
    is_set_up: bool = False  # A fixture made it, perhaps for other tests.
    returns: str | None = None
    raises: str | None = None
    prints: str | None = None
    stdin: str = ""
    ties: str = ""  # variables that it shares with other steps, although its code does not name them
    catching: str = ""  # For a step that raises: the same, but keeping the exception in `error`.
    error: str = ""


class Case(NamedTuple):
    """As in an exercise file."""

    call: str
    stdin: str | None
    returns: str | None
    raises: str | None
    prints: str | None


class Run(NamedTuple):
    """One test as pytest counts them, so one for each set of parameters."""

    id: str
    title: str
    reason: str  # why it is left out, if it is
    cases: list[Case]
    imports: list[str]
    tolerances: list[Tolerance]
    is_partial: bool  # It asserts less than the whole result.
    notes: list[str]


class Recording(NamedTuple):
    runs: list[Run]
    error: str  # why pytest could not run the file
