"""The example course uses the whole language. Here its exercises meet right and wrong submissions."""

import pytest
from helpers import DOUBLE, ROOT, SourceGrader

from grader.exercise.rules import CONSTRUCTS

TAFEL = "g = int(input('?'))\nfor i in range(1, int(input()) + 1): print(i, 'x', g, '=', i * g, ' ')\n"
CIJFERS = """import sys
c = [float(x) for x in open(sys.argv[1])]
print('gem.', round(sum(c) / len(c), 2))
open('voldoendes.txt', 'w').write(str(sum(x >= 5.5 for x in c)))"""
REKENING = """class Rekening:
    def __init__(self, saldo): self.saldo = saldo
    def stort(self, bedrag):
        self.saldo += bedrag
        return self.saldo
    def neem_op(self, bedrag):
        if bedrag > self.saldo: raise ValueError
        self.saldo -= bedrag"""
SORTEER = "def sorteer(xs):\n    sorted = []\n    while xs: sorted.append(xs.pop(xs.index(min(xs))))\n    xs += sorted"
FIBONACCI = (
    "def fibonacci(g, a=0, b=1):\n    if a < g:\n        yield a\n        yield from fibonacci(g, b, a + b)"
)


@pytest.fixture(scope="module")
def course():
    with SourceGrader(ROOT / "examples/cursus") as grader:
        yield grader


@pytest.mark.parametrize(
    ("id", "source", "status", "said"),
    [
        ("tafel", TAFEL, "passed", ""),
        ("tafel", TAFEL + "exit()", "passed", ""),
        ("tafel", "import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer)\n" + TAFEL, "passed", ""),
        ("tafel", TAFEL + "input('Druk op enter')", "passed", ""),
        ("tafel", "input = iter(open(0)).__next__\n" + TAFEL.replace("'?'", ""), "passed", ""),
        ("tafel", TAFEL + "print(input())", "failed", "alle invoer is al gelezen"),
        ("top_k", "def top_k(xs, k): return input()", "failed", "via de parameters"),
        ("rekening", REKENING.replace("__init__", "_init_"), "failed", "twee lage streepjes"),
        ("rekening", REKENING.replace("stort(self, ", "stort("), "failed", "altijd `self`"),
        (
            "cijfers",
            CIJFERS.replace("round(sum(c) / len(c), 2)", "f'{round(sum(c) / len(c), 2)}'.replace('.', ',')"),
            "passed",
            "",
        ),
        ("tafel", TAFEL + "exit(3)", "failed", "stopt hier zelf"),
        ("tafel", TAFEL.replace("i * g", "i * g + (i == 3)"), "failed", "verschil zit in regel 3"),
        ("tafel", TAFEL + "if", "error", "niet inlezen"),
        ("cijfers", CIJFERS, "passed", ""),
        ("cijfers", CIJFERS.replace(">=", ">"), "failed", "iets anders in het bestand"),
        ("cijfers", CIJFERS.replace("voldoendes", "uit"), "failed", "niet aan"),
        ("cijfers", CIJFERS.replace(", 2)", ", 1)"), "failed", "print je code iets anders"),
        ("top_k", "def top_k(xs, k):\n    xs.sort(reverse=True)\n    return xs[:k]", "failed", "argumenten"),
        (
            "delers",
            "def delers(n):\n    1 / (n > 0)\n    return [d for d in range(n, 0, -1) if n % d == 0]",
            "failed",
            "geen `ValueError`",
        ),
        ("sorteer", SORTEER, "passed", ""),
        ("sorteer", "def sorteer(xs): xs = [*xs]", "failed", "argumenten"),
        (
            "zoek",
            "def zoek(r, d):\n    for i, x in enumerate(r):\n        if x == d: return i",
            "timeout",
            "2 van 3",
        ),
        ("twee_som", "def twee_som(g, s): return 0, 0", "failed", ""),
        ("twee_som", "def twee_som(g, s): return print", "failed", ""),
        ("worp", "import random\ndef worp(): return random.randint(2, 12)", "failed", "veel vaker"),
        ("houd_over", "def houd_over(f, xs): return [x for x in xs if f(x) is True]", "passed", ""),
        ("houd_over", "def houd_over(f, xs): return [x for x in xs if x > 0]", "failed", "houd_over("),
        ("fibonacci", FIBONACCI, "passed", ""),
        ("rekening", REKENING, "passed", ""),
        ("rekening", REKENING.replace("> self", ">= self"), "failed", "r.neem_op("),
        ("standaardiseer", "def standaardiseer(m): return (m - np.mean(m)) / np.std(m)", "passed", ""),
        (
            "standaardiseer",
            "def standaardiseer(m): return (m - m.mean()) / m.std(ddof=1)",
            "failed",
            "np.array(",
        ),
        (
            "omzet",
            "def omzet(v): return v.pivot_table('bedrag', 'winkel', aggfunc='sum')['bedrag']",
            "passed",
            "",
        ),
        ("omzet", "def omzet(v): return v.groupby('winkel')['bedrag'].max()", "failed", "gemarkeerd"),
    ],
    ids=lambda value: value[:12],
)
def test_course(course, write, id, source, status, said):
    result = course.grade(write(f"{id}.py", source))
    assert {exercise.id: exercise.status for exercise in result.exercises}[id] == status
    assert said in course.render(result, "markdown")


