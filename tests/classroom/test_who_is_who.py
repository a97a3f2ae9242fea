"""Each report, row and feedback file holds the work of its own student."""

import csv
import io
import re
import tempfile
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import pytest
from classroom.batch_runs import DATA, Run, worksheet, zipped
from helpers import DOUBLE, KWADRAATSCORES, MAE, R2, RIGHT
from hypothesis import example, given, settings
from hypothesis import strategies as st

from grader.classroom.hand_ins import sort_out
from grader.classroom.overview import GradedStudent, Overview
from grader.classroom.recognise import recognise
from grader.classroom.report_names import ReportNames
from grader.submission.archive import Archive

WORK = {"3.7": MAE, "4.6": R2, "6.4": MAE + KWADRAATSCORES, "7.3": MAE + R2, "10": RIGHT}  # by its grade
PIECES = [
    "jan",
    "Jan",
    "ján",
    "noor",
    "明",
    "-2",
    "--2",
    "_05_10_2026",
    "_1_2",
    ".py",
    " ",
    " - ",
    "'t",
    "=",
    "2",
]
NAMES = st.lists(
    st.lists(st.sampled_from(PIECES) | st.characters(categories=["L", "Nd"]), min_size=1, max_size=3)
    .map(lambda pieces: "".join(pieces).strip())
    .filter(lambda name: re.search(r"[^\W_]", name) and not name.startswith(".")),
    min_size=2,
    max_size=len(WORK),
)
LAYOUTS = ["files", "folders", "Moodle", "flat Moodle", "Canvas", "Brightspace", "Blackboard"]
HEADERS = {
    "Moodle": ["Full name", "Identifier", "Grade", "Maximum grade"],
    "Canvas": ["Student", "ID", "Les (1)", "Section"],
    "Brightspace": ["Last Name", "Username", "Les Points Grade <Numeric MaxPoints:10>", "First Name"],
    "Blackboard": ["Last Name", "Username", "Les [Total Pts: 10] |1", "Student ID"],
}


class Pupil(NamedTuple):
    id: str
    name: str
    grade: str
    path: str

    @property
    def marker(self):
        return f"werk_van_{self.id}"

    @property
    def source(self):
        return f"# {self.marker}\n{WORK[self.grade]}"


def pupils_of(names, layout):
    pupils = []
    if layout in ("files", "folders"):
        names = dict.fromkeys(names)
    for id, name, grade in zip(map(str, range(5001, 5010)), names, WORK, strict=False):
        in_moodle = name.replace("_", " ").replace("'", "")
        in_canvas = re.sub(r"\W", "", name.lower())
        path = {
            "files": f"{name}.{'ipynb' if name.endswith('.py') else 'py'}",
            "folders": f"{name}/main.py",
            "Moodle": f"{in_moodle}_{id}_assignsubmission_file/main.py",
            "flat Moodle": f"{in_moodle}_{id}_assignsubmission_file_main.py",
            "Canvas": f"{in_canvas}_{id}_9{id}_main.py",
            "Brightspace": f"{id}-88 - {name} - Oct 5, 2026 203 PM/main.py",
            "Blackboard": f"Les_{id}_attempt_2026-10-05-14-03-22_main.py",
        }[layout]
        pupils.append(Pupil(id, name, grade, path))
    return pupils


def gradebook_of(pupils, lms):
    rows = [HEADERS[lms]]
    if lms == "Canvas":
        rows.append(["Points Possible", "", "10", ""])
    rows += [[pupil.name, pupil.id, "", "10" if lms == "Moodle" else ""] for pupil in pupils]
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def read(paths, source_name="download.zip", gradebook_lms=None):
    with closing(Archive(zipped(dict.fromkeys(paths, "")))) as archive:
        layout = recognise(list(paths), source_name, gradebook_lms).layout
        return sort_out(archive, archive.entries(100), layout, source_name, None)


