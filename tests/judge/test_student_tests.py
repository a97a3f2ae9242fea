"""All around `student_tests` that one graded file cannot show. See also `runner/cases/student-tests.txt`."""

import json
import subprocess
import sys

import jsonschema
import msgspec
import pytest
import yaml
from helpers import cli

from grader.authoring.check_student_tests import review_student_tests
from grader.authoring.handout import write_handout
from grader.authoring.schema import exercise_schema
from grader.errors import AuthoringError
from grader.exercise.load import load_exercise
from grader.sandbox.relay import Relay

REFERENCE = """\
student_tests: kort
reference: |
  def kort(tekst):
      return "".join(c for c in tekst if c.lower() not in "aeiou")
"""
EXERCISE = f"""{REFERENCE}\
mistakes:
  vergeet-hoofdletters:
    hint: Denk aan namen.
    code: |
      def kort(tekst):
          return "".join(c for c in tekst if c not in "aeiou")
  schrapt-cijfers:
    hint: Denk aan jaartallen.
    code: |
      def kort(tekst):
          return "".join(c for c in tekst if c.lower() not in "aeiou0123456789")
"""
HALF = "from kort import kort\n\ndef test_naam():\n    assert kort('Aap') == 'p'\n"
SECRETS = ("aeiou", "vergeet-hoofdletters", "schrapt-cijfers")


def with_mistake(code, reference=REFERENCE):
    return reference + yaml.dump({"mistakes": {"fout": {"hint": "Kijk.", "code": code}}})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (REFERENCE, ":1: `student_tests` earns a point for each of `mistakes`"),
        (EXERCISE.replace(": kort", ": kort.py"), "without `.py`"),
        (EXERCISE.replace(": kort", ": random"), "its own use for the name `random`"),
        (EXERCISE + "file: kort.py", "not the module"),
        (EXERCISE + "forbid: [for]", "`forbid` has no effect"),
        (EXERCISE + "tests: [{}]", "`tests` has no effect"),
        (EXERCISE + "signature: lang(x)", "does not define `lang`"),
        (with_mistake("pass", REFERENCE + "  input()\n"), ":5: the reference cannot be imported: EOFError"),
        (with_mistake("pass", "student_tests: kort\nreference: import os\n"), "nothing to test"),
        (with_mistake("1 / 0"), "the mistake `fout` cannot be imported: ZeroDivisionError"),
        (with_mistake("kort = 3"), "`kort` is no function"),
        (with_mistake("class A: pass", REFERENCE + "  class A:\n      def f(self): pass\n"), "lacks `A.f`"),
    ],
)
def test_a_faulty_exercise_is_explained(grader_for, text, message):
    with pytest.raises(AuthoringError) as raised:
        grader_for(text)
    assert message in str(raised.value)


def test_pytest_must_be_installed(grader_for, monkeypatch):
    monkeypatch.setattr("grader.exercise.student_tests.find_spec", lambda name: None)
    with pytest.raises(AuthoringError, match="needs pytest"):
        grader_for(EXERCISE + "title: Zonder pytest")


def test_the_schema_wants_tests_or_mistakes():
    validator = jsonschema.Draft202012Validator(json.loads(exercise_schema()))
    assert validator.is_valid(yaml.safe_load(EXERCISE))
    assert not validator.is_valid(yaml.safe_load(REFERENCE))
    assert not validator.is_valid({"reference": "print(1)"})


@pytest.mark.parametrize("language", ["nl", "en"])
def test_only_reveal_names_the_mistakes(grader_for, write, language):
    grader, file = grader_for(EXERCISE, language=language), write("test_kort.py", HALF)
    result = grader.grade(file)
    for text in (msgspec.json.encode(result).decode(), *(grader.render(result, f) for f in ("text", "html"))):
        assert "Denk aan jaartallen" in text and "Denk aan namen" not in text
        assert not any(secret in text for secret in SECRETS)
    revealed = grader.render(grader.grade(file, reveal=True), "markdown")
    assert "`vergeet-hoofdletters`) is " in revealed and "`test_naam`." in revealed
    assert "schrapt-cijfers" in revealed and "aeiou" not in revealed


