import csv
import io
import json
import zipfile

import pytest
from classes import LAYOUTS, make_class, write_folder, write_zip
from classroom.batch_runs import WRONG, Run, zipped
from helpers import DOUBLE, MAE, RIGHT


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_verdict_is_right_in_each_layout(tmp_path, layout):
    pupils = list(make_class(24))
    run = Run(write_zip(pupils, tmp_path / "download.zip", layout), tmp_path / "out")
    verdicts = {
        id: {e["id"]: e["status"] == "passed" for e in r["exercises"]} for id, r in run.results.items()
    }
    assert verdicts == {pupil.id: pupil.verdicts for pupil in pupils}
    assert f"a {layout} download" in run.printed and len(list((run.output / "reports").iterdir())) == 24
    assert (run.output / "feedback.zip").exists() == (layout in ("Moodle", "Brightspace"))


def test_results_depend_on_neither_workers_nor_classmates(tmp_path, bundled):
    pupils = list(make_class(10))
    folder = write_folder(pupils, tmp_path / "class")
    one, many = (Run(folder, tmp_path / f"out{n}", "--workers", n) for n in (1, 5))
    assert (one.output / "results.jsonl").read_bytes() == (many.output / "results.jsonl").read_bytes()
    alone = json.loads(bundled.render(bundled.grade(folder / "1003.py"), "json"))
    assert many.results["1003"] | {"student": None} == alone


def test_moodle_variants_and_the_feedback_zip(batch):
    run = batch(
        {
            "Zoë de Wit_1_assignsubmission_file/src/main.py": RIGHT,
            "Deelnemer_2_assignsubmission_file_/main.py": MAE,
            "Bo_3_assignsubmission_file_mijn_werk.py": RIGHT,
            "Standaard groep_assignsubmission_file/main.py": RIGHT,
            "Li_4_assignsubmission_onlinetext/onlinetext.html": "<p>hoi</p>",
            "__MACOSX/Bo_3_assignsubmission_file_._mijn_werk.py": "",
        }
    )
    assert run.scores == {"1": 10, "2": 3, "3": 10, "Standaard groep": 10}
    assert run.results["1"]["submission"] == "Zoë de Wit_1_assignsubmission_file/src/main.py"
    assert "Li: not a Python file" in run.printed and "system file" in run.printed
    with zipfile.ZipFile(run.output / "feedback.zip") as feedback:
        assert "Cijfer 10,0" in feedback.read("Zoë de Wit_1_assignsubmission_file_/feedback.html").decode()
    assert run.process.stdout.splitlines()[-1].startswith(f"Upload {run.output / 'feedback.zip'} to Moodle")


def test_canvas_variants(batch):
    run = batch(
        {
            "dewit_noor_LATE_55_908_main-1.py": "from hulp import *",
            "dewit_noor_LATE_55_909_hulp-1.py": RIGHT.replace("def ", "def  "),
            "jansen_56_910_opgave_1_2_a.py": MAE,
            "anon_Ab3xY_911_main.py": RIGHT,
            "visser_57_text.html": "",
            "groep_2_5518_90823_1_main.py": RIGHT,
            "groep_2_LATE_5519_90824_main.py": MAE,
            "bos_5520_90825_1234567_les.py": MAE,
        }
    )
    assert run.scores == {"55": 10, "56": 3, "Ab3xY": 10, "5518": 10, "5519": 3, "5520": 3}
    assert "dewit_noor: handed in late" in run.printed and "visser: not a Python file" in run.printed


BRIGHTSPACE = {
    "index.html": "<script>",
    "1-9 - Noor de Wit - Oct 5, 2026 120 AM/main.py": "",
    "1-9 - Noor de Wit - Oct 5, 2026 1203 PM/main.py": MAE,
    "1-9 - Noor de Wit - Oct 10, 2026 903 AM/main.py": RIGHT,
    "2-9 - Jan-Willem Bos - 6 okt. 2026 14:03 - main.py": RIGHT,
    "2-9 - Jan-Willem Bos - 28 maart 2026 903 - main.py": MAE,
    "3-9 - Bo Li - 7 oktober 2026 1403/main.py": RIGHT,
}


