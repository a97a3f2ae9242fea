"""A second run destroys nothing, in the output folder or in the LMS."""

import resource
import signal
import subprocess
import sys
import time
import zipfile

import pytest
from classes import make_class, write_folder
from classroom.batch_runs import DATA, WRONG, Run, contents, worksheet, zipped
from helpers import COMMAND, DOUBLE, MAE, RIGHT, cli

from grader.output import OutputFolder

MOODLE = DATA / "moodle"
ZOE, BO, EVA = (f"{owner}_assignsubmission_file/a.py" for owner in ("Zoë_11", "Bo_12", "Eva_15"))


def test_moodle_is_sent_no_comments_and_keeps_grades_set_by_hand(tmp_path, write):
    def run(sheet, *options):
        return Run(MOODLE / "max10.zip", tmp_path / "out", "--gradebook", MOODLE / sheet, *options)

    first = run("max10.csv")
    assert first.uploaded == {"8": "10", "1": "7.3", "7": "6.4", "2": "7.3", "6": "10", "3": "3.7"}
    assert "Feedback comments" not in first.rows("gradebook-filled.csv")[0]

    write("out/overrides.csv", "student,exercise,points,reason\n3,r2,4,\n")
    second = run("max10-graded.csv")
    assert second.uploaded == {"3": "7.3"}
    assert "Jan van der Berg (8.00), Noor t Hart (9.00), Sam de Vries [7] (8.20); --force" in second.printed
    assert "dat blijft staan (8.20)" in (second.output / "overview.html").read_text("utf-8")
    assert run("max10-graded.csv", "--force").uploaded == {"3": "7.3", "1": "7.3", "6": "10", "7": "6.4"}
    assert run("max10-graded.csv").uploaded == {"3": "7.3"}


def test_only_the_grade_that_we_last_wrote_is_ours(batch, write):
    def run(work, cell, status="Submitted"):
        return batch({BO: work}, "--gradebook", write("sheet.csv", worksheet((12, "Bo", status, cell))))

    assert run(MAE, "").uploaded == {"12": "3.7"}
    assert "export it again" in run(MAE, "").printed
    assert run(WRONG, "3.70").uploaded == {"12": "7.8"}
    assert run(RIGHT, "3.70").uploaded == {"12": "10"}  # the same export, so nothing was uploaded between
    set_back = run(RIGHT, "3.70", "Submitted - Graded")
    assert set_back.uploaded == {} and "Bo (3.70)" in set_back.printed
    assert "There is no grade to upload" in run(RIGHT, "10.00").printed


def test_a_late_student_joins_the_class(batch, write):
    rows = (11, "Zoë", "Submitted - 1 hour late", ""), (12, "Bo", "", ""), (15, "Eva", "", "")
    sheet = write("sheet.csv", worksheet(*rows))
    before = contents(batch({ZOE: RIGHT, BO: WRONG}, "--gradebook", sheet).output)
    run = batch({EVA: MAE})
    after = contents(run.output)
    assert run.scores == {"11": 10, "12": 7.5, "15": 3} and len(run.feedback) == 3
    for name in ("reports/zoe-11.html", "reports/bo-12.html", "gradebook-filled.csv"):
        assert after[name] == before[name]
    assert [row["Opmerkingen"] for row in run.rows("grades.csv")] == ["", "", "te laat ingeleverd"]
    assert "Kept from earlier runs: Bo, Zoë" in run.printed and "lacks anyone who was added" in run.printed
    assert batch({EVA: MAE}, "--gradebook", sheet).uploaded == {"11": "10", "12": "7.8", "15": "3.7"}

    pruned = batch({EVA: MAE}, "--prune")
    assert pruned.scores == {"15": 3} and not (pruned.output / "gradebook-filled.csv").exists()


def test_one_students_main_py_does_not_replace_anothers(batch):
    first = batch({"main.py": RIGHT}, name="eva.zip")
    assert "would replace 'main' of eva.zip" in batch({"main.py": MAE}, name="bo.zip").printed
    assert first.scores == {"main": 10}


