"""Causes that need no help from the exercise's author."""

import pytest
from helpers import GUARD, R2, SourceGrader

EXERCISES = """
signature: |
  {name}(xs: list[int])
reference: |
  def {name}(xs):
      if not xs:
          raise ValueError
      return {result}
examples:
  - call: {name}([1, 2, 6])
tests:
  - inputs: 300
"""
CHECK = "if not xs: raise ValueError\n    "


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    for name, result in (("gem", "sum(xs) / len(xs)"), ("grenzen", "min(xs), max(xs)")):
        (folder / f"{name}.yaml").write_text(EXERCISES.format(name=name, result=result))
    with SourceGrader(folder) as grader:
        yield grader


@pytest.mark.parametrize(
    ("body", "causes"),
    [
        (CHECK + "print('Gemiddelde:', sum(xs) / len(xs))", ["printed-not-returned"]),
        (CHECK + "print('klaar')", ["no-return"]),
        ("return sum(xs) / len(xs) if xs else ValueError()", ["exception-returned", "only-when-empty-list"]),
        ("return sum(xs) / len(xs)", ["wrong-exception", "only-when-empty-list"]),
        ("return sum(xs) / len(xs) if xs else 0", ["no-exception", "only-when-empty-list"]),
        (CHECK + "return [sum(xs) / len(xs)]", ["wrong-type"]),
        (CHECK + "return str(sum(xs) / len(xs))", ["wrong-type"]),
        (CHECK + "return round(sum(xs) / len(xs), 2)", ["rounded"]),
        (CHECK + "return sum(xs) // len(xs)", ["truncated"]),
        (CHECK + "return -sum(xs) / len(xs)", ["wrong-sign"]),
        (CHECK + "return abs(sum(xs) / len(xs))", ["sign-lost"]),
        (CHECK + "return sum(xs) / len(xs) + 1", ["off-by-constant"]),
        (CHECK + "return 100 * sum(xs) / len(xs)", ["off-by-factor"]),
        (CHECK + "return xs[0] / len(xs)", ["only-first"]),
        (CHECK + "return xs[-1] / len(xs)", ["only-last"]),
        (CHECK + "return sum(xs[:-1]) / len(xs)", ["skips-last"]),
        (CHECK + "return sum(xs[1:]) / len(xs)", ["skips-first"]),
        (CHECK + "ALLE.extend(xs)\n    return sum(ALLE) / len(ALLE)\nALLE = []", ["state-kept"]),
        (CHECK + "return totaal / len(xs)\nxs = [1, 2, 6]\ntotaal = sum(xs)", ["global-read"]),
        (CHECK + "return 3", ["constant-result"]),
        (CHECK + "return sum(map(abs, xs)) / len(xs)", ["only-when-negative"]),
        (CHECK + "return sum(set(xs)) / len(xs)", ["only-when-duplicate"]),
        (CHECK + "return xs[len(xs)]", ["raises-IndexError"]),
        # No pattern holds for every outcome, so nothing is claimed.
        (CHECK + "return sum(xs) / len(xs) + (sum(xs) % 3 == 1)", []),
        (CHECK + "return sum(xs[:2]) / len(xs)", []),
        (CHECK + "return SCHAAL * max(xs)\nSCHAAL = 2", []),
    ],
)
def test_cause(plain, body, causes):
    result = plain.source(f"def gem(xs):\n    {body}")
    assert result.exercises[0].mistakes == causes
    assert result.exercises[0].counterexample.call in plain.render(result)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (f"def grenzen(xs):\n    {CHECK}return max(xs), min(xs)", "swapped-pair"),
        (f"def grenzen(xs):\n    {CHECK}return [min(xs), max(xs)]", "list-for-tuple"),
        (f"def grenzen(xs):\n    {CHECK}return min(xs)", "wrong-type"),
        ("def grenzen(xs, n): pass", "parameter-count"),
        ("def Grensen(xs): pass", "wrong-name"),
    ],
)
def test_cause_for_a_pair(plain, source, cause):
    assert plain.source(source).exercises[1].mistakes == [cause]


def test_kept_state_shows_both_calls(plain):
    example = plain.first(
        f"def gem(xs, al=[]):\n    {CHECK}al += xs\n    return sum(al) / len(al)"
    ).counterexample
    assert example.after.startswith("gem([") and example.after != example.call


def test_two_known_mistakes_match_together(bundled):
    source = R2.replace("        return None", "        return 0").replace(
        "return 1 - sum", "return max(0, 1 - sum"
    )
    assert bundled.source(source.replace("/ sst", "/ sst)")).exercises[2].mistakes == [
        "nul-voor-none",
        "afgekapt-op-nul",
    ]


def test_agreeing_on_a_mistakes_own_inputs_is_not_enough(bundled):
    assert (
        "afgekapt-op-nul"
        not in bundled.source(f"def r2(ys, pred):\n{GUARD}    return 0").exercises[2].mistakes
    )


@pytest.mark.parametrize(
    ("reference", "given", "wrong", "causes"),
    [
        ("3**x", "integers(0, 60)", "3.0**x", []),
        ("x // 2", "integers(-99, 99)", "int(x / 2)", []),
        ("abs(x)", "integers(-99, 99)", "max(x, x // 2)", ["only-when-negative"]),
    ],
)
def test_a_near_pattern_is_not_claimed(grader_for, reference, given, wrong, causes):
    yaml = (
        f"signature: f(x)\nreference: |\n  def f(x): return {reference}\ntests:\n  - given:\n      x: {given}"
    )
    exercise = grader_for(yaml).first(f"def f(x): return {wrong}")
    assert (exercise.status, exercise.mistakes) == ("failed", causes)
