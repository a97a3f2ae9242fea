"""The files that the teacher uploads to the LMS: the filled gradebook and the feedback zip."""

import zipfile
from pathlib import Path

from grader.classroom.gradebook import Grade, Gradebook
from grader.classroom.records import Record
from grader.classroom.results import Results
from grader.classroom.roster import Matches
from grader.classroom.summary import FeedbackUpload, GradebookUpload, Summary, listed
from grader.output import Draft

FEEDBACK = "feedback.zip"


def fill_gradebook(
    gradebook: Gradebook,
    matches: Matches,
    records: list[Record],
    results: Results,
    force: bool,
    draft: Draft,
    summary: Summary,
) -> None:
    grades = []
    for record in records:
        if record.can_be_sent:
            result = results[record.student.id]
            grades.append(Grade(record, matches.by_id[record.student.id].rows, result.grade, result.grading))
    filled = gradebook.fill(grades, force)
    path = draft.write(gradebook.filled_name, filled.content) if filled.cells else None
    summary.gradebook = GradebookUpload(gradebook.lms, path, gradebook.title, filled.cells, filled.regraded)
    foreign = listed([f"{summary.labels[student]} ({cell})" for student, cell in filled.foreign])
    if foreign and force:
        summary.warnings.append(f"--force replaces grades that grader did not write: {foreign}")
    elif foreign:
        summary.warnings.append(
            f"the gradebook has grades that grader did not write, and they stay: {foreign}; "
            "--force replaces them"
        )
    if filled.maybe_stale:
        summary.warnings.append(
            "this export lacks grades that grader filled in before. If you uploaded those, export it again "
            "and rerun, or grades that you changed since will be overwritten"
        )


def pack_feedback(records: list[Record], draft: Draft, summary: Summary) -> None:
    """A report that may show hidden cases is never packed."""
    deliverable = [record for record in records if record.can_be_sent and record.feedback_folder]
    packed = [record for record in deliverable if not record.revealed]
    if packed:
        with zipfile.ZipFile(draft.place(FEEDBACK), "w", zipfile.ZIP_DEFLATED) as archive:
            for record in packed:
                archive.write(draft.place(record.report), f"{record.feedback_folder}/feedback.html")
        summary.feedback = FeedbackUpload(packed[0].layout, summary.folder / FEEDBACK)
    summary.revealed = [record.student for record in records if record.report and record.revealed]
    summary.unpacked = [
        record.student for record in records if record.can_be_sent and not record.feedback_folder
    ]


def settle_earlier_upload(path: Path, still_right: bool, draft: Draft, summary: Summary) -> None:
    """One that this run did not write again may be waiting to be uploaded, so it stays while it is right."""
    if still_right:
        summary.warnings.append(f"{path} is from an earlier run, so it lacks anyone who was added since")
    else:
        draft.remove(path.name)
        summary.warnings.append(f"{path} of an earlier run is removed, as it should no longer be uploaded")
