"""Runs the student's file under pytest. The server imports this once, and with it all that pytest needs."""

import os
import sys
import time
from collections.abc import Generator
from contextlib import suppress
from importlib import import_module
from typing import Any

import pytest

from grader.outcome.model import Raised, Span
from grader.runner.hang import own_stack
from grader.runner.student_tests.link import Link
from grader.runner.student_tests.proxy import Proxy
from grader.runner.wire import Failure, Member, TestRun, Turn

_MAX_FAILURES = 20
_UNUSED_PLUGINS = (
    *("cacheprovider", "stepwise", "doctest", "junitxml", "pastebin", "faulthandler"),
    *("setuponly", "setupplan", "unraisableexception", "threadexception", "terminalprogress"),
)
_USED_PLUGINS = (
    *(
        "capture",
        "debugging",
        "fixtures",
        "helpconfig",
        "legacypath",
        "logging",
        "monkeypatch",
        "recwarn",
        "reports",
    ),
    *("skipping", "subtests", "terminal", "tmpdir", "unittest", "warnings"),
)
for _module in (*(f"_pytest.{name}" for name in _USED_PLUGINS), "unittest.mock", "getpass", "pdb"):
    with suppress(ImportError):  # Another version of pytest lacks it.
        import_module(_module)


def run(link: Link, path: str, name: str, interface: list[tuple[Any, ...]], stop_early: bool) -> Turn:
    """`path` is the test file, and `name` the module that it tests."""

    def exchange(text: str) -> str:
        files = link.describer.files
        frame = next(iter(own_stack(sys._getframe(), files)), None)
        span = Span(files[frame.f_code.co_filename].path, frame.f_lineno) if frame else None
        return link.exchange(Turn(text, span, seconds=time.process_time()))

    sys.modules.pop(name, None)
    sys.meta_path.insert(0, Proxy(exchange, name, [Member(*member) for member in interface]))
    sys.argv = [f"{name}.py"]
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    options = [
        *("-c", os.devnull, "--rootdir", link.folder, "--confcutdir", link.folder),
        *("--basetemp", os.path.join(link.folder, ".pytest-temporary")),
        *("--assert=plain", "--capture=sys", "--tb=no", "-qq", "--no-header", "--no-summary"),
        *(f"-pno:{plugin}" for plugin in _UNUSED_PLUGINS),
        *(["--exitfirst"] if stop_early else []),
    ]
    recorder = _Recorder(link)
    status = pytest.main([*options, os.path.join(link.folder, path)], [recorder])
    finished = status in (
        pytest.ExitCode.OK,
        pytest.ExitCode.TESTS_FAILED,
        pytest.ExitCode.NO_TESTS_COLLECTED,
    )
    failures = list(recorder.failures.values())[:_MAX_FAILURES]
    return Turn(run=TestRun(finished, recorder.passed, recorder.skipped, failures, recorder.unreadable))


class _Recorder:
    """A pytest plugin that keeps how each test went."""

    def __init__(self, link: Link) -> None:
        self._describer = link.describer
        self.passed = self.skipped = 0
        self.failures: dict[str, Failure] = {}
        self.unreadable: Raised | None = None

    @pytest.hookimpl(wrapper=True)
    def pytest_load_initial_conftests(self) -> Generator[None, None, None]:
        try:
            return (yield)
        except Exception as error:
            self._note_unreadable(error.__cause__ or error)
            raise

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        """This is how pytest takes a `sys.exit` at the top level of a file."""
        self._note_unreadable(excinfo.value)

    def pytest_exception_interact(self, node: Any, call: Any) -> None:
        if isinstance(node, pytest.Collector):
            error = call.excinfo.value
            is_wrapped = isinstance(error, pytest.Collector.CollectError) and error.__cause__
            self._note_unreadable(error.__cause__ if is_wrapped else error)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self.skipped += report.skipped

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: Any) -> Generator[None, Any, Any]:
        report = yield
        if report.failed:
            self.failures.setdefault(item.nodeid, self._failure(item, call.excinfo and call.excinfo.value))
        elif report.skipped:
            self.skipped += 1
        elif report.when == "call":
            self.passed += 1
        return report

    def _note_unreadable(self, error: BaseException) -> None:
        self.unreadable = self.unreadable or self._describer.describe(error, detail=True)

    def _failure(self, item: pytest.Item, error: BaseException | None) -> Failure:
        name = item.nodeid.partition("::")[2] or item.name
        file = self._describer.files.get(str(item.path))
        start = Span(file.path if file else "", (item.location[1] or 0) + 1)
        if isinstance(error, pytest.FixtureLookupError):
            return Failure(name, Raised(("FixtureLookupError",), str(error.argname), (start,)))
        error = error or AssertionError()  # A test that must fail, by a strict `xfail`, has passed.
        return Failure(name, self._describer.describe(error, detail=True, statement=start))
