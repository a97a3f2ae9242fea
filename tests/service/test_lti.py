import html
import re
import socket
import subprocess
from pathlib import Path
from urllib.parse import urlencode

import pytest
import requests
from helpers import RIGHT, ROOT, require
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

    def upload(self, source, csrf=None):
        csrf = csrf or re.search('name="csrf" value="(.*?)"', self.request("GET", self.home).text)[1]
        return self.request(
            "POST", f"{self.home}submissions", data={"csrf": csrf}, files={"file": ("a.py", source)}
        )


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
