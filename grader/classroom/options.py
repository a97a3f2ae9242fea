"""The options of `grader batch`."""

from pathlib import Path

from msgspec import Struct


class Options(Struct, frozen=True):
    source: Path
    output: Path
    layout: str | None = None  # in lower case
    deadline: str | None = None
    gradebook: Path | None = None
    column: str | None = None
    force: bool = False
    prune: bool = False
    reveal: bool = False
    workers: int | None = None
