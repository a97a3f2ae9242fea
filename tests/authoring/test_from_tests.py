import json
import subprocess
import sys
import textwrap

import pytest
import yaml
from helpers import cli

SOLUTION = """
import math

class Overdrawn(Exception):
    pass

class Account:
    def __init__(self, balance=0):
        self.balance = balance
    def deposit(self, amount):
        self.balance += amount
        return self.balance
    def withdraw(self, amount):
        if amount > self.balance:
            raise Overdrawn("too little money")
        self.balance -= amount

def total(xs: list[int]):
    return sum(xs)

def mean(xs):
    if not xs:
        raise ValueError("no numbers")
    return total(xs) / len(xs)

def area(r):
    return math.pi * r * r

def order(xs):
    xs.sort()

def divisors(n):
    return [d for d in range(1, n + 1) if n % d == 0]

def is_even(n):
    return n % 2 == 0

def greet():
    print("Hello", input("Name? "))

def banner(text):
    print("***", text, "***")

def apply(f, x):
    return f(x)

def read(path):
    return open(path).read()
"""
IMPORTS = "import io, math, unittest, pytest, week1\nfrom unittest.mock import patch\nfrom week1 import *\n"


@pytest.fixture
def convert(write, tmp_path):
    def convert(tests, solution=SOLUTION, imports=IMPORTS):
        test_file = write("test_week1.py", imports + textwrap.dedent(tests))
        return cli("new", "--from", write("model.py", solution), "--tests", test_file, "out", cwd=tmp_path)

    return convert


@pytest.fixture
def passes(write, tmp_path):
    def passes(code):
        graded = cli("grade", write("answer.py", code), "--exercises", tmp_path / "out", "--format=json")
        result = json.loads(graded.stdout)
        return result["score"] == result["max_score"]

    return passes


def exercise(tmp_path, name):
    return yaml.safe_load((tmp_path / "out" / f"{name}.yaml").read_text("utf-8"))


def test_each_test_function_becomes_a_test_with_its_own_calls(convert, passes, tmp_path):
    done = convert('''
        @pytest.mark.parametrize("xs, wanted", [([1, 2], 1.5), ([4], 4)])
        def test_mean(xs, wanted):
            """Means: the usual ones"""
            assert mean(xs) == wanted

        class Tests(unittest.TestCase):
            def setUp(self):
                self.unused = Account()

            def test_no_numbers(self):
                self.assertRaises(ValueError, week1.mean, [])

            def testLoop(self):
                for n in (1, 2):
                    with self.subTest(n=n):
                        result = mean([n, n])
                        message = f"got {result}"
                        self.assertEqual(n, result, message)
    ''')
    assert done.stdout.split() == ["out/mean.yaml"] and "Carried over 3 of 3 tests" in done.stderr
    assert exercise(tmp_path, "mean")["tests"] == [
        {
            "name": "Means: the usual ones",
            "cases": [{"call": "mean([1, 2])", "returns": 1.5}, {"call": "mean([4])", "returns": 4}],
        },
        {"name": "Loop", "cases": [{"call": f"mean([{n}, {n}])", "returns": n} for n in (1, 2)]},
        {"name": "No numbers", "cases": [{"call": "mean([])", "raises": "ValueError"}]},
    ]
    assert cli("build", tmp_path / "out").returncode == 0 and passes(SOLUTION)


