"""Sees what the source cannot show: whether a function really calls itself, and which builtins really run."""

import sys
from types import CodeType, FrameType
from typing import Any

from grader.runner.sources import SourceFile


class Observer:
    """`suspects` are the file and first line of the functions that may recurse. `words` are forbidden."""

    def __init__(
        self, suspects: list[tuple[str, int]], words: list[str], files: dict[str, SourceFile], folder: str
    ) -> None:
        self._suspects = set(suspects)
        self._words = set(words)
        self._files = files
        self._folder = folder
        self.is_loading = True  # Trial code may use what it likes, but its recursion may fill a cache.
        self.seen: dict[str, tuple[str, int]] = {}  # a word or "recursion", and where
        sys.setprofile(self._on_event)

    def stop(self) -> None:
        sys.setprofile(None)

    def _on_event(self, frame: FrameType, event: str, function: Any) -> None:
        if event == "c_call" and self._words and not self.is_loading:
            self._note_builtin(frame, function)
        elif event == "call" and (place := self._place(frame.f_code)) in self._suspects:
            caller = frame.f_back
            while caller and caller.f_code is not frame.f_code:
                caller = caller.f_back
            if caller and place:
                self.seen["recursion"] = place
                self._suspects.clear()
                if not self._words:
                    self.stop()

    def _note_builtin(self, frame: FrameType, function: Any) -> None:
        if frame.f_code.co_filename.startswith(self._folder):
            module = getattr(function, "__module__", None)
            path, _ = self._place(frame.f_code) or ("", 0)
            for word in self._words & {function.__name__, f"{module}.{function.__name__}"}:
                self.seen.setdefault(word, (path, frame.f_lineno))

    def _place(self, code: CodeType) -> tuple[str, int] | None:
        file = self._files.get(code.co_filename)
        return (file.path, code.co_firstlineno) if file else None
