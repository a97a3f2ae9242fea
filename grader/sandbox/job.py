"""What can be asked of a solution, and how that can end."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from grader.errors import SandboxError
from grader.outcome.model import Call, DataFile, Outcomes, Span
from grader.runner.wire import Loaded, Packed
from grader.sandbox.backend import Reason


class Setting(NamedTuple):
    """What an exercise puts around a solution."""

    kind: Literal["functions", "variables", "program"]
    names: tuple[str, ...] = ()  # the functions, classes and variables to define
    prelude: str = ""
    packages: tuple[str, ...] = ()
    uses_files: bool = False  # Each call then needs a fresh folder, and so a run of its own.
    seed: int = 0
    variables: tuple[str, ...] = ()  # those of the names that need not be callable
    only_reads: bool = False  # No call can change a variable, so other such exercises may share the run.
    data: tuple[DataFile, ...] = ()
    data_folder: str = ""  # where the exercise's folder is now
    has_figures: bool = False

    @property
    def without_names(self) -> "Setting":
        """All that decides how a file loads."""
        return self._replace(names=(), variables=(), only_reads=False)


class Job(NamedTuple):
    """Calls to make."""

    calls: Sequence[Call]
    seconds: float
    packed: Packed | None = None  # the same calls, if `wire.pack_calls` was done beforehand
    hidden: bool = False
    seconds_a_call: float = float("inf")
    detail: bool = False  # An exception comes with its traceback and variables.
    strict: bool = False  # See `runner/loading.py`.
    skip: tuple[Span, ...] = ()  # top-level statements to leave out
    suspects: tuple[tuple[str, int], ...] = ()  # For these two, see `runner/observer.py`.
    words: tuple[str, ...] = ()
    pauses: tuple[Span, ...] = ()  # At the end of input, an `input()` on one of these lines gets Enter, once.


class Done(NamedTuple):
    loaded: Loaded
    outcomes: Outcomes  # There are none if the solution lacks every name.
    seconds: float = 0  # the runner's own word, so of use for trusted code only
    seen: dict[str, tuple[str, int]] = {}  # by the observer


class Skipped(NamedTuple):
    """A top-level statement that did not finish."""

    reason: Reason
    statement: Span


class Stopped(Exception):
    """The call at `position` did not finish. `span` is where it was."""

    def __init__(self, reason: Reason, position: int, span: Span, printed: str, loaded: Loaded) -> None:
        self.reason, self.position, self.span, self.printed, self.loaded = (
            reason,
            position,
            span,
            printed,
            loaded,
        )


class Unloadable(Exception):
    """The solution cannot be loaded, whichever statements are left out."""


class PreludeError(SandboxError):
    """The exercise's own code failed, before the solution had its turn."""
