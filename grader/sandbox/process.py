"""The parent's side of the talk with one child."""

import os
import signal
import time
from collections.abc import Sequence
from contextlib import suppress
from operator import itemgetter
from typing import Literal, Self, TypeVar

from grader.config import Limits
from grader.errors import SandboxError
from grader.sandbox import protocol
from grader.sandbox.inside import wire
from grader.sandbox.inside.wire import Call
from grader.sandbox.protocol import Answered, Fault, Inspected, Interrupted, Loaded, Outcome, Ready
from grader.sandbox.servers import Server
from grader.sandbox.watch import TICK, Watch

Reason = Literal["timeout", "memory", "scratch", "died"]
_Reply = TypeVar("_Reply")

# The most that an honest child sends, with a margin.
_BYTES_PER_ROOM = 64
_BYTES_PER_CALL = 8 << 10
_BYTES_PER_REPLY = 4 << 20
_LAST_WORDS_SECONDS = 0.25


class Stopped(Exception):
    """The child did not finish. `step` is the index of its call or, while loading, its statement's line."""

    def __init__(self, reason: Reason, step: int, line: int, printed: str) -> None:
        self.reason, self.step, self.line, self.printed = reason, step, line, printed


class PreludeError(SandboxError):
    """The exercise's own code failed, before the program had its turn."""


class Process:
    """A confined child. `seconds` is the most that its runs will be given together."""

    def __init__(self, server: Server, limits: Limits, seconds: float) -> None:
        self._server = server
        self._limits = limits
        self._seconds = seconds
        self._pid, self._channel = server.fork()
        self._channel.settimeout(TICK)
        self._received = bytearray()
        self._alive = True
        self.seconds_claimed = 0.0  # the child's own word, so of use for trusted code only

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._alive:
            self._reap()

    def prepare(self, prelude: str, packages: tuple[str, ...], seed: int) -> None:
        limits = self._limits
        request = {
            "prelude": prelude,
            "packages": packages,
            "seed": seed,
            "memory": limits.memory_mb << 20,
            "file_size": limits.scratch_mb << 20,
            # A backstop for when the parent is suspended and cannot watch.
            "cpu_seconds": int(2 * (limits.author_seconds + limits.load_seconds + self._seconds)) + 10,
        }
        try:
            reply = self._exchange("prepare", request, limits.author_seconds)
        except Stopped as stop:
            raise PreludeError(f"the prelude did not finish ({stop.reason})") from None
        if not isinstance(reply, Ready):
            message = reply.message if isinstance(reply, Fault) else "no proper reply"
            if message.startswith("the prelude"):
                raise PreludeError(message)
            raise SandboxError(f"the sandbox cannot confine a process: {message}")

    def inspect(self, **request: object) -> Inspected:
        return self._expect(Inspected, self._exchange("inspect", request, self._limits.author_seconds))

    def load(self, **request: object) -> Loaded:
        return self._expect(Loaded, self._exchange("load", request, self._limits.load_seconds))

    def run(self, calls: Sequence[Call], seconds: float, detail: bool = False) -> list[Outcome]:
        """With `detail`, an exception comes with its traceback and variables."""
        if not calls:
            return []
        limits = self._limits
        request = {
            "calls": calls,
            "depth": limits.value_depth,
            "output": limits.output_kb << 10,
            "detail": detail,
        }
        size = sum(map(itemgetter(1), calls)) * _BYTES_PER_ROOM + len(calls) * _BYTES_PER_CALL
        reply = self._expect(Answered, self._exchange("run", request, seconds, size))
        if len(reply.outcomes) != len(calls):
            raise self._stop("died")
        self.seconds_claimed += reply.seconds
        return reply.outcomes

    def _exchange(self, name: str, request: object, seconds: float, size: int = 0) -> protocol.Reply | None:
        watch = Watch(self._pid, self._server.scratch, self._limits, seconds)
        unsent = memoryview(wire.pack((name, request)))
        while len(self._received) <= size + _BYTES_PER_REPLY:
            if reason := watch.exceeded():
                raise self._stop(reason, self._last_words())
            try:
                if unsent:
                    unsent = unsent[self._channel.send(unsent) :]
                elif b"\n" in self._read():
                    line, _, self._received = self._received.partition(b"\n")
                    return protocol.decode(line)
            except TimeoutError:
                continue
            except (EOFError, ConnectionError):
                raise self._death() from None
        return None

    def _read(self) -> bytes:
        if not (chunk := self._channel.recv(1 << 16)):
            raise EOFError
        self._received += chunk
        return chunk

    def _expect(self, kind: type[_Reply], reply: protocol.Reply | None) -> _Reply:
        if not isinstance(reply, kind):
            raise self._stop("died")
        return reply

    def _last_words(self) -> str:
        """Asks a child that is about to be killed where it is, and what it has printed."""
        os.kill(self._pid, signal.SIGUSR1)
        deadline = time.monotonic() + _LAST_WORDS_SECONDS
        self._received.clear()
        with suppress(EOFError, ConnectionError):
            while time.monotonic() < deadline and len(self._received) < _BYTES_PER_REPLY:
                with suppress(TimeoutError):
                    self._read()
        reply = protocol.decode(self._received.partition(b"\n")[0])
        return reply.printed if isinstance(reply, Interrupted) else ""

    def _stop(self, reason: Reason, printed: str = "") -> Stopped:
        _, step, line = self._reap()
        return Stopped(reason, step, line, printed)

    def _death(self) -> Stopped:
        status, step, line = self._reap()
        if status == -signal.SIGKILL and self._server.confined:  # a confined child cannot do this itself
            raise SandboxError("a sandboxed process was killed from outside; is this machine out of memory?")
        return Stopped("memory" if status == wire.OUT_OF_MEMORY else "died", step, line, "")

    def _reap(self) -> tuple[int, int, int]:
        self._alive = False
        with self._channel:
            return self._server.reap()
