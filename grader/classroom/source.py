"""Opens the folder or zip that the teacher names, and sorts it into hand-ins."""

from contextlib import closing, suppress
from datetime import datetime

from grader.classroom.hand_ins import Download, sort_out
from grader.classroom.layouts import PARSERS, Layout
from grader.classroom.options import Options
from grader.classroom.recognise import Recognised, recognise
from grader.errors import InputError
from grader.submission.archive import Archive, Unreadable
from grader.submission.model import is_code


def read_download(options: Options, limit: int, gradebook_lms: Layout | None) -> tuple[Download, list[str]]:
    """Also gives warnings about how it was read."""
    source = options.source
    deadline = _deadline(options.deadline) if options.deadline else None
    if source.resolve() == options.output.resolve():
        raise InputError("--output is the folder of the submissions; choose another")
    try:
        with closing(Archive(source)) as archive:
            entries = archive.entries(limit, without=options.output.resolve())
            if options.layout:
                found = Recognised(next(layout for layout in PARSERS if layout.lower() == options.layout))
            else:
                paths = [entry.path for entry in entries if not entry.objection]
                found = recognise(paths, source.name, gradebook_lms)
            download = sort_out(archive, entries, found.layout, source.name, deadline)
    except Unreadable as error:
        raise InputError(f"cannot read {source}: {error}") from None
    if not download.hand_ins:
        raise InputError(f"{source} holds no submissions" + (" in that --layout" if options.layout else ""))

    warnings = []
    if found.resembles and found.resembles == gradebook_lms:
        raise InputError(
            f"cannot tell whether {gradebook_lms} named the files in {source}; "
            f"add --layout {found.resembles.lower()} if it did, or else --layout plain"
        )
    if found.resembles:
        warnings.append(
            f"the file names resemble {found.resembles}'s, but not enough to be sure, so each file or "
            f"folder is one student; if they do come from there, add --layout {found.resembles.lower()}"
        )
    ownerless = [file.path for file in download.unused if file.reason == "no-student"]
    if code := [path for path in ownerless if is_code(path.rpartition("/")[2])]:
        warnings.append(
            f"Python files that {found.layout} did not name are not graded ({len(code)}), such as {code[0]}; "
            "grade them from a folder of their own, into the same --output"
        )
    if deadline and found.layout not in ("Brightspace", "Blackboard"):
        warnings.append("this kind of download holds no times, so --deadline changes nothing")
    return download, warnings


def _deadline(text: str) -> datetime:
    """In the LMS's own clock time, since its downloads name no zone. A day lasts until its end."""
    with suppress(ValueError):
        time = datetime.fromisoformat(text if ":" in text else f"{text} 23:59")
        if time.tzinfo is None:
            return time if text.count(":") > 1 else time.replace(second=59)
    raise InputError(
        f"cannot read --deadline {text!r}; write it like '2026-10-05 23:59', without a time zone"
    )
