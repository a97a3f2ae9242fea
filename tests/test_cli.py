import json
import os
import pty
import re
import shutil
import subprocess
import sys
import zipfile

import pytest
from helpers import COMMAND, DOUBLE, RIGHT, ROOT, cli

import grader
from grader.config import Config, load_config

STUDENT = ROOT / "examples/student.py"


def test_the_json_result_follows_the_contract():
    result = json.loads(cli("grade", STUDENT, "--format", "json").stdout)
    r2 = result["exercises"][2]
    assert [result[key] for key in ("format", "submission", "score", "max_score", "grade")] == [
        1,
        "student.py",
        7,
        10,
        7.3,
    ]
    assert (r2["id"], r2["status"], r2["mistakes"]) == ("r2", "failed", ["afgekapt-op-nul"])
    assert (
        r2["counterexample"].items()
        >= {"call": "r2([0, 1], [1, 1])", "expected": "-1.0", "actual": "0"}.items()
    )
    assert result["exercises"][0]["counterexample"] is None
    assert grader.grade(STUDENT).source_fingerprint == result["source_fingerprint"]


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        ([STUDENT, "--fail-under", "70"], 0, ""),
        ([STUDENT, "--fail-under", "70.1"], 3, ""),
        ([STUDENT, "--fail-under", "veel"], 2, "not a percentage"),
        (["nergens.py"], 2, "No such file"),
        ([os.devnull], 2, "not a file"),
        ([STUDENT, "--exercises", "nergens"], 2, "exercise folder"),
        ([STUDENT, "--exercises", ROOT / "docs"], 2, "no exercises"),
        ([STUDENT, "--exercise", "r3"], 2, "mae, r2"),
        ([STUDENT, "--config", "nergens.yaml"], 2, "No such file"),
        ([STUDENT, "--output", STUDENT], 2, "would overwrite"),
        ([STUDENT, "--output", STUDENT / "x"], 2, "cannot write"),
    ],
)
def test_exit_status(arguments, status, said):
    run = cli("grade", *arguments)
    assert run.returncode == status and said in run.stderr and "Traceback" not in run.stderr


def test_stdin_one_exercise_and_an_ascii_locale():
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert (
        "R² · 4 van 4 punten"
        in cli("grade", "-", "--exercise", "r2", input=f"# één\n{RIGHT}", env=ascii_only).stdout
    )


@pytest.mark.parametrize(("no_colour", "coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal(no_colour, coloured):
    ours, theirs = pty.openpty()
    subprocess.run(
        [COMMAND, "grade", STUDENT], stdout=theirs, env=os.environ | {"NO_COLOR": no_colour, "TERM": "xterm"}
    )
    assert (b"\x1b[" in os.read(ours, 1000)) == coloured
    os.close(ours)
    os.close(theirs)


def test_nothing_in_the_current_folder_is_used_or_made(write, tmp_path):
    planted = [
        write(name, "raise SystemExit(9)")
        for name in ("config.yaml", "json.py", "hypothesis.py", "random.py")
    ]
    folder = write("week/a.yaml", DOUBLE + "  - given: {x: 'integers(7, 77)'}").parent
    run = cli("grade", "-", "--exercises", folder, "--explore", input="def f(x): return 2 * x", cwd=tmp_path)
    assert "Cijfer 10,0" in run.stdout
    assert set(tmp_path.iterdir()) == {*planted, folder}


def test_the_shipped_config_holds_the_defaults():
    assert load_config(ROOT / "config.yaml") == Config()


def test_make_takes_any_file_name_as_text(write, tmp_path):
    path = write('- it\'s "$(shell touch made)" `touch made` $HOME;.py', RIGHT)
    checkout = tmp_path / "checkout"
    (checkout / ".venv/bin").mkdir(parents=True)
    (checkout / ".venv/bin/grader").symlink_to(COMMAND)
    for name in ("Makefile", "config.yaml", "pyproject.toml"):
        shutil.copy(ROOT / name, checkout)
    made = subprocess.run(
        ["make", "-o", ".venv/core.done", "grade", f"STUDENT={path}"], cwd=checkout, capture_output=True
    )
    assert made.returncode == 0 and b"Cijfer 10,0" in made.stdout
    assert [report.name for report in (checkout / "reports").iterdir()] == [f"{path.stem}.html"]
    assert not (checkout / "made").exists()


def test_a_wheel_grades_outside_the_checkout_with_the_same_suites(bundled, write, tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site := tmp_path / "site-packages")
    peeks = write("s.py", f"open({str(site / 'grader/bundled/exercises/r2.yaml')!r})\n{RIGHT}")
    program = "import grader, sys; r = grader.grade(sys.argv[1]); print(grader.__file__, r.suite_fingerprint, r.files)"
    settings = os.environ | {"PYTHONPATH": str(site), "XDG_CACHE_HOME": str(tmp_path)}
    printed = subprocess.check_output(
        [sys.executable, "-c", program, peeks], env=settings, cwd=tmp_path, text=True
    )
    assert printed.startswith(f"{site}/grader/__init__.py {bundled.assignment.fingerprint}")
    assert "PermissionError" in printed and (site / "grader/bundled/templates/report.j2").exists()


def hook(script, *arguments, cwd, **variables):
    settings = os.environ | {"GRADER": COMMAND} | {name: str(value) for name, value in variables.items()}
    return subprocess.run([script, *arguments], cwd=cwd, env=settings, capture_output=True, encoding="utf-8")


def test_the_gradescope_script(tmp_path, write):
    write("submission/werk.py", STUDENT.read_bytes())
    shutil.copytree(ROOT / "exercises", tmp_path / "source/exercises")
    hook(ROOT / "examples/hooks/run_autograder", cwd=tmp_path, AUTOGRADER=tmp_path)
    results = json.loads((tmp_path / "results/results.json").read_text("utf-8"))
    assert (results["score"], [test["score"] for test in results["tests"]]) == (7, [3, 2.5, 1.5])
    assert "r2([0, 1], [1, 1])" in results["tests"][2]["output"]


def test_the_vpl_script(tmp_path, write):
    write("mijn werk.py", STUDENT.read_bytes())
    write("vpl_environment.sh", "export VPL_GRADEMAX=100.00000 VPL_SUBFILE0='mijn werk.py'")
    hook(ROOT / "examples/hooks/vpl_evaluate.sh", cwd=tmp_path)
    assert hook(tmp_path / "vpl_execution", cwd=tmp_path, EXERCISES=ROOT / "exercises").stdout.endswith(
        "\nGrade :=>> 73\n"
    )


def test_the_junit_script(tmp_path):
    assert hook(ROOT / "examples/hooks/junit.sh", STUDENT, ROOT / "exercises", cwd=tmp_path).returncode == 0
    assert (
        re.findall('<failure message="(.*?)"', (tmp_path / "report.xml").read_text("utf-8")) == ["failed"] * 2
    )
