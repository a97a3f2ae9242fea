import json

import jsonschema
import pytest
import yaml
from helpers import ROOT, cli, notebook

SOLUTION = '''import math

DREMPEL = 5.5


def _som(xs):
    return math.fsum(xs)


def gemiddelde(xs: list[float]) -> float:
    """Geef het gemiddelde: de som gedeeld door het aantal.

    >>> gemiddelde([1, 2])
    1.5
    """
    return _som(xs) / len(xs)


def oordeel(naam, cijfer):
    """
    >>> oordeel("Noor", 7.5)
    'Noor: voldoende'
    >>> oordeel("", 7.5)
    Traceback (most recent call last):
    ValueError: geen naam
    """
    if not naam:
        raise ValueError("geen naam")
    return f"{naam}: {'voldoende' if cijfer >= DREMPEL else 'onvoldoende'}"


print(gemiddelde([float(input())]))
'''


def test_a_new_exercise_passes_check_and_is_never_overwritten(tmp_path):
    assert cli("new", "week1/som-2", cwd=tmp_path).returncode == 0
    assert cli("check", "week1", cwd=tmp_path).returncode == 0
    again = cli("new", "week1/som-2", cwd=tmp_path)
    assert again.returncode == 2 and "already exists" in again.stderr


def test_exercises_from_a_solution(write, tmp_path):
    solution = write("oplossing.py", SOLUTION.encode("utf-16"))
    assert cli("new", "--from", solution, "week", cwd=tmp_path).stdout.split() == [
        "week/gemiddelde.yaml",
        "week/oordeel.yaml",
    ]
    written = yaml.safe_load((tmp_path / "week/gemiddelde.yaml").read_text())
    assert written["examples"] == [{"call": "gemiddelde([1, 2])", "returns": 1.5}]
    assert written["description"].strip() == "Geef het gemiddelde: de som gedeeld door het aantal."
    assert "DREMPEL" not in written["reference"] and "min_size=1" in written["tests"][0]["given"]["xs"]

    def scores(path):
        result = json.loads(cli("grade", path, "--exercises", tmp_path / "week", "--format=json").stdout)
        return [exercise["score"] for exercise in result["exercises"]]

    assert (scores(solution), scores(write("s.py", SOLUTION.replace(") / len", ") // len")))) == (
        [1, 1],
        [0, 1],
    )


def test_the_schema_is_current_and_fits_the_shipped_exercises():
    schema = json.loads(cli("schema").stdout)
    assert schema == json.loads((ROOT / "docs/exercise.schema.json").read_text())
    for path in [*ROOT.glob("exercises/*.yaml"), *ROOT.glob("examples/cursus/*.yaml")]:
        if path.stem != "assignment":
            jsonschema.validate(exercise := yaml.safe_load(path.read_text("utf-8")), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(exercise | {"titel": "x"}, schema)


def test_a_function_that_works_in_place(write, tmp_path):
    doctest = '"""\n    >>> xs = [2, 1]\n    >>> orden(xs)\n    >>> xs\n    [1, 2]\n    """'
    cli(
        "new",
        "--from",
        write("s.py", f"def orden(xs: list[int]):\n    {doctest}\n    xs.sort()"),
        "week",
        cwd=tmp_path,
    )
    assert cli("check", tmp_path / "week").returncode == 0
    assert "arguments: changed" in (tmp_path / "week/orden.yaml").read_text()


@pytest.mark.parametrize(
    ("name", "source", "wrong", "drafted"),
    [
        ("som.py", "print(int(input()) + int(input()))", ("+", "-"), "stdin: lists"),
        (
            "tel.ipynb",
            "%matplotlib inline\nimport hulp\nmodel = object()\nn = hulp.TWEE * int(open('data/n.txt').read())",
            ("*", "+"),
            "data: ['data/n.txt', 'hulp.py']",
        ),
        (
            "teken.py",
            "import matplotlib.pyplot as plt\ndef teken(n: int):\n    plt.plot([0, n])",
            ("0, n", "n, 0"),
            "figure: [data]",
        ),
    ],
    ids=["program", "notebook", "plot"],
)
def test_a_program_a_notebook_and_a_plot_become_exercises(write, tmp_path, name, source, wrong, drafted):
    def grade(text):
        path = write(f"student/{name}", notebook(text) if name.endswith(".ipynb") else text)
        return json.loads(cli("grade", path, "--exercises", tmp_path / "week", "--format=json").stdout)[
            "grade"
        ]

    write("hulp.py", "TWEE = 2")
    write("data/n.txt", "21")
    solution = write(name, notebook(source) if name.endswith(".ipynb") else source)
    made = cli("new", "--from", solution, tmp_path / "week")
    assert drafted in next((tmp_path / "week").glob("*.yaml")).read_text(), made.stderr
    assert (grade(source), grade(source.replace(*wrong))) == (10, 1)
