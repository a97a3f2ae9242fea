"""From a download to everything in the output folder."""

import re
import tempfile
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from grader import files
from grader.api import Grader
from grader.classroom import overrides
from grader.classroom.archive import Archive, Unreadable
from grader.classroom.gradebook import Gradebook
from grader.classroom.hand_ins import Download, HandIn, sort_out
from grader.classroom.overview import Entrant, Overview
from grader.classroom.recognise import recognise
from grader.classroom.sheet import for_excel
from grader.classroom.summary import Change, Summary
from grader.classroom.workers import Job, default_workers, grade_all
from grader.errors import InputError
from grader.exercise.model import in_language
from grader.judge.result import Result, Student
from grader.output import OutputFolder


class Options(Struct, frozen=True):
    source: Path
    output: Path
    deadline: str | None = None
    gradebook: Path | None = None
    column: str | None = None
    force: bool = False
    reveal: bool = False
    workers: int | None = None


class _Earlier(Struct):
    student: Student
    grade: float


def grade_class(grader: Grader, options: Options, progress: Callable[[int, int], object]) -> Summary:
    """All that can be refused is refused before the first student is graded."""
    assignment, config = grader.assignment, grader.config
    download = _read_download(options, config.limits.archive_entries)
    hand_ins = download.hand_ins
    names = [assignment.name, in_language(assignment.title, config.language)]
    gradebook = Gradebook(options.gradebook, download, options.column, names) if options.gradebook else None
    filled = f"gradebook-filled{options.gradebook.suffix if options.gradebook else ''}"
    output = OutputFolder(options.output)
    reports = _report_names(hand_ins)
    output.claim("results.jsonl", "grades.csv", "overview.html", "feedback.zip", filled, *reports)
    own_points = output.path / "overrides.csv"
    if not own_points.exists():
        files.write(own_points, for_excel([overrides.HEADER], config.language))
    own, absent = overrides.read_overrides(own_points, hand_ins, assignment)
    summary = Summary(download, output.path, warnings=list(map(str, absent)))
    if options.deadline and download.layout not in ("Brightspace", "Blackboard"):
        summary.warnings.append("this kind of download holds no times, so --deadline changes nothing")
    if gradebook and gradebook.absent:
        summary.warnings.append(
            f"handed in, says the gradebook, but not filled in: {', '.join(gradebook.absent)}"
        )

    grader.sandbox.verify()
    grader.sandbox.close()  # the workers start their own
    job = Job(
        options.source,
        hand_ins,
        reports,
        own,
        assignment,
        config,
        grader.sandbox.confined,
        options.reveal,
        output,
    )
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=output.path) as drafts:
        workers = min(options.workers or default_workers(), len(hand_ins))
        graded = _grade(job, workers, Path(drafts), summary, progress)

        def entrants() -> Iterator[Entrant]:
            with Path(drafts, "results").open("rb") as lines:
                for number, line in zip(graded, lines, strict=True):
                    yield Entrant(
                        msgspec.json.decode(line, type=Result), reports[number], hand_ins[number].remarks
                    )

        overview = Overview(assignment, config, entrants)
        summary.graded, summary.passed = len(graded), overview.passed
        summary.changes = _changes(output.path / "results.jsonl", overview)
        extra = {
            "not_graded": summary.not_graded,
            "unused": download.unused,
            "changes": summary.changes or [],
        }
        output.write("overview.html", overview.html(**extra))
        output.write("grades.csv", overview.csv(summary.not_graded))
        if folders := {
            reports[n]: hand_ins[n].feedback_folder for n in graded if hand_ins[n].feedback_folder
        }:
            summary.feedback = output.adopt(
                "feedback.zip", _feedback_zip(Path(drafts, "zip"), output.path, folders)
            )
        output.adopt("results.jsonl", Path(drafts, "results"))

    if missed := ", ".join(overview.missed_by_all):
        summary.warnings.append(f"nearly everyone misses {missed}, so this is probably the wrong assignment")
        summary.held = not options.force
    if gradebook and not summary.held:
        sheet = gradebook.filled({row.student.id: row.grade for row in overview.rows}, config.grade)
        summary.gradebook = gradebook.lms, output.write(filled, sheet.content), gradebook.title, sheet.cells
        if sheet.replaced:
            summary.warnings.append(
                f"{sheet.replaced} of these grades replace another in {gradebook.title!r}"
            )
    output.remove_others("reports/", {reports[number] for number in graded})
    output.remove_others("gradebook-filled", {filled} if summary.gradebook else set())
    output.remove_others("feedback.zip", {"feedback.zip"} if summary.feedback else set())
    return summary


