"""`make bench`: prints the tables of docs/performance.md. Usage: run.py [PART...]"""

import io
import json
import os
import platform
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout, suppress
from pathlib import Path

import courses
import rush
from classes import LAYOUTS, make_class, write_folder, write_zip
from timing import GRADER, ROOT, Command, Time, once, peer, row, side_by_side

import grader
from grader.suite.calls import arguments

RUNS = 21
COURSE = ROOT / "examples/cursus"
WRONG = ROOT / "examples/student.py"
RIGHT_SOURCE = next(pupil.source for pupil in make_class(20) if all(pupil.verdicts.values()))


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    return path


def one_file(folder):
    right = write(folder / "right.py", RIGHT_SOURCE)
    for name, path, score, status in (("right", right, 10, 0), ("wrong", WRONG, 7, 1)):
        *ours, pedal = side_by_side(
            Command([GRADER, "grade", path, "--format=json"], f'\n  "score": {score},'),
            Command([GRADER, "grade", path], f"{score} van 10"),
            Command(["make", "-C", ROOT, "grade", f"STUDENT={path}"], f"{score} van 10"),
            Command([peer("pedal"), path], status=status),
            runs=RUNS,
        )
        for how, took in zip(("JSON", "text report", "`make grade`, with HTML"), ours, strict=True):
            row(f"one {name} file, {how}", took, pedal)
    explore = Command([GRADER, "grade", right, "--explore"], "extra, willekeurige")
    row("`--explore`", *side_by_side(explore, Command([peer("pytest-hypothesis"), right]), runs=5), "pytest")
    row(
        "first build",
        once(Command([GRADER, "build"]), env=os.environ | {"XDG_CACHE_HOME": str(folder / "empty")}),
    )


def batch(source, pupils, folder):
    output = Path(tempfile.mkdtemp(dir=folder))
    took = once(Command([GRADER, "batch", source, "--output", output]))
    with (output / "results.jsonl").open("rb") as lines:
        found = [{e["id"]: e["status"] == "passed" for e in json.loads(line)["exercises"]} for line in lines]
    if sorted(map(str, found)) != sorted(str(pupil.verdicts) for pupil in pupils):
        raise SystemExit(f"wrong verdicts for {source}")
    return took


def a_class(folder):
    pupils = list(make_class(1000))
    source = write_folder(pupils, folder / "class")
    ours = batch(source, pupils, folder)
    row("1,000 students, all reports", ours, once(Command([peer("pedal", "grade-class"), source])))
    sample = [
        Command([peer("check50"), source / f"{p.id}.py"], status=int(not all(p.verdicts.values())))
        for p in pupils[:6]
    ]
    times = [once(command) for command in sample]
    scaled = Time(*(sum(t[column] for t in times) * 1000 / len(times) for column in (0, 1)), times[0].peak_mb)
    row("the same", ours, scaled, "check50, scaled up from 6 files")
    print(f"\nFloor for one student: {floor(pupils[:100]):.1f} ms of CPU\n")


def floor(pupils):
    """One fork, the sandbox around it, and the student's own code on every input."""
    with grader.Grader() as bundled, redirect_stdout(io.StringIO()):
        calls = [
            (call.code.partition("(")[0], arguments(call.code))
            for s in bundled.assignment.suites
            for call in s.calls
        ]
        bundled.grade(io.BytesIO(b"pass"))
        start = time.perf_counter()
        for pupil in pupils:
            bundled.grade(io.BytesIO(b"pass"))
            exec(pupil.source, namespace := {})
            for name, values in calls:
                with suppress(Exception):
                    namespace[name](*values)
        return (time.perf_counter() - start) * 1000 / len(pupils)


def scale(folder):
    pupils = list(make_class(10_000))
    for layout in LAYOUTS:
        row(
            f"1,000 students, {layout} zip",
            batch(write_zip(pupils[:1000], folder / "a.zip", layout), pupils[:1000], folder),
        )
    row("10,000 students, Moodle zip", batch(write_zip(pupils, folder / "a.zip", "Moodle"), pupils, folder))


def untuned(folder):
    def graded(work, source, *options, name="s.py"):
        command = Command([GRADER, "grade", write(folder / name, source), *options], "Cijfer 10,0")
        build = once(command)
        row(f"{work} (first time {build.wall:.1f} s)", *side_by_side(command, runs=5))

    def exercise(name, given, inputs):
        reference = f"def {name}(xs): return sorted(xs)"
        test = {"inputs": inputs, "given": {"xs": given}}
        return json.dumps({"signature": f"{name}(xs)", "reference": reference, "tests": [test]})

    table = "g = int(input())\nfor i in range(1, int(input()) + 1): print(i, 'x', g, '=', i * g)"
    graded("a stdin program", table, "--exercises", COURSE / "tafel.yaml", name="tafel.py")
    scaled = "def standaardiseer(m): return (m - m.mean()) / m.std()"
    graded("a NumPy exercise", scaled, "--exercises", COURSE / "standaardiseer.yaml")
    cell = {
        "cell_type": "code",
        "source": RIGHT_SOURCE,
        "outputs": [{"data": {"image/png": "A" * 5_000_000}}],
    }
    graded("a notebook of 5 MB", json.dumps({"cells": [cell]}), name="s.ipynb")
    for number in range(50):
        write(folder / f"fifty/f{number}.yaml", exercise(f"f{number}", "lists(integers(0, 99))", 200))
    fifty = "".join(f"def f{number}(xs): return sorted(xs)\n" for number in range(50))
    graded("50 exercises", fifty, "--exercises", folder / "fifty")
    for size in (10_000, 100_000):
        path = write(
            folder / f"long{size}/f0.yaml", exercise("f0", f"lists(integers(0, 10**6), size={size})", 5)
        )
        graded(f"5 inputs of {size:,} elements", fifty, "--exercises", path)
    row("building the example course", once(Command([GRADER, "build", COURSE])))
    row("`check` on the example course", once(Command([GRADER, "check", COURSE])))
    row("`check` on `r2`", once(Command([GRADER, "check", "--exercise", "r2"])))
    with grader.Grader() as bundled:
        bundled.grade(WRONG)
        start = time.perf_counter()
        scores = {bundled.grade(WRONG).score for _ in range(100)}
        each = (time.perf_counter() - start) * 10
        print(f"\n`Grader.grade`, warm, a wrong file: {each:.0f} ms, scores {scores}\n")


PARTS = {
    "file": one_file,
    "class": a_class,
    "scale": scale,
    "untuned": untuned,
    "service": rush.measure,
    "notebooks": courses.notebooks,
    "programs": courses.programs,
}

if __name__ == "__main__":
    print(f"Python {platform.python_version()}, {os.cpu_count()} cores, {platform.machine()}", flush=True)
    with tempfile.TemporaryDirectory() as temporary:
        os.environ["XDG_CACHE_HOME"] = os.path.join(temporary, "cache")
        os.environ.setdefault("PEERS_HOME", os.path.expanduser("~/.cache/grader-peers"))
        once(Command([GRADER, "build"]))
        for part in sys.argv[1:] or PARTS:
            # A command's peak memory starts at its parent's, so no part may inherit what another left.
            with ProcessPoolExecutor(1) as fresh:
                fresh.submit(PARTS[part], Path(tempfile.mkdtemp(dir=temporary))).result()