def grade_with_a_signal(grader, write, monkeypatch, body, runs):
    """The tests can see a file that exists only in those runs, as if they could tell which run they are in."""
    signal, run, count = write("signal", ""), Relay.run, iter(range(100))

    def run_with_the_signal(*arguments, **options):
        signal.touch() if next(count) in runs else signal.unlink(missing_ok=True)
        return run(*arguments, **options)

    monkeypatch.setattr(Relay, "run", run_with_the_signal)
    head = f"import os\nfrom kort import kort\nLATER = os.path.exists({str(signal)!r})\ndef test_kort():\n"
    return grader.grade(write("test_kort.py", head + body)).exercises[0]


def test_a_failure_counts_only_where_the_mistake_behaved_differently(grader_for, write, monkeypatch):
    body = "    kort('b' if LATER else 'A1')\n    assert not LATER\n"
    result = grade_with_a_signal(grader_for(EXERCISE), write, monkeypatch, body, runs=(1, 2))
    assert (result.score, result.problems) == (0, [])


def test_tests_that_fail_in_every_later_run_earn_nothing(grader_for, write, monkeypatch):
    body = "    kort('A1')\n    assert not LATER\n"
    result = grade_with_a_signal(grader_for(EXERCISE), write, monkeypatch, body, runs=range(1, 100))
    assert (result.score, [note.kind for note in result.problems]) == (0, ["unsteady_tests"])


@pytest.mark.parametrize(
    ("accepted", "faults", "warnings"),
    [
        ([], [], ["add a test file to `accepted`"]),
        ([HALF + "    assert kort('1') == '1'\n"], [], []),
        ([HALF], ["they miss `schrapt-cijfers`"], []),
        ([HALF + "    assert kort('1') == ''\n"], ["`test_naam` fails on the reference"], []),
        (["import kort"], ["no tests"], []),
    ],
)
def test_the_review_grades_the_accepted_tests(grader_for, accepted, faults, warnings):
    grader = grader_for(EXERCISE + yaml.dump({"accepted": accepted}))
    exercise = load_exercise(grader.assignment.files[0])
    found = review_student_tests(grader, exercise, grader.assignment.suites[0])
    for wanted, problems in ((faults, found.faults), (warnings, found.warnings)):
        assert all(text in problem.message for text, problem in zip(wanted, problems, strict=True))


@pytest.fixture
def handout(grader_for, tmp_path):
    grader = grader_for(EXERCISE, language="en")
    write_handout(grader.assignment, grader.config, tmp_path / "handout")
    return tmp_path / "handout"


def self_check(folder, *flags):
    done = subprocess.run(
        [sys.executable, *flags, folder / "controleer.py"], capture_output=True, text=True, timeout=60
    )
    return done.returncode, done.stdout + done.stderr


def test_the_handout_holds_the_interface_and_no_secret(handout):
    texts = {path.name: path.read_text("utf-8") for path in handout.iterdir()}
    assert "from kort import kort\n\n\ndef test_kort():" in texts["test_kort.py"]
    assert "def kort(tekst): ..." in texts["assignment.html"]
    assert "2 faulty versions" in texts["assignment.html"]
    assert not any(secret in text for secret in (*SECRETS, "Denk aan") for text in texts.values())


def test_the_self_check_runs_the_tests_on_the_students_own_module(handout):
    (handout / "test_kort.py").write_text(HALF)
    for module, flags, status, message in [
        (None, (), 1, "they need a kort.py of your own"),
        ("def kort(tekst):\n    return tekst\n", (), 1, "Not all your tests pass on your own kort.py"),
        ("def kort(tekst):\n    return 'p'\n", (), 0, "Your tests pass on your own kort.py"),
        (None, ("-S",), 1, "pytest is not installed"),
    ]:
        if module:
            (handout / "kort.py").write_text(module)
        returned, said = self_check(handout, *flags)
        assert returned == status and message in said, said


def test_the_overview_counts_each_mistake_by_its_id(write, tmp_path):
    write("week/tests.yaml", EXERCISE)
    write("class/ada/test_kort.py", HALF)
    write("class/bob/test_kort.py", HALF + "    assert kort('1') == '1'\n")
    write("class/cas/test_kort.py", HALF + "    assert False\n")
    done = cli("batch", tmp_path / "class", "--exercises", tmp_path / "week", "--output", tmp_path / "out")
    assert done.returncode == 0, done.stderr
    (page,) = [path.read_text("utf-8") for path in (tmp_path / "out").glob("*.html")]
    assert "<code>schrapt-cijfers</code>" in page and "Denk aan jaartallen" in page
    assert "code: |" not in page
