"""Finds the line to blame for a hang."""

import os
import sys
from types import FrameType
from typing import Any

from grader.runner import wire
from grader.runner.sources import SourceFile

_LINES_TO_WATCH = 5000
_exit = os._exit


def own_stack(frame: FrameType | None, files: dict[str, SourceFile]) -> list[FrameType]:
    """The solution's frames, innermost first."""
    stack = []
    while frame:
        if frame.f_code.co_filename in files:
            stack.append(frame)
        frame = frame.f_back
    return stack


def note_line(frame: FrameType, line: int | None, files: dict[str, SourceFile], progress: memoryview) -> None:
    progress[wire.FILE] = files[frame.f_code.co_filename].number
    progress[wire.LINE] = line or 0


def trace_loop(frame: FrameType | None, files: dict[str, SourceFile], progress: memoryview) -> None:
    """Watches the solution go on for a moment, and then ends it.

    The outermost function that still moves holds the endless loop, and the first line it visits is that
    loop's head. A solution that does not move is waiting on its current line.
    """
    if not (stack := own_stack(frame, files)):
        _exit(1)
    note_line(stack[0], stack[0].f_lineno, files, progress)
    depths = {frame: depth for depth, frame in enumerate(reversed(stack))}
    visited: list[tuple[int, int]] = []
    best = (len(stack), 0)

    def watch(frame: FrameType, event: str, argument: object) -> Any:
        nonlocal best
        visited.append((depths.get(frame, len(stack)), frame.f_lineno))
        if event == "line" and visited[-1] < best:
            best = visited[-1]
            note_line(frame, frame.f_lineno, files, progress)
        if len(visited) > _LINES_TO_WATCH:
            _exit(1)
        return watch if frame in depths else None

    for frame in stack:
        frame.f_trace = watch
    sys.settrace(watch)
