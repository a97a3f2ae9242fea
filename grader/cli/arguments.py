"""The command line's grammar and help."""

from argparse import ArgumentParser, ArgumentTypeError, HelpFormatter
from functools import partial
from pathlib import Path

_FORMATS = ["text", "html", "markdown", "json", "gradescope", "vpl", "junit"]
_EXIT_STATUS = (
    "exit status: 0 graded, whatever the grade; 1 the grader itself failed; "
    "2 wrong usage, or a bad exercise or config; 3 below --fail-under"
)


def parser() -> ArgumentParser:
    layout = partial(HelpFormatter, width=100)  # asking the terminal would slow every start
    root = ArgumentParser(
        prog="grader", description="Grades Python exercises.", epilog=_EXIT_STATUS, formatter_class=layout
    )
    commands = root.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, formatter_class=layout)

    grade = command("grade", "grade one submission")
    grade.add_argument(
        "file", type=Path, metavar="FILE", help="a .py or .ipynb file, a folder, or - for stdin"
    )
    _add_grading_options(grade)
    grade.add_argument("--format", choices=_FORMATS, help="default: text, or by the suffix of --output")
    grade.add_argument(
        "--output", type=Path, metavar="FILE", help="write the report here instead of to stdout"
    )
    grade.add_argument("--html", type=Path, metavar="FILE", help="also write the HTML report here")
    grade.add_argument(
        "--fail-under", type=_percentage, metavar="PERCENT", help="exit 3 below this share of points"
    )
    grade.add_argument(
        "--explore", action="store_true", help="also try fresh inputs; never changes the grade"
    )

    batch = command("batch", "grade a class from a folder or an LMS download")
    batch.add_argument("source", type=Path, metavar="DIR_OR_ZIP")
    batch.add_argument("--output", type=Path, required=True, metavar="DIR")
    _add_grading_options(batch)
    batch.add_argument(
        "--deadline", metavar="TIME", help="such as '2026-10-05 23:59': take the last attempt on time"
    )
    batch.add_argument("--gradebook", type=Path, metavar="FILE", help="the LMS's exported sheet, to fill in")
    batch.add_argument(
        "--column", metavar="TEXT", help="part of the gradebook column's title, if there are several"
    )
    batch.add_argument(
        "--force",
        action="store_true",
        help="replace grades that grader did not write, and go on even if the assignment looks wrong",
    )
    batch.add_argument(
        "--layout",
        type=str.lower,
        choices=["moodle", "canvas", "brightspace", "blackboard", "plain"],
        help="where the files come from; default: told from their names",
    )
    batch.add_argument(
        "--prune",
        action="store_true",
        help="remove the students of earlier runs who are not in this download",
    )
    batch.add_argument("--workers", type=_count, metavar="N", help="default: two for each core")

    new = command("new", "write an exercise file to start from")
    new.add_argument("name", type=Path, nargs="?", metavar="NAME", help="such as mediaan or week1/mediaan")
    new.add_argument(
        "--from",
        dest="solution",
        type=Path,
        metavar="FILE",
        help="your solution: functions, a notebook or a program",
    )
    new.add_argument(
        "--tests",
        type=Path,
        metavar="FILE",
        help="with --from: take the cases from a pytest or unittest file",
    )
    new.add_argument(
        "--exercises", type=Path, default=Path(), metavar="DIR", help="default: the current folder"
    )

    _add_folder(command("check", "test an assignment's tests"))

    handout = command("handout", "write the statement, starter file and controleer.py for students")
    _add_folder(handout)
    handout.add_argument(
        "--output", type=Path, default=Path("handout"), metavar="DIR", help="default: handout"
    )

    serve = command("serve", "run the upload hook and LTI tool")
    _add_service_options(serve)
    serve.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1")
    serve.add_argument("--port", type=int, default=8000, help="default: 8000")
    serve.add_argument(
        "--exercises", type=Path, metavar="DIR", help="one assignment; default: the bundled one"
    )
    serve.add_argument("--assignments", type=Path, metavar="DIR", help="a folder of assignment folders")
    serve.add_argument(
        "--queue", action="store_true", help="leave the grading to `grader worker`; needs PostgreSQL"
    )
    _add_service_options(command("worker", "grade for a `grader serve --queue`, on any machine"))

    connect = command("connect", "print the address with which an LMS's admin connects it to the service")
    connect.add_argument("name", metavar="NAME", help="such as moodle; it becomes part of each student's id")
    connect.add_argument("--config", type=Path, metavar="FILE", help="the service's, for its `url`")
    connect.add_argument(
        "--frame", action="append", default=[], metavar="URL", help="another address of the LMS; repeatable"
    )
    _add_database_options(connect)

    student = command("student", "export or erase all that the service holds on one student")
    student.add_argument("action", choices=["export", "erase"])
    student.add_argument("id", metavar="ID", help="as sent to the upload hook, or PLATFORM:USER for LTI")
    _add_database_options(student)

    command("schema", "print the JSON Schema of exercise files, for completion in editors")
    _add_folder(command("build", "build and cache an assignment's test suites"))
    command("doctor", "try each protection of the sandbox on this machine")
    return root


def _add_grading_options(command: ArgumentParser) -> None:
    command.add_argument("--exercises", type=Path, metavar="DIR", help="default: the bundled assignment")
    _add_settings(command)
    command.add_argument("--reveal", action="store_true", help="show failing hidden cases; not for students")


def _add_folder(command: ArgumentParser) -> None:
    command.add_argument(
        "folder", type=Path, nargs="?", metavar="DIR", help="default: the bundled assignment"
    )
    command.add_argument("--exercises", type=Path, metavar="DIR", help="the same as DIR")
    _add_settings(command)


def _add_settings(command: ArgumentParser) -> None:
    command.add_argument(
        "--exercise", action="append", default=[], metavar="ID", help="only this one; repeatable"
    )
    command.add_argument("--config", type=Path, metavar="FILE", help="default: the bundled config.yaml")
    command.add_argument("--language", choices=["nl", "en"], help="of what students read")
    command.add_argument("--no-sandbox", action="store_true", help="only for code that you trust")


def _add_database_options(command: ArgumentParser) -> None:
    command.add_argument("--data", type=Path, default=Path("data"), metavar="DIR", help="default: data")
    command.add_argument("--database", metavar="URL", help="default: $GRADER_DATABASE_URL, or SQLite in DIR")


def _add_service_options(command: ArgumentParser) -> None:
    _add_database_options(command)
    command.add_argument("--config", type=Path, metavar="FILE", help="default: the bundled config.yaml")
    command.add_argument(
        "--workers", type=_count, metavar="N", help="uploads graded at once; default: two a core"
    )


def _percentage(text: str) -> float:
    try:
        value = float(text.removesuffix("%").replace(",", "."))
    except ValueError:
        value = -1
    if not 0 <= value <= 100:
        raise ArgumentTypeError(f"{text!r} is not a percentage from 0 to 100")
    return value


def _count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 1024:
        raise ArgumentTypeError(f"{text!r} is not a number from 1 to 1024")
    return int(text)