@pytest.mark.parametrize("layout", LAYOUTS)
@given(names=NAMES)
def test_any_names_give_one_hand_in_id_and_report_each(layout, names):
    paths = [pupil.path for pupil in pupils_of(names, layout)]
    hand_ins = read(paths).hand_ins
    assert sorted(hand_in.paths for hand_in in hand_ins) == sorted([path] for path in paths)
    assert len({hand_in.student.id for hand_in in hand_ins}) == len(paths)
    reports = ReportNames([])
    assert len({reports.new(hand_in.student).casefold() for hand_in in hand_ins}) == len(paths)


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=3)
@given(names=NAMES)
@example(names=["jan", "jan-2", "ján", "明", "李"])
@example(names=["jan_05_10_2026", "noor_05_10_2026", "Sam", "Sam"])
def test_for_any_names_every_file_holds_its_own_students_work(layout, names):
    pupils, lms = pupils_of(names, layout), layout.removeprefix("flat ")
    with tempfile.TemporaryDirectory() as scratch:
        download, sheet = Path(scratch, "download.zip"), Path(scratch, "sheet.csv")
        download.write_bytes(zipped({pupil.path: pupil.source for pupil in pupils}))
        if lms in HEADERS:
            sheet.write_text(gradebook_of(pupils, lms), "utf-8")
        # A number at the end of a Canvas name can pass for the id. Such a student may be left to the teacher.
        in_doubt = [p for p in pupils if lms == "Canvas" and re.search(r"_\d+_\d+_9\d+_main", p.path)]
        options = ["--gradebook", sheet] if lms in HEADERS and in_doubt != pupils else []
        run = Run(
            download, Path(scratch, "out"), "--force", *options, *(["--layout", lms] if in_doubt else [])
        )

        by_path = {pupil.path: pupil for pupil in pupils}
        owners = [by_path[result["submission"]] for result in run.results.values()]
        assert sorted(owners) == sorted(pupils)
        assert lms not in HEADERS or in_doubt or list(run.results) == [pupil.id for pupil in owners]
        assert [row["Cijfer"].replace(",", ".") for row in run.rows("grades.csv")] == [
            p.grade for p in owners
        ]

        table = (run.output / "overview.html").read_text("utf-8").partition('id="students"')[2]
        for pupil, link in zip(owners, re.findall(r'href="(.*?)"', table), strict=True):
            assert re.findall(r"werk_van_\d+", (run.output / link).read_text("utf-8")) == [pupil.marker]

        if lms in ("Moodle", "Brightspace"):
            id_in_name = r"_(\d+)_assignsubmission" if lms == "Moodle" else r"^(\d+)-88 "
            delivered = {
                re.search(id_in_name, name)[1]: re.findall(r"werk_van_\d+", page)
                for name, page in run.feedback.items()
            }
            assert delivered == {pupil.id: [pupil.marker] for pupil in pupils}
        if options:
            filled = run.output / "gradebook-filled.csv"
            rows = csv.reader(io.StringIO(filled.read_text("utf-8") if filled.exists() else ""))
            grades = {id: grade for _, id, grade, _ in rows if id.isdigit()}
            assert grades.items() <= {pupil.id: pupil.grade for pupil in pupils}.items()
            unfilled = [pupil for pupil in pupils if pupil.id not in grades]
            if lms == "Brightspace":  # It has only names to go by.
                assert len(unfilled) == run.printed.count("name is not unique")
            else:
                assert set(unfilled) <= set(in_doubt)


@pytest.mark.parametrize(
    "paths",
    [
        ["jan_05_10_2026.py", "noor_05_10_2026.py"],
        ["jan_15_10_2026.py", "noor_16_11_2026.py"],
        ["jan_20261015_140301_a.py", "noor_20261016_150000_a.py"],
        ["jan_2026_101_a.py", "noor_2026_102_a.py"],
        ["jan_123456_2026_a.py", "noor_123457_2026_a.py"],
        ["Jan_123456_101_a.py", "Noor_123457_102_a.py"],
        ["week_1_2_noor.py", "week_1_3_jan.py"],
        ["jan/les_100_101_a.py", "noor/les_100_102_a.py"],
        ["1-1 - Jan - 2026/a.py", "1-2 - Noor - 2026/a.py"],
        ["a.b.py", "a.b", "a.py"],
    ],
    ids=lambda paths: paths[0],
)
@pytest.mark.parametrize("source_name", ["klas.zip", "submissions.zip"])
def test_own_files_are_not_taken_for_an_lms(paths, source_name):
    download = read(paths, source_name)
    assert download.layout == "plain"
    assert len({hand_in.student.id for hand_in in download.hand_ins}) == len(paths)


