"""Finds the line to blame for a hang."""

import os
import sys
from types import FrameType

from . import wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LINES_TO_WATCH = 5000


def trace_loop(frame: FrameType | None, progress: memoryview) -> None:
    """Watches the program go on for a moment, and then ends it.

    The outermost function that still moves holds the endless loop, and the first line it visits is that
    loop's head. A program that does not move is waiting on its current line.
    """
    stack = []
    while frame:
        if frame.f_code.co_filename == wire.FILENAME:
            stack.append(frame)
        frame = frame.f_back
    if not stack:
        os._exit(1)
    progress[wire.LINE] = stack[0].f_lineno or 0
    depths = {frame: depth for depth, frame in enumerate(reversed(stack))}
    visited: list[tuple[int, int]] = []
    best = (len(stack), 0)

    def watch(frame: FrameType, event: str, argument: object) -> "Any":
        nonlocal best
        visited.append((depths.get(frame, len(stack)), frame.f_lineno))
        if event == "line" and visited[-1] < best:
            best = visited[-1]
            progress[wire.LINE] = frame.f_lineno
        if len(visited) > _LINES_TO_WATCH:
            os._exit(1)
        return watch if frame in depths else None

    for frame in stack:
        frame.f_trace = watch
    sys.settrace(watch)
