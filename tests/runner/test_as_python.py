"""Submissions built from a stock of idioms and accidents get the verdict that plain Python gives them."""

import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from helpers import SourceGrader
from hypothesis import given, settings
from hypothesis import strategies as st

INPUTS = (3, -4)
BESIDE = {
    "hulp.py": "GEZIEN = []\ndef onthoud(n):\n    GEZIEN.append(n)\n    return sum(GEZIEN)\n",
    "lib/reken.py": "def twee_keer(n):\n    return 2 * n\n",
    "data/factor.txt": "2\n",
}
# Ways to compute `uit` from `n`. Some are wrong, some only in company, and plain Python says which.
COMPUTE = [
    "uit = 2 * n",
    "uit = n * n",
    "uit = sum([n, n])",
    "uit = FACTOR * n",
    "uit = 2 * abs(n)",
    "import hulp\nuit = 2 * hulp.onthoud(n)",
    "from lib.reken import twee_keer\nuit = twee_keer(n)",
    "uit = n * int(open('data/factor.txt').read())",
    "import os\nuit = n * int(open(os.path.join(os.path.dirname(__file__), 'data', 'factor.txt')).read())",
    "import os\nos.mkdir('eenmalig')\nuit = 2 * n",
    "open('log', 'a').write('xx')\nuit = n * len(open('log').read())",
    "import math\nuit = n * int(math.e)",
    "import time\nt = time.monotonic()\ntime.sleep(0.02)\nuit = n * (1 + (time.monotonic() - t >= 0.02))",
    "import threading\nxs = [n]\nd = threading.Thread(target=xs.append, args=[n])\nd.start()\nd.join()\nuit = sum(xs)",
    "import pickle\nuit = pickle.loads(pickle.dumps(Doos(2 * n))).inhoud",
    "uit = Doos.__annotations__['inhoud'](n) * 2",
]
HARMLESS = [
    "FACTOR = 2",
    "FACTOR = 3",
    "'''Uitleg\n% over meer regels\n'''",
    "import math\nmath.e = 3",
    "import os\nos.chdir(os.path.join(os.path.dirname(os.path.abspath(__file__)), 'data'))",
    "import sys\nprint('debug', file=sys.stderr)",
    "import logging\nlogging.warning('let op')",
    "import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer, line_buffering=True)",
    "import atexit\natexit.register(print, 'klaar')",
    "print('hoi')",
    "def FACTOR():\n    return 2\nFACTOR = FACTOR()",
    "if __name__ == '__main__':\n    FACTOR = 2",
    "try:\n    import nergens\nexcept ImportError:\n    FACTOR = 2",
]
# Rule 1 forgives these in a file of functions, which then earns what it would without them.
ACCIDENTS = ["1 / 0", "exit()", "import nergens", "x = = 1", "naam = input()", "raise SystemExit(3)"]
READ = [
    "n = int(input())",
    "import sys\nn = int(sys.stdin.read())",
    "n = int(open(0).readline())",
    "import fileinput\nn = int(next(fileinput.input()))",
    "import os\nn = int(os.read(0, 99))",
    "input()\nn = int(input())",
]
WRITE = [
    "print(uit)",
    "import sys\nsys.stdout.write(f'{uit}\\n')",
    "import os\nos.write(1, str(uit).encode())",
    "import atexit\natexit.register(print, uit)",
    "import sys\nprint(uit, file=sys.stderr)",
    "print(uit)\nraise SystemExit",
]
CLASS = "class Doos:\n    inhoud: int\n    def __init__(self, inhoud):\n        self.inhoud = inhoud"
CALL = "import os, sys; sys.path[0] = os.getcwd(); import s; sys.exit(any(s.dubbel(n) != 2 * n for n in {}))"


@pytest.fixture(scope="module")
def graders(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exercises")
    calls = ", ".join(f"{{call: dubbel({n})}}" for n in INPUTS)
    typed = ", ".join(f"{{stdin: {n}}}" for n in INPUTS)
    (folder / "function.yaml").write_text(
        f"file: s.py\nsignature: dubbel(n)\nreference: 'def dubbel(n): return 2 * n'\ntests: [{{cases: [{calls}]}}]"
    )
    (folder / "program.yaml").write_text(
        f"file: s.py\nreference: print(2 * int(input()))\ntests: [{{cases: [{typed}]}}]"
    )
    with (
        SourceGrader(folder, only=["function"]) as function,
        SourceGrader(folder, only=["program"]) as program,
    ):
        yield {"function": function, "program": program}


def in_a_folder(parts, action):
    with tempfile.TemporaryDirectory() as folder:
        for name, text in (BESIDE | {"s.py": "\n".join(parts) + "\n"}).items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_text(text)
        return action(folder)


def python(parts, *arguments, typed=""):
    options = {"input": typed, "capture_output": True, "text": True, "timeout": 60}
    return in_a_folder(
        parts, lambda folder: subprocess.run([sys.executable, *arguments], cwd=folder, **options)
    )


def passes(grader, parts):
    return in_a_folder(parts, grader.grade).exercises[0].status == "passed"


def some(stock, most=2):
    return st.lists(st.sampled_from(stock), max_size=most)


@settings(max_examples=120)
@given(some(HARMLESS), st.sampled_from(COMPUTE), some(HARMLESS), some(ACCIDENTS), st.randoms())
def test_a_file_of_functions(graders, above, compute, below, accidents, rng):
    function = "def dubbel(n):\n    " + compute.replace("\n", "\n    ") + "\n    return uit"
    parts = [CLASS, *above, function, *below]
    truth = python(parts, "-c", CALL.format(INPUTS)).returncode == 0
    for accident in accidents:
        parts.insert(rng.randint(0, len(parts)), accident)
    assert passes(graders["function"], parts) == truth


@settings(max_examples=120)
@given(
    some(HARMLESS), st.sampled_from(READ), st.sampled_from(COMPUTE), st.sampled_from(WRITE),
    some(HARMLESS + ACCIDENTS[:4] + ACCIDENTS[5:], 1), st.booleans(),
)  # fmt: skip
def test_a_program(graders, above, read, compute, write, below, waits_for_enter):
    parts = [CLASS, *above, read, compute, write, *below]
    runs = {n: python(parts, "s.py", typed=f"{n}\n") for n in INPUTS}
    truth = all((run.returncode, run.stdout.strip()) == (0, str(2 * n)) for n, run in runs.items())
    assert passes(graders["program"], parts + ["input('Druk op enter')"] * waits_for_enter) == truth
