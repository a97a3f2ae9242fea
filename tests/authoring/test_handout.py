import html
import re
import subprocess
import sys

import pytest
import yaml
from helpers import DOUBLE, KWADRAATSCORES, MAE, R2, RIGHT, ROOT, cli, notebook, statuses

from grader.authoring.statement import statement_page


def self_check(folder, *arguments):
    """Without site-packages, as on a student's computer."""
    command = [sys.executable, "-I", "-S", folder / "controleer.py", *arguments]
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", stdin=subprocess.DEVNULL, timeout=60
    )


@pytest.fixture(scope="module")
def handout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("handout")
    assert cli("handout", "--output", folder).returncode == 0
    return folder


def test_the_starter_file_defines_everything_and_earns_nothing(bundled, handout):
    result = bundled.grade(handout / "foutmaten.py")
    assert (statuses(result), result.score) == (["failed"] * 3, 0)
    assert self_check(handout).returncode == 1


@pytest.mark.parametrize(
    "source",
    [
        "naam = input()\n" + RIGHT,
        "while True: pass\n" + RIGHT,
        notebook("%time import math", "!ls", RIGHT, "display(mae([1], [2]))"),
        MAE + KWADRAATSCORES.replace("mse, mse**0.5", "[mse + 1e-12, mse**0.5]") + R2,
        RIGHT.replace("return 1 - sum", "return 1 + sum"),
        RIGHT.replace("def mae(ys, pred):", "def mae(ys, pred)"),
    ],
    ids=range(6),
)
def test_the_self_check_agrees_with_the_judge(bundled, handout, write, source):
    checked = self_check(handout, write("s.py", source))
    assert (checked.returncode == 0, checked.stderr) == (bundled.source(source).score == 10, "")
    assert "Cijfer" not in checked.stdout


def test_the_self_check_runs_programs_and_scripts(tmp_path, write):
    ids = [f"--exercise={id}" for id in ("tafel", "rekening", "cijfersom")]
    cli("handout", ROOT / "examples/cursus", *ids, "--output", tmp_path)
    write("tafel.py", "n = int(input())\nfor i in range(1, int(input()) + 1): print(f'{i} x {n} = {i * n}')")
    write(
        "cursus.py",
        "def cijfersom(n): return sum(map(int, str(n)))\nclass Rekening:\n    def __init__(s, n): pass",
    )
    report = self_check(tmp_path).stdout
    assert "ok '7\\n3\\n'" in report and "Je gebruikt str" in report and "AttributeError" in report


def test_the_self_check_passes_the_example_courses_own_references(tmp_path, write):
    cli("handout", ROOT / "examples/cursus", "--output", tmp_path)
    solutions = {}
    for path in sorted((ROOT / "examples/cursus").glob("*.yaml")):
        exercise = yaml.safe_load(path.read_text("utf-8"))
        solutions.setdefault(exercise.get("file", "cursus.py"), []).append(exercise.get("reference", ""))
    solutions["cursus.py"].remove(kort := next(code for code in solutions["cursus.py"] if "def kort" in code))
    solutions |= {
        "kort.py": [kort],
        "test_kort.py": ["from kort import kort\ndef test_a(): assert kort('a') == ''"],
    }
    for name, references in solutions.items():
        write(name, notebook(*references) if name.endswith(".ipynb") else "\n".join(references))
    write("random.py", "raise SystemExit(9)")
    checked = subprocess.run(
        [sys.executable, tmp_path / "controleer.py"], capture_output=True, encoding="utf-8"
    )
    assert (checked.returncode, "Error" in checked.stderr, checked.stdout.count("  ok ")) == (0, False, 20), (
        checked.stdout
    )


def test_the_self_check_finds_a_notebook_beside_the_untouched_starter(write, tmp_path):
    cli("handout", "--output", tmp_path)
    write("Mijn werk.ipynb", notebook(RIGHT))
    assert self_check(tmp_path).returncode == 0


def test_nothing_hidden_is_handed_out_and_no_work_is_overwritten(write, tmp_path):
    extra = "check: |\n  def check(result, x): return result == x + x  # GEHEIM\n"
    command = ("handout", write("week/a.yaml", DOUBLE + extra).parent, "--output", tmp_path / "out")
    texts = [(tmp_path / path).read_text("utf-8") for path in cli(*command).stdout.split()]
    assert len(texts) == 3
    assert not any(secret in text for text in texts for secret in ("424242", "848484", "2 * x", "GEHEIM"))
    assert cli(*command).returncode == 0
    mine = write("out/week.py", "mijn oplossing")
    assert (cli(*command).returncode, mine.read_text()) == (2, "mijn oplossing")


def test_the_statement_has_formulas_examples_and_the_slider(handout, browser):
    page = browser.new_page()
    page.goto((handout / "opdracht.html").as_uri())
    assert (
        page.locator("math mfrac").count() == 4 and page.get_by_text("r2([3, 3, 3], [3, 3, 3])").is_visible()
    )
    assert page.locator("output").all_inner_texts() == ["10", "2,8", "20,8", "4,561"]
    page.get_by_label("Vijfde fout").fill("6")
    assert page.locator("output").all_inner_texts() == ["6", "2", "8", "2,828"]


def code_blocks(grader):
    page = statement_page(grader.assignment, "nl")
    return [html.unescape(block) for block in re.findall(r"(?s)<pre><code>(.*?)</code></pre>", page)]


def test_the_statement_shows_the_outcomes_that_the_teacher_wrote(grader_for):
    exercise = """
signature: derde(x)
tolerance: 0.01
output: numbers
reference: |
  def derde(x):
      print("Van", x)
      with open("uit.txt", "w") as file:
          file.write(f"x={x}")
      return x / 3
examples:
  - call: derde(2)
    returns: 0.67
    prints: Een derde van 2
    writes: {uit.txt: x is 2}
  - call: derde(1)
tests:
  - cases: [{call: derde(9)}]
"""
    assert code_blocks(grader_for(exercise)) == [
        *("derde(2)", "0.67", "Een derde van 2", "x is 2"),
        *("derde(1)", "0.3333333333333333", "Van 1", "x=1"),
    ]


ACCOUNT = """
prelude: "class Basis: pass"
reference: |
  class Rekening(Basis):
      def geheime_hulp(self, bedrag):
          return bedrag
      def stort(self, bedrag, keer=1):
          self.stand += self.geheime_hulp(bedrag) * keer
      def __init__(self, begin=0):
          self.stand = begin
      @property
      def saldo(self):
          return self.stand
tests:
  - cases: [{call: "r = Rekening(1)\\nr.stort(2)\\nr.saldo"}]
"""


@pytest.mark.parametrize(
    ("signature", "header", "constructor", "method"),
    [
        ("class Rekening(saldo: int = 0)", "Rekening", "saldo: int=0", "bedrag, keer=1"),
        ("class Rekening", "Rekening", "begin=0", "bedrag, keer=1"),
        ("class Rekening(Basis)", "Rekening(Basis)", "begin=0", "bedrag, keer=1"),
        ("class Rekening(saldo):\n    def stort(self, euro)", "Rekening", "saldo", "euro"),
    ],
)
def test_the_statement_shows_the_parameters_of_a_class(grader_for, signature, header, constructor, method):
    grader = grader_for(yaml.safe_dump({"signature": signature}) + ACCOUNT)
    assert code_blocks(grader)[0].splitlines() == [
        f"class {header}:",
        f"    def __init__(self, {constructor}): ...",
        f"    def stort(self, {method}): ...",
        "    @property",
        "    def saldo(self): ...",
    ]
