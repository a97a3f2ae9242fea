"""Which cases a report shows, and how much of each."""

import re

import pytest

THREE_TESTS = """
signature: f(x)
reference: "def f(x): return 2 * x"
tests:
  - cases: [{call: f(1)}, {call: f(2)}, {call: f(3)}, {call: f(4)}, {call: f(5)}, {call: f(6)}]
  - cases: [{call: f(70)}]
  - cases: [{call: f(800)}]
"""


@pytest.mark.parametrize("last", ["0", "os._exit(1)"])
def test_each_failed_test_has_a_revealed_case(grader_for, last):
    source = f"import os\ndef f(x): return 0 if x < 800 else {last}"
    revealed = grader_for(THREE_TESTS).first(source, reveal=True).revealed
    assert [case.call for case in revealed] == ["f(1)", "f(2)", "f(3)", "f(70)", "f(800)"]


def test_a_case_that_does_not_finish_hides_no_other(grader_for):
    result = grader_for(THREE_TESTS).first("import os\ndef f(x): return x < 70 or os._exit(1)", reveal=True)
    assert {"f(1)", "f(70)", "f(800)"} <= {
        case.call for case in (result.counterexample, *result.revealed) if case
    }


def example_for(grader_for, right, wrong, options=""):
    exercise = f"signature: f()\nreference: |\n  def f(): {right}\nexamples: [{{call: f()}}]\n{options}\n"
    grader = grader_for(exercise + "tests: [{cases: [{call: f()}]}]")
    return grader.first(f"def f(): {wrong}").counterexample


@pytest.mark.parametrize(
    ("right", "wrong", "expected", "actual"),
    [
        ("[*range(300)]", "[*range(299), 0]", "297, 298, 299]", "297, 298, 0]"),
        ("[*range(300)]", "[*range(299)]", "297, 298, 299]", "297, 298]"),
        ("[0.3] * 200 + [1]", "[0.1 + 0.2] * 200 + [2]", "0.3, 1]", ", 2]"),
        ("1, ['a' * 900 + 'b']", "1, ['a' * 900 + 'c']", "aab'])", "aac'])"),
        ("{n: n for n in range(200)}", "{n: n % 199 for n in range(199, -1, -1)}", "199: 199}", "199: 0}"),
        ("{*range(300)}", "{*range(299)}", "{..., 299}", "{...}"),
    ],
)
def test_a_long_value_is_shown_where_it_differs(grader_for, right, wrong, expected, actual):
    example = example_for(grader_for, f"return {right}", f"return {wrong}")
    assert example.expected.endswith(expected) and example.actual.endswith(actual)
    assert "..." in example.expected and len(example.expected) < 100


@pytest.mark.parametrize(
    ("options", "wrong"),
    [
        ("output: numbers", "print('Kop', *[f'n = {n}' for n in range(99)], 777, sep='\\n')"),
        ("output: exact\nresult_order: any", "print(*range(98, -1, -1), 777, sep='\\n')"),
    ],
)
def test_long_output_is_shown_where_it_differs(grader_for, options, wrong):
    example = example_for(grader_for, "print(*range(100), sep='\\n')", wrong, options)
    assert (example.expected.split(), example.actual.split()) == (["...", "99"], ["...", "777"])


@pytest.mark.parametrize("format", ["text", "html"])
def test_a_difference_in_indentation_stays_visible(grader_for, format):
    exercise = (
        "reference: |\n  print('Vakken')\n  print('  Intro')\nexamples: [{}]\ntests: [{cases: [{stdin: x}]}]"
    )
    grader = grader_for(exercise)
    report = grader.render(grader.source("print('Vakken')\nprint('Intro')"), format)
    assert re.search(r"(Verwacht:   |<mark> </mark> )Intro", report)