def test_short_numbers_are_canvas_only_if_something_else_says_so(batch):
    entries = {"jan_7_1_a.py": RIGHT, "noor_8_2_a.py": MAE}
    assert read(entries, "submissions.zip").layout == read(entries, gradebook_lms="Canvas").layout == "Canvas"
    run = batch(entries)
    assert run.scores == {"jan_7_1_a": 10, "noor_8_2_a": 3} and "add --layout canvas" in run.printed
    assert batch(entries, "--layout", "canvas").scores == {"7": 10, "8": 3}


def test_numbers_in_canvas_names_are_not_taken_for_the_id(batch, write):
    paths = ["groep_1_2_5518_90823_a.py", "groep_1_3_LATE_5519_90824_a.py", "bo_56_910_les_101_202_a.py"]
    assert {hand_in.student.id for hand_in in read(paths).hand_ins} == {"5518", "5519", "56"}
    sheet = 'Student,ID,Les (1)\nPoints Possible,,10\n"Wit, Zoë",101,\n"Bos, Jan",5520,\nLi,12345,\n'
    entries = ["team_101_5518_90823_a.py", "bosjan_5520_90825_1234567_a.py", "anon_12345_90826_a.py"]
    run = batch(dict.fromkeys(entries, RIGHT), "--gradebook", write("sheet.csv", sheet))
    assert [row["ID"] for row in run.rows("gradebook-filled.csv")] == ["", "5520"]


def test_canvas_files_go_together_only_if_the_id_is_certain(batch, write):
    certain = ["bos_5520_90825_1234567_a.py", "bos_5520_90826_1234567_b.py"]
    doubtful = ["klas_2026_101_5518_90823_a.py", "klas_2026_102_5519_90824_a.py"]
    assert [hand_in.paths for hand_in in read(certain + doubtful).hand_ins] == [
        certain,
        doubtful[:1],
        doubtful[1:],
    ]
    sheet = write("sheet.csv", "Student,ID,Les (1)\nPoints Possible,,10\nJan,15,\n")
    assert "or else --layout plain" in batch({"jan_15_10_2026.py": RIGHT}, "--gradebook", sheet).printed


def test_two_names_with_one_number_stay_apart_and_reach_no_lms(batch, write):
    entries = {"Jan_1": RIGHT, "Groep 1_1": MAE, "Bo_2": MAE}
    sheet = write("sheet.csv", worksheet((1, "Jan", "", ""), (2, "Bo", "", "")))
    run = batch(
        {f"{owner}_assignsubmission_file/a.py": work for owner, work in entries.items()}, "--gradebook", sheet
    )
    assert run.scores == {"1 Jan": 10, "1 Groep 1": 3, "2": 3}
    assert run.uploaded == {"2": "3.7"} and [name[:4] for name in run.feedback] == ["Bo_2"]
    assert "Jan: other work in the download has the same id" in run.printed


def test_python_files_without_an_owner_get_a_warning(batch):
    entries = [f"{owner}_assignsubmission_file/a.py" for owner in ("Jan_1", "Bo_2")]
    assert "not graded (1), such as eva.py" in batch(dict.fromkeys([*entries, "eva.py"], RIGHT)).printed


