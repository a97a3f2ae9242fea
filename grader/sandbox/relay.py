"""Runs a student's tests in one process and a version of the module in another, and carries their messages.

The messages are JSON text that this process only passes on and compares.
"""

import time
from collections.abc import Sequence
from contextlib import closing
from typing import Any, NamedTuple

from grader.errors import SandboxError
from grader.outcome.model import Span
from grader.runner import wire
from grader.runner.wire import Member, ModuleLoaded, TestRun, Turn
from grader.sandbox.backend import Backend, Budget, Ended, Process, Reason, RunLimits
from grader.sandbox.host import Host
from grader.sandbox.job import Job, Setting
from grader.submission.model import Source, Submission

# Listed among a process's packages, these make its server load that side once.
PYTEST_SIDE = "grader.runner.student_tests.pytest_side"
MODULE_SIDE = "grader.runner.student_tests.module_side"

_MAX_CHARACTERS = 50 << 20  # in all messages of a run
_UNWATCHED_SECONDS = 0.1  # A back end charges nothing for the start of a request.
_WALL_CLOCK_FACTOR = 10


class Exchange(NamedTuple):
    request: str
    reply: str | None  # None if the module hung or crashed


class Trial(NamedTuple):
    """One run of the tests on one version of the module."""

    exchanges: list[Exchange]
    run: TestRun | None = None  # None if either process was stopped
    reason: Reason = "died"
    span: Span | None = None  # where the tests were then
    module_seconds: float = 0

    @property
    def module_stopped(self) -> bool:
        return bool(self.exchanges) and self.exchanges[-1].reply is None


class _Side:
    """A process with one time limit for all its turns.

    Most turns are too short for the back end to charge, so the process's own count of its time is taken too.
    One that lies is still stopped by the clock on the wall, later, so that a busy machine fails nobody.
    """

    def __init__(self, process: Process, seconds: float) -> None:
        self.process = process
        self._seconds = seconds
        self.seconds_used = 0.0
        self._own_count: float | None = None

    def ask(self, request: str, arguments: dict[str, Any]) -> Turn:
        if self.seconds_used >= self._seconds:
            raise Ended("timeout", [0] * (wire.REASON + 1), "")
        started = time.monotonic()
        turn = self.process.ask(request, arguments, Turn, Budget(self._seconds - self.seconds_used))
        by_the_wall = min(time.monotonic() - started, _UNWATCHED_SECONDS) / _WALL_CLOCK_FACTOR
        admitted = 0 if self._own_count is None else turn.seconds - self._own_count
        self._own_count = turn.seconds
        self.seconds_used += max(self.process.seconds_used, by_the_wall, admitted)
        return turn

    def reply_to(self, message: str) -> str | None:
        try:
            return self.ask("message", {"text": message}).message
        except Ended:
            return None

    def close(self) -> None:
        self.process.close()


class Versions:
    """Starts a version of the module. A version is its layers of code, which run in turn in one module."""

    def __init__(
        self,
        backend: Backend,
        limits: RunLimits,
        setting: Setting,
        name: str,
        interface: Sequence[Member] = (),
    ) -> None:
        self._backend, self.limits, self.setting = backend, limits, setting
        self.name = name
        self.interface = [tuple(member) for member in interface]

    def load(self, layers: Sequence[str]) -> tuple[Process, ModuleLoaded]:
        """The caller closes the process. The code lies in no file, so the module cannot read it either."""
        nothing = Submission.of_text("")
        setting = self.setting._replace(packages=module_packages(self.setting))
        process = Host(self._backend, self.limits, nothing, nothing.sources, setting, Job([], 0)).process
        arguments = {
            "side": MODULE_SIDE,
            "name": self.name,
            "layers": list(layers),
            "interface": self.interface,
        }
        try:
            return process, process.ask(
                "converse", arguments, ModuleLoaded, Budget(self.limits.author_seconds)
            )
        except Ended as end:
            return process, ModuleLoaded(fault=f"it did not finish ({end.reason})")

    def start(self, layers: Sequence[str], seconds: float) -> _Side:
        process, loaded = self.load(layers)
        if loaded.fault:
            raise SandboxError(f"a version of the module `{self.name}` no longer loads: {loaded.fault}")
        return _Side(process, seconds)

    def first_difference(
        self, layers: Sequence[str], exchanges: Sequence[Exchange], seconds: float
    ) -> Exchange | None:
        """Makes the same requests of this version, up to the first one that it answers in another way."""
        with closing(self.start(layers, seconds)) as module:
            for request, expected in exchanges:
                if (reply := module.reply_to(request)) != expected:
                    return Exchange(request, reply)
        return None


class Relay:
    """`main` is the test file. `backend` must be another than that of the `versions`."""

    def __init__(
        self, backend: Backend, versions: Versions, submission: Submission, main: Source, seconds: float
    ) -> None:
        self._backend, self._versions = backend, versions
        self._submission, self._seconds = submission, seconds
        self._sources = [main, *(each for each in submission.sources if each is not main and not each.defect)]

    def run(self, layers: Sequence[str], module_seconds: float, stop_early: bool) -> Trial:
        """Both processes are new. Raises Unloadable."""
        versions = self._versions
        setting = versions.setting._replace(packages=pytest_packages(versions.setting))
        with closing(versions.start(layers, module_seconds)) as module:
            host = Host(self._backend, versions.limits, self._submission, self._sources, setting, Job([], 0))
            with closing(_Side(host.process, self._seconds)) as tests:
                trial = self._carry(tests, module, stop_early)
        return trial._replace(module_seconds=module.seconds_used)

    def _carry(self, tests: _Side, module: _Side, stop_early: bool) -> Trial:
        arguments = {
            "side": PYTEST_SIDE,
            "path": self._sources[0].path,
            "name": self._versions.name,
            "interface": self._versions.interface,
            "stop_early": stop_early,
        }
        exchanges: list[Exchange] = []
        turn, characters = Turn(), 0
        try:
            turn = tests.ask("converse", arguments)
            while not turn.run:
                try:
                    reply = module.ask("message", {"text": turn.message}).message
                except Ended as end:
                    return Trial([*exchanges, Exchange(turn.message, None)], None, end.reason, turn.span)
                exchanges.append(Exchange(turn.message, reply))
                characters += len(turn.message) + len(reply)
                if characters > _MAX_CHARACTERS:
                    return Trial(exchanges, None, "memory", turn.span)
                turn = tests.ask("message", {"text": reply})
        except Ended as end:
            number, line = end.progress[wire.FILE], end.progress[wire.LINE]
            if line and 0 <= number < len(self._sources):
                return Trial(exchanges, None, end.reason, Span(self._sources[number].path, line))
            return Trial(exchanges, None, end.reason, turn.span if end.reason == "timeout" else None)
        return Trial(exchanges, turn.run)


def pytest_packages(setting: Setting) -> tuple[str, ...]:
    return (*setting.packages, "pytest", PYTEST_SIDE)


def module_packages(setting: Setting) -> tuple[str, ...]:
    return (*setting.packages, MODULE_SIDE)
