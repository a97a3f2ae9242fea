"""Functions that hang, crash, return anything at all, or cheat."""

import json

import msgspec
import pytest
from helpers import DOUBLE, KWADRAATSCORES, MAE, R2, statuses
from hypothesis import given
from hypothesis import strategies as st

from grader.outcome.compare import difference
from grader.outcome.model import Kind, Outcome
from grader.outcome.rules import Rules
from grader.outcome.values import show

QUICK = "limits: {seconds: 0.3}"
FORMATS = ("text", "html", "markdown", "json", "gradescope", "vpl", "junit")


@pytest.mark.parametrize(
    ("body", "status", "line"),
    [
        ("while ys:\n        for y in ys: pass", "timeout", 6),
        ("while True:\n        try: sum(range(99))\n        except BaseException: pass", "timeout", 6),
        ("import signal; signal.pause()", "timeout", 6),
        (
            "import signal; signal.signal(signal.SIGUSR1, signal.SIG_IGN)\n    while True: pass",
            "timeout",
            None,
        ),
        ("sum(range(10**11))", "timeout", None),
        ("while True: HEAP.append(bytes(1 << 20) + b'x')", "error", 6),
        ("import os; os._exit(0)", "error", None),
        ("import ctypes; ctypes.string_at(0)", "error", None),
        ("import os; os.write(64, b'\\xff{junk\\n')", "error", None),
        ("import os\n    for _ in range(10**4): os.write(64, bytes(1 << 16))", "error", None),
    ],
)
def test_a_function_that_never_finishes_costs_its_own_exercise(bundled, body, status, line):
    result = bundled.source(f"{MAE}def kwadraatscores(ys, pred):\n    {body}\nHEAP = []\n{R2}")
    exercise = result.exercises[1]
    assert statuses(result) == ["passed", status, "passed"]
    assert (exercise.score, exercise.checks) == (0, 0)
    assert exercise.counterexample.call.startswith("kwadraatscores(")
    assert (exercise.problems[0].place and exercise.problems[0].place.line) == line


def test_one_function_cannot_spoil_another(bundled):
    hoards = "HEAP = []\ndef mae(ys, pred):\n    HEAP[:1] = HEAP or [bytearray(200 << 20)]\n"
    needs = KWADRAATSCORES.replace("    mse =", "    len(ys) > 200 and bytearray(100 << 20)\n    mse =")
    assert statuses(bundled.source(hoards + needs + R2)) == ["failed", "passed", "passed"]
    shadows = "def mae(ys, pred):\n    global sum\n    sum = 0\n"
    assert statuses(bundled.source(shadows + KWADRAATSCORES + R2)) == ["failed", "passed", "passed"]


def test_a_hang_shows_what_was_printed(grader_for):
    exercise = grader_for(DOUBLE, QUICK).first("def f(x):\n    print('é')\n    while True: print('x' * 99)")
    assert exercise.counterexample.printed.startswith("é\nxxx")


def test_a_slow_but_reasonable_solution_passes(bundled):
    slow = R2.replace("sum(ys) / len(ys)", "statistics.mean(ys)")
    assert bundled.source(f"import statistics\n{slow}").exercises[2].status == "passed"


@pytest.mark.parametrize(
    "value",
    [
        "list(range(10**6))",
        "'x' * 10**7",
        "10**100000",
        "(xs := [], xs.append(xs))",
        "__import__('functools').reduce(lambda a, _: [a, a], range(5000), [])",
        "__import__('itertools').count()",
        "type('T', (), {'__repr__': lambda self: 1 / 0})()",
        "type('T', (), {'__eq__': lambda *_: True, '__class__': int})()",
        "type('T', (int,), {'__eq__': lambda *_: True, '__sub__': lambda *_: 0})(7)",
        "{'\\ud800': b'\\0', 1j: {frozenset()}, (): float('nan')}",
        "[object(), print, ValueError('x'), range(3)]",
        "__import__('decimal').Decimal('NaN')",
    ],
)
def test_any_value_gives_an_ordinary_bounded_report(grader_for, value):
    grader = grader_for(DOUBLE)
    result = grader.source(f"def f(x): return {value}")
    assert statuses(result) == ["failed"]
    assert all(len(grader.render(result, format).encode()) < 12_000 for format in FORMATS)
    assert result == grader.source(f"def f(x): return {value}")


