"""An exception as plain data."""

import builtins
import os
from functools import lru_cache
from itertools import islice
from types import TracebackType

from grader.outcome.model import Raised, Refusal, Span
from grader.runner.sources import SourceFile
from grader.runner.values import TEXT_LENGTH, encode, safely

_MAX_SPANS = 5
_MAX_VARIABLES = 30
_PLAIN = (type(None), bool, int, float, str, list, tuple, set, dict)


class Describer:
    def __init__(self, files: dict[str, SourceFile], folder: str) -> None:
        self.files = files  # by filename
        self._folder = folder + os.sep
        self.refused: Refusal = ""  # set by `refusals.py`, and cleared for each call or statement

    def describe(self, error: BaseException, detail: bool = False, statement: Span | None = None) -> Raised:
        """`detail` adds the traceback and the variables. `statement` is named if the traceback is empty."""
        classes = _class_names(type(error).__mro__)
        if isinstance(error, SyntaxError) and error.filename in self.files:
            start = max((error.offset or 0) - 1, 0)
            start = len((error.text or " " * start)[:start].encode(errors="replace"))
            span = Span(self.files[error.filename].path, error.lineno or 0, start, start + 1)
            return Raised(classes, str(error.msg)[:TEXT_LENGTH], (span,))
        # The folder's name differs from run to run, and results must not.
        message = safely(str, error).replace(self._folder, "")[:TEXT_LENGTH]
        if classes[0] == "TclError":  # It goes on to list where this machine keeps Python.
            message = message.partition("\n")[0]
        elif isinstance(error, ImportError):
            message = message.removesuffix(f" ({error.path})")
        frames = self.own_frames(error)
        if frames and not detail:
            return Raised(classes, message, (Span(self._path(frames[-1]), frames[-1].tb_lineno or 0),))
        refused = self.refused if isinstance(error, OSError | ImportError) else ""
        if not frames:
            return Raised(classes, message, (statement,) if statement else (), {}, refused)
        # Endless recursion repeats the same few spans.
        spans = list(dict.fromkeys(self._span(frame) for frame in reversed(frames)))[::-1]
        if len(spans) > _MAX_SPANS:
            spans = spans[:1] + spans[1 - _MAX_SPANS :]
        variables = list(frames[-1].tb_frame.f_locals.items())
        plain = ((name, value) for name, value in variables if type(value) in _PLAIN and name[:2] != "__")
        values = {name[:100]: encode(value, 100, 3) for name, value in islice(plain, _MAX_VARIABLES)}
        return Raised(classes, message, tuple(spans), values, refused)

    def own_frames(self, error: BaseException) -> list[TracebackType]:
        frames, traceback = [], error.__traceback__
        while traceback:
            if traceback.tb_frame.f_code.co_filename in self.files:
                frames.append(traceback)
            traceback = traceback.tb_next
        return frames

    def _path(self, frame: TracebackType) -> str:
        return self.files[frame.tb_frame.f_code.co_filename].path

    def _span(self, frame: TracebackType) -> Span:
        positions = frame.tb_frame.f_code.co_positions()
        line, last_line, start, end = next(islice(positions, frame.tb_lasti // 2, None))
        if line != last_line:
            return Span(self._path(frame), line or 0)
        return Span(self._path(frame), line or 0, start or 0, end or 0)


@lru_cache(100)
def _class_names(classes: tuple[type, ...]) -> tuple[str, ...]:
    """A class that only borrows the name of a built-in exception is not that exception."""
    genuine = [kind for kind in classes[:-1] if getattr(builtins, kind.__name__, kind) is kind]
    return tuple(kind.__name__[:100] for kind in genuine[:20])