def _read_download(options: Options, limit: int) -> Download:
    deadline = _deadline(options.deadline) if options.deadline else None
    if options.source.resolve() == options.output.resolve():
        raise InputError("--output is the folder of the submissions; choose another")
    try:
        with closing(Archive(options.source)) as archive:
            entries = archive.entries(limit, without=options.output.resolve())
            paths = [entry.path for entry in entries if not entry.objection]
            layout = recognise(paths, options.source.name, "Canvas" if options.gradebook else None).layout
            download = sort_out(archive, entries, layout, options.source.name, deadline)
    except Unreadable as error:
        raise InputError(f"cannot read {options.source}: {error}") from None
    if not download.hand_ins:
        raise InputError(f"{options.source} holds no submissions")
    return download


def _deadline(text: str) -> datetime:
    """In the LMS's own clock time, since its downloads name no zone. A day lasts until its end."""
    with suppress(ValueError):
        time = datetime.fromisoformat(text if ":" in text else f"{text} 23:59")
        if time.tzinfo is None:
            return time if text.count(":") > 1 else time.replace(second=59)
    raise InputError(
        f"cannot read --deadline {text!r}; write it like '2026-10-05 23:59', without a time zone"
    )


def _report_names(hand_ins: list[HandIn]) -> list[str]:
    names: dict[str, None] = {}
    for student in (hand_in.student for hand_in in hand_ins):
        label = unicodedata.normalize("NFKD", " ".join(dict.fromkeys((student.name[:60], student.id[:60]))))
        stem = "-".join(re.findall(r"\w+", label.encode("ascii", "ignore").decode().lower())) or "student"
        names[f"{stem}-{len(names)}" if stem in names else stem] = None
    return [f"reports/{name}.html" for name in names]


def _grade(
    job: Job, workers: int, drafts: Path, summary: Summary, progress: Callable[[int, int], object]
) -> list[int]:
    """Writes the results in the students' order, whatever order they finish in. Gives those who have one."""
    offsets: dict[int, int] = {}
    with (drafts / "unordered").open("w+b") as unordered, (drafts / "results").open("wb") as ordered:
        for done, (number, result, remarks, unused) in enumerate(grade_all(job, workers), 1):
            job.hand_ins[number].remarks += remarks
            summary.download.unused.extend(unused)
            if result:
                offsets[number] = unordered.tell()
                unordered.write(result + b"\n")
            progress(done, len(job.hand_ins))
        for number in sorted(offsets):
            unordered.seek(offsets[number])
            ordered.write(unordered.readline())
    summary.download.unused.sort()
    summary.not_graded = [
        (h.student, h.remarks) for number, h in enumerate(job.hand_ins) if number not in offsets
    ]
    return sorted(offsets)


def _changes(earlier: Path, overview: Overview) -> list[Change] | None:
    """Drops first."""
    if not earlier.exists():
        return None
    with earlier.open("rb") as lines:
        before = {
            old.student.id: old.grade for old in (msgspec.json.decode(line, type=_Earlier) for line in lines)
        }
    changes = [Change(row.student, before.get(row.student.id, row.grade), row.grade) for row in overview.rows]
    return sorted((c for c in changes if c.before != c.now), key=lambda change: change.now - change.before)


def _feedback_zip(draft: Path, output: Path, folders: dict[str, str]) -> Path:
    with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        for report, folder in folders.items():
            archive.write(output / report, f"{folder}/feedback.html")
    return draft
