"""What parent, server and child agree on. Messages to a child are marshalled; its replies are JSON lines."""

import marshal
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

CHANNEL = 64  # the child's descriptor for the parent, above all that it can open or close
FILENAME = "<submission>"
RESULT, ARGUMENT, PROGRAM = "__result__", "__argument__", "__program__"  # names that a call may use
OUT_OF_MEMORY = 86  # an exit status, since there may be no room left for a reply
STEP, LINE = 0, 1  # the slots of a child's progress, in memory that outlives it

World = tuple[str, tuple[str, ...], dict[str, str]]  # stdin, argv and files
Call = tuple[bytes, int, World | None]  # marshalled code, and room for its outcome in items and characters


def pack(message: "Any") -> bytes:
    data = marshal.dumps(message)
    return len(data).to_bytes(8) + data


def receive(descriptor: int) -> "Any":
    """The next packed message. Never for bytes from a child: marshal trusts its input."""
    return marshal.loads(_read(descriptor, int.from_bytes(_read(descriptor, 8))))


def write(descriptor: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]


def _read(descriptor: int, size: int) -> bytearray:
    data = bytearray()
    while len(data) < size:
        if not (chunk := os.read(descriptor, min(size - len(data), 1 << 18))):
            raise EOFError
        data += chunk
    return data
