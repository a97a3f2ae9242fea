"""The overview, the statement and the report, as Chromium shows and prints them."""

import re
import threading
from base64 import b64encode
from functools import partial
from hashlib import sha256
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import mistune
import pytest
from helpers import DOUBLE, MAE, RIGHT, ROOT, cli
from msgspec import structs

from grader.authoring.statement import statement_page
from grader.classroom.overview import GradedStudent, Overview
from grader.config import Grading
from grader.judge import score
from grader.report.pages import Writer
from grader.report.text import markdown

PHONE, LAPTOP = 360, 1280
A4 = 718  # between margins of a centimetre
WIDTHS = pytest.mark.parametrize("width", [PHONE, LAPTOP])
# Each element that reaches past the page, or whose box hides some of what it holds.
CUT_OFF = """skipped => [...document.querySelectorAll("main *")].filter(element => {
    if (skipped && (element.closest(skipped) || element.querySelector(`:scope > ${skipped}`))) return false;
    const hides = getComputedStyle(element).overflowX !== "visible" && element.matches(":not(svg, input, meter)");
    const more = Math.max(element.scrollWidth - element.clientWidth, element.scrollHeight - element.clientHeight);
    return element.getBoundingClientRect().right > innerWidth || (hides && more > 1);
}).map(element => element.outerHTML.slice(0, 100))"""
FORMULAS = r"""
description: |
  De prijs is $p = a_1 x_1 + a_2 x_2 + a_3 x_3 + a_4 x_4 + a_5 x_5 + a_6 x_6 + a_7 x_7 + a_8 x_8$ euro.

  $$
  s^2 = \frac{1}{n} \sum_{i=1}^{n} x_i^2 - \frac{2}{n} \sum_{i=1}^{n} x_i \bar{x} + \frac{1}{n} \sum_{i=1}^{n} \bar{x}^2 + c^2 + d^2
  $$

  $$
  g = \frac{a_1 x_1 + a_2 x_2 + a_3 x_3 + a_4 x_4 + a_5 x_5 + a_6 x_6 + a_7 x_7 + a_8 x_8}{\sqrt{n}}
  $$

  $$
  \displaystyle h = a_1 x_1 + a_2 x_2 + a_3 x_3 + a_4 x_4 + a_5 x_5 + a_6 x_6 + a_7 x_7 + a_8 x_8
  $$

  $$
  k = \left( a_1 x_1 + a_2 x_2 + a_3 x_3 + a_4 x_4 + a_5 x_5 + a_6 x_6 + a_7 x_7 + a_8 x_8 \right)^2
  $$

  | Temperatuurverschil | Luchtvochtigheidsgraad | Neerslaghoeveelheid |
  |---|---|---|
  | 1 | 2 | 3 |
"""


def opened(browser, path, width):
    page = browser.new_page(viewport={"width": width, "height": 800})
    page.goto(path if isinstance(path, str) else path.as_uri())
    return page


def cut_off(page, skipped=""):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    return page.evaluate(CUT_OFF, skipped)


def overview_of(grader, results, config=None):
    students = [GradedStudent(result, "", []) for result in results]
    return Overview(grader.assignment, config or grader.config, lambda: students).html()


@pytest.fixture(scope="module")
def large_class(tmp_path_factory):
    """The overview of 14 exercises and 45 students, with more groups than start open."""
    folder = tmp_path_factory.mktemp("large")
    (folder / "week").mkdir()
    (folder / "class").mkdir()
    for n in range(14):
        exercise = f"title: {n + 1}. Temperatuuromrekening met lijsten\n" + DOUBLE.replace("f(", f"f{n}(")
        (folder / f"week/e{n:02}.yaml").write_text(exercise + "    points: 2.25\n")
    for student in range(45):
        source = "".join(f"def f{n}(x): return {3 if n == student % 15 else 2} * x\n" for n in range(14))
        (folder / f"class/Anne-Fleur.van.den.Heuvel{student}@student.example.py").write_text(source)
    (folder / "class/.aantekeningen_bij_het_werkcollege_van_de_eerste_week_definitief.docx").write_text("x")
    done = cli("batch", folder / "class", "--exercises", folder / "week", "--output", folder / "out")
    assert done.returncode == 0, done.stderr
    return folder / "out/overview.html"


