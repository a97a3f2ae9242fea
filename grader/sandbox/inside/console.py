"""The keyboard and screen that a submission sees."""

import builtins
import io
import sys
from contextlib import suppress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Console:
    """Only the start of what is printed is kept, and prompts are not part of it."""

    def __init__(self) -> None:
        self._screen = _Screen()
        self._open()
        self.type("")
        vars(builtins)["input"] = _input
        # An interpreter without `site` lacks these.
        vars(builtins).update(exit=sys.exit, quit=sys.exit, help=lambda *topic: None)

    def type(self, text: str) -> None:
        sys.stdin = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8")

    def clear(self, room: int) -> None:
        self.printed()
        self._screen.room = room

    def printed(self) -> str:
        """What was printed since this was last asked."""
        try:
            self._stdout.flush()
        except ValueError:  # closed or detached by the submission
            self._open()
        if not self._screen.kept:
            return ""
        kept, self._screen.kept = self._screen.kept, bytearray()
        return kept.decode(errors="replace")

    def printed_so_far(self) -> str:
        with suppress(RuntimeError, ValueError):  # interrupted in the middle of a print
            self._stdout.flush()
        return self._screen.kept.decode(errors="replace")

    def _open(self) -> None:
        self._stdout = io.TextIOWrapper(io.BufferedWriter(self._screen), "utf-8", "backslashreplace")
        sys.stdout = self._stdout


def _input(prompt: object = "", /) -> str:
    if not (line := sys.stdin.readline()):
        raise EOFError("EOF when reading a line")
    return line.removesuffix("\n")


class _Screen(io.RawIOBase):
    def __init__(self) -> None:
        self.kept = bytearray()
        self.room = 0

    def writable(self) -> bool:
        return True

    def write(self, data: "Any") -> int:
        self.kept += data[: max(self.room - len(self.kept), 0)]
        return len(data)

    def close(self) -> None:
        """Stays open for the next call."""
