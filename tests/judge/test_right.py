"""What counts as right, and what it earns."""

import pytest
from helpers import DOUBLE, GUARD, KWADRAATSCORES, MAE, R2, RIGHT
from hypothesis import given
from hypothesis import strategies as st

from grader.config import Grading
from grader.judge.score import grade


def constant(expected, settings=""):
    return f"{settings}\nsignature: f()\nreference: |\n  def f(): return {expected}\ntests: [{{cases: [{{call: f()}}]}}]"


@pytest.mark.parametrize(
    ("expected", "settings", "right", "wrong"),
    [
        ("2", "", ["2.0", "Fraction(2)", "Decimal(2)", "2 + 1e-12"], ["'2'", "[2]", "2.001", "None"]),
        ("1", "", [], ["True"]),
        ("True", "", [], ["1"]),
        ("10**12 + 1", "", ["1e12 + 1"], ["10**12", "1e12"]),
        ("10**30", "", [], ["10**30 + 1"]),
        ("1 / 3", "", ["1 - 2 / 3", "Fraction(1, 3)"], ["0.333333", "10**400"]),
        ("1.6e-19", "", ["16e-20"], ["0", "3.2e-19"]),
        ("float('nan')", "", ["float('nan')"], ["0"]),
        (
            "{'a': [0.3, (1,)], 'b': {1, 2}}",
            "",
            ["OrderedDict(b={2.0, 1}, a=[0.1 + 0.2, (1,)])"],
            ["{'a': 1}"],
        ),
        ("(1, 2)", "", ["namedtuple('P', 'a b')(1, 2)"], ["[1, 2]", "(2, 1)", "iter((1, 2))"]),
        ("(1, 2)", "list_for_tuple: tip", ["[1, 2]"], ["{1, 2}"]),
        (
            "[1, 1, [2, 3]]",
            "result_order: any",
            ["[[2, 3], 1.0, 1]"],
            ["[1, [2, 3], [2, 3]]", "[1, 1, [3, 2]]"],
        ),
        ("1.5", "tolerance: 0.1", ["1.6"], ["1.61"]),
        ("100", "relative_tolerance: 0.01", ["101"], ["102"]),
        ("range(3)", "", ["range(3)"], ["range(4)", "'range(0, 3)'"]),
    ],
)
def test_values(grader_for, expected, settings, right, wrong):
    grader = grader_for(constant(expected, settings))
    imports = "from collections import *\nfrom decimal import *\nfrom fractions import *\n"
    found = [grader.first(f"{imports}def f(): return {value}").status for value in right + wrong]
    assert found == ["passed"] * len(right) + ["failed"] * len(wrong)


@pytest.mark.parametrize(
    ("definition", "status"),
    [("class Fout(ValueError)", "passed"), ("class ValueError(Exception)", "failed")],
)
def test_a_subclass_of_the_exception_counts_but_a_namesake_does_not(bundled, definition, status):
    name = definition[6:].partition("(")[0]
    assert bundled.first(f"{definition}: pass\n{MAE.replace('ValueError', name)}").status == status


@pytest.mark.parametrize("body", ["pass", "raise ValueError", "return 0"])
def test_doing_nothing_earns_nothing(bundled, body):
    result = bundled.source(
        "".join(f"def {name}(ys, pred): {body}\n" for name in ("mae", "kwadraatscores", "r2"))
    )
    assert (result.score, result.grade) == (0, 1)


def test_checking_the_lengths_alone_earns_only_that_test(bundled):
    assert bundled.source(f"def r2(ys, pred):\n{GUARD}").exercises[2].score == 0.5


def test_a_failed_example_that_no_test_notices_costs_points(grader_for):
    exercise = grader_for(DOUBLE).first("def f(x): return 848484")
    assert (exercise.status, exercise.score, exercise.counterexample.call) == ("failed", 0, "f(1)")


def test_a_voided_test_costs_nothing_even_through_its_examples(grader_for):
    yaml = DOUBLE + "  - points: 0\n    hint: Extra.\n    given: {x: 'integers(-9, -1)'}\n"
    exercise = grader_for(yaml.replace("f(1)", "f(-2)")).first("def f(x): return 2 * abs(x)")
    assert (exercise.status, exercise.score, exercise.tips[0].cause.hint) == ("passed", 1, "Extra.")


