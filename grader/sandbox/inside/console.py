"""The keyboard and screen that a submission sees."""

import builtins
import io
import sys
from contextlib import suppress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Console(io.RawIOBase):
    """Keeps the first `room` bytes that are printed. Prompts are not part of them."""

    def __init__(self) -> None:
        self.kept = bytearray()
        self.room = 0

    def connect(self) -> None:
        sys.stdout = self.stdout = io.TextIOWrapper(self, "utf-8", "backslashreplace")  # type: ignore[type-var]
        self.type("")
        vars(builtins).update(input=_input, open=_open)
        # An interpreter without `site` lacks these.
        vars(builtins).update(exit=sys.exit, quit=sys.exit, help=lambda *topic: None)

    def type(self, text: str) -> None:
        sys.stdin = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8")

    def printed(self) -> str:
        """What was printed since this was last asked."""
        try:  # noqa: SIM105, since `suppress` is slow for something done after every call
            self.stdout.flush()
        except Exception:
            pass
        if sys.stdout is not self.stdout:  # a submission may rewrap it, as some advise for Windows
            with suppress(Exception):
                sys.stdout.flush()
        if not self.kept:
            return ""
        text, self.kept = self.kept.decode(errors="replace"), bytearray()
        return text

    def writable(self) -> bool:
        return True

    def write(self, data: "Any") -> int:
        if len(self.kept) < self.room:
            self.kept += data[: self.room - len(self.kept)]
        return len(data)

    def close(self) -> None:
        """Stays open for the next call."""


def _input(prompt: object = "", /) -> str:
    if not (line := sys.stdin.readline()):
        raise EOFError("EOF when reading a line")
    return line.removesuffix("\n")


def _open(file: "Any", mode: str = "r", *arguments: "Any", **options: "Any") -> "Any":
    if isinstance(file, int | str) and file in (0, "/dev/stdin"):
        return sys.stdin.buffer if "b" in mode else sys.stdin
    return io.open(file, mode, *arguments, **options)  # noqa: UP020
