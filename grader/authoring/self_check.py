"""The body of `controleer.py`: runs the shown examples on a student's own computer, and gives no grade."""

import _thread
import json
import os
import signal
import sys
import tempfile
import threading
import time
import tokenize
from importlib import import_module
from typing import Any

from grader.outcome.compare import Rules, difference
from grader.outcome.values import show
from grader.sandbox.inside import wire
from grader.sandbox.inside.calls import Caller
from grader.sandbox.inside.console import Console
from grader.sandbox.inside.load import compile_program, load, new_module, run_program
from grader.sandbox.inside.raised import describe
from grader.sandbox.inside.uses import inspect
from grader.suite.calls import compile_call

_PATIENCE_SECONDS = 3
_INTERRUPTS_BEFORE_GIVING_UP = 3


def main(job: str, script: str) -> int:
    settings = json.loads(job)
    checker = _Checker(settings["words"])
    home = os.path.dirname(os.path.abspath(script))
    chosen = [os.path.abspath(path) for path in sys.argv[1:2]]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        os.chdir(scratch)
        paths = [chosen[0] if chosen else os.path.join(home, e["file"]) for e in settings["exercises"]]
        verdicts = [
            checker.check(e, path, scratch) for e, path in zip(settings["exercises"], paths, strict=True)
        ]
        os.chdir(home)
    checker.say(settings["words"]["all_right" if all(verdicts) else "not_yet"])
    return 0 if all(verdicts) else 1


class _Checker:
    def __init__(self, words: dict[str, str]) -> None:
        self._words = words
        self._plain: Any = sys.modules["grader.sandbox.protocol"]
        self._screen = sys.stdout
        self._screen.reconfigure(errors="replace")  # type: ignore[union-attr]
        self._console = Console()
        self._console.connect()
        self._progress = memoryview(bytearray(16)).cast("q")
        self._noted: set[str] = set()
        self._too_slow: list[int] = []
        signal.signal(signal.SIGINT, signal.default_int_handler)  # an editor may start us with it ignored
        threading.Thread(target=self._interrupt_hangs, daemon=True).start()

    def say(self, text: str, indent: int = 0) -> None:
        print(
            " " * indent + text.rstrip("\n").replace("\n", "\n" + " " * (indent + 12)),
            file=self._screen,
            flush=True,
        )

    def check(self, exercise: dict[str, Any], path: str, scratch: str) -> bool:
        self.say(exercise["title"])
        scope: dict[str, Any] = {}
        problems = self._load(exercise, path, scope)
        for problem in problems:
            self.say(f"x  {problem}", 2)
        caller = Caller(scope, self._console, scratch, 0, 50, 1 << 20, False)
        verdicts = [not problems and self._example(exercise, steps, caller) for steps in exercise["examples"]]
        self.say("")
        return not problems and all(verdicts)

    def _load(self, exercise: dict[str, Any], path: str, scope: dict[str, Any]) -> list[str]:
        words, names = self._words, exercise["names"]
        try:
            with tokenize.open(path) as file:
                cells = [(1, file.read())]
            scope |= {name: import_module(name) for name in exercise["packages"]}
        except OSError:
            return [words["no_file"].format(os.path.basename(path))]
        except (SyntaxError, UnicodeError):
            return [words["unreadable"].format(os.path.basename(path))]
        except ImportError as error:
            return [words["no_package"].format(error.name)]
        namespace = new_module("submission")
        exec(exercise["prelude"], namespace)
        scope |= (prelude := dict(namespace))
        if names:
            report: Any = load(namespace, self._progress, cells, self._too_slow, False)
            for described in report["errors"]:
                self._note(described)
            scope |= {name: namespace[name] for name in names if name in namespace}
        else:
            try:
                program = compile_program(cells)
            except SyntaxError as error:
                return [self._skipped(describe(error))]
            scope[wire.PROGRAM] = lambda: run_program(program, prelude)
        uses: Any = inspect(names, cells, {})["uses"]
        return [words["missing"].format(name) for name in names if not callable(scope.get(name))] or [
            *(words["forbidden"].format(word) for word in exercise["forbid"] if word in uses),
            *(words["required"].format(word) for word in exercise["require"] if word not in uses),
        ]

    def _example(self, exercise: dict[str, Any], steps: list[Any], caller: Caller) -> bool:
        words, rules = self._words, Rules(*exercise["rules"])
        for source, room, world, plain, any_value in steps:
            self._progress[wire.STEP] = -1
            call = compile_call(source, exercise["names"], True), room, world
            actual = self._plain.outcome(*caller.call([call], memoryview(bytearray(1)))[0])
            self._progress[wire.STEP] = 0
            self._progress[wire.LINE] += 1
            expected = self._plain.outcome(*plain)
            if aspect := difference(expected, actual, rules._replace(value=not any_value)):
                break
        unsure = exercise["several"] and aspect in ("value", "printed")
        self.say(f"{'?' if unsure else 'x' if aspect else 'ok':2} {source or repr(world[0] or world[1])}", 2)
        if aspect:
            self.say(f"{words['expected']:12}{self._text(expected, aspect)}", 5)
            self.say(f"{words['actual']:12}{self._text(actual, aspect)}", 5)
        if unsure:
            self.say(words["several"], 5)
        return unsure or not aspect

    def _text(self, outcome: Any, aspect: str) -> str:
        if outcome.raised and aspect == "raised":
            return self._error(outcome.raised)
        texts = {
            "printed": outcome.printed,
            "written": "".join(outcome.written.values()),
            "arguments": show(outcome.arguments),
        }
        return str(
            texts.get(aspect, show(outcome.value) if outcome.value is not None else outcome.printed or "None")
        )

    def _error(self, raised: Any) -> str:
        if raised.name == "KeyboardInterrupt":
            return self._words["too_slow"]
        return self._words["error"].format(f"{raised.name}: {raised.message}".removesuffix(": "))

    def _skipped(self, described: Any) -> str:
        raised = self._plain.raised(*described)
        return self._words["skipped"].format(raised.line, self._error(raised))

    def _note(self, described: Any) -> None:
        if (text := self._skipped(described)) not in self._noted:
            self._noted.add(text)
            self.say(f"!  {text}", 2)

    def _interrupt_hangs(self) -> None:
        """A thread, since only that works on every system."""
        last, waited = b"", 0
        while True:
            time.sleep(1)
            now = bytes(self._progress)
            waited = waited + 1 if now == last and self._progress[wire.STEP] else 0
            last = now
            if waited > _PATIENCE_SECONDS * _INTERRUPTS_BEFORE_GIVING_UP:
                self.say(f"x  {self._words['too_slow']}", 2)
                os._exit(1)
            if waited and waited % _PATIENCE_SECONDS == 0:
                self._too_slow.append(self._progress[wire.STEP])
                _thread.interrupt_main()
