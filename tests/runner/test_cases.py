"""Small submissions with the grade that each should get (model-labelled).

In `cases/*.txt`, `=== NAME` starts a case and its demands follow: `all` or an exercise's id with `right` or
`wrong`, `score`, and `says` or `never says` with a pattern for the English report. `--- ex/PATH` is a file of
the assignment, which later cases keep, and `--- in/PATH` one that is handed in. A notebook has `# %%` between
its cells.
"""

import re
from pathlib import Path
from typing import NamedTuple

import pytest
from helpers import notebook

from grader import Grader


class Case(NamedTuple):
    name: str
    demands: list[list[str]]
    files: dict[str, str]


def read_cases(path):
    exercises = {}
    for block in re.split(r"(?m)^=== ", path.read_text("utf-8"))[1:]:
        head, *parts = re.split(r"(?m)^--- (.+)\n", block)
        files = {name: text.rstrip("\n") + "\n" for name, text in zip(parts[::2], parts[1::2], strict=True)}
        exercises = {name: text for name, text in files.items() if name.startswith("ex/")} or exercises
        name, *demands = head.strip().splitlines()
        yield Case(name, [demand.split(": ", 1) for demand in demands], exercises | files)


CASES = [case for path in sorted(Path(__file__).with_name("cases").iterdir()) for case in read_cases(path)]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case, write, tmp_path):
    for name, text in case.files.items():
        write(name, notebook(*text.split("# %%\n")) if name.endswith(".ipynb") else text)
    handed_in = [name for name in case.files if name.startswith("in/")]
    with Grader(tmp_path / "ex", language="en") as grader:
        result = grader.grade(tmp_path / (handed_in[0] if len(handed_in) == 1 else "in"))
        report = " ".join(grader.render(result).split())
    passed = {exercise.id: exercise.status == "passed" for exercise in result.exercises}
    passed["all"] = all(passed.values())
    assert case.demands
    for key, value in case.demands:
        if key == "score":
            assert result.score == float(value), report
        elif key in ("says", "never says"):
            assert bool(re.search(value, report)) == (key == "says"), report
        else:
            assert passed[key] == {"right": True, "wrong": False}[value], report