def test_the_latest_attempt_counts_or_the_last_on_time(batch):
    assert batch(BRIGHTSPACE).scores == {"1": 10, "2": 10, "3": 10}
    run = batch(BRIGHTSPACE, "--deadline", "2026-10-06")
    assert run.scores == {"1": 3, "2": 10, "3": 10}
    assert "Bo Li: handed in late" in run.printed and "Noor de Wit: later attempt" in run.printed
    assert "Noor de Wit: 10 -> 3.7" in run.printed


def test_blackboard_with_side_files(batch):
    stem = "Week_1_r_0{}@school.example_poging_2026-10-0{}-14-03-22"
    side = f"Naam: Noor de Wit (r_01)\n\nOorspronkelijke bestandsnaam: hulp.py\n\tBestandsnaam: {stem.format(1, 6)}_h~1.py"
    entries = {
        f"{stem.format(1, 5)}_main.py": MAE,
        f"{stem.format(1, 6)}.txt": side,
        f"{stem.format(1, 6)}_main.py": "import hulp\n" + RIGHT.replace("abs(", "hulp.grootte("),
        f"{stem.format(1, 6)}_h~1.py": "grootte = abs",
        f"{stem.format(2, 5)}_main.py": MAE,
        f"{stem.format(2, 5)}_notes.txt": "",
    }
    run = batch(entries, name="gradebook_INF_Week_1_2026-10-07.zip")
    assert run.scores == {"r_01@school.example": 10, "r_02@school.example": 3}
    assert run.results["r_01@school.example"]["student"]["name"] == "Noor de Wit"


def test_nothing_is_dropped_in_silence_and_nothing_escapes(batch, tmp_path):
    link = zipfile.ZipInfo("class/link.py")
    link.external_attr = 0o120777 << 16
    run = batch(
        {
            "class/zip.zip": zipped({"werk/main.py": RIGHT, "werk/.venv/x.py": "", "../uit.py": MAE}),
            "class/deep.zip": zipped({"a.zip": zipped({"b.zip": zipped({"main.py": RIGHT})})}),
            "class/bomb.zip": zipped({f"{n}.py": bytes(20 << 20) for n in range(6)}),
            "class/broken.zip": "PK",
            "class/twee/oud.py": MAE,
            "class/twee/nieuw.py": RIGHT,
            "class/notebook.ipynb": '{"cells": [',
            "class/verslag.pdf": "%PDF",
            "class/hangt.py": "import os\nos._exit(0)\n" + RIGHT,
            "../escape.py": RIGHT,
            link: "/etc/hostname",
        }
    )
    assert run.scores == {"zip": 10, "twee": 10, "notebook": 0, "verslag": 0, "hangt": 10}
    assert run.results["zip"]["submission"] == "class/zip.zip/werk/main.py"
    for said in ("bomb: too large", "deep: too large", "broken: cannot be read", "(nieuw.py > oud.py)"):
        assert said in run.printed
    overview = (run.output / "overview.html").read_text("utf-8")
    assert "../escape.py" in overview and "class/link.py" in overview
    assert sorted(path.name for path in tmp_path.iterdir()) == ["download.zip", "out"]


def test_overrides_survive_reruns_and_drops_come_first(batch, write):
    batch({"a.py": RIGHT, "b.py": MAE, "c.py": MAE})
    write(
        "out/overrides.csv",
        "Mijn lijst\n\nStudent;Opgave;Punten;Reden\n;;;\nB;R2;3,5;mondeling\nc;mae;0;\nz;mae;1;".encode(
            "cp1252"
        ),
    )
    for expected in ("(2):\n  c: 3.7 -> 1\n  b: 3.7 -> 6.9", "No grade changed"):
        run = batch({"a.py": RIGHT, "b.py": MAE, "c.py": MAE})
        assert run.scores == {"a": 10, "b": 6.5, "c": 0} and expected in run.printed
    assert "'z' is not in this download" in run.printed
    assert "mondeling" in (run.output / "reports/b.html").read_text("utf-8")
    write("out/overrides.csv", "student,exercise,points,reason\na,mae,4,\na,r3,1,\na,mae,1,5,x")
    assert [f"overrides.csv:{n}:" in batch({"a.py": RIGHT}).printed for n in (2, 3, 4)] == [True] * 3


