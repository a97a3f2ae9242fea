"""The parent's side of the talk with one child."""

import os
import signal
import time
from contextlib import suppress
from typing import Any

import msgspec

from grader.errors import SandboxError
from grader.runner import wire
from grader.sandbox.backend import Budget, Contents, Ended, Reason, Reply, RunLimits
from grader.sandbox.linux.server import Server
from grader.sandbox.linux.watch import TICK, Watch

_LAST_WORDS_SECONDS = 0.25


class Child:
    """A confined child of the server. It is a `backend.Process`."""

    def __init__(self, server: Server, limits: RunLimits, contents: Contents, largest_input: int) -> None:
        self._server = server
        self._limits = limits
        self._folder = server.folder()
        self.folder = self._folder.path
        try:
            self._folder.lay_out(contents.files, server.data.of(contents.data) if contents.data else {})
        except OSError as error:
            raise SandboxError(
                f"cannot write to the temporary folder {self.folder}: {error.strerror}"
            ) from None
        self._demand_room(already_used=0)
        self._pid, self._channel = server.fork()
        self._channel.settimeout(TICK)
        largest_file = max(map(len, contents.files.values()), default=0)
        file_size = max(limits.scratch_mb << 20, limits.output_kb << 10) + largest_file + largest_input
        self._unsent = wire.pack({"memory": limits.memory_mb << 20, "file_size": file_size})
        self._received = bytearray()
        self._can_write = True
        self.is_alive = True
        self.seconds_used = 0.0

    def ask(self, request: str, arguments: dict[str, Any], reply: type[Reply], budget: Budget) -> Reply:
        line = self._exchange(wire.pack((request, arguments)), budget)
        try:
            answer = msgspec.json.decode(line, type=reply)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            raise self._end("died") from None
        if isinstance(answer, wire.Ready):
            self._can_write = not answer.self_contained
        elif self._has_too_much_scratch():
            raise self._end("scratch")
        return answer

    def memory_mb(self) -> int:
        """In address space beyond the server's, which is what the limit counts."""
        with suppress(OSError, IndexError):
            return (_kilobytes(self._pid, "VmPeak") - _kilobytes(self._server.pid, "VmSize")) >> 10
        return 0

    def close(self) -> None:
        if self.is_alive:
            self._reap()

    def _exchange(self, request: bytes, budget: Budget) -> bytearray:
        unsent, self._unsent = memoryview(self._unsent + request), b""
        watch = Watch(self._pid, budget, self._limits.threads, lambda: self._server.progress()[wire.STEP])
        self.seconds_used = 0
        while len(self._received) <= budget.reply_bytes:
            if watch.is_due():
                reason: Reason | None = "scratch" if self._has_too_much_scratch() else watch.tick()
                self.seconds_used = watch.seconds_used
                if reason == "timeout":
                    raise self._time_out()
                if reason:
                    raise self._end(reason)
            try:
                if unsent:
                    unsent = unsent[self._channel.send(unsent) :]
                elif b"\n" in self._read():
                    line, _, self._received = self._received.partition(b"\n")
                    return line
            except TimeoutError:
                continue
            except (EOFError, ConnectionError):
                raise self._end("died", by_itself=True) from None
        raise self._end("died")

    def _read(self) -> bytes:
        if not (chunk := self._channel.recv(1 << 16)):
            raise EOFError
        self._received += chunk
        return chunk

    def _time_out(self) -> Ended:
        """Lets the child find the loop that it is in. It may get on meanwhile, which must not count."""
        before = self._server.progress()
        os.kill(self._pid, signal.SIGUSR1)
        deadline = time.monotonic() + _LAST_WORDS_SECONDS
        with suppress(EOFError, ConnectionError):
            while time.monotonic() < deadline:
                with suppress(TimeoutError):
                    self._received.clear()
                    self._read()
        _, after, printed = self._reap()
        return Ended("timeout", before[: wire.FILE] + after[wire.FILE :], printed)

    def _end(self, reason: Reason, by_itself: bool = False) -> Ended:
        status, progress, printed = self._reap()
        if (
            by_itself and status == -signal.SIGKILL and self._server.confined
        ):  # A confined child cannot do this.
            raise SandboxError("a sandboxed process was killed from outside; is this machine out of memory?")
        return Ended(reason, progress, printed)

    def _reap(self) -> tuple[int, list[int], str]:
        self.is_alive = False
        with self._channel:
            remains = self._server.reap()
        if self._can_write:  # The disk may have filled up under it.
            scratch = self._folder.scratch(self._limits.scratch_files)
            if scratch.files <= self._limits.scratch_files:
                self._demand_room(scratch.size)
        return remains

    def _has_too_much_scratch(self) -> bool:
        if not self._can_write:
            return False
        scratch = self._folder.scratch(self._limits.scratch_files)
        return scratch.files > self._limits.scratch_files or scratch.size > self._limits.scratch_mb << 20

    def _demand_room(self, already_used: int) -> None:
        """A write that fails for want of room would look like the student's fault."""
        disk, limits = os.statvfs(self.folder), self._limits
        has_inodes = not disk.f_files or already_used or disk.f_favail >= limits.scratch_files
        # Each of the solution's own files may take up to a block more than its size.
        used = already_used and already_used + limits.scratch_files * disk.f_frsize
        if disk.f_bavail * disk.f_frsize + used < limits.scratch_mb << 20 or not has_inodes:
            raise SandboxError(
                f"the temporary folder {os.path.dirname(os.path.dirname(self.folder))} has less than "
                f"{limits.scratch_mb} MB free, so nothing is graded; make room, or set TMPDIR"
            )


def _kilobytes(pid: int, field: str) -> int:
    with open(f"/proc/{pid}/status") as status:
        return int(status.read().partition(f"{field}:")[2].split()[0])
