import pytest
from helpers import DOUBLE, ROOT, cli

from grader import AuthoringError
from grader.authoring.check import review

SIGN = """
signature: |
  f(x: int)
reference: |
  def f(x):
      if x < 0:
          return "min"
      return "plus"
tests:
  - cases: [{call: f(5)}%s]
"""
PARITY = """
output: %s
reference: print("odd" if int(input()) %% 2 else "even")
tests:
  - given: {stdin: "integers(0, 9)"}
"""
SIMULATION = """
signature: f()
tolerance: %s
reference: |
  import random
  def f(): return sum(random.random() for _ in range(100)) / 100
tests:
  - cases: [{call: f()}]
"""


def with_body(body, given="integers(0, 9)"):
    return f"signature: f(x)\nreference: |\n  import random\n  def f(x, al=[]): {body}\ntests:\n  - given:\n      x: {given}\n    inputs: 40\n"


def mistake(id, result):
    return f"  {id}:\n    hint: Hint.\n    code: |\n      def f(x): return {result}\n"


@pytest.mark.parametrize("folder", ["exercises", "examples/cursus"])
def test_every_shipped_exercise_passes(folder):
    checked = cli("check", ROOT / folder)
    warnings = [line for line in checked.stdout.splitlines() if "warning" in line and " time" not in line]
    assert checked.returncode == 0 and not warnings, checked.stdout + checked.stderr
    assert checked.stdout.count(": ok, ") == len(list((ROOT / folder).glob("*.yaml"))) - 1


@pytest.mark.parametrize(
    ("yaml", "kind", "said"),
    [
        (SIGN % "", "faults", 'no input reaches `return "min"`; add `f(-1)`'),
        (SIGN % ", {call: f(-5)}", "faults", "`if x < 0:` -> `if x <= 0:` passes every test; add `f(0)`"),
        (with_body("return x + random.random()"), "faults", "not always give the same"),
        (with_body("al.append(x); return len(al)"), "faults", "not always give the same"),
        (DOUBLE + "accepted: ['def f(x): return x + 1']", "faults", "`f(424242)` gives 424243"),
        (DOUBLE.replace("2 * x", "sum([x, x])") + "forbid: [sum]", "faults", "the reference does not pass"),
        (DOUBLE + "mistakes:\n" + mistake("a", "x + x"), "faults", "`a` passes every test"),
        (
            DOUBLE + "mistakes:\n" + mistake("a", "x") + mistake("b", "x + 0"),
            "faults",
            "`b` is taken for `a`",
        ),
        (with_body("assert x; return x"), "warnings", "expects AssertionError, which no example shows"),
        (with_body("return sorted(x, key=abs)", "lists(integers(-3, 3))"), "warnings", "a tie"),
        (with_body("return list(set(x))", "lists(integers(-3, 3))"), "warnings", "a tie"),
        (with_body("return round(x * 1.21, 2)", "numbers(0, 9)"), "warnings", "a tie"),
        (with_body("return f'{x / 8:.2f}'"), "warnings", "a tie"),
        (with_body("return x if x > 3 else 3"), "notes", "-> `return x if x >= 3 else 3`"),
        (DOUBLE.replace("f(x)", "f(x=1)"), "faults", "relies on the default of `x`"),
        (PARITY % "numbers", "warnings", "cannot tell 'even"),
        (DOUBLE + "title: {nl: Dubbel, en: Double}", "warnings", "'Geheim' is in one language"),
        (DOUBLE.replace("Geheim", "{nl: Geheim}"), "warnings", "'Geheim' has no `en`"),
        (SIMULATION % 0.3, "notes", "chance fails a right answer in 0 of"),
        (SIMULATION % 0.01, "faults", "try `tolerance: 0."),
    ],
    ids=range(20),
)
def test_it_finds(grader_for, yaml, kind, said):
    (report,) = review(grader_for(yaml))
    assert any(said in problem.message for problem in getattr(report, kind)), str(report)
    assert bool(report.faults) == (kind == "faults")


def test_words_tell_apart_what_numbers_cannot(grader_for):
    assert next(review(grader_for(PARITY % "words"))).warnings == []


def test_it_says_what_it_had_no_time_for(grader_for, monkeypatch):
    monkeypatch.setattr("grader.authoring.budget._SECONDS", 0)
    (report,) = review(grader_for(DOUBLE))
    assert "mutants were not tried, for lack of time" in str(report) and not report.faults


def test_a_fault_is_exit_2(write):
    checked = cli("check", write("week/a.yaml", SIGN % "").parent)
    assert checked.returncode == 2 and "a.yaml:7: fault:" in checked.stdout


def test_a_broken_fragment_is_a_fault_but_costs_no_report(grader_for, write, capsys):
    write("week0/counterexample.j2", "\n{{ x / 0 }}")
    grader = grader_for(DOUBLE)
    assert [(problem.line, "ZeroDivision" in problem.message) for problem in next(review(grader)).faults] == [
        (2, True)
    ]
    assert "f(1)" in grader.render(grader.source("def f(x): return 0"))
    assert "counterexample.j2 failed" in capsys.readouterr().err


def test_the_search_does_not_take_slow_for_wrong(grader_for):
    grader = grader_for("time_limit: 0.5\n" + with_body("return x", "integers(0, 10**6)").replace("40", "2"))
    exercise = grader.first("import time\ndef f(x):\n    time.sleep(0.01)\n    return x", explore=True)
    assert (exercise.explored, exercise.exploration) == (100, None)


def test_bad_latex_is_a_fault_but_costs_no_report(grader_for):
    grader = grader_for(DOUBLE.replace("grote getallen.", "$x^$ en $x^2$."))
    fault, *_ = next(review(grader)).faults
    assert "`$x^$` is not valid LaTeX" in fault.message
    assert '<code class="latex">x^</code>' in grader.render(grader.source("def f(x): return 2"), "html")


@pytest.mark.parametrize("hint", ["''", "' '", "{nl: Let op., en: ' '}"])
def test_an_empty_hint_is_an_authoring_error(grader_for, hint):
    with pytest.raises(AuthoringError, match="`hint` is empty"):
        grader_for(DOUBLE + "mistakes:\n" + mistake("a", "x").replace("Hint.", hint))


def test_a_broken_statement_is_a_fault_but_costs_no_handout(write, tmp_path):
    write("week/statement.j2", "\n{% if %}")
    folder = write("week/a.yaml", DOUBLE).parent
    assert "statement.j2:2: fault" in cli("check", folder).stdout
    written = cli("handout", folder, "--output", tmp_path / "out")
    assert written.returncode == 0 and "statement.j2 failed" in written.stderr
