import html
import re
import socket
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from urllib.parse import urlencode

import pytest
import requests
from helpers import DOUBLE, RIGHT, ROOT, require
from playwright.sync_api import expect

CONFIG = """
service:
  url: {tool}
  platforms:
    lms:
      issuer: {lms}
      client_id: client
      deployments: [deployment]
      auth_url: {lms}/auth
      token_url: {lms}/token
      keys_url: {lms}/jwks
"""
expect.set_options(timeout=60_000)


@pytest.fixture
def lms(service):
    python = ROOT / ".venv/lti/bin/python"
    require(python.exists(), "`make lti-platform`")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    service.processes.append(
        subprocess.Popen([python, Path(__file__).with_name("platform_server.py"), str(port), service.url])
    )
    url = f"http://127.0.0.1:{port}"
    service.start("--exercises", ROOT / "exercises", config=CONFIG.format(tool=service.url, lms=url))
    service.eventually(lambda: requests.get(f"{url}/jwks", timeout=60).ok)
    return url


def state(lms, path="state"):
    return requests.get(f"{lms}/{path}", timeout=60).json()


class Visitor:
    """A browser by hand, which can misbehave."""

    def __init__(self, service, lms, **who):
        self._service, self.cookies = service, {}
        frame = requests.get(f"{lms}/course", params=who, timeout=60).text
        login = self.request(
            "GET", html.unescape(re.search('src="(.*?)"', frame)[1]).removeprefix(service.url)
        )
        form = requests.get(login.headers["Location"], timeout=60).text
        self.form = dict(re.findall('name="(.*?)" value="(.*?)"', form))

    def request(self, method, path, **options):
        answer = requests.request(
            method,
            self._service.url + path,
            cookies=self.cookies,
            allow_redirects=False,
            timeout=60,
            **options,
        )
        self.cookies |= dict(answer.cookies)
        return answer

    def launch(self):
        answer = self.request("POST", "/lti/launch", data=self.form)
        self.home = answer.headers.get("Location")
        return answer

    def page(self):
        return self.request("GET", self.home).text

    def fields(self):
        return dict(re.findall('type="hidden" name="(.*?)" value="(.*?)"', self.page()))

    def press(self, action):
        return self.request("POST", self.home + action, data=self.fields())

    def upload(self, source, **fields):
        return self.request(
            "POST", f"{self.home}submissions", data=self.fields() | fields, files={"file": ("a.py", source)}
        )


def launched(service, lms, **who):
    visitor = Visitor(service, lms, **who)
    assert visitor.launch().status_code == 303
    return visitor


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


def test_blocked_cookies_offer_a_new_window(service, lms):
    noor = Visitor(service, lms, user="noor")
    noor.cookies = {}
    link = re.search('href="(.*?)" target="_blank"', noor.launch().text)[1]
    assert noor.home is None
    assert noor.request("GET", html.unescape(link)).headers["Location"].startswith(f"{lms}/auth?")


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
    noor = Visitor(service, lms, user="noor")
    noor.launch()
    state(lms, "down")
    for source in ("def f(x): return 2 * x", "def f(x): return 0"):
        service.result(noor.upload(source).headers["Location"].rpartition("/")[2])
    service.eventually(lambda: state(lms)["turned_away"])
    service.kill()
    state(lms, "up")
    service.start(config=CONFIG.format(tool=service.url, lms=lms) + f"  counts: {counts}")
    assert [score["scoreGiven"] for score in service.eventually(lambda: state(lms)["scores"])] == [grade]


def test_canvas_takes_a_better_grade_and_no_regrade_for_an_attempt(service, lms):
    noor, teacher = launched(service, lms, user="noor"), launched(service, lms, user="a", role="staff")
    for count, source in enumerate(("def f(x): return 0", "def f(x): return 2 * x"), 1):
        noor.upload(source)
        service.eventually(lambda count=count: len(state(lms)["scores"]) == count)
    teacher.press("regrade")
    service.eventually(lambda: len(state(lms)["scores"]) > 2)
    assert state(lms)["canvas"] == {"noor": {"attempts": 2, "score": 10}}


def test_the_teacher_sees_which_grades_are_not_in_the_lms(service, lms):
    teacher = launched(service, lms, user="a", role="staff", no_column=1)
    launched(service, lms, user="noor", no_column=1).upload("def f(x): return 2 * x")
    service.eventually(lambda: "gaf er geen kolom voor" in teacher.page())
    state(lms, "down")
    teacher = launched(service, lms, user="a", role="staff")
    service.eventually(lambda: "versturen is mislukt" in teacher.page())
    state(lms, "up")
    service.eventually(lambda: "niet in de leeromgeving" not in teacher.page())
    assert state(lms)["canvas"]["noor"]["score"] == 10
    launched(service, lms, user="noor", no_column=1).upload("f = abs")
    service.eventually(lambda: "gaf er geen kolom voor" in teacher.page())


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
    assert noor.upload("f = abs").status_code == 303 and "nog 0 pogingen" in noor.page()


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