def test_a_file_that_grader_did_not_write_is_never_overwritten(batch, write):
    assert batch({"a.py": RIGHT, "b.py": RIGHT}).scores == {"a": 10, "b": 10}
    run = batch({"a.py": MAE}, "--prune")
    assert [path.name for path in (run.output / "reports").iterdir()] == ["a.html"]
    mine = write("out/grades.csv", "met de hand bijgewerkt")
    assert (batch({"a.py": RIGHT}).process.returncode, mine.read_text()) == (2, "met de hand bijgewerkt")


def test_a_name_becomes_no_formula_or_markup(batch):
    names = ["=1+1", "@SUM(1)", "<img src=x>", 'a;"b']
    run = batch({f"{name}_{id}_assignsubmission_file/a.py": WRONG for id, name in enumerate(names)})
    data = (run.output / "grades.csv").read_bytes()
    rows = list(csv.reader(io.StringIO(data.decode("utf-8-sig")), delimiter=";"))
    assert data.startswith(b"\xef\xbb\xbfNummer;")
    assert sorted(row[1:3] for row in rows[1:]) == [
        [n, "7,8"] for n in ("'=1+1", "'@SUM(1)", "<img src=x>", 'a;"b')
    ]
    assert not any("<img" in path.read_text("utf-8") for path in run.output.rglob("*.html"))


@pytest.mark.parametrize("content", [b"geen zip", zipped({}), zipped({"a.py": RIGHT})[:-30]], ids=range(3))
def test_a_bad_download_is_exit_2(write, tmp_path, content):
    run = Run(write("download.zip", content), tmp_path / "out")
    assert run.process.returncode == 2 and "Traceback" not in run.printed


def test_the_overview_in_a_browser(batch, browser, grader_for):
    entries = {
        "a.py": RIGHT,
        "b.py": WRONG,
        "c.py": "x = 1\n" + WRONG,
        "d.py": RIGHT.replace("def r2", "def R2"),
    }
    run = batch(entries | {"e.py": RIGHT.replace("abs(y - p)", "y - p")})
    page = browser.new_page()
    page.goto((run.output / "overview.html").as_uri())
    assert page.get_by_role("heading", level=2).first.inner_text().endswith("Bekijk dit zelf")
    assert "naam klopt net niet (r2)" in page.locator("#by-hand").inner_text()
    assert "40%" in page.locator("#rates tr").nth(1).inner_text()
    assert "geen-abs" in page.locator("#mistakes").inner_text()
    for order in ("dbcea", "abced"):
        page.get_by_role("button", name="Cijfer").click()
        assert "".join(page.locator("#students tbody td:first-child").all_inner_texts()) == order
    group = page.locator("#groups details").first
    assert "2 studenten" in group.inner_text() and "mae([" in group.inner_text()
    pasted = group.locator("pre").last.inner_text()
    exercise = f"signature: mae(ys, pred)\nreference: {json.dumps(MAE)}\ntests: [{{cases: [{{call: 'mae([99], [0])'}}]}}]"
    assert grader_for(f"{exercise}\nmistakes:\n{pasted}").first(WRONG).mistakes == [
        pasted.split(":")[0].strip()
    ]
    group.get_by_role("link").click()
    assert page.url.endswith("reports/b.html")


MOODLE = {"Zoë_11_assignsubmission_file/a.py": RIGHT, "Bo_12_assignsubmission_file/a.py": WRONG}
CANVAS = {"zoe_11_901_a.py": RIGHT, "bo_12_902_a.py": WRONG}


