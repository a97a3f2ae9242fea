"""What a back end offers: a confined process that hosts the runner, in a folder of its own."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple, Protocol, TypeVar

from grader.outcome.model import DataFile
from grader.runner import wire

Reason = Literal["timeout", "memory", "scratch", "threads", "input", "died"]
Reply = TypeVar("Reply")


class RunLimits(NamedTuple):
    """Those of `config.yaml` that concern a run."""

    load_seconds: float
    author_seconds: float
    memory_mb: int
    scratch_mb: int
    scratch_files: int
    threads: int
    output_kb: int
    value_depth: int

    @classmethod
    def of(cls, limits: object) -> "RunLimits":
        return cls(*(getattr(limits, field) for field in cls._fields))

    @classmethod
    def most(cls, several: Iterable["RunLimits"]) -> "RunLimits":
        return cls._make(map(max, zip(*several, strict=True)))


class Budget(NamedTuple):
    """What one request may take. A step is a call, a run of a program, or a top-level statement."""

    seconds: float
    seconds_a_step: float = math.inf
    # A program has to start anew for each input, so each of its `steps` adds this much to `seconds`.
    start_up: float = 0
    steps: int = 0
    reply_bytes: int = 4 << 20


class Ended(Exception):
    """The process gave no reply, and is gone. `progress` is the runner's own word on where it was."""

    def __init__(self, reason: Reason, progress: Sequence[int], printed: str) -> None:
        reasons: dict[int, Reason] = {wire.OUT_OF_MEMORY: "memory", wire.OUT_OF_INPUT: "input"}
        self.reason = reasons.get(progress[wire.REASON], reason) if reason == "died" else reason
        self.progress, self.printed = progress, printed


class Process(Protocol):
    folder: str
    is_alive: bool
    seconds_used: float  # by the last request

    def ask(self, request: str, arguments: dict[str, Any], reply: type[Reply], budget: Budget) -> Reply:
        """Calls that method of the runner. Raises Ended, or SandboxError if the machine is at fault."""

    def memory_mb(self) -> int:
        """The most that it has used so far, or 0 if that cannot be told."""

    def close(self) -> None: ...


class Contents(NamedTuple):
    """What a folder holds, by path. The `source` of a data file is absolute here."""

    files: dict[str, bytes]
    data: dict[str, DataFile]


class Backend(Protocol):
    def start(
        self, limits: RunLimits, packages: tuple[str, ...], contents: Contents, largest_input: int
    ) -> Process:
        """This may close any earlier process."""
