import html
import re
import sqlite3
from contextlib import closing
from urllib.parse import urlencode

import pytest
import requests
from helpers import DOUBLE, RIGHT, ROOT
from lms_visits import CONFIG, Visitor, change, launched, state
from playwright.sync_api import expect

expect.set_options(timeout=60_000)


def test_link_launch_upload_feedback_and_grade_in_a_browser(service, lms, browser, write):
    def visit(**who):
        page = browser.new_context().new_page()
        page.on(
            "console",
            lambda message: "Content Security Policy" in message.text and violations.append(message.text),
        )
        page.goto(f"{lms}/course?{urlencode(who)}")
        return page.frame_locator("iframe")

    def hand_in(path):
        student.get_by_label("Je Python-bestand").set_input_files(path)
        student.get_by_role("button", name="Inleveren").click()

    violations = []
    teacher = visit(user="docent", role="staff", choose=1)
    teacher.get_by_role("button", name="Foutmaten").click()
    teacher.get_by_role("button", name="Voeg deze opdracht toe").click()
    expect(teacher.get_by_text("Linked")).to_be_visible()
    assert state(lms)["links"][0]["lineItem"]["scoreMaximum"] == 10

    student = visit(user="noor")
    student.get_by_label("Vijfde fout").fill("6")
    expect(student.locator("#mse")).to_have_text("8")
    hand_in(ROOT / "examples/student.py")
    expect(student.get_by_text("Je maakt van een negatieve R² een 0")).to_be_visible()
    (score,) = service.eventually(lambda: state(lms)["scores"])
    assert (
        score.items()
        >= {"userId": "noor", "scoreGiven": 7.3, "scoreMaximum": 10, "gradingProgress": "FullyGraded"}.items()
    )

    student.get_by_role("link", name="Terug naar de opdracht").click()
    hand_in(write("beter.py", RIGHT))
    student.get_by_role("link", name="Terug naar de opdracht").click()
    expect(student.locator("#attempts a")).to_have_text(["beter.py", "student.py"])
    service.eventually(lambda: state(lms)["scores"][-1]["scoreGiven"] == 10)

    teacher = visit(user="docent", role="staff")
    teacher.get_by_role("button", name="Cijfer").click()
    teacher.get_by_role("link", name="Noor").click()
    expect(teacher.get_by_text("Cijfer 10,0")).to_be_visible()
    assert violations == []


def test_forged_expired_and_replayed_launches_fail(service, lms):
    for flaw in ("forged", "expired", "deployment"):
        assert Visitor(service, lms, user="noor", **{flaw: "x"}).launch().status_code == 403
    noor, bo = (Visitor(service, lms, user=user) for user in ("noor", "bo"))
    cookies = dict(noor.cookies)
    assert noor.launch().status_code == 303
    noor.cookies = cookies
    assert noor.launch().status_code == 403
    bo.form["id_token"] = noor.form["id_token"]
    assert bo.launch().status_code == 403
    assert requests.get(f"{service.url}/lti/login?iss=stranger&login_hint=x", timeout=60).status_code == 403
    assert noor.form["id_token"] not in service.log


def test_blocked_cookies_offer_a_new_window_while_the_hint_is_unused(service, lms):
    noor = Visitor(service, lms, blocks_cookies=True, user="noor")
    link = re.search('href="(.*?)" target="_blank"', noor.login.text)[1]
    noor.blocks_cookies = False
    noor.log_in(html.unescape(link))
    assert noor.launch().status_code == 303 and "Inleveren" in noor.page()


def test_a_launch_needs_the_browser_that_began_the_login(service, lms):
    noor = Visitor(service, lms, user="noor")
    noor.cookies = {}
    assert noor.launch().status_code == 403


def test_each_sees_only_their_own(service, lms):
    people = [
        {"user": "noor"},
        {"user": "bo"},
        {"user": "a", "role": "staff"},
        {"user": "b", "role": "staff", "course": "x"},
    ]
    visitors = noor, bo, teacher, other_teacher = [Visitor(service, lms, **who) for who in people]
    assert [visitor.launch().status_code for visitor in visitors] == [303] * 4
    assert noor.upload("", csrf="guess").status_code == 403
    report = noor.upload("def f(x): return 2 * x").headers["Location"].removeprefix(noor.home)
    service.eventually(lambda: "Cijfer" in noor.request("GET", noor.home + report).text)
    assert [v.request("GET", v.home + report).status_code for v in visitors] == [200, 404, 200, 404]
    assert bo.request("GET", noor.home).status_code == 403
    assert noor.request("GET", f"{noor.home}grades.csv").status_code == 403
    assert ["lms:noor" in v.request("GET", f"{v.home}grades.csv").text for v in (teacher, other_teacher)] == [
        True,
        False,
    ]