@pytest.mark.parametrize(
    ("entries", "encoding", "export", "upload"),
    [
        (
            MOODLE,
            "utf-8-sig",
            'Identifier,"Full name",Status,Grade,"Maximum Grade",Feedback\nParticipant 11,Zoë,"a,\nb",,100.00,Top\n'
            'Participant 12,Bo,Draft,,100.00,\n"Participant 13",Li,"No submission",,100.00,\n',
            'Identifier,Full name,Status,Grade,Maximum Grade\nParticipant 11,Zoë,"a,\nb",100,100.00\n'
            "Participant 12,Bo,Draft,78,100.00\n",
        ),
        (
            MOODLE,
            "cp1252",
            "Cijferlijst;;;\r\n;;;\r\nIDENTIFICATIE;Volledige naam;Cijfer;Maximaal cijfer\r\nDeelnemer11;Zoë;;10,00\r\n"
            ";;;\r\n\r\nDeelnemer12;Bo;;10,00",
            "IDENTIFICATIE;Volledige naam;Cijfer;Maximaal cijfer\r\nDeelnemer11;Zoë;10;10,00\r\n"
            "Deelnemer12;Bo;7,8;10,00\r\n",
        ),
        (
            {"Team Blauw_11_assignsubmission_file/a.py": WRONG},
            "utf-8",
            "Identifier,Group,Grade,Maximum Grade\nParticipant 11,Team Rood,,10\nParticipant 5,Team Blauw,,10\n"
            "Participant 6,Team Blauw,,10\n",
            "Identifier,Group,Grade,Maximum Grade\nParticipant 5,Team Blauw,7.8,10\nParticipant 6,Team Blauw,7.8,10\n",
        ),
        (
            {
                f"{group}_assignsubmission_file/a.py": source
                for group, source in {
                    "team a_3": WRONG,
                    "Bos groep_4": RIGHT,
                    "Groep 1.2_1": WRONG,
                    "Groep 2.1_2": RIGHT,
                    "Hernoemd_5": RIGHT,
                    "Groep 34_6": RIGHT,
                }.items()
            },
            "utf-8",
            "Identifier,Full name,Group,Grade,Maximum Grade\nParticipant 1,A,team_a,,10\n"
            "Participant 2,B,Bo's groep,,10\nParticipant 3,C,Groep 1.2,,10\nParticipant 4,D,Groep 2.1,,10\n"
            "Participant 5,E,Groep 34,,10\nParticipant 6,F,Groep 3/4,,10\n",
            "Identifier,Full name,Group,Grade,Maximum Grade\nParticipant 1,A,team_a,7.8,10\n"
            "Participant 2,B,Bo's groep,10,10\nParticipant 3,C,Groep 1.2,7.8,10\nParticipant 4,D,Groep 2.1,10,10\n",
        ),
        (
            CANVAS,
            "utf-8",
            "Student,ID,Section,Notes,Lussen (7),Foutmaten (731)\n    Points Possible,,,,5.00,20.00\n"
            '"Wit, Zoë",11,A,ziek,1.50,\nBo,12,A,,,\nLi,13,A,,,\n',
            'Student,ID,Section,Foutmaten (731)\nPoints Possible,,,20.00\n"Wit, Zoë",11,A,20\nBo,12,A,15.6\n',
        ),
        (
            {
                "1-9 - Zo├л de Wit - Oct 5, 2026 203 PM/a.py": WRONG,
                "2-9 - Bo Li - Oct 5, 2026 203 PM/a.py": RIGHT,
            },
            "utf-8-sig",
            "OrgDefinedId,Last Name,First Name,Lussen Points Grade <Numeric MaxPoints:10>,Noot Text Grade <Text>,End-of-Line Indicator\n"
            "#s1,de Wit,Zoe,,oud,#\n#s2,Li,Bo,,,#\n#s3,Li,Bo,,,#\n",
            "OrgDefinedId,Last Name,First Name,Lussen Points Grade <Numeric MaxPoints:10>,End-of-Line Indicator\n"
            "#s1,de Wit,Zoe,7.8,#\n",
        ),
        (
            {
                f"Les_{user}_attempt_2026-10-05-14-03-22_a.py": source
                for user, source in (("r1", RIGHT), ("r2", WRONG))
            },
            "utf-16",
            '"Last Name"\t"Username"\t"Les [Total Pts: 50 Score] |55012"\t"Feedback to Learner"\r\n'
            '"Zoë"\t"r1"\t"Needs Grading"\t""\r\n"Bo"\t"R2"\t""\t"Oud"\r\n',
            '"Last Name"\t"Username"\t"Les [Total Pts: 50 Score] |55012"\r\n"Zoë"\t"r1"\t"50"\r\n"Bo"\t"R2"\t"39"\r\n',
        ),
    ],
    ids=[
        "moodle",
        "moodle-from-excel",
        "moodle-groups",
        "moodle-group-names",
        "canvas",
        "brightspace",
        "blackboard",
    ],
)
def test_the_upload_has_the_exports_form_and_only_what_changes(
    batch, write, entries, encoding, export, upload
):
    run = batch(entries, "--gradebook", write("sheet.csv", export.encode(encoding)))
    assert (run.output / "gradebook-filled.csv").read_bytes() == upload.encode(encoding), run.printed
    assert ("Bo: draft" in run.printed) == ("Draft" in export)


