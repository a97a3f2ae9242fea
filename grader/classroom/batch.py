"""From a download to everything in the output folder. A run adds to what earlier runs left there."""

from collections.abc import Callable, Iterator
from tempfile import TemporaryFile

import msgspec

from grader import files
from grader.api import Grader
from grader.classroom import class_list, overrides, uploads
from grader.classroom.class_list import ClassList
from grader.classroom.gradebook import FILLED, Gradebook
from grader.classroom.hand_ins import Download, Remark
from grader.classroom.names import labels
from grader.classroom.options import Options
from grader.classroom.overview import GradedStudent, Overview
from grader.classroom.records import RECORDS, ClassRecords, Record
from grader.classroom.report_names import ReportNames
from grader.classroom.results import RESULTS, Results
from grader.classroom.roster import Matches
from grader.classroom.sheet import for_excel
from grader.classroom.source import read_download
from grader.classroom.summary import Change, Summary
from grader.classroom.workers import Job, default_workers, grade_all
from grader.errors import InputError
from grader.exercise.model import in_language
from grader.output import Draft, OutputFolder
from grader.report import render

Progress = Callable[[int, int], object]


def grade_class(grader: Grader, options: Options, progress: Progress) -> Summary:
    """All that can be refused is refused before the first student is graded."""
    gradebook = _open_gradebook(grader, options)
    limit = grader.config.limits.archive_entries
    download, warnings = read_download(options, limit, gradebook.lms if gradebook else None)
    if gradebook:
        gradebook.refuse_other_lms(download.layout)
        if not options.output.exists():  # A gradebook of another class then leaves no empty folder behind.
            gradebook.match([class_list.new_record(hand_in, download) for hand_in in download.hand_ins])
    output = OutputFolder(options.output)
    with output.draft() as draft, TemporaryFile(dir=draft.path) as scratch:
        summary = Summary(download.layout, output.path, warnings=warnings)
        _Run(grader, options, output, draft, Results(scratch), summary).perform(download, gradebook, progress)
    return summary


def _open_gradebook(grader: Grader, options: Options) -> Gradebook | None:
    if not options.gradebook:
        return None
    path = options.gradebook.resolve()
    if path.parent == options.output.resolve() and path.stem == FILLED:
        raise InputError(f"{options.gradebook} is what grader wrote; give --gradebook a new export")
    names = [grader.assignment.name, in_language(grader.assignment.title, grader.config.language)]
    return Gradebook(options.gradebook, options.column, names)


