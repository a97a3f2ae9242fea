"""Data files, variables and plots, as a teacher meets them."""

import json
import subprocess
import sys

import pytest
from helpers import cli, notebook

from grader import AuthoringError, Grader
from grader.sandbox.linux.sandbox import Sandbox

COUNT = """
signature: n
data: [n.txt]
reference: n = int(open("n.txt").read())
examples:
  - call: n + 1
  - data: {n.txt: voorbeeld.txt}
tests:
  - name: Echt
  - cases:
      - data: {n.txt: geheim.txt}
"""
RIGHT = 'import os\nn = int(open("n.txt").read())'
PROGRAM = "reference: |\n  import random\n  print(random.randint(1, 6))\ntests:\n  - cases: [%s]"


@pytest.fixture
def week(write):
    for name, text in {"n.txt": "7", "voorbeeld.txt": "8", "geheim.txt": "424242", "map/x.txt": ""}.items():
        write(f"week/{name}", text)
    return write("week/a.yaml", COUNT).parent


@pytest.mark.parametrize(
    ("yaml", "said"),
    [
        (COUNT.replace("[n.txt]", "[weg.csv]"), "no file `weg.csv`"),
        (COUNT.replace("[n.txt]", "[../n.txt]"), "does not lie beside"),
        (COUNT.replace("[n.txt]", "[n.txt, geheim.txt]"), "so students get it"),
        (COUNT.replace("[n.txt]", "[n.txt, a.yaml]"), "is an exercise file"),
        (COUNT.replace("geheim.txt", "map"), "is a folder"),
        (COUNT.replace("data: [n.txt]", ""), "FileNotFoundError"),
        (COUNT + "figure: [data]", "needs the real matplotlib"),
        (COUNT + "packages: [scikit-learn]", "write `sklearn`"),
        (
            "signature: m\npackages: [sklearn]\nreference: import sklearn.svm as s; m = s.SVC()\ntests: [{name: M}]",
            "cannot be compared",
        ),
        ("reference: print(input())\ntests: [{cases: [{}]}]", "add `waits: true`"),
        (PROGRAM % "{waits: true}", "remove `waits`"),
        (COUNT + "      - exits: 1", "only a program"),
        (PROGRAM % "{random: [7]}", "cannot draw 7"),
        (PROGRAM.replace("random.randint(1, 6)", "1") % "{random: [7]}", "uses no `randint`"),
        (PROGRAM % "{matches: '('}", "no regular expression"),
        (PROGRAM % "{matches: zeven}", "is not found"),
        (PROGRAM % "{exits: 3}", "exits with 0"),
    ],
    ids=lambda value: value[-20:],
)
def test_authoring_errors(week, yaml, said):
    (week / "a.yaml").write_text(yaml)
    with pytest.raises(AuthoringError, match=said):
        Grader(week)


def test_too_much_data_is_refused(week, write):
    (week / "n.txt").write_text("7" + " " * (1 << 20))
    with pytest.raises(AuthoringError, match="over 1 MB"):
        Grader(week, config=write("config.yaml", "limits: {data_mb: 1}"))


def test_changed_data_gives_a_new_suite(week, write):
    def result():
        with Grader(week) as grader:
            return grader.grade(write("s.py", "n = 7"))

    first = result()
    (week / "n.txt").write_text("9")
    second = result()
    assert (first.score, second.score) == (1, 0) and first.suite_fingerprint != second.suite_fingerprint


def test_students_share_one_copy_of_the_data(week, write):
    source = write("s.py", "import os\nn = os.stat('n.txt').st_nlink")
    with Grader(week) as grader:
        assert grader.grade(source).exercises[0].counterexample.actual == "2"


def test_a_notebook_runs_once_for_each_set_of_data(week, write, monkeypatch):
    for name in "bcd":
        (week / f"{name}.yaml").write_text(COUNT)
    starts, start = [], Sandbox.start
    with Grader(week) as grader:
        monkeypatch.setattr(Sandbox, "start", lambda *arguments: starts.append(1) or start(*arguments))
        scores = [grader.grade(write("s.ipynb", notebook(RIGHT + end))).score for end in ("", " + 1")]
    assert (scores, len(starts)) == ([8, 0], 2 * 3)


def test_the_handout_has_the_data_and_a_notebook_and_nothing_hidden(week, tmp_path):
    def self_check():
        return subprocess.run([sys.executable, out / "controleer.py"], capture_output=True, encoding="utf-8")

    cli("handout", week, "--output", out := tmp_path / "out")
    handed_out = {path.name: path.read_text() for path in out.iterdir() if not path.name.startswith(".")}
    assert handed_out.keys() == {"n.txt", "voorbeeld.txt", "week.ipynb", "opdracht.html", "controleer.py"}
    assert not any(
        secret in text for text in handed_out.values() for secret in ("424242", "geheim.txt", str(week))
    )
    assert json.loads(handed_out["week.ipynb"])["cells"][-1]["source"][0].startswith("n = ...")
    assert "n heeft nog geen waarde" in self_check().stdout
    (out / "week.ipynb").write_text(notebook("n = 7"))
    assert self_check().returncode == 1
    (out / "week.ipynb").write_text(notebook(RIGHT))
    assert self_check().returncode == 0


def test_a_wrong_plot_is_drawn_and_its_text_stays_text(grader_for):
    reference = "import matplotlib.pyplot as plt\ndef f(): plt.bar(['a', 'b'], [1, 2])"
    exercise = {"signature": "f()", "packages": ["matplotlib"], "figure": ["data"], "reference": reference}
    grader = grader_for(
        json.dumps(exercise | {"examples": [{"call": "f()"}], "tests": [{"name": "x", "inputs": 1}]})
    )
    for drawing in [
        "bar(['<i>', 'b'], [1e308, -1e308])",
        "barh([1], [3], label='<i>'); plt.legend()",
        "pie([1, 2], labels=['<i>', ''])",
        "imshow([[1, float('nan')]]); plt.title('<i>')",
        "fill_between([0, 1], [1, 1]); plt.plot([5], [5], 'o'); plt.xlabel('\"><i>')",
    ]:
        report = grader.render(
            grader.source(f"import matplotlib.pyplot as plt\ndef f(): plt.{drawing}"), "html"
        )
        assert report.count("<svg") == 2 and "<i>" not in report, drawing