def test_a_report_keeps_its_name_when_a_namesake_joins(batch):
    report = batch({"ján.py": RIGHT}).output / "reports/jan.html"
    before = report.read_bytes()
    assert batch({"jan.py": MAE, "ján.py": RIGHT}).scores == {"jan": 3, "ján": 10}
    assert report.read_bytes() == before


def test_results_that_a_change_did_not_reach_are_flagged(batch, write):
    exercise = write("week/a.yaml", DOUBLE)
    work, options = "def f(x): return 2 * x", ("--exercises", exercise.parent)
    batch({"a.py": work, "b.py": work}, *options)
    assert "WARNING" not in batch({"b.py": work}, *options).printed
    write("out/overrides.csv", "student,exercise,points,reason\na,a,0,\n")
    assert "changed since these were graded: a;" in batch({"b.py": work}, *options).printed
    batch({"a.py": work}, *options)
    exercise.write_text(DOUBLE.replace("424242", "7"))
    run = batch({"a.py": work}, *options)
    assert "changed since these were graded: b;" in run.printed
    assert "eerder nagekeken" in run.rows("grades.csv")[1]["Opmerkingen"]


def test_work_that_can_no_longer_be_read_keeps_its_result_but_sends_none(batch, write):
    batch({ZOE: RIGHT, BO: WRONG})
    sheet = write("sheet.csv", worksheet((11, "Zoë", "", ""), (12, "Bo", "", "")))
    run = batch({ZOE: RIGHT, BO.replace(".py", ".zip"): "PK"}, "--gradebook", sheet)
    assert run.scores == {"11": 10, "12": 7.5} and run.uploaded == {"11": "10"}
    assert "Bo: cannot be read, the result shown is from an earlier run" in run.printed


def test_another_assignment_or_class_is_refused(batch, write):
    output = batch({ZOE: RIGHT}).output
    before = contents(output)
    other_exercises = batch({ZOE: RIGHT}, "--exercises", write("week/a.yaml", DOUBLE).parent)
    assert "holds the results of 'foutmaten', not of 'week'" in other_exercises.printed
    assert "id '11' is 'Zoë'" in batch({"Groep 1_11_assignsubmission_file/a.py": MAE}).printed
    assert (
        "give --gradebook a new export"
        in batch({ZOE: MAE}, "--gradebook", output / "gradebook-filled.csv").printed
    )
    assert contents(output) == before
    (output / "results.jsonl").unlink()
    assert "put it back" in batch({BO: MAE}).printed and (output / "reports/zoe-11.html").exists()


def test_a_run_on_the_wrong_assignment_can_be_put_right(batch, write):
    batch({ZOE: RIGHT, BO: MAE}, "--exercises", write("week/a.yaml", DOUBLE).parent)
    assert batch({ZOE: RIGHT, BO: MAE}).scores == {"11": 10, "12": 3}


def test_a_second_run_at_the_same_time_is_refused(batch):
    output = batch({"a.py": RIGHT}).output
    with OutputFolder(output).draft():
        run = batch({"a.py": MAE})
    assert run.process.returncode == 2 and "another run is writing" in run.printed
    assert batch({"a.py": MAE}).scores == {"a": 3}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
def test_a_stopped_run_leaves_the_folder_as_it_was(tmp_path, batch, stop):
    output = batch({"1000.py": MAE}).output
    before = contents(output)
    with subprocess.Popen(
        [COMMAND, "batch", write_folder(make_class(300), tmp_path / "class"), "--output", output],
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        while process.poll() is None and len(list(output.rglob("*.html"))) < 10:
            time.sleep(0.02)
        process.send_signal(stop)
    after = contents(output)
    if stop == signal.SIGKILL:  # It cannot tidy up, so that is left to the next run.
        after = {name: data for name, data in after.items() if not name.startswith(".grader-draft")}
    assert after == before and process.returncode in (130, -signal.SIGKILL)


def test_a_disk_that_fills_up_leaves_the_folder_as_it_was(batch, write):
    output = batch({"0.py": MAE}).output
    before = contents(output)
    download = write("class.zip", zipped({f"{number}.py": RIGHT for number in range(30)}))
    # Each report fits within this limit, but the results of the class do not.
    run = cli(
        "batch",
        download,
        "--output",
        output,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000)),
    )
    assert run.returncode == 2 and "it is as it was" in run.stderr, run.stderr
    assert contents(output) == before


