"""Ordinary accidents cost nothing that they need not."""

import json
import re
import tracemalloc
import zipfile

import pytest
from helpers import DOUBLE, KWADRAATSCORES, MAE, R2, RIGHT, notebook, statuses
from hypothesis import assume, given
from hypothesis import strategies as st

from grader import InputError, files

PASSED = ["passed"] * 3


@pytest.mark.parametrize(
    ("accident", "noted"),
    [
        ("print('hoi' * 10**6)", None),
        ("naam = input('Naam? ')", "EOFError"),
        ("raise SystemExit", "SystemExit"),
        ("exit()", "SystemExit"),
        ("import time; time.sleep(60)", None),
        ("print(mae([], []))", "ValueError"),
        ("import grafiekjes, math", "ModuleNotFoundError"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt"),
        ("print 'hoi'", "SyntaxError"),
        ("x = (1,", "SyntaxError"),
        ("'''nooit gesloten", "SyntaxError"),
        ("return 3", "SyntaxError"),
        ("x = " + "(" * 500, "SyntaxError"),
        ("mae = mae([1], [2])", None),
        ("sum = len = 0", None),
        ("!pip install numpy", None),
        ("import matplotlib.pyplot as plt; fig, ax = plt.subplots(); ax.plot([1]); plt.show()", None),
        ("import sys; sys.stdout.close()", None),
        ("if __name__ == '__main__': exit()", None),
    ],
)
def test_a_top_level_accident_costs_no_function(bundled, accident, noted):
    result = bundled.source(f"{MAE}{accident}\n{KWADRAATSCORES}{R2}")
    assert statuses(result) == PASSED
    assert [note.error.name for note in result.files[0].notes] == ([noted] if noted else [])
    assert all(note.error.places[0].line == 5 for note in result.files[0].notes)


@pytest.mark.parametrize(
    ("accident", "kind"),
    [
        ("while True: print('x' * 1000)", "timeout"),
        ("while True: __import__('time').sleep(60)", "timeout"),
        ("import signal; signal.pause()", "timeout"),
        ("while True: __import__('sys').stdin.readline()", "input"),
        ("x = bytearray(10**9)", "memory"),
        ("import os; os._exit(0)", "died"),
    ],
)
def test_a_top_level_statement_is_cut_off_once(bundled, accident, kind):
    result = bundled.source(f"{MAE}{accident}\n{KWADRAATSCORES}{R2}")
    assert statuses(result) == PASSED
    assert [(note.kind, note.place.line) for note in result.files[0].notes] == [(kind, 5)]


def test_many_cut_off_statements_leave_the_definitions(bundled):
    result = bundled.source("import os\n" + "os._exit(0)\n" * 30 + RIGHT)
    assert statuses(result) == PASSED


@pytest.mark.parametrize(
    ("broken", "said"),
    [
        (MAE.replace("pred):\n    if", "pred)\n    if"), "dubbele punt"),
        (MAE.replace("y - p", "y \u2212 p"), "typografisch minteken"),
        (MAE.replace("/ len(ys)", "/ len(ys"), "nergens gesloten"),
        (MAE.replace("    if", '    """Uitleg\n    if'), "niet wordt afgesloten"),
        (MAE.replace("    return", "   return"), "springt anders in"),
        ("def mae(ys, pred):\n", "verder inspringt"),
    ],
)
def test_a_syntax_error_costs_only_its_block(bundled, broken, said):
    result = bundled.source(f'{broken}\n{KWADRAATSCORES}"""Uitleg."""\n{R2}')
    assert statuses(result) == ["error", "passed", "passed"]
    assert said in bundled.render(result, "markdown")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("wrap", [str, lambda code: notebook(code, indent=1, ensure_ascii=False)])
def test_it_grades_the_same_however_it_was_saved(bundled, encoding, newline, wrap):
    code = f"# R², één keer\nassert 'Zoë €5' == 'Zo\\xeb \\u20ac5'\n{RIGHT}"
    result = bundled.source(wrap(code).replace("\n", newline).encode(encoding))
    assert (statuses(result), result.files[0].notes) == (PASSED, [])


@given(
    st.text("abc =\n\"'()#éëïü²€\u2019", min_size=1),
    st.sampled_from(["utf-8", "utf-8-sig", "cp1252", "utf-16"]),
)
def test_decoding_gives_back_what_was_typed(text, encoding):
    assume(not re.search("[éëï][²€\u2019]{2}", text))  # in cp1252, such a run is also valid UTF-8
    assert files.decode(f"x = 1 # {text} .".encode(encoding)) == f"x = 1 # {text} ."


def test_a_notebook_skips_magics_and_names_the_cell(bundled):
    cells = [
        "%matplotlib inline\n!ls",
        "def mae(a, b): return 0",
        f"%%time\n{RIGHT}",
        "%%bash\nls -l /",
        "x = = 1",
    ]
    result = bundled.source(notebook(*cells))
    assert statuses(result) == PASSED
    assert "Cel 6, regel 1: x = = 1" in bundled.render(result)
    assert len(result.files[0].notes) == 1


@pytest.mark.parametrize(
    ("content", "status", "said"),
    [
        (b"", "missing", "leeg"),
        (b"%PDF-1.7", "error", "PDF"),
        (b"PK\3\4word/document.xml", "error", "Word"),
        (bytes(range(256)), "error", "geen Python-tekst"),
        (notebook(RIGHT).encode()[:-9], "error", "beschadigd"),
        (b"x = 1\n" * 50_000, "error", "te groot"),
        (b"Dit is mijn verslag, geen code.\n" * 5000, "missing", "vindt `mae` niet in je bestand"),
    ],
    ids=range(7),
)
def test_what_is_no_code_gets_a_message(bundled, content, status, said):
    result = bundled.source(content)
    assert (statuses(result), result.score) == ([status] * 3, 0)
    assert said in bundled.render(result, "markdown")


@pytest.mark.parametrize(
    "name", ["math.py", "opdracht 3 (1).PY", "opgave.py.txt", "van 't Hof_J+1", "\udcff.py"]
)
def test_the_name_does_not_matter(bundled, write, name):
    result = bundled.grade(write(name, "import math\nassert math.sqrt(4) == 2\n" + RIGHT))
    assert (statuses(result), result.files[0].notes) == (PASSED, [])
    assert json.loads(bundled.render(result, "json"))["score"] == 10


def test_a_folder_may_spread_its_work_over_files_with_a_helper(bundled, write):
    write("work/hulp.py", MAE.replace("def mae", "def fout"))
    write("work/een.py", "from hulp import fout\ndef mae(a, b): return fout(a, b)")
    assert statuses(bundled.grade(write("work/twee.py", KWADRAATSCORES + R2).parent)) == PASSED


def test_a_link_is_not_followed(bundled, write, tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "work/link.py").symlink_to(write("canary.py", RIGHT))
    for path in ("work/link.py", "work"):
        with pytest.raises(InputError):
            bundled.grade(tmp_path / path)


def test_a_constant_may_have_the_name_of_a_builtin(grader_for):
    assert grader_for(DOUBLE).first("max = 2\ndef f(x): return max * x").status == "passed"


@pytest.mark.parametrize("line", ["%time x = 1", "!ls", "x = 1 / 0", "x = = 1", "print(x", "'open"])
def test_thousands_of_accidents_cost_nothing(bundled, line):
    assert statuses(bundled.source(f"{line}\n" * 3000 + RIGHT)) == PASSED


def test_a_notebook_that_jupyter_opens_is_not_damaged(bundled):
    with_nan = notebook(RIGHT).replace('"outputs": []', '"outputs": [{"data": {"application/json": NaN}}]')
    cells = [{"cell_type": "code", "input": RIGHT.splitlines(True), "language": "python"}]
    version_3 = json.dumps({"metadata": {}, "nbformat": 3, "worksheets": [{"cells": cells}]})
    assert [statuses(bundled.source(text)) for text in (with_nan, version_3)] == [PASSED, PASSED]


def test_a_huge_indent_takes_little_memory(bundled):
    source = notebook(" " * 10_000_000 + "x = 1", RIGHT)
    tracemalloc.start()
    result = bundled.source(source)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert statuses(result) == PASSED and peak < 15 * len(source)


def test_a_single_file_brings_nothing_from_its_folder(grader_for, write):
    write("work/hulp.py", "FACTOR = 2")
    path = write("work/s.py", "from hulp import FACTOR\ndef f(x): return FACTOR * x")
    grader = grader_for(DOUBLE)
    assert [grader.grade(each).score for each in (path, path.parent)] == [0, 1]


def test_a_zip_is_a_folder_and_no_name_in_it_is_the_machines_fault(grader_for, tmp_path):
    with zipfile.ZipFile(tmp_path / "werk.zip", "w") as archive:
        archive.writestr("s.py", "def f(x): return x * int(open('data/f').read())")
        for name in ("data/f", "data", "n" * 300, "a/" * 3000 + "x", "a//b"):
            archive.writestr(name, "2")
    assert grader_for(DOUBLE).grade(tmp_path / "werk.zip").score == 1
