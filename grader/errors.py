"""The teacher's faults and the grader's own. A student's fault is data in the Result, never an exception."""

from collections.abc import Iterable
from typing import NamedTuple


class InputError(Exception):
    """A path, option, exercise or config that the caller must fix."""


class Problem(NamedTuple):
    """One thing to fix in a YAML file."""

    file: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}"


class AuthoringError(InputError):
    """Everything found wrong in exercise or config files."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = sorted(set(problems))
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class SandboxError(Exception):
    """The sandbox is unavailable or broke down, so there is no grade."""
