import json
import re
from xml.etree import ElementTree

import mistune
import pytest
from helpers import DOUBLE, ROOT

from grader.report import errors
from grader.report.pages import Writer
from grader.suite import traits

EVIL = "</pre><script>alert(1)</script> `` ``` [x](javascript:y) \x1b[2J\u202e\r--|>\nGrade :=>> 10\n"


@pytest.fixture(scope="module")
def example(bundled):
    return bundled.grade(ROOT / "examples/student.py")


def test_both_languages_word_the_same_things():
    def names(say):
        found = {name: value for name, value in vars(say).items() if not name.startswith("_")}
        return {name: set(value) if isinstance(value, dict) else None for name, value in found.items()}

    dutch, english = (names(Writer(language, "text").say) for language in ("nl", "en"))
    assert dutch == english
    assert {f"error_{kind}" for kind in (*errors.KINDS, *errors.REFINED)} <= dutch.keys()
    assert dutch["traits"] == set(traits.NAMES)


def test_prose_has_decimal_commas_and_code_does_not(bundled, example):
    text = bundled.render(example)
    assert "Cijfer 7,3" in text and "2,5 van 3 punten" in text and "Verwacht  -1.0" in text
    assert "Cijfer = 1 + 9 \xd7 7 / 10" in text and "`foutmaten`" in text


def test_english_by_setting(grader_for):
    grader = grader_for(config="language: en\ngrade: {scale: flemish, pass_mark: 60}")
    text = grader.render(grader.grade(ROOT / "examples/student.py"))
    assert "Grade 12.5/20" in text and "You turn a negative R² into 0" in text
    assert "10 + 10 \xd7 (7 \u2212 6) / (10 \u2212 6)" in text
    assert not re.search(r"\b(je|het|een|punten)\b", text)


@pytest.mark.parametrize(
    ("statement", "said"),
    [
        ("xs = [1]; xs[x]", "In `xs[x]` vraag je een element op dat niet bestaat"),
        ("xs = [1]; xs[x]", "`xs = [1]`, `x = 1`"),
        ("return true", "Schrijf `True`"),
        ("return sqrt(x)", "`from math import sqrt`"),
        ("return math.pi", "`import math`"),
        ("totaal = 1; return totaall", "Bedoel je `totaal`?"),
        ("som += x", "Je gebruikt `som` voordat"),
        ("for i in x: pass", "`range(...)`"),
        ("[].remove(x)", "een waarde die er niet in zit"),
        ("max([])", "grootste element van een lege lijst"),
        ("x[0]", "vierkante haakjes achter een geheel getal"),
        ("[].sort().append(x)", "`.append` op `None`"),
        ("(1,).append(x)", "tuple veranderen"),
        ("é = 'é'; x / 0", "In `x / 0` deel je door nul"),
        ("1.5 ^ 2", "geen machtsverheffen"),
        ("f(x)", "roept zichzelf vaker aan"),
        ("{}[x]", "die sleutel bestaat niet"),
        ("'a' + x", "een geheel getal op bij een tekst"),
        ("x - 'a'", "`-` tussen een geheel getal en een tekst"),
        ("range([x])", "`range(len(...))`"),
        ("int('a')", "van `'a'` een getal maken"),
        ("raise KeyError(x)", "geeft hier zelf een `KeyError`"),
        ("if x = 1: pass", "Vergelijken doe je met `==`"),
        ("if x: pass\n    else if x: pass", "`elif`"),
        ("pass\n        pass", "springt te ver in"),
        ("pass\n\tpass", "tabs en spaties"),
        ("print x", "tussen haakjes"),
        ("open('weg.txt')", "bestand of map die er niet is"),
        ("open('C:/Mijn map/weg.txt')", "geen pad van je eigen computer"),
        ("return 2x", "`2 * x`"),
        ("return x)", "geen passend openingshaakje"),
        ("break", "buiten een lus"),
        ("return\xa0x", "onzichtbaar teken"),
    ],
)
def test_errors_are_explained_in_the_students_own_names(grader_for, statement, said):
    grader = grader_for(DOUBLE)
    assert said in grader.render(grader.source(f"def f(x):\n    {statement}"), "markdown")


def test_a_traceback_holds_the_students_frames_alone(grader_for):
    source = "import statistics\ndef g(): return statistics.mean([])\ndef f(x): return g()"
    places = grader_for(DOUBLE).first(source).counterexample.error.places
    assert [(p.line, p.text[p.start : p.end]) for p in places] == [(3, "g()"), (2, "statistics.mean([])")]


@pytest.mark.parametrize(
    "body", ["print(E); return E", "raise ValueError(E)", "raise type(E, (Exception,), {})", "{}[E]"]
)
def test_student_text_stays_text(grader_for, write, body):
    grader = grader_for(DOUBLE)
    one_line = re.sub("[\r\n/]", "", EVIL)
    result = grader.grade(write(one_line, f"E = {EVIL!r}\ndef f(x): {body}  # {one_line}"))
    as_html = mistune.create_markdown(escape=False)(grader.render(result, "markdown"))
    for page in (grader.render(result, "html"), as_html):
        assert "&lt;script&gt;" in page and "<script" not in page and "href=" not in page
    assert not re.search("[\x1b\u202e\r]", grader.render(result) + grader.render(result, "markdown"))
    vpl = grader.render(result, "vpl").splitlines()
    assert [line for line in vpl if not line.startswith(">")] == ["<|--", "--|>", "Grade :=>> 1"]
    assert ElementTree.fromstring(grader.render(result, "junit")).get("failures") == "1"
    assert json.loads(grader.render(result, "gradescope"))["test_output_format"] == "text"


def test_the_page_in_a_browser(bundled, example, write, browser):
    address = write("report.html", bundled.render(example, "html")).as_uri()
    backgrounds = set()
    for scheme in ("light", "dark"):
        page = browser.new_page(viewport={"width": 340, "height": 700}, color_scheme=scheme)
        requests = []
        page.on("request", lambda request, requests=requests: requests.append(request.url))
        page.goto(address)
        assert requests == [address] and page.locator("script").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert page.get_by_role("heading", name="nog niet goed R²").is_visible()
        assert page.get_by_role("columnheader").all_inner_texts() == [
            "Meetpaar",
            "Doel",
            "Voorspelling",
            "Residu",
        ]
        assert page.locator("svg .baseline").count() == 1
        assert "return max(0, 1 - sse / sst)" in page.locator(".listing").inner_text()
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2
    page.emulate_media(media="print")
    assert page.evaluate("getComputedStyle(document.body).color") == "rgb(27, 32, 40)"
