"""The examples in the docs work."""

import re
import shlex

import pytest
from helpers import ROOT, cli

from grader.authoring.check import review
from grader.config import load_config
from grader.exercise import model
from grader.judge.result import ExerciseResult, Result
from grader.report.pages import Writer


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


def test_the_result_page_names_every_field():
    page = (ROOT / "docs/result.md").read_text("utf-8")
    fields = Result.__struct_fields__ + ExerciseResult.__struct_fields__
    assert [field for field in fields if f"`{field}`" not in page] == []


def test_the_feedback_page_names_every_cause():
    page, say = (ROOT / "docs/feedback.md").read_text("utf-8"), Writer("en", "text").say
    causes = [
        name.removeprefix("cause_").replace("_", "-") for name in vars(say) if name.startswith("cause_")
    ]
    assert [id for id in (*causes, *say.traits) if not re.search(f"`{id}(-TRAIT)?`", page)] == []


def test_the_api_example(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    exec(*blocks("docs/result.md", "python"), {})
    assert capsys.readouterr().out.startswith("7.3 ['passed', 'failed', 'failed']\n# ")


def test_the_service_config_example(write):
    config = load_config(write("config.yaml", *blocks("docs/service.md", "yaml")))
    assert config.service.platforms["moodle"].deployments == ("1",)


def test_the_tutorial(tmp_path, write):
    for command in "".join(blocks("docs/tutorial.md", "sh")).splitlines():
        run = cli(*shlex.split(command)[1:], cwd=tmp_path)
        assert run.returncode == 0, run.stdout + run.stderr
        write("week1/mediaan.yaml", *blocks("docs/tutorial.md", "yaml"))
    assert "Mediaan · 0 van 4 punten" in run.stdout


def test_the_notebook_page_shows_a_real_report(grader_for, write):
    write("week0/weer.csv", (ROOT / "examples/cursus/weer.csv").read_bytes())
    grader = grader_for(*blocks("docs/data-science.md", "yaml"))
    report = grader.render(grader.source(*blocks("docs/data-science.md", "python")))
    assert blocks("docs/data-science.md", "text")[0] in report


def test_the_readme_shows_a_real_report(bundled):
    report = bundled.render(bundled.grade(ROOT / "examples/student.py"))
    (shown,) = blocks("README.md", "text")
    assert all(part.strip("\n") in report for part in shown.split("[...]"))


def test_links_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        links = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8"))
        assert [link for link in links if not (page.parent / link).exists()] == [], page