def test_each_program_takes_its_own_file(course, write):
    write("work/Tafel-1.PY", TAFEL)
    result = course.grade(write("work/cijfers (2).py", CIJFERS).parent)
    assert [exercise.status for exercise in result.exercises[:2]] == ["passed", "passed"]
    assert course.grade(write("tafel.py", TAFEL)).exercises[1].problems[0].kind == "missing_file"


@pytest.mark.parametrize(
    ("rule", "source", "broken"),
    [
        ("forbid: [sum]", "def f(x): return sum([x, x])", True),
        ("forbid: [sum]", "def f(x):\n    sum = x + x\n    return sum", False),
        ("forbid: [sum]", "def sum(a, b): return a + b\ndef f(x): return sum(x, x)", False),
        ("forbid: [sum]", "def f(x): return 2 * x\nprint(sum([1]))\ndef g(): return sum([])", False),
        ("forbid: [sum]", "tel = sum\ndef hulp(x): return tel([x, x])\ndef f(x): return hulp(x)", True),
        ("forbid: [sum]", "sum = sum\ndef f(x): return sum([x, x])", True),
        ("forbid: [sum]", "def f(x, sum=sum): return sum([x, x])", True),
        ("forbid: [sum]", "from builtins import sum as s\ndef f(x): return s([x, x])", True),
        ("forbid: [sum]", "def f(x): return eval('sum')([x, x])", True),
        ("forbid: [sum]", "def f(x): return sum([x, x])\ndef f(x): return 2 * x", False),
        ("forbid: [sum]", "def f(x): return 2 * x\nf = lambda x: sum([x, x])", True),
        ("forbid: [sum]", "if True:\n    def f(x): return sum([x, x])", True),
        ("forbid: [sort]", "def f(x):\n    [x].sort()\n    return 2 * x", True),
        ("forbid: [sort]", "def sort(x): [x].sort()\ndef f(x): return sort(x) or 2 * x", True),
        ("forbid: [sort]", "def sort(x): return x\ndef f(x): return 2 * sort(x)", False),
        ("forbid: [math]", "import math as m\ndef f(x): return m.fsum([x, x])", True),
        ("forbid: [math]", "from math import *\ndef f(x): return fsum([x, x])", True),
        ("forbid: [math]", "import math\ndef f(x): return 2 * x", False),
        ("forbid: [math.fsum]", "def f(x):\n    from math import fsum\n    return fsum([x, x])", True),
        ("forbid: [loop]", "def f(x): return [2 * x for _ in 'a'][0]", True),
        ("forbid: [if]", "def f(x): return [2 * x for _ in 'a' if _][0]", True),
        ("forbid: [in]", "def f(x): return 2 * x * (1 not in [])", True),
        ("forbid: [in, if, slice]", "def f(x): return [2 * x for _ in 'a'][0]", False),
        ("require: [while]", "def f(x): return 2 * x\ndef g():\n    while 0: pass", True),
        ("require: [recursion]", "def f(x): return 2 * x", True),
        (
            "require: [recursion]",
            "def f(x):\n    def g(n): return n and x + g(n - 1)\n    return g(2)",
            False,
        ),
        ("require: [recursion]", "def g(x): return f(-x)\ndef f(x): return 2 * x if x < 0 else -g(x)", False),
    ],
)
def test_code_rules_know_about_scope(grader_for, rule, source, broken):
    exercise = grader_for(rule + DOUBLE).first(source)
    assert (exercise.status, exercise.score) == (("failed", 0) if broken else ("passed", 1))


def test_every_construct_that_a_rule_may_name_is_seen(grader_for):
    source = """def f(x):
    global y
    for _ in x[1:]: continue
    while lambda: 1 in x: break
    try: yield [f(x) for _ in x if x]
    finally: [{1}, {1: (2, 3)}]"""
    exercise = grader_for(f"forbid: {CONSTRUCTS}{DOUBLE}").first(source)
    assert [problem.subject for problem in exercise.problems] == CONSTRUCTS


def test_recursion_goes_as_deep_as_in_plain_python(grader_for):
    grader = grader_for(DOUBLE.replace("424242", "997"))
    assert grader.first("def f(x): return x and 2 + f(x - 1)").status == "passed"
