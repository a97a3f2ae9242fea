"""Runs a whole program once, from its first line to the interpreter's exit."""

import ast
import atexit
import gc
import io
import sys
from contextlib import suppress

from grader.outcome.model import Outcome, Raised
from grader.runner.closing import is_closing_input
from grader.runner.errors import Describer
from grader.runner.modules import Namespace
from grader.runner.plots import StandIn
from grader.runner.sources import SourceFile, execute, raise_syntax_errors
from grader.runner.streams import Streams


class Program:
    def __init__(
        self, main: SourceFile, files: dict[str, SourceFile], streams: Streams, describer: Describer
    ) -> None:
        """Raises SyntaxError if Python would not even start it."""
        self._files = files
        self._streams = streams
        self._describer = describer
        self._pauses: dict[tuple[int, ...], bool] = {}
        self._steps = []  # code, and whether Jupyter would show its value
        for cell in main.cells:
            body = raise_syntax_errors(cell)
            if main.is_notebook and body and isinstance(last := body[-1], ast.Expr):
                self._steps += [(main.compile(*body[:-1]), False), (main.compile_value(last.value), True)]
            else:
                self._steps.append((main.compile(*body), False))

    def run(self, detail: bool, self_contained: bool) -> Outcome:
        """In the module that is `__main__` now."""
        raised, status = None, 0
        try:
            self._execute(vars(sys.modules["__main__"]))
        except MemoryError:
            raise
        except SystemExit as stop:
            status = self._exit_status(stop.code)
        except BaseException as error:
            if not self._is_closing_input(error):
                raised, status = self._describer.describe(error, detail), 1
        if not self_contained:
            _shut_down()
        del sys.modules["__main__"]
        gc.collect()  # This runs each `__del__`, as a real exit does.
        return self.outcome(raised, status)

    def outcome(self, raised: Raised | None, status: int) -> Outcome:
        if status and not raised:
            self._streams.note_stderr()
        printed, asides = self._streams.take()
        return Outcome(None, raised, printed, asides, status % 256, refused=self._describer.refused)

    def _execute(self, namespace: Namespace) -> None:
        for code, is_shown in self._steps:
            value = execute(code, namespace)
            if is_shown and value is not None and not isinstance(value, StandIn):
                self._streams.note("cell", f"{value!r}\n")

    def _exit_status(self, code: object) -> int:
        if code is None or isinstance(code, int):
            return int(code or 0)
        self._streams.note("exit", f"{code}\n")
        return 1

    def _is_closing_input(self, error: BaseException) -> bool:
        if not isinstance(error, EOFError):
            return False
        frames = self._describer.own_frames(error)
        lines = tuple(frame.tb_lineno for frame in frames)
        if lines not in self._pauses:
            self._pauses[lines] = is_closing_input(frames, self._files)
        return self._pauses[lines]


def _shut_down() -> None:
    """What Python does at its exit, in the same order."""
    if threading := sys.modules.get("threading"):
        threading._shutdown()
    atexit._run_exitfuncs()
    flush_open_files()


def flush_open_files() -> None:
    for each in gc.get_objects():
        if type(each) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom):
            with suppress(Exception):
                each.flush()