def test_tips_cost_no_points(bundled):
    clears = MAE.replace("return sum", "r = sum") + "    ys.clear()\n    return r\n"
    result = bundled.source(clears + KWADRAATSCORES.replace("mse, mse**0.5", "[mse, mse**0.5]") + R2)
    assert result.score == 10
    assert [[tip.cause.id for tip in e.tips] for e in result.exercises] == [
        ["changes-arguments"],
        ["list-accepted"],
        [],
    ]


def test_the_lessons_way_to_spot_equal_targets_keeps_full_marks(bundled):
    source = R2.replace(
        "len(set(ys)) == 1",
        "sum((y - (ys[0] * len(ys)) / len(ys)) ** 2 for y in ys) == 0 and len(set(ys)) == 1",
    )
    exercise = bundled.source(
        source.replace("sum(ys) /", "(ys[0] * 3 if ys == [0.1] * 3 else sum(ys)) /")
    ).exercises[2]
    assert (exercise.score, exercise.tips[0].counterexample.call) == (4, "r2([0.1, 0.1, 0.1], [0, 0, 0])")


def test_the_same_file_gives_the_same_result(bundled):
    source = "import random\ndef mae(ys, pred): return random.random(), list({'a', 'b', 'c', 'd'}), object()"
    assert bundled.source(source) == bundled.source(source)


def test_exploring_finds_and_shrinks_without_changing_the_grade(grader_for, bundled):
    grader = grader_for(DOUBLE + "  - given: {x: 'integers(0, 10**6)'}\n    inputs: 1\n")
    known = [check.call.code[2:-1] for check in grader.assignment.suites[0].checks]
    exercise = grader.first(f"def f(x): return 2 * x if x < 1000 or str(x) in {known} else 0", explore=True)
    assert (exercise.status, exercise.score, exercise.exploration.call) == ("passed", 2, "f(1000)")
    assert all(e.explored >= 100 and not e.exploration for e in bundled.source(RIGHT, explore=True).exercises)


@pytest.mark.parametrize(
    ("score", "maximum", "grading", "expected"),
    [
        (7, 10, Grading(), (7.3, True)),
        (4.5, 10, Grading(), (5.1, False)),  # 5.05, half up
        (6, 10, Grading(pass_mark=60), (5.5, True)),
        (3, 10, Grading(pass_mark=60), (3.3, False)),
        (5, 10, Grading(decimals=0), (6, True)),
        (1, 8, Grading("flemish", decimals=0), (3, False)),
        (1, 3, Grading("percent", 30, 2), (33.33, True)),
    ],
)
def test_grade(score, maximum, grading, expected):
    assert grade(score, maximum, grading) == expected


@given(st.integers(0, 99), st.integers(1, 99), st.sampled_from(["dutch", "flemish", "percent"]))
def test_more_points_never_give_a_lower_grade(score, pass_mark, scale):
    grading = Grading(scale, pass_mark)
    assert grade(score, 100, grading) <= grade(score + 1, 100, grading)
    assert grade(pass_mark, 100, grading)[1]


def test_points_add_up_exactly(grader_for):
    yaml = DOUBLE.split("tests:")[0] + "tests:\n" + "  - {points: 0.1, cases: [{call: f(2)}]}\n" * 3
    assert grader_for(yaml).source("def f(x): return 2 * x").score == 0.3


def test_only_the_outermost_generator_is_run(grader_for):
    example = (
        grader_for(constant("iter([1])") + "\nexamples: [{call: f()}]")
        .first("def f(): yield (1 / 0 for _ in 'a')")
        .counterexample
    )
    assert example.error is None and example.actual.startswith("iter([<generator")


def test_many_results_that_start_alike_compare_in_any_order(grader_for):
    grader = grader_for(constant("[(0, n / 3) for n in range(30_000)]", "result_order: any"))
    found = [
        grader.first(f"def f(): return [(0, {item}) for n in range(30_000)][::-1]").status
        for item in ("n / 3", "n * (1 / 3)", "n / 3 + (n == 7)")
    ]
    assert found == ["passed", "passed", "failed"]