@pytest.mark.parametrize(("counts", "grade"), [("best", 10), ("last", 1)])
def test_an_lms_that_was_down_gets_the_attempt_that_counts(service, lms, counts, grade):
    service.kill()
    service.start(config=CONFIG.format(tool=service.url, lms=lms) + f"  counts: {counts}")
    noor = Visitor(service, lms, user="noor")
    noor.launch()
    change(lms, up=False)
    for source in ("def f(x): return 2 * x", "def f(x): return 0"):
        service.result(noor.upload(source).headers["Location"].rpartition("/")[2])
    service.eventually(lambda: state(lms)["turned_away"])
    service.kill()
    change(lms, up=True)
    service.start()
    assert [score["scoreGiven"] for score in service.eventually(lambda: state(lms)["scores"])] == [grade]


def test_canvas_takes_a_better_grade_and_no_regrade_for_an_attempt(service, lms, write):
    noor, teacher = launched(service, lms, user="noor"), launched(service, lms, user="a", role="staff")
    for count, source in enumerate(("def f(x): return 0", "def f(x): return 2 * x"), 1):
        noor.upload(source)
        service.eventually(lambda count=count: len(state(lms)["scores"]) == count)
    write("assignments/week/a.yaml", DOUBLE.replace("2 * x", "3 * x"))
    teacher.press("regrade")
    service.eventually(lambda: len(state(lms)["scores"]) > 2)
    assert state(lms)["canvas"] == {"noor": {"attempts": 2, "score": 1}}


def test_the_teacher_sees_which_grades_are_not_in_the_lms(service, lms):
    teacher = launched(service, lms, user="a", role="staff", no_column=1)
    launched(service, lms, user="noor", no_column=1).upload("def f(x): return 2 * x")
    service.eventually(lambda: "gaf er geen kolom voor" in teacher.page())
    change(lms, up=False)
    teacher = launched(service, lms, user="a", role="staff")
    service.eventually(lambda: "verzending naar de leeromgeving is mislukt" in teacher.page())
    change(lms, up=True)
    service.eventually(lambda: "mislukt" not in teacher.page())
    assert state(lms)["canvas"]["noor"]["score"] == 10


def test_the_teacher_sees_who_is_still_being_graded(service, lms, write):
    write(
        "assignments/week/a.yaml",
        DOUBLE + "check: |\n  def check(result, x): return result == 2 * x or typo\n",
    )
    launched(service, lms, user="noor").upload("f = abs")
    page = launched(service, lms, user="a", role="staff").page()
    assert "nog 1 inzending nagekeken" in page and re.search("Noor.*wordt nog nagekeken", page)


def test_a_broken_edit_is_shown_and_stops_a_regrade(service, lms, write):
    teacher = launched(service, lms, user="a", role="staff")
    id = launched(service, lms, user="noor").upload("f = abs").headers["Location"].rpartition("/")[2]
    service.result(id)
    write("assignments/week/a.yaml", "tets: <kapot>")
    teacher.press("regrade")
    assert "a.yaml:1: unknown key" in teacher.page()
    with closing(sqlite3.connect(service.folder / "data/grader.sqlite")) as database:
        assert database.execute("SELECT generation FROM submissions").fetchall() == [(0,)]
    write("assignments/week/a.yaml", DOUBLE)
    assert "unknown key" not in teacher.page()


def test_a_double_click_and_a_pdf_cost_no_attempt(service, lms):
    service.kill()
    service.start(config=CONFIG.format(tool=service.url, lms=lms) + "  attempts: 3")
    noor = launched(service, lms, user="noor")
    assert len({noor.upload("f = abs").headers["Location"] for _ in range(2)}) == 1
    answer = noor.upload("%PDF-1.7")
    assert answer.status_code == 422 and "is een PDF" in answer.text and "nog 2 pogingen" in noor.page()
    assert noor.upload("f = int").status_code == 303 and "nog 1 poging." in noor.page()
    assert noor.upload("f = abs").status_code == 303 and "geen pogingen meer" in noor.page()


def test_a_shared_browser_keeps_nothing_of_the_last_person(service, lms, browser):
    page = browser.new_context().new_page()

    def visit(**who):
        page.goto(f"{lms}/course?{urlencode(who)}")
        expect(page.frame_locator("iframe").get_by_role("button", name="Afmelden")).to_be_visible()
        return page.frames[1].url

    def status(url):
        return page.frames[1].goto(url).status

    first, second = visit(user="docent", role="staff"), visit(user="docent", role="staff")
    assert (status(first), status(second)) == (200, 200)
    own = visit(user="noor")
    assert (status(first), status(second), status(own)) == (403, 403, 200)
    page.frame_locator("iframe").get_by_role("button", name="Afmelden").click()
    expect(page.frame_locator("iframe").get_by_text("Je bent afgemeld")).to_be_visible()
    assert status(own) == 403


def test_a_first_delivery_after_a_regrade_is_an_attempt(service, lms):
    teacher = launched(service, lms, user="a", role="staff", no_column=1)
    launched(service, lms, user="noor", no_column=1).upload("def f(x): return 2 * x")
    teacher.press("regrade")
    launched(service, lms, user="noor")
    assert service.eventually(lambda: state(lms)["canvas"]) == {"noor": {"attempts": 1, "score": 10}}
