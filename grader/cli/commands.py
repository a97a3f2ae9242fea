"""One function for each command."""

import gc
import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from grader import files
from grader.errors import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from grader.api import Grader
    from grader.report import Format

BELOW_THE_BAR = 3
_FORMAT_BY_SUFFIX: "dict[str, Format]" = {
    ".html": "html",
    ".md": "markdown",
    ".json": "json",
    ".xml": "junit",
}


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def grade(options: Namespace) -> int:
    for report in filter(None, (options.output, options.html)):
        if report.exists() and options.file.exists() and report.samefile(options.file):
            raise InputError(f"the report would overwrite the submission {report}; choose another name")
    gc.disable()  # this process is over in a moment
    format = options.format or _FORMAT_BY_SUFFIX.get(
        options.output.suffix.lower() if options.output else "", "text"
    )
    with _grader(options) as grader:
        _import_meanwhile(
            *(["grader.report.hooks"] if format != "json" else []),
            *(["mistune"] if options.html or format == "html" else []),
        )
        submission = sys.stdin.buffer if str(options.file) == "-" else options.file
        result = grader.grade(submission, reveal=options.reveal, explore=options.explore)
        if options.output:
            files.write(options.output, grader.render(result, format))
        else:
            colour = (
                sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
            )
            sys.stdout.write(grader.render(result, format, colour=colour))
        if options.html:
            files.write(options.html, grader.render(result, "html"))
            sys.stdout.flush()
            progress(f"HTML report: {options.html}")
    below = (
        options.fail_under is not None and 100 * result.score / result.max_score < options.fail_under - 1e-9
    )
    return BELOW_THE_BAR if below else 0


def _import_meanwhile(*modules: str) -> None:
    """While this process waits for the sandbox, it can already load what the report needs."""
    import threading

    sys.setswitchinterval(0.0005)  # so that the sandbox's replies are picked up at once
    threading.Thread(target=lambda: [import_module(name) for name in modules]).start()


def batch(options: Namespace) -> int:
    with _grader(options) as grader:
        from grader.classroom.batch import grade_class
        from grader.classroom.options import Options

        settings = Options(**{name: getattr(options, name) for name in Options.__struct_fields__})
        summary = grade_class(grader, settings, _show_progress if sys.stderr.isatty() else lambda *_: None)
    print(summary)
    return 1 if summary.faults else 0


def _show_progress(done: int, total: int) -> None:
    bar = ("#" * (30 * done // total)).ljust(30, ".")
    print(f"\r[{bar}] {done}/{total}", end="\n" if done == total else "", file=sys.stderr, flush=True)


def new(options: Namespace) -> int:
    from grader.authoring import new

    if options.tests:
        from grader.authoring.from_tests import from_tests

        if not options.solution:
            raise InputError("--tests needs the solution to run them on; add `--from solution.py`")
        paths = from_tests(
            options.solution, options.tests, options.exercises / (options.name or ""), progress
        )
    elif options.solution:
        from grader.authoring.from_script import from_script, is_a_script

        write = from_script if is_a_script(options.solution) else new.from_solution
        paths = write(options.solution, options.exercises / (options.name or ""), progress)
    elif options.name:
        paths = [new.from_template(options.exercises / options.name)]
    else:
        raise InputError("say what to write: `grader new NAME` or `grader new --from solution.py`")
    print(*paths, sep="\n")
    progress(f"Next: edit, and then run `grader check {paths[0].parent}`")
    return 0


def check(options: Namespace) -> int:
    from grader.authoring.check import review

    faults = 0
    with _grader(options) as grader:
        for report in review(grader):
            print(report, flush=True)
            faults += len(report.faults)
    if faults:
        raise InputError(f"{faults} {'fault' if faults == 1 else 'faults'} to fix")
    return 0


def handout(options: Namespace) -> int:
    from grader.authoring.handout import write_handout

    with _grader(options) as grader:
        print(*write_handout(grader.assignment, grader.config, options.output), sep="\n")
    return 0


def schema(options: Namespace) -> int:
    from grader.authoring.schema import exercise_schema

    sys.stdout.write(exercise_schema())
    return 0


def build(options: Namespace) -> int:
    with _grader(options) as grader:
        for suite in grader.assignment.suites:
            print(f"{suite.id}: {len(suite.checks)} checks, fingerprint {suite.fingerprint[:12]}")
    return 0


def serve(options: Namespace) -> int:
    with _service_extra():
        from grader.service.run import serve
    serve(options)
    return 0


def worker(options: Namespace) -> int:
    with _service_extra():
        from grader.service.run import work
    work(options)
    return 0


def connect(options: Namespace) -> int:
    with _service_extra():
        from grader.service.run import connect
    print(connect(options))
    return 0


def student(options: Namespace) -> int:
    with _service_extra():
        from grader.service.run import export_or_erase
    print(export_or_erase(options))
    return 0


@contextmanager
def _service_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"the service needs {error.name}; run `make install`, or pip install '.[service]'"
        ) from None


def doctor(options: Namespace) -> int:
    from grader.sandbox.linux.doctor import examine

    findings = examine()
    for protection, holds in findings.items():
        print(f"{'ok    ' if holds else 'FAILED'}  {protection}")
    return 0 if all(findings.values()) else 1


def _grader(options: Namespace) -> "Grader":
    from grader.sandbox.linux.sandbox import Sandbox

    sandbox = Sandbox(confined=not options.no_sandbox)  # its server boots while the rest is imported
    _import_msgspec_lightly()
    from grader.api import Grader

    folder: Path | None = getattr(options, "folder", None) or options.exercises
    return Grader(
        folder,
        only=options.exercise,
        config=options.config,
        language=options.language,
        sandbox=sandbox,
        progress=progress,
    )


def _import_msgspec_lightly() -> None:
    """It has no need of `typing_extensions` here, but loads it if an extra installed it: a tenth of a run."""
    if sys.modules.setdefault("typing_extensions", None) is None:  # type: ignore[arg-type]
        import_module("msgspec")
        del sys.modules["typing_extensions"]
