"""The pages behind a launch, and connecting an LMS."""

import io
import re
import sqlite3
import zipfile
from contextlib import closing
from urllib.parse import urlencode

import pytest
import requests
from helpers import DOUBLE, cli
from lms_visits import CONFIG, RIGHT, WRONG, change, launched, state
from playwright.sync_api import expect

expect.set_options(timeout=60_000)
# With this check, the answer `abs` is a fault of the exercise, and stays queued.
FAULTY = DOUBLE + "check: |\n  def check(result, x): return result == 2 * x or typo\n"


@pytest.fixture(params=[360, 1280], ids=["phone", "laptop"])
def visit(request, lms, browser):
    """Launches in a window of its own, as an LMS's app does."""
    contexts, complaints = [], []

    def visit(**who):
        size = {"width": request.param, "height": 800}
        contexts.append(browser.new_context(viewport=size, timezone_id="Asia/Tokyo"))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("console", lambda message: "Content Security" in message.text and complaints.append(message))
        frame = requests.get(f"{lms}/course", params=who, timeout=60).text
        page.goto(re.search('src="(.*?)"', frame)[1].replace("&amp;", "&"))
        page.wait_for_url("**/s/*/")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert complaints == []


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def execute(service, statement):
    with closing(sqlite3.connect(service.folder / "data/grader.sqlite")) as database, database:
        database.execute(statement)