@pytest.mark.parametrize(
    ("sheet", "said"),
    [
        ("Student,ID,A (1),B (2)\nPoints Possible,,5,5\nZoë,11,,", "say with --column"),
        ("Student,ID,A (1)\nZoë,11,", "gives no maximum"),
        ("Identifier,Grade,Maximum Grade\nParticipant 11,,10", "comes from Moodle"),
        ("Student,ID,A (1)\nPoints Possible,,5\nLi,99,", "none of the students"),
        ("naam,cijfer", "no header row"),
    ],
)
def test_an_ambiguous_gradebook_is_refused_before_grading(batch, write, sheet, said):
    run = batch(CANVAS, "--gradebook", write("sheet.csv", sheet))
    assert run.process.returncode == 2 and said in run.printed and not run.output.exists()


def test_the_wrong_assignment_fills_in_no_gradebook_unasked(batch, write):
    sheet = write("sheet.csv", "Student,ID,A (1)\nPoints Possible,,10\nZoë,11,\n")
    options = ("--gradebook", sheet, "--exercises", write("week/a.yaml", DOUBLE).parent)
    run = batch(CANVAS, *options)
    assert "probably the wrong assignment" in run.printed and not any(run.output.glob("gradebook*"))
    assert run.process.stdout.splitlines()[-1].startswith("Upload nothing yet")
    assert any(batch(CANVAS, *options, "--force").output.glob("gradebook*"))


def test_a_column_is_named_in_whole_words(batch, write):
    sheet = "Student,ID,Week 10 (1),Week 1.2 (3),{} (2)\nPoints Possible,,10,10,10\nZoë,11,,,\nBo,12,,,\n"
    refused = batch(CANVAS, "--gradebook", write("sheet.csv", sheet.format("Toets")), "--column", "week 1")
    assert "say with --column" in refused.printed
    run = batch(
        CANVAS, "--gradebook", write("sheet.csv", sheet.format("Week 1: lussen")), "--column", "week 1"
    )
    assert "2 grades in 'Week 1: lussen (2)'" in run.printed


def test_work_that_the_worksheet_knows_and_the_download_lacks_is_named(batch, write):
    rows = ["11,Zoë,Submitted for grading", "13,Li,Submitted for grading", "14,Sem,No submission"]
    sheet = "Identifier,Full name,Status,Grade,Maximum Grade\n" + "".join(f"{row},,10\n" for row in rows)
    run = batch(MOODLE, "--gradebook", write("sheet.csv", sheet))
    assert "Not graded (1):\n  Li: no work found in the download\n" in run.printed


def test_a_tiny_class_is_read_like_a_large_one(batch):
    alone = {f"bo_12_90{n}_{name}.py": RIGHT for n, name in enumerate("abc")}
    assert batch(alone, name="submissions (1).zip").scores == {"12": 10}
    stems = {user: f"Les_{user}_attempt_2026-10-05-14-03-22" for user in ("de_wit", "de_bos")}
    entries = {f"{stem}.txt": f"Name: Iemand ({user})\n" for user, stem in stems.items()}
    run = batch(entries | {f"{stem}_a.py": MAE for stem in stems.values()}, "--prune")
    assert run.scores == dict.fromkeys(stems, 3)


def test_work_that_grader_cannot_read_can_be_graded_by_hand(batch, write):
    entries = {"Zoe\u0308 Li.7z": "", "b.7z": "", "c.py": "def hulp(): pass"}
    rows = ["Zoë\xa0Li,mae,3,gezien, en goed", "zoë li,r2,4,", "zoë li,kwadraatscores,1,", "b,mae,3,"]
    write("out/overrides.csv", "\n".join(["student,exercise,points,reason", *rows]))
    run = batch(entries)
    assert run.scores == {"Zoe\u0308 Li": 8, "c": 0}
    assert run.results["Zoe\u0308 Li"]["exercises"][0]["override"] == "gezien, en goed"
    assert "b: not a Python file, overrides.csv counts once" in run.printed
    assert "geen enkele opgave gevonden" in (run.output / "grades.csv").read_text("utf-8")
    write("out/overrides.csv", "student,exercise,points,reason\nc,mae,1,5")
    assert "a decimal comma splits" in batch(entries).printed