STOPPED_WHILE_MOVING = """
import os, pathlib, signal, sys
from grader.output import OutputFolder

signal.signal(signal.SIGINT, signal.default_int_handler)
replace = pathlib.Path.replace
def replace_and_stop(path, target):
    replace(path, target)
    if target.name == "a":
        os.kill(os.getpid(), int(sys.argv[2]))
pathlib.Path.replace = replace_and_stop
with OutputFolder(pathlib.Path(sys.argv[1])).draft() as draft:
    draft.write("a", "new")
    draft.write("b", "new")
"""


@pytest.mark.parametrize(("stop", "at_once"), [(signal.SIGINT, "new"), (signal.SIGKILL, "old")])
def test_a_complete_draft_always_gets_into_place(tmp_path, stop, at_once):
    for name in "ab":
        OutputFolder(tmp_path).write(name, "old")
    subprocess.run(
        [sys.executable, "-c", STOPPED_WHILE_MOVING, tmp_path, str(int(stop))], capture_output=True
    )
    assert [(tmp_path / name).read_text() for name in "ab"] == ["new", at_once]
    with OutputFolder(tmp_path).draft():
        assert (tmp_path / "b").read_text() == "new"


def test_hidden_cases_never_get_into_the_feedback_zip(batch, write):
    options = "--exercises", write("week/a.yaml", DOUBLE).parent
    work = "def f(x): return 2 * x if x < 424000 or x > 425000 else 0"
    run = batch({ZOE: work}, *options, "--reveal")
    assert "424242" in (run.output / "reports/zoe-11.html").read_text("utf-8")
    assert not (run.output / "feedback.zip").exists() and "send those" not in run.printed

    late = batch({BO: work}, *options)
    assert [name[:5] for name in late.feedback] == ["Bo_12"] and "packed for upload: Zoë" in late.printed
    clean = batch({ZOE: work, BO: work}, *options).feedback
    assert len(clean) == 2 and "424242" not in str(clean)
    assert batch({ZOE: work, BO: work}, *options, "--reveal").feedback == clean


def test_a_folder_without_records_opens_whole(tmp_path, batch, write):
    with zipfile.ZipFile(DATA / "folder-without-records.zip") as archive:
        archive.extractall(tmp_path)
    output, download = tmp_path / "out", (tmp_path / "download.zip").rename(tmp_path / "class.zip")
    before = contents(output)

    late = batch({"Eva Jansen_15_assignsubmission_file/a.py": MAE})
    assert late.scores == {"11": 10, "12": 7, "13": 5.5, "15": 3} and len(late.feedback) == 4
    assert (
        contents(output).keys() >= before.keys()
        and contents(output)["overrides.csv"] == before["overrides.csv"]
    )
    assert "mondeling toegelicht" in (output / "reports/sem-bos-13.html").read_text("utf-8")
    remarks = {row["Student"]: row["Opmerkingen"] for row in late.rows("grades.csv")}
    assert "te laat ingeleverd" in remarks["Bo Li"] and remarks["Ali Kaya"] == "geen Python-bestand"

    write("out/overrides.csv", before["overrides.csv"] + b"12;r2;4;\r\n")
    sheet = worksheet((11, "Zoë de Wit", "", "9.00"), (12, "Bo Li", "", "7.30"), (13, "Sem Bos", "", "6.00"))
    again = Run(download, output, "--gradebook", write("sheet.csv", sheet))
    assert again.uploaded == {"12": "9.6"} and "Bo Li: 7.3 -> 9.6" in again.printed
