"""Runs a whole program once, from its first line to the interpreter's exit."""

import atexit
import gc
import sys

from grader.outcome.model import Outcome, Raised, Span
from grader.runner.closing import is_a_pause
from grader.runner.errors import Describer
from grader.runner.figures import close_all
from grader.runner.sources import SourceFile, execute, raise_syntax_errors
from grader.runner.streams import Streams
from grader.runner.written import flush_open_files


class Program:
    def __init__(
        self, main: SourceFile, files: dict[str, SourceFile], streams: Streams, describer: Describer
    ) -> None:
        """Raises SyntaxError if Python would not even start it."""
        self._files = files
        self._streams = streams
        self._describer = describer
        self._pauses: dict[tuple[str, int], bool] = {}
        self._is_notebook = main.is_notebook
        self._cells = [main.compile(*raise_syntax_errors(cell)) for cell in main.cells]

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
            raised, status = (
                self._describer.describe(error, detail),
                1,
            )
        if not self_contained:
            _shut_down()
        del sys.modules["__main__"]
        gc.collect()  # This runs each `__del__`, as a real exit does.
        return self.outcome(raised, status)

    def outcome(self, raised: Raised | None, status: int) -> Outcome:
        if not raised:
            self._streams.note_stderr("stderr" if status else "log")
        printed, asides = self._streams.take()
        unanswered, self._streams.last_unanswered = self._streams.last_unanswered, None
        return Outcome(
            None,
            raised,
            printed,
            asides,
            status % 256,
            refused=self._describer.refused,
            pause=self.pause_at(unanswered),
        )

    def _execute(self, namespace: dict[str, object]) -> None:
        for code in self._cells:
            execute(code, namespace)
            if self._is_notebook:
                close_all()

    def _exit_status(self, code: object) -> int:
        if code is None or isinstance(code, int):
            return int(code or 0)
        self._streams.note("exit", f"{code}\n")
        return 1

    def pause_at(self, place: tuple[str, int] | None) -> Span | None:
        """Where an `input()` stands whose line would not be used."""
        if not place or not (file := self._files.get(place[0])):
            return None
        if place not in self._pauses:
            self._pauses[place] = is_a_pause(file.body, place[1])
        return Span(file.path, place[1]) if self._pauses[place] else None


def _shut_down() -> None:
    """What Python does at its exit, in the same order."""
    if threading := sys.modules.get("threading"):
        threading._shutdown()
    atexit._run_exitfuncs()
    flush_open_files()
