"""Moodle's online text, and what its worksheet says about an attempt."""

import html

import pytest
from classroom.batch_runs import DATA, Run, worksheet
from helpers import MAE, RIGHT

from grader.classroom.online_text import source_of

CODE = 'def f(x):\n    return x < 1 and "a"\n'


@pytest.mark.parametrize(
    "body",
    [
        f"<p>Mijn code:</p><pre><code>{html.escape(CODE)}</code></pre><p>Groet!</p>",
        "<pre>def f(x):<br>    return x &lt; 1 and &quot;a&quot;</pre>",
        '<p>def f(x):</p>\n<p>&nbsp; &nbsp; return x &lt; 1 and "a"</p>\n',
        '<p><span>def</span> <b>f</b>(x):<br />\n&nbsp;&nbsp;&nbsp;&nbsp;return x &lt; 1 and "a"</p>',
        '<div><div>def f(x):</div><div style="padding-left: 40px;">return x &lt; 1 and "a"</div></div>',
    ],
    ids=["code-block", "pre", "paragraphs", "line-breaks", "indent-button"],
)
def test_online_text_becomes_the_code_on_the_screen(body):
    assert source_of(f"<html><head><title>x = 1</title></head><body>{body}</body></html>") == CODE


def test_online_text_counts_beside_files_only_if_it_is_code(batch):
    def text(owner):
        return f"{owner}_assignsubmission_onlinetext/onlinetext.html"

    code = f"<pre>{html.escape(RIGHT)}</pre>"
    run = batch(
        {
            text("A_1"): "<p>Zie mijn bestand (versie 2).</p>",
            "A_1_assignsubmission_file/a.py": MAE,
            text("B_2"): code,
            "B_2_assignsubmission_file/verslag.pdf": "%PDF",
            text("C_3"): code,
            "C_3_assignsubmission_file/a.py": MAE,
            text("D_4"): code,
            "D_4_assignsubmission_file/a.zip": "PK",
        }
    )
    assert run.scores == {"1": 3, "2": 10, "3": 10}
    assert "Flagged (1):\n  C: several files could be meant (onlinetext.py > a.py)" in run.printed
    assert "D: cannot be read" in run.printed


def test_a_dutch_worksheet_names_drafts_late_work_and_reopened_attempts(tmp_path):
    moodle = DATA / "moodle"
    run = Run(moodle / "nl-max100.zip", tmp_path / "out", "--gradebook", moodle / "nl-max100.csv")
    remarks = {row["Student"]: row["Opmerkingen"] for row in run.rows("grades.csv")}
    assert remarks["明 李"].startswith("concept, niet definitief ingeleverd, te laat ingeleverd")
    assert remarks["Noor t Hart"] == "te laat ingeleverd" and run.scores["16"] == 10
    assert "poging heropend" in remarks["Daan Smit"] and "Eva Jansen" not in remarks


def test_earlier_work_is_no_grade_for_a_reopened_attempt(batch, write):
    sheet = write("sheet.csv", worksheet((1, "Daan", "Reopened -  - ", ""), (2, "Bo", "Submitted", "")))
    entries = {f"{owner}_assignsubmission_file/a.py": RIGHT for owner in ("Daan_1", "Bo_2")}
    run = batch(entries, "--gradebook", sheet)
    assert run.uploaded == {"2": "10"} and "Daan: attempt reopened" in run.printed
