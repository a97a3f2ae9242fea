"""Every mistake in an exercise or config gives file, line and fix."""

import pytest
from helpers import DOUBLE

from grader import AuthoringError

HEAD = "signature: f(x)\nreference: |\n  def f(x):\n      return x\n"


@pytest.mark.parametrize(
    ("yaml", "line", "said"),
    [
        (HEAD + "tests:\n\t- name: a", 6, "no tabs"),
        (HEAD + "tets:\n  - name: a", 5, "did you mean `tests`"),
        (HEAD + "signature: g(x)\ntests: [{given: {x: 1}}]", 5, "also stands on line 1"),
        (HEAD + "tests:\n  - cases:\n      - call: f({'a': 1})", 7, "write `|`"),
        (HEAD + "tests:\n  - cases:\n      - call: f('a #b')", 7, "YAML cut the line short"),
        (HEAD + "tests:\n  - cases:\n      - call: f('a')\n        returns: \"a\" * 1", 8, "write `|`"),
        (HEAD + "tests:\n  - cases:\n      - call: f(1)\n        returns: 2", 8, "the reference returns 1"),
        (
            HEAD + "tests:\n  - cases:\n      - call: f(1)\n        raises: KeyError",
            8,
            "the reference returns 1",
        ),
        (HEAD + "tests:\n  - cases:\n      - call: f('a')\n        returns: a", 8, 'needs "quotes"'),
        (HEAD + "tests:\n  - cases:\n      - call: g(1)", 7, "before the reference ran"),
        (HEAD + "tests:\n  - cases:\n      - call: f(object())", 7, "cannot be compared"),
        (HEAD + "tests:\n  - points: 1,5", 6, "a point for decimals"),
        (HEAD + "tests:\n  - points: -1", 6, ">= 0"),
        (HEAD + "tests:\n  - name: a", 1, "no values for `x`"),
        (HEAD + "tests:\n  - given:\n      x: integer(1, 5)", 7, "did you mean `integers`"),
        (HEAD + "tests:\n  - given:\n      x: integers(5, 1)", 7, "hardly ever be drawn"),
        (
            HEAD + "tests:\n  - given:\n      x: integers(0, 10**6)\n    where: x == 777\n    inputs: 9",
            8,
            "rejects",
        ),
        (HEAD + "tests:\n  - given:\n      x: sum(range(10**12))", 7, "took over 1 s"),
        (HEAD + "tests:\n  - given:\n      x: 1\n      tekst: text()", 8, "nothing uses `tekst`"),
        (HEAD + "forbid: [list.sort]\ntests: [{given: {x: 1}}]", 5, "write just `sort`"),
        (HEAD + "forbid: [fsum, sortd]\ntests: [{given: {x: 1}}]", 5, "did you mean `sorted`"),
        (HEAD + "forbid: [math.sqrtt]\ntests: [{given: {x: 1}}]", 5, "did you mean `sqrt`"),
        (HEAD + "forbid: [else]\ntests: [{given: {x: 1}}]", 5, "no rule for `else`"),
        (HEAD + "packages: [bestaatniet]\ntests: [{given: {x: 1}}]", 5, "not installed"),
        (HEAD + "prelude: 1 / 0\ntests: [{cases: [{call: f(1)}]}]", 5, "ZeroDivisionError"),
        (
            HEAD + "check: |\n  def check(result): return False\ntests: [{cases: [{call: f(1)}]}]",
            6,
            "rejects",
        ),
        (HEAD + "check: |\n  def check(result):\n    import weg\ntests: [{cases: [{call: f(1)}]}]", 7, "weg"),
        (DOUBLE.replace("2 * x", "[][x]"), 5, "the reference raised IndexError"),
        (DOUBLE.replace("return 2 * x", "while True: pass"), 5, "did not finish on `f(1)`"),
        (DOUBLE.replace("def f", "def g"), 4, "does not define `f`"),
        (DOUBLE.replace("2 * x", "2 *"), 5, "not valid Python"),
        ("", 1, "`reference` is missing"),
        ("- a", 1, "key: value"),
        ("a: " + "[" * 5000, 1, "nests too deeply"),
        ("#" * (2 << 20), 1, "larger than 1 MB"),
        (
            HEAD + "tests: [&t {cases: [&c {call: f(1)}" + ", *c" * 999 + "]}" + ", *t" * 999 + "]",
            1,
            "aliases",
        ),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_mistake_gives_its_line_and_fix(grader_for, yaml, line, said):
    with pytest.raises(AuthoringError) as raised:
        grader_for(yaml, "limits: {author_seconds: 1}")
    problems = raised.value.problems
    assert any(p.file.endswith("opgave.yaml") and p.line == line and said in p.message for p in problems), (
        problems
    )


def test_all_mistakes_come_at_once(grader_for):
    with pytest.raises(AuthoringError) as raised:
        grader_for({"a": HEAD + "titel: x\ntests:\n  - points: veel", "b": DOUBLE.replace("2 * x", "y")})
    assert [(problem.file[-6:], problem.line) for problem in raised.value.problems] == [
        ("a.yaml", 5),
        ("a.yaml", 7),
        ("b.yaml", 5),
    ]


@pytest.mark.parametrize(
    "python", ["1e-9", "None", "(1, 2)", '"007"', "'no'", "[1, 'a']", "{'a': [1e3]}", "True"]
)
def test_returns_is_python_as_typed(grader_for, python):
    grader = grader_for(
        f"{HEAD}tests:\n  - cases:\n      - call: |\n          f({python})\n        returns: {python}"
    )
    assert grader.first("def f(x): return x").status == "passed"


def test_text_keeps_what_yaml_would_turn_into_something_else(grader_for, write):
    yaml = DOUBLE.replace("Geheim", "no").replace("Denk aan grote getallen.", "12:30") + "Title: 010 één €"
    for data in (yaml.encode("cp1252"), yaml.replace("\n", "\r\n").encode("utf-16")):
        exercise = grader_for({"opgave": data}).first("def f(x): return 2")
        assert (exercise.title, exercise.tests[0].name, exercise.tests[0].hint) == (
            "010 één €",
            "no",
            "12:30",
        )


def test_a_config_is_validated_like_an_exercise(grader_for):
    with pytest.raises(AuthoringError) as raised:
        grader_for(DOUBLE, "langauge: nl\ngrade:\n  scale: german\n  pass_mark: 120")
    assert [problem.line for problem in raised.value.problems] == [1, 3, 4]


def test_assignment_yaml_gives_title_order_and_shared_settings(grader_for):
    about = "title: Week 1\norder: [b]\nshared:\n  tolerance: 0.5"
    result = grader_for({"assignment": about, "a": f"tolerance: 0{DOUBLE}", "b": DOUBLE}).source(
        "f = lambda x: 2 * x + 0.4"
    )
    assert (result.title, [(e.id, e.status) for e in result.exercises]) == (
        "Week 1",
        [("b", "passed"), ("a", "failed")],
    )
