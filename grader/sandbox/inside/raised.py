"""An exception as plain data: the fields of `protocol.Raised`."""

import builtins
from functools import lru_cache
from itertools import islice
from types import TracebackType

from . import wire
from .values import TEXT_LENGTH, Encoder, safely

_MAX_SPOTS = 5
_MAX_VARIABLES = 30
_PLAIN = (type(None), bool, int, float, str, list, tuple, set, dict)


def describe(error: BaseException, detail: bool = False, statement: int = 0) -> tuple[object, ...]:
    """`statement` is the line to name if the traceback has none."""
    names = _class_names(type(error).__mro__)
    if isinstance(error, SyntaxError) and error.filename == wire.FILENAME:
        start = max((error.offset or 0) - 1, 0)
        start = len((error.text or " " * start)[:start].encode(errors="replace"))
        return names, str(error.msg)[:TEXT_LENGTH], [(error.lineno or statement, start, start + 1)]
    message = safely(str, error)[:TEXT_LENGTH]
    if not (frames := _own_frames(error)):
        return names, message, [(statement,)] if statement else []
    if not detail:
        return names, message, [(frames[-1].tb_lineno or 0,)]
    # Endless recursion repeats the same few spots.
    spots = list(dict.fromkeys(_spot(frame) for frame in reversed(frames)))[::-1]
    variables = frames[-1].tb_frame.f_locals.items()
    plain = ((name, value) for name, value in variables if type(value) in _PLAIN and name[:2] != "__")
    values = {name[:100]: Encoder(100).encode(value, 3) for name, value in islice(plain, _MAX_VARIABLES)}
    return names, message, spots if len(spots) <= _MAX_SPOTS else spots[:1] + spots[1 - _MAX_SPOTS :], values


def last_line(error: BaseException) -> int:
    frames = _own_frames(error)
    return (frames[-1].tb_lineno or 0) if frames else 0


@lru_cache(100)
def _class_names(classes: tuple[type, ...]) -> list[str]:
    """A class that only borrows the name of a built-in exception is not that exception."""
    return [kind.__name__[:100] for kind in classes[:-1] if getattr(builtins, kind.__name__, kind) is kind][
        :20
    ]


def _own_frames(error: BaseException) -> list[TracebackType]:
    frames, traceback = [], error.__traceback__
    while traceback:
        if traceback.tb_frame.f_code.co_filename == wire.FILENAME:
            frames.append(traceback)
        traceback = traceback.tb_next
    return frames


def _spot(frame: TracebackType) -> tuple[int, int, int]:
    line, last_line, start, end = next(
        islice(frame.tb_frame.f_code.co_positions(), frame.tb_lasti // 2, None)
    )
    return (line or 0, start or 0, end or 0) if line == last_line else (line or 0, 0, 0)