def test_a_student_hands_in_several_files_and_a_teacher_sees_every_attempt(service, lms, visit, write):
    launched(service, lms, user="noor").hand_in(WRONG)
    execute(service, "UPDATE submissions SET created = 1700000000")
    page = visit(user="noor")
    expect(page.locator("time")).to_have_text(re.compile("15 nov.* 2023.*07:13"))
    files = [
        write("werk" + "_" * 50 + ".py", "from hulp import TWEE\ndef f(x): return TWEE * x"),
        write("hulp.py", "TWEE = 2"),
    ]
    page.get_by_label("Je Python-bestanden").set_input_files(files)
    page.get_by_role("button", name="Inleveren").click()
    expect(page.get_by_text("Cijfer 10,0")).to_be_visible()
    page.get_by_role("link", name="Terug naar de opdracht").click()
    expect(page.locator("#attempts td:last-child")).to_have_text(["10,0 (telt)", "1,0"])
    assert fits(page)

    page = visit(user="docent", role="staff")
    assert fits(page)
    page.get_by_role("link", name="Alle pogingen").click()
    expect(page.get_by_text("cijfer is aangekomen")).to_be_visible()
    assert fits(page)
    page.get_by_role("link", name="a.py").click()
    expect(page.get_by_text("Cijfer 1,0")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert download.value.path().read_text() == WRONG
    page.get_by_role("link", name="Terug naar het overzicht").click()
    expect(page.get_by_role("button", name="Alles opnieuw nakijken")).to_be_visible()


def test_both_lists_update_by_themselves(service, lms, visit, write):
    write("assignments/week/a.yaml", FAULTY)
    launched(service, lms, user="noor").upload("f = abs")
    student, teacher = visit(user="noor"), visit(user="docent", role="staff")
    expect(student.locator("#attempts")).to_contain_text("wordt nagekeken")
    expect(teacher.get_by_role("status")).to_contain_text("nog 1 inzending")
    student.get_by_label("Je Python-bestanden").set_input_files(write("werk.py", RIGHT))
    write("assignments/week/a.yaml", DOUBLE)
    service.call("POST", "/api/assignments/week/regrade")
    expect(student.locator("#attempts")).to_contain_text("1,0 (telt)")
    expect(student.get_by_label("Je Python-bestanden")).to_have_value(re.compile("werk.py"))
    expect(teacher.get_by_text("1 nagekeken, gemiddeld 1,0")).to_be_visible()


def test_a_failed_delivery_clears_by_itself(service, lms, visit):
    noor, page = launched(service, lms, user="noor"), visit(user="docent", role="staff")
    change(lms, up=False)
    noor.hand_in(RIGHT)
    page.get_by_role("link", name="Alle pogingen").click()
    expect(page.get_by_text("probeert het vanzelf opnieuw")).to_be_visible()
    change(lms, up=True)
    expect(page.get_by_text("cijfer is aangekomen")).to_be_visible()


def test_a_file_that_is_too_large_is_not_sent(visit, write):
    page = visit(user="noor")
    chooser = page.get_by_label("Je Python-bestanden")
    chooser.set_input_files(write("film.zip", "x" * (11 << 20)))
    assert "hoogstens 10 MB" in chooser.evaluate("input => input.validationMessage")
    chooser.set_input_files(write("werk.py", RIGHT))
    assert chooser.evaluate("input => input.validationMessage") == ""


def test_a_student_downloads_the_data_and_the_starter(service, lms, write):
    write("assignments/week/hulp.py", "TWEE = 2")
    write("assignments/week/a.yaml", DOUBLE + "data: [hulp.py]")
    noor = launched(service, lms, user="noor")
    noor.hand_in(RIGHT)
    assert 'href="handout.zip"' in noor.page()
    with zipfile.ZipFile(io.BytesIO(noor.request("GET", f"{noor.home}handout.zip").content)) as handout:
        assert sorted(handout.namelist()) == ["controleer.py", "hulp.py", "opdracht.html", "week.py"]


def test_no_page_is_a_dead_end(service, lms):
    service.kill()
    service.start(config=CONFIG.format(tool=service.url, lms=lms) + "  attempts: 1\n  upload_mb: 1")
    noor = launched(service, lms, user="noor")
    noor.hand_in(RIGHT)
    form = noor.fields()
    for answer in [
        noor.upload(WRONG),
        noor.upload("x" * (2 << 20)),
        noor.press("submissions"),
        noor.request("GET", f"{noor.home}submissions/elders"),
        noor.request("GET", f"{noor.home}attempts"),
    ]:
        assert answer.status_code >= 400 and f'href="{noor.home}"' in answer.text
    for answer in [noor.request("POST", f"{noor.home}sign-out", data=form), noor.request("GET", noor.home)]:
        assert f'href="{lms}"' in answer.text


def test_pages_answer_while_an_edit_builds(service, lms, write):
    noor, teacher = launched(service, lms, user="noor"), launched(service, lms, user="a", role="staff")
    slow = DOUBLE.replace("reference: |\n", "reference: |\n  sum(range(40_000_000))\n")
    write("assignments/week/a.yaml", slow + "title: Nieuw\n")
    assert "wordt klaargezet" in teacher.page() and "Nieuw" not in noor.page()
    service.eventually(lambda: "Nieuw" in noor.page())


def test_an_admin_connects_an_lms_by_pasting_one_address(service, lms, browser):
    service.kill()
    service.start(config=f"service: {{url: '{service.url}'}}")
    settings = ("--data", service.folder / "data", "--config", service.folder / "config.yaml")
    address = cli("connect", "school", *settings).stdout.strip()
    parameters = {"openid_configuration": f"{lms}/openid", "registration_token": "token"}

    def status(url):
        return requests.get(url, params=parameters, timeout=60).status_code

    change(lms, up=False)
    assert status(f"{service.url}/lti/register/guess") == 403 and state(lms)["turned_away"] == 0
    assert status(address) == 400 and "the LMS opens it" in requests.get(address, timeout=60).text.replace(
        "&#39;", "'"
    )
    change(lms, up=True)
    page = browser.new_page()
    page.goto(f"{lms}/admin?{urlencode({'tool': address})}")
    page.frame_locator("iframe").get_by_role("button", name="Sluiten").click()
    expect(page.locator("body")).to_have_text("org.imsglobal.lti.close")
    assert status(address) == 403 and len(state(lms)["registrations"]) == 1

    assert launched(service, lms, user="noor").hand_in(RIGHT)["student"]["id"] == "school:noor"
    service.eventually(lambda: "noor" in state(lms)["canvas"])
    service.kill()
    service.start()
    launched(service, lms, user="bo", deployment="another").hand_in(RIGHT)
    service.eventually(lambda: "bo" in state(lms)["canvas"])
    assert address.rpartition("/")[2] not in service.log
