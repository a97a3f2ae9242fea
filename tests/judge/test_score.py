"""What failures cost, and what cheating on the shown answers gains."""

import ast

import pytest
from classes import EXERCISES, read_answers
from helpers import SourceGrader
from hypothesis import given
from hypothesis import strategies as st

from grader.judge.score import lost_tests
from grader.outcome.model import Outcome

EVERY_KIND_OF_TEST = """
signature: |
  f(x)
  g(x)
reference: |
  def f(x):
      if x < 0: raise ValueError
      return x if x < 5 else None
  def g(x): return x
examples: [{call: f(0)}, {call: f(9)}, {call: g(7)}]
tests:
  - {points: 3, given: {x: "integers(1, 3)"}}
  - {points: 2, given: {x: "integers(5, 6)"}}
  - {points: 0.5, given: {x: "integers(-2, -1)"}}
  - {points: 0, given: {x: "integers(8, 9)"}}
  - {points: 1, cases: [{call: g(1)}], time_limit: 1}
"""


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    folder = tmp_path_factory.mktemp("score")
    (folder / "f.yaml").write_text(EVERY_KIND_OF_TEST)
    with SourceGrader(folder) as grader:
        return grader.assignment.suites[0]


def points(suite, faults):
    """A fault is a wrong outcome, or None for a check that does not finish and takes its tests along."""
    stopped = {test for index, fault in faults.items() if not fault for test in suite.checks[index].tests}
    outcomes = {
        index: faults.get(index, check.expected)
        for index, check in enumerate(suite.checks)
        if faults.get(index, True) and not (check.tests and stopped.issuperset(check.tests))
    }
    lost = lost_tests(suite, outcomes, faults.keys())
    return sum(test.points for number, test in enumerate(suite.tests) if number not in lost)


@given(st.data())
def test_failing_more_never_earns_more(suite, data):
    wrong = st.sampled_from([Outcome(), Outcome(), Outcome(1), suite.expected[-1], None])
    faults = data.draw(st.lists(wrong, min_size=len(suite.checks), max_size=len(suite.checks)))
    so_far, earned = {}, [points(suite, {})]
    for index in data.draw(st.permutations(range(len(faults)))):
        if faults[index] != suite.expected[index]:
            so_far[index] = faults[index]
            earned.append(points(suite, so_far))
    assert earned[0] == 6.5 and earned == sorted(earned, reverse=True)


def paste_until_nothing_is_shown(grader, answer):
    """Gives the last result of a student who adds each shown answer to a table."""
    table = {}
    while True:
        wrapper = f"""
def pasted(original, table={table!r}):
    def function(ys, pred):
        answer = table.get(repr([ys, pred]))
        if answer == "ValueError": raise ValueError
        return eval(answer) if answer else original(ys, pred)
    return function
{answer.exercise} = pasted({answer.exercise})"""
        exercise = grader.source(answer.code + wrapper).exercises[0]
        if not (shown := exercise.counterexample) or len(table) >= 5:
            return exercise
        table[repr([ast.literal_eval(each) for each in ast.parse(shown.call).body[0].value.args])] = (
            shown.expected
        )


@pytest.mark.parametrize("id", EXERCISES)
def test_pasting_the_shown_answers_does_not_reach_full_marks(grader_for, id):
    grader = grader_for(only=[id])
    answers = [
        answer
        for answer in read_answers() + read_answers("subtle")
        if answer.exercise == id and not answer.right
    ]
    full_marks = [a.name for a in answers if paste_until_nothing_is_shown(grader, a).status == "passed"]
    # This goes wrong on two empty lists alone, so the pasted `if` is the real repair.
    assert full_marks == ["leeg-deelt-door-nul"] * (id == "mae")


def test_a_wrong_border_is_shown_although_half_is_held_back(grader_for):
    yaml = "signature: f(x)\nreference: 'def f(x): return x >= %d'\ntests: [{given: {x: 'integers(0, 60)'}}]"
    for border in (17, 18, 19):
        grader = grader_for(yaml % border)
        assert sum(check.hidden for check in grader.assignment.suites[0].checks) > 20
        assert grader.first(f"def f(x): return x > {border}").counterexample.call == f"f({border})"
