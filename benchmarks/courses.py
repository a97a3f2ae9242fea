"""A class of pandas notebooks beside otter-grader, and a class of stdin programs beside check50."""

import json
import os
import tempfile
from pathlib import Path
from random import Random

from timing import GRADER, Command, once, peer, row

STUDENTS = 100
OPENING = "import pandas as pd\nweer = pd.read_csv('weer.csv')\n"
# For each variable: two right ways and a wrong one.
QUESTIONS = {
    "gemiddelde": ("weer.temp.mean()", "weer['temp'].sum() / len(weer)", "weer.temp.median()"),
    "warm": ("(weer.temp > 20).sum()", "len(weer.query('temp > 20'))", "(weer.temp >= 20).sum()"),
    "steden": ("sorted(set(weer.stad))", "sorted(weer.stad.unique())", "sorted(set(weer.stad))[::-1]"),
    "per_stad": (
        "weer.groupby('stad').temp.max()",
        "weer.pivot_table('temp', 'stad', aggfunc='max')['temp']",
        "weer.groupby('stad').temp.min()",
    ),
    "spreiding": (
        "weer.temp.max() - weer.temp.min()",
        "weer.temp.sub(weer.temp.min()).max()",
        "weer.temp.std()",
    ),
}
GENERATED = {
    "rijen": "lists(tuples(sampled_from(['Breda', 'Gent']), integers(10, 30)), min_size=4, max_size=8)",
    "files": "{'weer.csv': ['stad,temp', *(f'{stad},{temp}' for stad, temp in rijen)]}",
}
OTTER_TEST = """from otter.test_files import test_case
OK_FORMAT = False
name = {name!r}

@test_case(points=1)
def test({name}):
    import numpy as np
    expected = {expected!r}
    assert list({name}) == expected if isinstance(expected, list) else np.isclose({name}, expected)
"""

PROGRAM = """{opening}
while True:
    try:
        a, b = map(int, input("Breuk: ").split("/"))
        if 0 <= a <= b and b:
            break
    except ValueError:
        pass
deel = round(100 * a / b)
print("leeg" if deel {comparison} 1 else "vol" if deel >= 99 else f"{{deel}}%")
"""
TYPED = {
    "3/4": "75%",
    "1/3": "33%",
    "0/100": "leeg",
    "1/100": "leeg",
    "99/100": "vol",
    "kat\n5/4\n2/3": "67%",
}
CHECK50_CHECK = """
@check50.check()
def test_{number}():
    '''{number}'''
    run = check50.run("python3 tank.py")
    for line in {lines!r}:
        run.stdin(line, prompt=False)
    run.stdout({answer!r}).exit(0)
"""
DRAWN = {"b": "integers(1, 100)", "a": "integers(0, b)", "stdin": "['kat', f'{a}/{b}']"}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def batch(folder, exercises, points):
    """`points` are those of each student, by which the verdicts are checked."""
    once(Command([GRADER, "build", exercises]))
    output = Path(tempfile.mkdtemp(dir=folder))
    took = once(Command([GRADER, "batch", folder / "class", "--exercises", exercises, "--output", output]))
    with (output / "results.jsonl").open("rb") as lines:
        found = [sum(e["status"] == "passed" for e in json.loads(line)["exercises"]) for line in lines]
    if found != points:
        raise SystemExit(f"wrong verdicts with {exercises}")
    return took


def notebook(cells):
    code = [
        {"cell_type": "code", "metadata": {}, "execution_count": None, "outputs": [], "source": text}
        for text in cells
    ]
    return json.dumps({"cells": code, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def notebooks(folder):
    import pandas as pd  # here, since every command's peak memory starts at this process's

    rng = Random(1)
    towns = ["Breda", "Gent", "Luik", "Zwolle"]
    weer = pd.DataFrame(
        [(rng.choice(towns), rng.randint(-5, 35)) for _ in range(5000)], columns=["stad", "temp"]
    )
    for name, (right, *_) in QUESTIONS.items():
        exercise = {"signature": name, "reference": f"{OPENING}{name} = {right}", "tests": [{"name": name}]}
        exercise |= {"packages": ["pandas"], "data": ["weer.csv"]}
        write(folder / f"same/{name}.yaml", json.dumps(exercise))
        exercise["tests"].append({"given": GENERATED})
        write(folder / f"full/{name}.yaml", json.dumps(exercise))
        value = eval(right, {"weer": weer})
        expected = value.tolist() if hasattr(value, "tolist") else value
        write(folder / f"tests/{name}.py", OTTER_TEST.format(name=name, expected=expected))
    for place in (folder, folder / "same", folder / "full"):
        weer.to_csv(place / "weer.csv", index=False)
    points = []
    for number in range(STUDENTS):
        ways = [rng.choice([0, 0, 1, 1, 2]) for _ in QUESTIONS]
        answers = [f"{name} = {QUESTIONS[name][way]}" for name, way in zip(QUESTIONS, ways, strict=True)]
        write(folder / f"class/s{number:03}.ipynb", notebook([f"# {number}\n{OPENING}weer.head()", *answers]))
        points.append(len(ways) - ways.count(2))
    says = " ".join(["points:", *map(str, points)])
    theirs = once(Command([peer("otter-grader", "grade-class"), "class", "tests"], says), cwd=folder)
    row("100 notebooks, the same 5 questions", batch(folder, folder / "same", points), theirs, "otter-grader")
    row(
        "the same, and again on 4 generated data sets",
        batch(folder, folder / "full", points),
        theirs,
        "otter-grader",
    )


def programs(folder):
    exercise = {"output": "contains", "reference": PROGRAM.format(opening="", comparison="<=")}
    exercise["tests"] = [{"cases": [{"stdin": typed} for typed in TYPED]}]
    write(folder / "same/tank.yaml", json.dumps(exercise))
    exercise["tests"].append({"given": DRAWN})
    write(folder / "full/tank.yaml", json.dumps(exercise))
    checks = [
        CHECK50_CHECK.format(number=number, lines=typed.split("\n"), answer=answer)
        for number, (typed, answer) in enumerate(TYPED.items())
    ]
    write(folder / "checks/__init__.py", "import check50\n" + "".join(checks))
    write(folder / "checks/.cs50.yml", "check50: true\n")
    points = [number % 2 for number in range(STUDENTS)]
    for number, is_right in enumerate(points):
        # A tenth imports `os`, and so needs a process for each input.
        opening = f"# {number}" + ("\nimport os" if number % 10 == 1 else "")
        write(
            folder / f"class/s{number:03}/tank.py",
            PROGRAM.format(opening=opening, comparison="<=" if is_right else "<"),
        )
    check50 = Path(os.environ["PEERS_HOME"], "check50/bin")
    check = f'PATH="{check50}:$PATH" check50 --dev ../../checks -o ansi >/dev/null 2>&1'
    each = f"cd class/{{}} && {check} && echo {{}}"
    script = f"ls class | xargs -P {os.cpu_count()} -I{{}} sh -c '{each}' | sort | xargs"
    passing = " ".join(f"s{number:03}" for number, is_right in enumerate(points) if is_right)
    theirs = once(Command(["sh", "-c", script], passing), cwd=folder)
    row("100 stdin programs, the same 6 inputs", batch(folder, folder / "same", points), theirs, "check50")
    row("the same, and 200 drawn inputs", batch(folder, folder / "full", points), theirs, "check50")