# The body of a test, a part of the solution, and what a right and a wrong answer have in its place.
VERDICTS = {
    "approx": ("assert area(1) == pytest.approx(3.1, abs=0.1)", "math.pi", "3.001", "3.3"),
    "relative": ("assert area(10) == pytest.approx(314, rel=0.01)", "math.pi", "3.11", "3.1"),
    "isclose": ("assert math.isclose(area(1), math.pi, rel_tol=1e-3)", "math.pi", "3.14", "3.13"),
    "places": ("case.assertAlmostEqual(area(1), 3.14, places=2)", "math.pi", "3.1351", "3.13"),
    "abs": ("assert abs(area(1) - 3.14) < 0.01", "math.pi", "3.131", "3.12"),
    "helper": ("def same(a, b): assert a == b\nsame(mean([4]), 4)", "total(xs) / len(xs)", "4", "5"),
    "round": ("assert round(area(1), 1) == 3.1", "math.pi", "3.06", "3.16"),
    "greater": ("assert area(1) > 3", "math.pi", "99", "3"),
    "type": ("assert isinstance(area(1), float)", "math.pi", "0.5", "3"),
    "in": ("found = divisors(6); assert 3 in found and len(found) > 2", "range(1,", "range(2,", "range(3,"),
    "all": ("n = 6; assert all(d <= n for d in divisors(n))", "[d for", "[1 for", "[d + 1 for"),
    "any order": ("case.assertCountEqual(divisors(2), [2, 1])", "(1, n + 1)", "(n, 0, -1)", "(1, n)"),
    "truth": ("assert is_even(2); assert not is_even(3)", "n % 2 == 0", "[7] * (n == 2)", "True"),
    "== True": ("assert is_even(2) == True", "n % 2 == 0", "1", "2"),
    "is True": ("assert is_even(2) is True", "n % 2 == 0", "True", "1"),
    "in place": ("xs = [3, 1]; order(xs); assert xs == [1, 3]", "xs.sort()", "xs.reverse()", "sorted(xs)"),
    "lambda": ("f = lambda x: -x; assert apply(f, 2) == -2", "f(x)", "-2", "x"),
    "message": ("with pytest.raises(ValueError, match='no'): mean([])", "no numbers", "none", "empty"),
    "raises": ("with pytest.raises(ValueError): mean([])", "ValueError", "UnicodeError", "KeyError"),
    "base": ("with pytest.raises(Exception): mean([])", "raise ValueError", "raise KeyError", "return str"),
    "ignored": ("a = Account(); a.deposit(2); assert a.balance == 2", "return self.balance", "pass", "1 / 0"),
    "fixture": (
        "with pytest.raises(Overdrawn): rich.withdraw(500)\nassert rich.balance == 100",
        'raise Overdrawn("too little money")',
        "raise Overdrawn",
        "self.balance = 0; raise Overdrawn",
    ),
    "screen": (
        "monkeypatch.setattr('builtins.input', lambda _: 'Noor'); greet()\n"
        "out, err = capsys.readouterr(); assert out == 'Hello Noor\\n'",
        'input("Name? ")',
        'input("Who? ")',
        '"Bo"',
    ),
    "part": ("banner('hi'); assert 'hi' in capsys.readouterr().out", '"***", text', "text", '"ho"'),
}


@pytest.mark.parametrize(("body", "part", "right", "wrong"), VERDICTS.values(), ids=VERDICTS)
def test_the_exercise_gives_the_verdict_of_the_test(convert, passes, body, part, right, wrong):
    start = "case = unittest.TestCase()\n@pytest.fixture\ndef rich():\n    yield Account(100)\n"
    done = convert(f"{start}def test_it(rich, capsys, monkeypatch):\n{textwrap.indent(body, '    ')}")
    assert "Carried over 1 of 1" in done.stderr
    answers = [SOLUTION, SOLUTION.replace(part, right), SOLUTION.replace(part, wrong)]
    assert list(map(passes, answers)) == [True, True, False]


