"""One file of code, started afresh as often as needed."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from msgspec import Struct

from grader.config import Limits
from grader.sandbox.inside.wire import Call
from grader.sandbox.process import Process, Stopped
from grader.sandbox.protocol import Inspected, Loaded, Outcome
from grader.sandbox.servers import Sandbox

_CUTS_BEFORE_DEFINITIONS_ONLY = 3
_MAX_CUTS = 5


class Setting(Struct, frozen=True):
    """What an exercise puts around a program."""

    names: tuple[str, ...]  # what it must define; none if it is run as a whole
    prelude: str = ""
    packages: tuple[str, ...] = ()
    seed: int = 0  # of `random`, before each call


class Unloadable(Exception):
    """The program cannot be loaded, whichever statements are left out."""


class Program:
    """Remembers which top-level statements had to be cut off, so that each costs its time only once."""

    def __init__(
        self,
        sandbox: Sandbox,
        limits: Limits,
        cells: Sequence[tuple[int, str]],
        helpers: dict[str, str] | None = None,
    ) -> None:
        self._sandbox = sandbox
        self._limits = limits
        self._source = {"cells": cells, "helpers": helpers or {}}
        self.cuts: list[Stopped] = []

    @contextmanager
    def start(self, setting: Setting, seconds: float) -> Iterator[tuple[Process, Loaded]]:
        """A fresh process with the program loaded, for calls of at most `seconds` in all."""
        while len(self.cuts) < _MAX_CUTS and all(cut.step for cut in self.cuts):
            with self._prepared(setting, seconds) as process:
                try:
                    loaded = process.load(
                        names=setting.names,
                        skip=[cut.step for cut in self.cuts],
                        definitions_only=len(self.cuts) >= _CUTS_BEFORE_DEFINITIONS_ONLY,
                        **self._source,
                    )
                except Stopped as cut:
                    self.cuts.append(cut)
                    continue
                yield process, loaded
                return
        raise Unloadable

    def run(
        self, setting: Setting, seconds: float, calls: Sequence[Call], detail: bool = False
    ) -> list[Outcome]:
        with self.start(setting, seconds) as (process, _):
            return process.run(calls, seconds, detail)

    def inspect(self, setting: Setting) -> Inspected:
        """Read by a process that runs none of the program, so the answer cannot be forged."""
        with self._prepared(setting, 0) as process:
            try:
                return process.inspect(names=setting.names, **self._source)
            except Stopped:
                raise Unloadable from None

    @contextmanager
    def _prepared(self, setting: Setting, seconds: float) -> Iterator[Process]:
        with Process(self._sandbox.server(setting.packages), self._limits, seconds) as process:
            process.prepare(setting.prelude, setting.packages, setting.seed)
            yield process