def test_a_groups_number_is_never_a_participants(tmp_path, batch, write):
    moodle = DATA / "moodle"
    for sheet in (
        moodle / "max10.csv",
        write("anon.csv", "Identifier,Grade,Maximum grade\nParticipant 1,,10\n"),
    ):
        run = Run(moodle / "team.zip", tmp_path / "out", "--gradebook", sheet)
        assert run.process.returncode == 2 and "none of the students" in run.printed
    entries = {"Team Jan_1_assignsubmission_file/a.py": RIGHT, "Bo_2_assignsubmission_file/a.py": RIGHT}
    run = batch(entries, "--gradebook", write("sheet.csv", worksheet((1, "Jan", "", ""), (2, "Bo", "", ""))))
    assert (
        run.uploaded == {"2": "10"} and "Team Jan: the gradebook has this number under another" in run.printed
    )


def test_moodles_own_groups_and_anonymous_participants_get_their_grades(tmp_path):
    moodle = DATA / "moodle"
    team = Run(moodle / "team.zip", tmp_path / "team", "--gradebook", moodle / "team.csv")
    assert team.uploaded == {
        "29": "10",
        "30": "10",
        "31": "7.3",
        "27": "7.3",
        "32": "3.7",
        "28": "3.7",
        "26": "3.7",
    }
    assert "The zip cannot reach Default group" in team.printed
    anonymous = Run(moodle / "anon.zip", tmp_path / "anon", "--gradebook", moodle / "anon.csv")
    assert anonymous.uploaded == {"17": "100", "18": "73", "19": "100", "21": "73", "23": "37", "24": "64"}


def test_a_row_that_two_files_could_mean_goes_to_neither(batch, write):
    sheet = "Student,ID,SIS User ID,SIS Login ID,Les (1)\nPoints Possible,,,,10\nJan,1,,jan,\nBo,2,3,bo,\nLi,3,,li,\nEva,4,,eva,\n"
    entries = dict.fromkeys(["jan.py", "Jan.py", "3.py", "eva.py"], RIGHT)
    run = batch(entries, "--gradebook", write("sheet.csv", sheet))
    assert [row["Student"] for row in run.rows("gradebook-filled.csv")] == ["Points Possible", "Eva"]


def test_an_override_reaches_only_the_student_that_it_names(batch, write):
    entries = dict.fromkeys(["Jan.py", "jan.py", "Noor t Hart.py"], MAE)
    write("out/overrides.csv", "student,exercise,points,reason\nJan,r2,4,\nNoor 't Hart,r2,1,\n")
    assert batch(entries).scores == {"Jan": 7, "jan": 3, "Noor t Hart": 4}
    write("out/overrides.csv", "student,exercise,points,reason\nJAN,r2,4,\n")
    assert "several students are called 'JAN'" in batch(entries).printed


def test_points_stay_with_their_exercise_when_the_order_changes(grader_for):
    other = DOUBLE.replace("f(", "g(")
    before, now = grader_for({"b": DOUBLE, "c": other}), grader_for({"a": other, "b": DOUBLE})
    results = [grader.source("def f(x): return 2 * x") for grader in (before, now)]
    overview = Overview(
        now.assignment, now.config, lambda: [GradedStudent(result, "", []) for result in results]
    )
    rows = csv.DictReader(io.StringIO(overview.csv().decode("utf-8-sig")), delimiter=";")
    assert [(row["a"], row["b"], row["c"]) for row in rows] == [("", "1", "0"), ("0", "1", "")]
    table = overview.html().partition('id="students"')[2]
    cells = [re.findall(r'data-value="[^"]*">([^<]*)', row)[1:] for row in table.split("<tr>")[2:]]
    assert cells == [["", "1", "0"], ["0", "1", ""]]


def test_tests_with_one_name_each_have_their_own_rate(grader_for):
    grader = grader_for(DOUBLE + "  - name: Geheim\n    cases:\n      - call: f(-7)\n")
    result = grader.source("def f(x): return abs(2 * x)")
    page = Overview(grader.assignment, grader.config, lambda: [GradedStudent(result, "", [])]).html()
    assert re.findall(r'Geheim</td><td class="number">(\d+)%', page) == ["100", "0"]
