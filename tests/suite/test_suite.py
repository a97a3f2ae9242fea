"""Drawing inputs, and the cache."""

import importlib
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from helpers import DOUBLE, cli
from hypothesis import strategies as st

from grader import cache
from grader.suite.calls import arguments
from grader.suite.engine import draw_until

TWO_TESTS = """
signature: f(x)
reference: |
  def f(x): return x
tests:
  - given: {x: "integers(0, 10**6)"}
    inputs: 30
  - given: {x: "integers(%d, -1)"}
    inputs: 30
"""


def test_bundled_suites_are_large_and_rich_in_coincidences(bundled):
    for suite in bundled.assignment.suites:
        pairs = [arguments(check.call.code) for check in suite.checks]
        assert len({check.call.code for check in suite.checks}) >= 500
        assert sum(len(ys) <= 3 for ys, _ in pairs) > 100
        assert sum(ys == pred for ys, pred in pairs) > 15
        assert sum(len(set(ys)) < len(ys) for ys, _ in pairs) > 100
        assert sum(any(y % 1 for y in ys) and min(ys) < 0 < max(ys) for ys, _ in pairs) > 30
        assert sum(len(ys) == 30 for ys, _ in pairs) > 5
        assert sum(len(ys) > 250 for ys, _ in pairs) >= 3


def test_editing_one_test_leaves_the_others_inputs_alone(grader_for):
    def inputs(low, config=""):
        checks = grader_for(TWO_TESTS % low, config).assignment.suites[0].checks
        return [check.call.code for check in checks if check.tests == (0,)]

    assert inputs(-99) == inputs(-999) != inputs(-99, "seed: 1")


@pytest.mark.parametrize(
    ("hint", "holds"),
    [
        ("dict[str, list[float]]", "all(type(k) is str and type(v) is list for k, v in x.items())"),
        ("tuple[int, str] | None", "x is None or (type(x[0]), type(x[1])) == (int, str)"),
        ("set[int]", "type(x) is set"),
        ("Literal['a', 'b']", "x in 'ab'"),
        ("Callable[[int], bool]", "x(3) in (True, False)"),
        ("Punt", "type(x.a) is bool"),
    ],
)
def test_inputs_follow_the_type_hints(grader_for, hint, holds):
    prelude = "prelude: |\n  import dataclasses\n  @dataclasses.dataclass\n  class Punt:\n    a: bool\n"
    yaml = f"{prelude}signature: |\n  def f(x: {hint})\nreference: |\n  def f(x): return {holds}\ntests: [{{inputs: 30}}]"
    exercise = grader_for(yaml).first("def f(x): return True")
    assert exercise.status == "passed" and exercise.checks > 1


def test_long_unique_lists_can_be_drawn(grader_for):
    given = "lists(integers(0, 10**6), size=20_000, unique=True)"
    yaml = f"signature: f(x)\nreference: |\n  def f(x): return len(set(x))\ntests:\n  - inputs: 2\n    given:\n      x: {given}"
    assert grader_for(yaml).first("def f(x): return 20_000").status == "passed"


@pytest.fixture
def run(write, tmp_path):
    command = (
        "grade",
        write("s.py", "def f(x): return 2"),
        "--exercises",
        write("week/a.yaml", DOUBLE).parent,
    )

    def run(home=tmp_path / "cache"):
        return cli(*command, "--format=json", env=os.environ | {"XDG_CACHE_HOME": str(home)}, cwd=tmp_path)

    return run


def test_the_cache_is_used_until_the_exercise_changes(run, write):
    assert ["Building" in run().stderr for _ in range(2)] == [True, False]
    write("week/a.yaml", DOUBLE.replace("2 * x", "2"))
    assert '"status": "passed"' in run().stdout


def test_no_state_of_the_cache_changes_a_grade(run, write, tmp_path):
    with ThreadPoolExecutor(3) as pool:
        (expected,) = set(pool.map(lambda _: run().stdout, range(3)))
    assert '"status": "failed"' in expected
    for damage in (lambda data: data[:-1], lambda data: data.replace(b"\xce", b"\xcd"), lambda data: b""):
        for entry in (tmp_path / "cache/grader/entries").iterdir():
            entry.write_bytes(damage(entry.read_bytes()))
        assert run().stdout == expected
    assert run(write("not-a-folder", "")).stdout == expected


def test_a_cache_that_others_can_reach_is_not_used(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    cache.store("key", b"data")
    assert cache.load("key") == b"data"
    cache.folder().chmod(0o777)
    assert cache.load("key") is None


def test_given_sees_the_references_functions_and_shadowed_strategies(grader_for):
    yaml = """
signature: f(text, max)
reference: |
  def fits(n): return n != 2
  def f(text, max): return len(text) / (max - 2)
tests:
  - given:
      text: text("ab")
      max: integers(0, len(text)) | text("a", size=1).map(len)
    where: fits(max) and max(max, 0) < 9
"""
    assert grader_for(yaml).first("def f(a, b): return len(a) / (b - 2)").status == "passed"


@pytest.mark.parametrize(
    ("parameters", "right", "wrong"),
    [
        ("a: str, b: str", "sorted(a) == sorted(b)", "a in (b, b[::-1])"),
        (
            "a: str",
            "max(map(a.split().count, a.split()), default=0)",
            "min(2, max(map(a.split().count, a.split()), default=0))",
        ),
        ("a: str", "sum(map(a.lower().count, 'aeiou'))", "sum(map(a.count, 'aeiouAEIO'))"),
    ],
)
def test_texts_from_hints_have_their_coincidences(grader_for, parameters, right, wrong):
    yaml = f"signature: |\n  f({parameters})\nreference: |\n  def f({parameters}): return {right}\ntests: [{{name: a}}]"
    assert grader_for(yaml).first(f"def f({parameters}): return {wrong}").status == "failed"


def test_a_loaded_modules_constants_do_not_shape_the_draws(monkeypatch):
    def draws():
        found = []
        draw_until(st.integers(0, 10**9), found.append, 300, "seed", shrink=False)
        return found

    before = draws()
    with tempfile.TemporaryDirectory() as folder:  # hypothesis passes over what looks like a test
        Path(folder, "elders.py").write_text("GETAL = 123_456_789")
        monkeypatch.syspath_prepend(folder)
        importlib.import_module("elders")
        assert draws() == before