def test_what_is_left_out_or_changed_is_named_with_the_reason(convert, passes):
    done = convert("""
        def test_total():
            assert total([1]) == 1
        def test_wrong():
            assert total([1]) == 2
        @pytest.mark.skip
        def test_later():
            assert total([2]) == 2
        def test_mock():
            with patch("week1.total", return_value=4):
                assert mean([1]) == 4
        def test_value():
            class Local: pass
            assert apply(bool, Local())
        def test_loop():
            for d in divisors(4):
                assert d > 0
        def test_file():
            open("made.txt", "w").write("x")
            assert read("made.txt") == "x"
        def test_hidden():
            assert eval("total([3])") == 3
        def test_two_margins():
            assert area(1) == pytest.approx(math.pi, abs=0.1)
            assert area(0) == 0
            assert area(0) == 0
    """)
    for line in (
        "Left out: test_wrong: it fails on the solution, on line 8",
        "Left out: test_later: it is skipped",
        "Left out: test_mock: it mocks `total`",
        "Left out: test_value: line 17: it uses `Local`, which cannot be written down",
        "Left out: test_loop: line 19: its `for` depends on the solution",
        "Left out: test_file: its calls go otherwise outside pytest",
        "Left out: test_hidden: line 25: it reaches the solution in a way that cannot be followed",
        "Changed: test_two_margins: a test has one tolerance",
        "Changed: test_two_margins: a call that it repeats is made only once",
        "Added: total: a last test with drawn inputs",
        "Carried over 2 of 9 tests",
    ):
        assert line in done.stderr
    assert passes(SOLUTION)


def test_arrays_and_tables(convert, passes):
    pytest.importorskip("pandas")
    solution = "def double(xs):\n    return xs * 2\n"
    done = convert(
        """
        @pytest.mark.parametrize("xs", [np.array([0.5, 1])])
        def test_array(xs):
            np.testing.assert_allclose(double(xs), [1, 2], atol=0.01)
        def test_table():
            table = pd.DataFrame({"a": [1, 2]}, index=["x", "y"])
            pd.testing.assert_frame_equal(double(table), table + table)
        """,
        solution,
        "import numpy as np, pandas as pd, pytest\nfrom src.arrays import double\n",
    )
    assert "Carried over 2 of 2" in done.stderr
    assert passes(solution) and not passes(solution.replace("2", "3"))


def test_the_solution_takes_the_place_of_a_starter_beside_the_tests(convert, write, tmp_path):
    write("week1.py", "def mean(xs):\n    pass\n")
    write("conftest.py", "import pytest\n@pytest.fixture\ndef xs():\n    return [1, 3]\n")
    convert("def test_it(xs):\n    assert w.mean(xs) == 2", imports="import week1 as w\n")
    assert exercise(tmp_path, "mean")["tests"][0]["cases"] == [{"call": "mean([1, 3])", "returns": 2}]


def test_a_wrong_doctest_is_not_blamed_on_the_tests(convert):
    solution = 'def half(x):\n    """\n    >>> half(1)\n    0\n    """\n    return x / 2\n'
    done = convert("def test_it():\n    assert half(2) == 1", solution)
    assert "Left out: the doctests of half" in done.stderr and "Carried over 1 of 1" in done.stderr


def test_the_tests_run_in_the_sandbox(convert, tmp_path):
    canary = tmp_path / "canary"
    done = convert(f"def test_it():\n    open({str(canary)!r}, 'w')\n    assert total([1]) == 1")
    assert "it fails on the solution" in done.stderr and not canary.exists()


@pytest.mark.parametrize(
    ("tests", "message"),
    [
        ("def test_it(:", "test_week1.py:4:"),
        ("import no_such_helper", "No module named 'no_such_helper'"),
        ("", "it holds no tests"),
        ("def test_it():\n    assert 1 + 1 == 2", "no test of"),
    ],
)
def test_a_file_that_gives_nothing_is_an_error(convert, tmp_path, tests, message):
    done = convert(tests)
    assert done.returncode == 2 and message in done.stderr and not (tmp_path / "out").exists()


def test_it_needs_a_solution_and_pytest(write, tmp_path):
    path = write("model.py", SOLUTION)
    assert "add `--from" in cli("new", "--tests", path, cwd=tmp_path).stderr
    without = "import sys; sys.modules['pytest'] = None; from grader.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", without, "new", "--from", path, "--tests", path]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, timeout=60)
    assert done.returncode == 2 and "--tests needs pytest" in done.stderr
