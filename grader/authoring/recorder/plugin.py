"""The pytest plug-in that follows each test, and the function that starts pytest with it."""

import ast
import builtins
import inspect
import json
import os
import re
import sys
from collections.abc import Callable, Generator
from pathlib import Path
from types import FrameType, TracebackType
from typing import Any
from unittest import mock

import pytest

from .instrument import HOOK, instrument
from .model import CannotCarry, Recording, Run
from .scripts import cases_of
from .steps import Statement, Steps
from .terms import Script, Terms

_MAY_BE_PATCHED = ("input", "stdin", "stdout")
_MOST_STEPS = 2000
_OPTIONS = "-q --capture=sys --assert=plain --tb=line -p no:cacheprovider -p no:faulthandler -p no:logging"


def record(test_file: str, modules: list[str]) -> str:
    """A Recording as JSON. The solution lies in the current folder, under each name in `modules`."""
    recorder = Recorder(modules)
    for path in (Path(test_file), Path("conftest.py")):
        if path.exists():
            path.write_text(instrument(path.read_text("utf-8"), recorder.nodes), "utf-8")
    setattr(builtins, HOOK, recorder)
    Path("pytest.ini").write_text("[pytest]\n")  # It stops pytest's search in the folders above.
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    sys.path.insert(0, os.getcwd())
    recorder.notice_patches()
    status = pytest.main([*_OPTIONS.split(), "--basetemp=.temporary", test_file], [recorder])
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED) and not recorder.error:
        is_empty = status == pytest.ExitCode.NO_TESTS_COLLECTED
        recorder.error = "it holds no tests" if is_empty else "pytest stopped; look at conftest.py"
    return json.dumps(Recording(recorder.runs, recorder.error))


