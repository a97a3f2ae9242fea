"""The keyboard and the screen.

Descriptors 0, 1 and 2 are real files that the host provides, so every way to read or print works. As on a
terminal, Python gets its input a line at a time, which shows where each read falls in the output.
"""

import builtins
import io
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from grader.outcome.model import Aside, AsideKind

_STDERR_LIMIT = 4000
_MAX_ASIDES = 5000
_READS_PAST_THE_END = 2000  # a solution that asks this often will never stop
_OUTPUT_DEVICES = {"/dev/stdout": 1, "/dev/stderr": 2}
_input, _open = input, open


class _Output(io.RawIOBase):
    """Drops what is past its limit, and cannot be closed."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._spare = os.dup(descriptor)  # The solution may close or redirect the other one.
        self.name = "<stdout>" if descriptor == 1 else "<stderr>"
        self.limit = self.used = 0
        self.is_muted = False

    def write(self, data: Any) -> int:
        if self.used < self.limit and not self.is_muted:
            self.used += os.write(self._descriptor, data[: self.limit - self.used])
        return len(data)

    def size(self) -> int:
        return os.lseek(self._spare, 0, os.SEEK_END)

    def take(self) -> bytes:
        self.used = 0
        if not self.size():
            return b""
        os.lseek(self._spare, 0, os.SEEK_SET)
        data = os.read(self._spare, self.limit)
        _empty(self._spare)
        return data

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor

    def close(self) -> None:
        """It stays open for the next call."""


class _Input(io.RawIOBase):
    name = "<stdin>"

    def __init__(self, on_read: Callable[[bool], None]) -> None:
        self._on_read = on_read
        self._spare = os.dup(0)
        self._data = b""

    def type(self, data: bytes) -> None:
        _empty(self._spare)
        self._data = data
        if data:
            os.write(self._spare, data)
            os.lseek(self._spare, 0, os.SEEK_SET)

    def readinto(self, buffer: Any) -> int:
        start = os.lseek(self._spare, 0, os.SEEK_CUR)
        end = self._data.find(b"\n", start, start + len(buffer)) + 1 or start + len(buffer)
        line = os.read(0, end - start)
        buffer[: len(line)] = line
        self._on_read(bool(line))
        return len(line)

    def readable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 0

    def close(self) -> None:
        """It stays open for the next call."""


class Streams:
    """`give_up` ends the process when the solution keeps asking for input that is not there."""

    def __init__(self, give_up: Callable[[], object]) -> None:
        self._give_up = give_up
        self.screen, self._errors = _Output(1), _Output(2)
        self._keyboard = _Input(self._note_read)
        self._asides: list[Aside] = []  # Until they are taken, `at` counts bytes.
        self._aside_length = 0
        self._prompt = ""
        self._reads_past_the_end = 0
        self._has_input = False
        self.at_the_end: Callable[[], object] | None = None  # called when a read finds no more input
        self.pauses: set[tuple[str, int]] = set()  # See `Job.pauses`.
        self.asking: tuple[str, int] | None = None  # the filename and line of the `input()` that is running
        self.last_unanswered: tuple[str, int] | None = None
        vars(builtins).update(input=self._ask, open=self._open)
        self.renew()

    def renew(self) -> None:
        """As at the start of a new interpreter."""
        if self._has_input:
            self._keyboard.type(b"")
            self._has_input = False
        self._stdin = self._reader()
        self.stdout, self._stderr = (
            io.TextIOWrapper(raw, "utf-8", "backslashreplace", "\n", line_buffering=True)
            for raw in (self.screen, self._errors)
        )
        for name, stream in (("stdin", self._stdin), ("stdout", self.stdout), ("stderr", self._stderr)):
            setattr(sys, name, stream)
            setattr(sys, f"__{name}__", stream)
        self._errors.take()
        self._errors.limit = _STDERR_LIMIT
        self.screen.is_muted = False

    def type(self, text: str) -> None:
        """Replaces the input. The stream stays the same object, since the solution may have kept it."""
        self._reads_past_the_end = 0
        if not (text or self._has_input):
            return
        self._keyboard.type(b"")
        at_the_end, self.at_the_end = (
            self.at_the_end,
            None,
        )  # Emptying the buffer is no read of the solution's.
        try:
            self._stdin.read()
        except ValueError:  # The solution has closed or detached it.
            sys.stdin = self._stdin = self._reader()
        self.at_the_end = at_the_end
        self._keyboard.type(text.encode())
        self._has_input = bool(text)
        self._asides, self._aside_length, self._reads_past_the_end = [], 0, 0

    def count_reads_anew(self) -> None:
        self._reads_past_the_end = 0

    def mute(self, muted: bool) -> None:
        self.flush()
        self.screen.is_muted = muted

    def flush(self) -> None:
        # The solution may have wrapped the stream anew, as some advise for Windows.
        for stream in (self.stdout, sys.stdout):
            with suppress(Exception):
                stream.flush()

    def note(self, kind: AsideKind, text: str) -> None:
        self.flush()
        if self._aside_length > self.screen.limit:
            text = ""
        aside = Aside(self.screen.size(), kind, text[: self.screen.limit])
        if len(self._asides) < _MAX_ASIDES + self.screen.limit // 100 and (
            text or self._asides[-1:] != [aside]
        ):
            self._asides.append(aside)
            self._aside_length += len(aside.text)

    def note_stderr(self, kind: AsideKind) -> None:
        with suppress(Exception):
            self._stderr.flush()
        if text := self._errors.take().decode(errors="replace"):
            self.note(kind, text)

    def is_blank(self, only_through_python: bool) -> bool:
        """Whether `take` would give nothing. This is asked after every call, so it has to be quick."""
        try:
            self.stdout.flush()
        except ValueError:
            return False
        if self._asides or self.screen.used or sys.stdout is not self.stdout:
            return False
        return only_through_python or not self.screen.size()

    def take(self) -> tuple[str, tuple[Aside, ...]]:
        """What has come on the screen since this was last asked."""
        self.flush()
        data, pieces, asides = self.screen.take(), [], []
        start = length = 0
        for aside in self._asides:
            pieces.append(data[start : aside.at].decode(errors="replace"))
            start, length = max(aside.at, start), length + len(pieces[-1])
            asides.append(aside._replace(at=length))
        self._asides, self._aside_length, self._reads_past_the_end = [], 0, 0
        return "".join(pieces) + data[start:].decode(errors="replace"), tuple(asides)

    def _reader(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BufferedReader(self._keyboard), "utf-8")

    def _note_read(self, found_a_line: bool) -> None:
        self.note("read" if found_a_line else "end", self._prompt)
        self._prompt = ""
        if self.at_the_end and not found_a_line:
            self.at_the_end()
        self._reads_past_the_end += not found_a_line
        if self._reads_past_the_end > _READS_PAST_THE_END:
            self._give_up()

    def _ask(self, *prompt: object, **options: object) -> str:
        """`input`, with the prompt kept apart from what is printed. The real one objects to a wrong call."""
        if prompt[1:] or options or getattr(sys.stdout, "buffer", None) is not self.screen:
            return _input(*prompt, **options)
        self._prompt = str(*prompt)
        caller = sys._getframe(1)
        self.asking = caller.f_code.co_filename, caller.f_lineno
        try:
            return _input()
        except EOFError:
            self.last_unanswered = self.asking
            if self.last_unanswered not in self.pauses:
                raise
            self.pauses = set()
            return ""
        finally:
            self.asking = None
            if self._prompt:  # The line came from somewhere else.
                self._note_read(found_a_line=True)

    def _open(self, *arguments: Any, **options: Any) -> Any:
        file = arguments[0] if arguments and isinstance(arguments[0], int | str) else None
        if file in (0, "/dev/stdin"):
            is_binary = "b" in options.get("mode", "".join(arguments[1:2]))
            return io.BufferedReader(self._keyboard) if is_binary else self._reader()
        if isinstance(file, str) and file in _OUTPUT_DEVICES:
            return _open(os.dup(_OUTPUT_DEVICES[file]), *arguments[1:], **options)
        return _open(*arguments, **options)


def _empty(descriptor: int) -> None:
    os.ftruncate(descriptor, 0)
    os.lseek(descriptor, 0, os.SEEK_SET)