@pytest.fixture(scope="module")
def small_class(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    (folder / "class").mkdir()
    sources = {"a": RIGHT, "b": MAE, "c": RIGHT.replace("abs(y - p)", "y - p"), "d": RIGHT}
    for name, source in sources.items():
        (folder / f"class/{name}.py").write_text(source)
    assert cli("batch", folder / "class", "--output", folder / "out").returncode == 0
    return folder / "out/overview.html"


@pytest.fixture
def served(small_class):
    """The address of that overview where, as in the service, only the trusted style and script may run."""
    trusted, policy = Writer("nl", "html").page("service/trusted.j2"), "default-src 'none'"
    for tag in ("script", "style"):
        bodies = re.findall(f"(?s)<{tag}>(.*?)</{tag}>", trusted)
        hashes = [b64encode(sha256(body.encode()).digest()).decode() for body in bodies]
        policy += f"; {tag}-src " + " ".join(f"'sha256-{hash}'" for hash in hashes)

    class Handler(SimpleHTTPRequestHandler):
        def end_headers(self):
            self.send_header("Content-Security-Policy", policy)
            self.send_header("Cache-Control", "no-store")
            super().end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=small_class.parent)) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/overview.html"
        server.shutdown()


def test_the_overview_prints_every_column(large_class, browser):
    page = opened(browser, large_class, A4)
    page.emulate_media(media="print")
    assert page.locator("#students th").count() == 17
    assert cut_off(page) == []
    # Chromium leaves a button out of the header that it repeats on each page.
    assert not page.locator("#students button").first.evaluate("button => button.checkVisibility()")
    assert page.locator("section:has(#students)").evaluate("s => getComputedStyle(s).breakInside") == "auto"


def test_the_overview_prints_what_is_folded_away(large_class, browser):
    page = opened(browser, large_class, A4)
    folded = page.locator("details:not([open]) > :not(summary)")
    count_visible = "all => all.filter(element => element.checkVisibility()).length"
    assert folded.evaluate_all(count_visible) == 0
    page.emulate_media(media="print")
    assert folded.evaluate_all(count_visible) == folded.count() > 0


@WIDTHS
def test_the_overview_fits_the_screen(small_class, large_class, browser, width):
    for path, may_scroll in ((small_class, ""), (large_class, "#students")):
        page = opened(browser, path, width)
        page.locator("details").evaluate_all("all => all.forEach(details => details.open = true)")
        assert cut_off(page, may_scroll) == []


@WIDTHS
def test_the_overview_keeps_its_order(small_class, served, browser, width):
    for address in (small_class, served):
        page = opened(browser, address, width)
        names = page.locator("#students tbody td:first-child")
        for column in ("Student", "Student", "Cijfer", "Cijfer"):
            page.get_by_role("button", name=column).click()
        assert names.all_inner_texts() == list("dacb")
        names.first.get_by_role("link").click()
        page.wait_for_url("**/d.html")
        for come_back in (page.go_back, page.reload):
            come_back()
            assert names.all_inner_texts() == list("dacb")
            assert page.locator("[aria-sort=descending]").all_inner_texts() == ["Cijfer"]
        page.get_by_role("button", name="Cijfer").click()
        assert names.all_inner_texts() == list("bcda")


def graded(result, points, grading):
    grade, passed = score.grade(points, 100, grading)
    return structs.replace(result, grade=grade, passed=passed, grading=grading)


def bar_colours(page):
    return page.locator("svg rect").evaluate_all(
        "all => all.filter(bar => bar.getBBox().height).map(bar => bar.getAttribute('fill'))"
    )


@pytest.mark.parametrize(
    "grading",
    [
        Grading("dutch", 70, 0),
        Grading("flemish"),
        Grading("flemish", 60, 2),
        Grading("percent"),
        Grading("percent", 52.5),
        Grading("percent", 58, 0),
    ],
    ids=str,
)
def test_a_bar_has_the_colour_of_its_students(bundled, browser, grading):
    page, result = browser.new_page(), bundled.source(RIGHT)
    config = structs.replace(bundled.config, grade=grading)
    everyone = [graded(result, points / 4, grading) for points in range(401)]
    for passed, colour in ((True, "var(--good)"), (False, "var(--bad)")):
        results = [each for each in everyone if each.passed == passed]
        page.set_content(overview_of(bundled, results, config))
        assert set(bar_colours(page)) == {colour}
    page.set_content(overview_of(bundled, everyone, config))
    assert sum(int(text or 0) for text in page.locator("svg .count").all_text_contents()) == len(everyone)
    assert len(bar_colours(page)) == page.locator("svg .count").filter(has_text=re.compile(".")).count()