class _Run:
    """Writes only to the draft, so the folder changes all at once or not at all."""

    def __init__(
        self,
        grader: Grader,
        options: Options,
        output: OutputFolder,
        draft: Draft,
        results: Results,
        summary: Summary,
    ) -> None:
        self._grader = grader
        self._options = options
        self._output = output
        self._draft = draft
        self._results = results
        self._summary = summary

    def perform(self, download: Download, gradebook: Gradebook | None, progress: Progress) -> None:
        options, summary, assignment = self._options, self._summary, self._grader.assignment
        self._output.claim(RESULTS, RECORDS, "grades.csv", "overview.html", uploads.FEEDBACK)
        earlier = class_list.read_earlier(options.output, self._results)
        if not options.force:
            class_list.refuse_another_class(earlier, download, assignment.name, options.output)
        students = class_list.join(download, earlier, self._results, options.prune)
        everyone = students.everyone
        reports = self._name_reports(everyone, earlier)
        own_points = self._read_overrides(download, students)
        matches = self._match(gradebook, everyone) if gradebook else None
        absent = [student for student, _ in summary.not_graded]
        summary.labels = labels([record.student for record in everyone + students.dropped] + absent)

        graded_now = self._grade(download, students.new, reports, own_points, progress)
        for record in everyone:
            if record.report and record.student.id not in graded_now:
                self._carry_over(record, own_points)
        summary.held = self._looks_wrong(
            [record for record in students.new if record.student.id in graded_now]
        )
        if gradebook and matches and not summary.held:
            uploads.fill_gradebook(
                gradebook, matches, everyone, self._results, options.force, self._draft, summary
            )
        uploads.pack_feedback(everyone, self._draft, summary)
        self._summarise(download, students, graded_now)
        self._write_class_files(everyone)
        self._clear_leftovers(earlier)

    def _name_reports(self, everyone: list[Record], earlier: ClassRecords) -> dict[str, str]:
        """A student keeps their report's name from run to run."""
        names = ReportNames(record.report for record in earlier.students)
        reports = {record.student.id: record.report or names.new(record.student) for record in everyone}
        self._output.claim(*reports.values())
        return reports

    def _read_overrides(self, download: Download, students: ClassList) -> overrides.Overrides:
        path = self._output.path / "overrides.csv"
        if not path.exists():
            files.write(path, for_excel([overrides.HEADER], self._grader.config.language))
        paths = {hand_in.student: hand_in.paths for hand_in in download.hand_ins}
        for record in students.kept:
            paths[record.student] = [self._results[record.student.id].submission] if record.report else []
        own_points, unknown = overrides.read_overrides(path, paths, self._grader.assignment)
        self._summary.warnings += map(str, unknown)
        for record in students.kept:
            if not record.report and record.student.id in own_points:
                self._summary.warnings.append(
                    f"{record.student.name} is not in this download, so their rows in {path} are not used"
                )
        return own_points

    def _match(self, gradebook: Gradebook, everyone: list[Record]) -> Matches:
        self._output.claim(gradebook.filled_name)
        matches = gradebook.match(everyone)
        for record in everyone:
            record.gradebook_remarks = matches.by_id[record.student.id].remarks
        self._summary.not_graded += matches.absent
        return matches

    def _grade(
        self,
        download: Download,
        records: list[Record],
        reports: dict[str, str],
        own_points: overrides.Overrides,
        progress: Progress,
    ) -> set[str]:
        """Gives the ids of those who got a result."""
        grader, options = self._grader, self._options
        grader.sandbox.verify()
        grader.sandbox.close()  # the workers start their own
        job = Job(
            options.source,
            download.hand_ins,
            own_points,
            grader.assignment,
            grader.config,
            grader.sandbox.confined,
            options.reveal,
        )
        workers = min(options.workers or default_workers(), len(records))
        graded_now = set()
        for done, graded in enumerate(grade_all(job, workers), 1):
            record = records[graded.number]
            record.remarks += graded.remarks
            record.unused = graded.unused
            if graded.result:
                graded_now.add(record.student.id)
                record.report, record.revealed = reports[record.student.id], options.reveal
                self._results.put(record.student.id, graded.result)
                self._draft.write(record.report, graded.report)
            elif record.report:
                # A fault or an unreadable file is no reason to lose the result that there was.
                record.remarks.append(Remark("earlier-result"))
            progress(done, len(records))
        return graded_now

    def _carry_over(self, record: Record, own_points: overrides.Overrides) -> None:
        """The report is made anew from the result, so that the two cannot disagree."""
        assignment, result = self._grader.assignment, self._results[record.student.id]
        self._draft.write(record.report, render(result, "html", assignment))
        record.outdated = (
            result.suite_fingerprint != assignment.fingerprint
            or result.grading != self._grader.config.grade
            or overrides.applied_to(result) != own_points.get(record.student.id, {})
        )

    def _looks_wrong(self, graded_now: list[Record]) -> bool:
        if missed := ", ".join(self._overview(graded_now).missed_by_all):
            self._summary.warnings.append(
                f"nearly everyone misses {missed}, so this is probably the wrong assignment"
            )
        return bool(missed) and not self._options.force

    def _overview(self, records: list[Record]) -> Overview:
        def students() -> Iterator[GradedStudent]:
            for record in records:
                yield GradedStudent(self._results[record.student.id], record.report, record.all_remarks)

        return Overview(self._grader.assignment, self._grader.config, students)

    def _summarise(self, download: Download, students: ClassList, graded_now: set[str]) -> None:
        summary, everyone = self._summary, students.everyone
        summary.graded = len(graded_now)
        summary.kept = [record.student for record in students.kept]
        summary.dropped = [record.student for record in students.dropped]
        summary.faults = sum(remark.kind == "fault" for record in students.new for remark in record.remarks)
        summary.unused = sorted(download.unused + [file for record in everyone for file in record.unused])
        summary.not_graded[:0] = [(r.student, r.all_remarks) for r in everyone if not r.report]
        summary.flagged = [(r.student, r.all_remarks) for r in everyone if r.report and r.all_remarks]
        if outdated := [record.student for record in students.kept if record.outdated]:
            summary.warnings.append(
                f"the tests, the grade settings or overrides.csv changed since these were graded: "
                f"{summary.named(outdated)}; grade their download again"
            )

        before = {student.id: grade for student, grade in self._results.earlier_grades.items()}
        changes = []
        for record in students.new:
            if (id := record.student.id) in graded_now:
                result = self._results[id]
                summary.passed += result.passed
                if before.get(id, result.grade) != result.grade:
                    changes.append(Change(record.student, before[id], result.grade))
        if before:
            summary.changes = sorted(changes, key=lambda change: change.now - change.before)  # drops first

    def _write_class_files(self, everyone: list[Record]) -> None:
        summary, draft = self._summary, self._draft
        graded = [record for record in everyone if record.report]
        overview = self._overview(graded)
        page = overview.html(
            not_graded=summary.not_graded, unused=summary.unused, changes=summary.changes or []
        )
        draft.write("overview.html", page)
        draft.write("grades.csv", overview.csv(summary.not_graded))
        self._results.save([record.student.id for record in graded], draft.place(RESULTS))
        records = ClassRecords(self._grader.assignment.name, everyone, summary.held)
        draft.write(RECORDS, msgspec.json.encode(records))

    def _clear_leftovers(self, earlier: ClassRecords) -> None:
        """Our own files that this run did not write again."""
        summary = self._summary
        unchanged = not (summary.changes or summary.dropped or earlier.held)
        for name in self._draft.leftovers():
            if name == uploads.FEEDBACK:
                still_right = unchanged and not earlier.feedback_revealed
            elif name.startswith(FILLED):
                still_right = unchanged and not summary.gradebook
            else:
                if name.startswith("reports/"):
                    self._draft.remove(name)
                continue
            uploads.settle_earlier_upload(summary.folder / name, still_right, self._draft, summary)
