"""Sees whether a function really calls itself, through whichever objects and other functions."""

import sys
from types import CodeType, FrameType

from grader.runner.sources import SourceFile


class RecursionWatch:
    """`suspects` are the file and first line of the functions to watch. One that recurses is enough."""

    def __init__(self, suspects: list[tuple[str, int]], files: dict[str, SourceFile]) -> None:
        self._suspects = set(suspects)
        self._files = files
        self.found: tuple[str, int] | None = None
        sys.setprofile(self._on_event)

    def stop(self) -> None:
        sys.setprofile(None)

    def _on_event(self, frame: FrameType, event: str, argument: object) -> None:
        if event != "call" or (place := self._place(frame.f_code)) not in self._suspects:
            return
        caller = frame.f_back
        while caller and caller.f_code is not frame.f_code:
            caller = caller.f_back
        if caller:
            self.found = place
            self.stop()

    def _place(self, code: CodeType) -> tuple[str, int] | None:
        file = self._files.get(code.co_filename)
        return (file.path, code.co_firstlineno) if file else None