def test_a_result_from_under_other_settings_keeps_its_colour(bundled, browser):
    page, result = browser.new_page(), bundled.source(RIGHT)
    page.set_content(overview_of(bundled, [graded(result, 40, Grading("percent"))]))
    assert bar_colours(page) == ["var(--bad)"]


@pytest.mark.parametrize(
    "title", ["1. Prijs", "# x", "- x", "> x", "2) x", "* x", "~~~ x", "[x]", "a\n\n- b"]
)
def test_a_title_stays_a_title(grader_for, browser, title):
    quoted, shown = '"' + title.replace("\n", "\\n") + '"', " ".join(title.split())
    tip = "  - {name: Nul, points: 0, hint: Nul., cases: [{call: f(0)}]}\n"
    exercise = f"title: {quoted}\n" + DOUBLE.replace("Geheim", quoted) + tip
    grader = grader_for({"a": exercise, "b": DOUBLE.replace("f(", "g("), "assignment": f"title: {quoted}"})
    wrong, tipped = grader.source("def f(x): return x"), grader.source("def f(x): return 2 * x or 1")
    page = browser.new_page()

    def starts(html, *selectors):
        page.set_content(html)
        assert (
            page.locator("ol, blockquote, ul ul, :is(h1, h2, th, td, summary) :is(h1, ul, p + p)").count()
            == 0
        )
        for selector in selectors:
            texts = [text.lstrip("✓✗ \u2003") for text in page.locator(selector).all_inner_texts()]
            assert any(text.startswith(shown) for text in texts), (selector, texts)

    for format, to_html in (("html", str), ("markdown", mistune.html)):
        starts(to_html(grader.render(wrong, format)), "h1", "h2", "li")
        starts(to_html(grader.render(tipped, format)), "p")
    starts(statement_page(grader.assignment, "nl"), "h1", "h2")
    starts(overview_of(grader, [wrong]), "#rates th", "#rates td", "#students th")
    assert f"✗ {shown} (1 punt)" in grader.render(wrong) and f"✗ {shown} · " in grader.render(wrong)
    assert f"  {shown}: " in grader.render(tipped) and f": {shown}.\n" in grader.render(tipped)


def test_a_title_keeps_its_code_and_emphasis(grader_for, browser):
    grader = grader_for('title: "*Som* van `xs`"\n' + DOUBLE)
    page = browser.new_page()
    page.set_content(overview_of(grader, [grader.source("def f(x): return x")]))
    for table in ("#rates", "#students"):
        assert page.locator(f"{table} th :is(em, code)").all_inner_texts() == ["Som", "xs"]


@WIDTHS
def test_formulas_fit_the_screen(bundled, grader_for, write, browser, width):
    own = grader_for(DOUBLE + FORMULAS)
    hinted = grader_for(
        DOUBLE.replace(
            "hint: Denk aan grote getallen.", FORMULAS.replace("\n", "\n    ").replace("description", "hint")
        )
    )
    pages = {
        "bundled": statement_page(bundled.assignment, "nl"),
        "own": statement_page(own.assignment, "nl"),
        "report": bundled.render(bundled.grade(ROOT / "examples/student.py"), "html"),
        "hint": hinted.render(hinted.source("def f(x): return 2"), "html"),
    }
    for name, html in pages.items():
        page = opened(browser, write(f"{name}.html", html), width)
        assert name == "report" or page.locator("mfrac").count() >= 4
        assert cut_off(page) == [], name


@WIDTHS
def test_the_slider_agrees_with_its_figures_after_back(bundled, write, browser, width):
    page = opened(browser, write("opdracht.html", statement_page(bundled.assignment, "nl")), width)
    page.get_by_label("Vijfde fout").fill("6")
    page.goto(write("elders.html", "Elders").as_uri())
    page.go_back()
    assert page.get_by_label("Vijfde fout").input_value() == "6"
    assert page.locator("output").all_inner_texts() == ["6", "2", "8", "2,828"]


def test_text_in_a_formula_stays_text(browser):
    page = browser.new_page()
    page.set_content(markdown(r"$\text{<b>}$"))
    assert page.locator("mtext").all_text_contents() == ["<b>"]