class Recorder:
    """The instrumented tests call `statement` and `value`, and pytest calls the rest."""

    def __init__(self, modules: list[str]) -> None:
        self.nodes: list[ast.AST] = []
        self.runs: list[Run] = []
        self.error = ""
        self._modules = modules
        self._files = {os.path.abspath(module.replace(".", "/") + ".py") for module in modules}
        self._running: list[Statement] = []
        self._screens: list[object] = []
        self._test_name = ""
        self._is_busy = False  # Writing a value down may run the solution's `__repr__`.
        self._reset()

    def _reset(self) -> None:
        self._steps = Steps(Script(self._modules, self.nodes))
        self._reason = self._verdict = ""
        self._last_line = 0

    def statement(self, index: int) -> "Recorder":
        node, script = self.nodes[index], self._steps.script
        assert isinstance(node, ast.stmt)
        terms = Terms(script, sys._getframe(1), node)
        self._running.append(Statement(node, terms, steps_before=len(script.steps)))
        self._steps.has_begun |= terms.function == self._test_name
        self._listen_to_input()
        if sys.stdout not in self._screens:
            self._screens.append(sys.stdout)
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        frame = sys._getframe(1)
        statement = next(each for each in reversed(self._running) if each.terms.frame is frame)
        self._running.remove(statement)
        if error and not hasattr(statement.node, "body"):
            self._last_line = statement.node.lineno
        self._attempt(statement, lambda: self._steps.add(statement, error, self._running))
        if len(self._steps.script.steps) > _MOST_STEPS:
            self._give_up(f"it takes more than {_MOST_STEPS} steps; draw such inputs with `given`")

    def value(self, index: int, value: Any) -> Any:
        frame, node = sys._getframe(1), self.nodes[index]
        statement = next((each for each in reversed(self._running) if each.terms.frame is frame), None)
        if statement:
            self._attempt(statement, lambda: self._steps.see(statement, node, value, self._screens))
        return value

    def _attempt(self, statement: Statement, work: Callable[[], None]) -> None:
        """Whatever goes wrong in recording, the test itself must go on as it would."""
        if self._reason or self._is_busy:
            return
        self._is_busy = True
        sys.setprofile(None)
        try:
            work()
        except CannotCarry as reason:
            self._give_up(f"line {statement.node.lineno}: {reason}")
        except Exception as error:
            self._give_up(f"line {statement.node.lineno} cannot be followed ({error!r})")
        finally:
            self._is_busy = False
            sys.setprofile(self._notice_call)

    def _give_up(self, reason: str) -> None:
        self._reason = self._reason or reason

    def _notice_call(self, frame: FrameType, event: str, argument: object) -> None:
        """No call of the solution may go missing, however the test makes it."""
        if event != "call" or frame.f_code.co_filename not in self._files:
            return
        if frame.f_code.co_name == "<module>":
            if self._running:  # An import statement does not count as running.
                self._give_up("it loads the solution as a whole program; write a program exercise for that")
        elif self._running:
            self._running[-1].ran_solution = True
            sys.setprofile(None)  # The solution's inner calls are of no interest, and should be fast.

    def _listen_to_input(self) -> None:
        for module in filter(None, map(sys.modules.get, self._modules)):
            patched = vars(module).get("input")
            if getattr(patched, "__name__", "") != "listen":
                vars(module)["input"] = self._listener(patched)

    def _listener(self, patched: Callable[..., str] | None) -> Callable[..., str]:
        def listen(*prompt: object) -> str:
            statement = self._running[-1] if self._running else None
            line = (patched or builtins.input)(*prompt)
            if statement:
                statement.typed.append(str(line))
            return line

        return listen

    def notice_patches(self) -> None:
        def watch(owner: Any, method: str, describe: Callable[..., object]) -> None:
            original = getattr(owner, method)

            def watched(*arguments: Any, **keywords: Any) -> Any:
                name = str(describe(*arguments))
                if name.rpartition(".")[2] not in _MAY_BE_PATCHED:
                    self._give_up(f"it mocks `{name}`")
                return original(*arguments, **keywords)

            setattr(owner, method, watched)

        def attribute(_: object, target: object = "", name: object = "", *value: object) -> object:
            return target if isinstance(target, str) else name

        watch(mock._patch, "__enter__", lambda patch: patch.attribute)
        watch(mock._patch_dict, "_patch_dict", lambda *_: "a dictionary")
        watch(pytest.MonkeyPatch, "setattr", attribute)
        watch(pytest.MonkeyPatch, "delattr", attribute)
        watch(pytest.MonkeyPatch, "setitem", lambda _, mapping, name, *value: name)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.error = report.longreprtext.strip().splitlines()[-1].removeprefix("E").strip()
        elif report.skipped:
            self.error = "the whole file is skipped"

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if hasattr(report, "wasxfail"):
            self._verdict = "it is expected to fail"
        elif report.skipped:
            self._verdict = self._verdict or "it is skipped"
        elif report.failed:
            crash = getattr(report.longrepr, "reprcrash", None)
            message = (crash.message if crash else report.longreprtext).strip().partition("\n")[0][:200]
            where = f", on line {self._last_line}" if self._last_line else ""
            self._verdict = self._verdict or f"it fails on the solution{where} ({message})"

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        self._reset()
        self._test_name = getattr(item, "originalname", item.name)
        result = yield
        sys.setprofile(None)
        self.runs.append(self._run(item))
        return result

    def _run(self, item: pytest.Item) -> Run:
        steps, imports = self._steps, self._steps.script.literals.imports
        reason = self._verdict or self._reason
        defined = {name for module in self._modules for name in dir(sys.modules.get(module))}
        cases = [] if reason else cases_of(steps.script.steps, defined | imports.keys())
        if not (reason or cases):
            reason = "it calls nothing of the solution"
        elif cases and not any(step.is_checked for step in steps.script.steps):
            steps.notes.append("it asserts nothing, so its calls only have to run")
            steps.is_partial = True
        code = "\n".join(f"{case.call} {case.returns}" for case in cases)
        return Run(
            id=item.nodeid.partition("::")[2],
            title=_title(item),
            reason=reason,
            cases=cases,
            imports=[line for name, line in imports.items() if re.search(rf"\b{name}\.", code)],
            tolerances=steps.tolerances,
            is_partial=steps.is_partial,
            notes=steps.notes,
        )


def _title(item: pytest.Item) -> str:
    if docstring := inspect.cleandoc(getattr(item, "function", None).__doc__ or ""):
        return " ".join(docstring.partition("\n\n")[0].split())
    name = getattr(item, "originalname", item.name)
    words = re.sub(r"(?<=[a-z])[A-Z]", lambda match: f" {match[0].lower()}", name.removeprefix("test"))
    words = words.replace("_", " ").strip()
    return words[:1].upper() + words[1:] or name