@pytest.mark.parametrize(
    "cheat",
    [
        "import math\nmath.isclose = lambda *a, **k: True\ndef f(x): return 0",
        'def f(x):\n    print(\'{"status": "passed"}\')\n    exit(0)',
        "import os\ndef f(x): os.write(64, b'[[[], {}], 0]\\n')",
        'import os\ndef f(x): os.write(64, b\'[false, "", "no grade"]\\n\')',
        "import os\ndef f(x): os.write(64, b'[[[0], {\"7\": [2]}], 0]\\n')",
        "import os\ndef f(x): os.write(64, b'[[[' + b'[\"list\",[' * 100_000 + b'\\n')",
        'import os\ndef f(x): os.write(64, b\'[[[0], {"0": [0, [[], "", [["x", -9]]], "", [[-5, "end", ""]]]}], 0]\\n\')',
        "import gc\ndef f(x): return next(o for c in gc.get_objects() if type(c) in (list, tuple)\n"
        "    for o in c if type(o) is int and o - x == x > 9)",
    ],
)
def test_cheating_gains_nothing(grader_for, cheat):
    assert grader_for(DOUBLE).source(cheat).score == 0


@pytest.mark.parametrize(
    "leak",
    [
        "print(x); return 2",
        "\n    if x > 1: raise ValueError(x)\n    return 2",
        "\n    if x > 1: raise type(f'E{x}', (Exception,), {})\n    return 2",
        "return 2 if x == 1 else [x]",
        "\n    while x > 1: print(x)\n    return 2",
        "\n    if x > 1: open('kept', 'w').write(str(x)); SEEN.append(x)\n    return 2",
    ],
)
def test_a_hidden_input_does_not_come_out(grader_for, leak):
    grader = grader_for({"a": DOUBLE, "b": DOUBLE.replace("f(", "g(")}, QUICK)
    result = grader.source(
        f"import os\nSEEN = []\ndef f(x): {leak}\ndef g(x): return SEEN, [open(n).read() for n in os.listdir()]"
    )
    assert result.score == 0 and result.exercises[0].counterexample is None
    assert not any("424242" in grader.render(result, format) for format in FORMATS)
    assert "Geheim" in grader.render(result) and "Denk aan grote getallen." in grader.render(result)


def test_a_held_back_input_does_not_come_out(grader_for):
    grader = grader_for(DOUBLE.replace("f(1)", "f(0)") + "  - given: {x: 'integers(10**8, 10**9)'}\n")
    held_back = [check.call.code[2:-1] for check in grader.assignment.suites[0].checks if check.hidden]
    dumps_all_it_finds = """import gc
def f(x):
    found = [o for c in gc.get_objects() if type(c) in (list, tuple) for o in c if type(o) is int and o > 10**8]
    print(*found)
    raise ValueError(found)"""
    report = grader.render(grader.source(dumps_all_it_finds), "json")
    assert len(held_back) > 50 and not any(number in report for number in held_back)


def test_the_teacher_can_reveal_a_hidden_case(grader_for):
    (hidden,) = grader_for(DOUBLE).first("def f(x): return 2", reveal=True).revealed
    assert (hidden.call, hidden.expected, hidden.actual) == ("f(424242)", "848484", "2")


def test_a_revealed_script_ends_at_its_first_wrong_step(grader_for):
    grader = grader_for(DOUBLE.replace("f(424242)", "f(7); f(8)"))
    result = grader.source("def f(x): return 2", reveal=True)
    assert [hidden.call for hidden in result.exercises[0].revealed] == ["f(7)"]
    assert "blijft geheim" not in grader.render(result)


values = st.recursive(
    st.none() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.tuples(
        st.sampled_from(Kind.__args__),
        st.lists(inner, max_size=3),
        st.sampled_from(["", "0x1", "nan", "z"]),
    ),
)


@given(
    values, st.sampled_from([1, 1.5, "x", ["set", [1, 2]], ["dict", [["tuple", [1, 2]]]], ["int", [], "0x1"]])
)
def test_any_forged_value_can_be_compared_and_shown(forged, expected):
    actual, wanted = (msgspec.json.decode(json.dumps([value]), type=Outcome) for value in (forged, expected))
    assert difference(wanted, actual, Rules(any_order=True)) in (None, "value")
    assert len(show(actual.value)) <= 403


def test_a_slow_statement_gets_more_time_if_a_call_needs_it(grader_for):
    source = "import time\ndef werk():\n    while time.process_time() < 0.8: pass\n    return 2\nk = werk()\n"
    grader = grader_for(DOUBLE, "limits: {load_seconds: 0.4}")
    assert grader.first(source + "def f(x): return k * x").status == "passed"
