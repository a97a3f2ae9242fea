"""The examples in the docs work."""

import re
import shlex

import pytest
from helpers import ROOT, cli

from grader.authoring.check import review
from grader.exercise import model


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.M | re.S)


@pytest.mark.parametrize("yaml", blocks("docs/exercises.md", "yaml"), ids=lambda yaml: yaml[:30])
def test_each_exercise_in_the_reference_passes_check(grader_for, yaml):
    (report,) = review(grader_for(yaml))
    assert report.faults + report.warnings == []


def test_the_reference_names_every_key():
    page = (ROOT / "docs/exercises.md").read_text("utf-8")
    records = (model.Exercise, model.Test, model.Case, model.Mistake, model.AssignmentFile)
    assert [key for record in records for key in record.__struct_fields__ if f"`{key}`" not in page] == []


def test_the_tutorial(tmp_path, write):
    for command in "".join(blocks("docs/tutorial.md", "sh")).splitlines():
        run = cli(*shlex.split(command)[1:], cwd=tmp_path)
        assert run.returncode == 0, run.stdout + run.stderr
        write("week1/mediaan.yaml", *blocks("docs/tutorial.md", "yaml"))
    assert "Mediaan · 0 van 4 punten" in run.stdout


def test_the_readme_shows_a_real_report(bundled):
    report = bundled.render(bundled.grade(ROOT / "examples/student.py"))
    (shown,) = blocks("README.md", "text")
    assert all(part.strip("\n") in report for part in shown.split("[...]"))


def test_links_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        links = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8"))
        assert [link for link in links if not (page.parent / link).exists()] == [], page
