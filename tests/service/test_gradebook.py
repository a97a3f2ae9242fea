"""What reaches the LMS's gradebook, and what the teacher is told about it."""

import re
import sqlite3
from contextlib import closing

import pytest
from alembic import command
from alembic.config import Config
from helpers import DOUBLE, ROOT
from lms_visits import CONFIG, RIGHT, WRONG, change, launched, state
from sqlalchemy import create_engine


def wait_for_cell(service, lms, user, **cell):
    service.eventually(lambda: state(lms)["canvas"].get(user, {}).items() >= cell.items())


def restart(service, lms, settings):
    service.kill()
    service.start(config=CONFIG.format(tool=service.url, lms=lms) + settings)


@pytest.fixture
def teacher(service, lms):
    return launched(service, lms, user="docent", role="staff")


@pytest.fixture
def noor(service, lms, teacher):
    """Her first attempt, a 1, is in the gradebook."""
    noor = launched(service, lms, user="noor")
    noor.hand_in(WRONG)
    service.eventually(lambda: "cijfer is aangekomen" in teacher.page("attempts"))
    return noor


def test_a_grade_set_by_hand_stays_until_the_teacher_replaces_it(service, lms, teacher, noor):
    change(lms, canvas={"noor": {"attempts": 1, "score": 6.5}})
    noor.hand_in(RIGHT)
    service.eventually(lambda: "al een ander cijfer" in teacher.page())
    teacher.press("send-again")
    service.eventually(lambda: "Leeromgeving: 6,5" in teacher.page("attempts"))
    assert state(lms)["canvas"]["noor"]["score"] == 6.5
    assert noor.press("replace", student="lms:noor").status_code == 403
    teacher.press("replace", student="lms:noor")
    wait_for_cell(service, lms, "noor", attempts=2, score=10)
    service.eventually(lambda: "Niets dat je zelf" in teacher.page())


def test_sending_again_notices_what_changed_in_the_lms(service, lms, teacher, noor):
    change(lms, canvas={})
    teacher.press("send-again")
    wait_for_cell(service, lms, "noor", score=1)
    change(lms, canvas={"noor": {"attempts": 1, "score": 1.01}})
    teacher.press("send-again")
    service.eventually(lambda: "Leeromgeving: 1,01" in teacher.page("attempts"))


def test_a_score_that_the_lms_ignores_is_not_called_delivered(service, lms, teacher, noor):
    change(lms, canvas={"noor": {"attempts": 1, "score": 6.5}}, overridden=["noor"])
    noor.hand_in(RIGHT)
    service.eventually(lambda: "al een ander cijfer" in teacher.page())
    teacher.press("replace", student="lms:noor")
    service.eventually(lambda: "haal in Moodle het vinkje" in teacher.page())
    change(lms, canvas={})
    teacher.press("send-again")
    service.eventually(
        lambda: len(state(lms)["scores"]) == 3 and "haal in Moodle het vinkje" in teacher.page()
    )
    change(lms, overridden=[])
    teacher.press("send-again")
    wait_for_cell(service, lms, "noor", score=10)


def test_where_results_may_not_be_read_a_grade_is_sent_only_once(service, lms, teacher):
    change(lms, shows_results=False)
    launched(service, lms, user="noor").hand_in(RIGHT)
    service.eventually(lambda: "cijfer is aangekomen" in teacher.page("attempts"))
    teacher.press("send-again")
    service.eventually(lambda: "cijfer is aangekomen" in teacher.page("attempts"))
    assert [score["scoreGiven"] for score in state(lms)["scores"]] == [10]


def test_a_score_whose_answer_was_lost_is_one_attempt(service, lms, teacher):
    change(lms, loses_answers=1)
    launched(service, lms, user="noor").hand_in(RIGHT)
    service.eventually(lambda: "cijfer is aangekomen" in teacher.page("attempts"))
    assert len(state(lms)["scores"]) == 2 and state(lms)["canvas"] == {"noor": {"attempts": 1, "score": 10}}


def test_a_refused_grade_rests_until_the_teacher_sends_it_again(service, lms, teacher):
    change(lms, refuses={"noor": 422})
    launched(service, lms, user="noor").hand_in(RIGHT)
    service.eventually(lambda: "geweigerd (HTTP 422)" in teacher.page())
    with closing(sqlite3.connect(service.folder / "data/grader.sqlite")) as database:
        assert database.execute("SELECT due FROM deliveries").fetchall() == [(None,)]
    change(lms, refuses={})
    teacher.press("send-again")
    wait_for_cell(service, lms, "noor", attempts=1, score=10)


def test_grades_follow_a_link_to_its_new_column(service, lms, noor):
    change(lms, canvas={})
    launched(service, lms, user="bo", column="new")
    service.eventually(
        lambda: (state(lms)["scores"][-1]["column"], state(lms)["scores"][-1]["userId"]) == ("new", "noor")
    )


def test_an_upload_from_an_old_tab_goes_to_the_new_column(service, lms, noor):
    change(lms, canvas={})
    launched(service, lms, user="docent", role="staff", column="new")
    noor.hand_in(RIGHT)
    wait_for_cell(service, lms, "noor", score=10)
    assert state(lms)["scores"][-1]["column"] == "new"


def test_the_gradebook_follows_the_assignment_that_a_link_leads_to(service, lms, noor, write):
    write("assignments/twee/a.yaml", DOUBLE)
    launched(service, lms, user="noor", assignment="twee").hand_in(RIGHT)
    wait_for_cell(service, lms, "noor", score=10)
    service.call("POST", "/api/assignments/week/regrade")
    noor.hand_in("f = abs")
    launched(service, lms, user="bo", assignment="twee").hand_in(RIGHT)
    wait_for_cell(service, lms, "bo", score=10)
    assert state(lms)["canvas"]["noor"]["score"] == 10
    launched(service, lms, user="bo")
    wait_for_cell(service, lms, "noor", score=1)


def test_a_teacher_reads_which_assignments_there_are(service, lms):
    assert "there are: " in launched(service, lms, user="a", role="staff", assignment="weg").page()
    assert "there are: " not in launched(service, lms, user="noor", assignment="weg").page()


def test_trial_uploads_are_not_a_student_s(service, lms):
    restart(service, lms, "  attempts: 1")
    change(lms, refuses={"docent": 400})
    teacher = launched(service, lms, user="docent", role="staff")
    assert [teacher.hand_in(RIGHT)["grade"] for _ in range(2)] == [10, 10]
    launched(service, lms, user="proef", test_student=1).hand_in(RIGHT)
    launched(service, lms, user="docent").hand_in(RIGHT)  # after switching roles
    launched(service, lms, user="noor").hand_in(WRONG)
    service.eventually(lambda: "noor" in state(lms)["canvas"])
    assert [score["userId"] for score in state(lms)["scores"]] == ["noor"]
    assert len(teacher.page("grades.csv").splitlines()) == 2 and "Niets dat je zelf" in teacher.page()
    assert teacher.page("attempts").partition('id="trials"')[2].count("a.py") == 4


def test_a_former_assistant_is_a_student_once_the_gradebook_says_so(service, lms, teacher):
    launched(service, lms, user="noor", role="staff")
    launched(service, lms, user="noor").hand_in(RIGHT)
    service.eventually(lambda: "lms:noor" in teacher.page("grades.csv"))


def test_a_regrade_shows_what_it_changed(service, lms, teacher, noor, write):
    launched(service, lms, user="bo").hand_in("f = abs")
    write("assignments/week/a.yaml", DOUBLE.replace("2 * x", "0 * x"))
    service.eventually(lambda: "met andere tests" in teacher.page("grades.csv"))
    teacher.press("regrade")
    wait_for_cell(service, lms, "noor", attempts=1, score=10)
    service.eventually(lambda: "data-follow=" not in teacher.page("progress"))
    changes = re.search(r'(?s)id="changes".*?</table>', teacher.page())[0]
    assert re.findall("<td>(.*?)</td>", changes) == ["Noor", "1,0", "10,0"]
    assert "met andere tests" not in teacher.page() and "geen cijfer veranderd" not in teacher.page()
    teacher.press("regrade")
    service.eventually(lambda: "geen cijfer veranderd" in teacher.page())


def test_a_link_keeps_its_scale_and_counts_until_it_is_regraded(service, lms, teacher, noor):
    def grades():
        return [line.split(";")[2] for line in teacher.page("grades.csv").splitlines()[1:]]

    restart(service, lms, "  counts: last\ngrade: {scale: flemish}")
    assert noor.hand_in(RIGHT)["grade"] == 10 and noor.hand_in("f = abs")["grade"] == 1
    wait_for_cell(service, lms, "noor", score=10)
    assert grades() == ["10"] and "hoogste cijfer" in noor.page() and "houdt de oude" in teacher.page()
    teacher.press("regrade")
    wait_for_cell(service, lms, "noor", score=0)
    assert grades() == ["0"] and "laatste poging" in noor.page() and "houdt de oude" not in teacher.page()
    assert state(lms)["scores"][-1]["scoreMaximum"] == 20
    assert "<td>Noor</td><td>10,0</td><td>0,0</td>" in teacher.page()


def test_the_teacher_sees_who_handed_in_nothing(service, lms, teacher, noor):
    assert "geen deelnemerslijst" in teacher.page()
    membership = "http://purl.imsglobal.org/vocab/lis/v2/membership#"
    members = [
        {"user_id": "noor", "name": "Noor", "roles": ["Learner"]},
        {"user_id": "bo", "name": "=Bo <b>", "roles": [f"{membership}Learner"], "status": "Active"},
        {"user_id": 7, "roles": ["Learner"]},
        {"user_id": "weg", "name": "Weg", "roles": ["Learner"], "status": "Inactive"},
        {"user_id": "ouder", "name": "Ouder", "roles": [f"{membership}Mentor"]},
        {"user_id": "collega", "name": "Collega", "roles": [f"{membership}Instructor"]},
    ]
    change(lms, members=members)
    teacher = launched(service, lms, user="docent", role="staff")
    service.eventually(lambda: "niets ingeleverd" in teacher.page())
    assert re.findall("<td>([^<]*)</td><td class=.number.>geen", teacher.page()) == ["7", "=Bo &lt;b&gt;"]
    assert "lms:bo;'=Bo <b>;;;;niets ingeleverd" in teacher.page("grades.csv")


def go_back_to_revision_0001(service):
    service.kill()
    data = service.folder / "data"
    (data / "old").mkdir()
    for path in data.glob("grader.sqlite*"):
        path.rename(data / "old" / path.name)
    engine, config = create_engine(f"sqlite:///{data}/grader.sqlite"), Config()
    config.set_main_option("script_location", str(ROOT / "grader/service/migrations"))
    with engine.begin() as config.attributes["connection"]:
        command.upgrade(config, "0001")
    engine.dispose()
    with closing(sqlite3.connect(data / "grader.sqlite")) as database, database:
        database.execute("ATTACH ? AS newer", [str(data / "old/grader.sqlite")])
        for table in ("submissions", "deliveries", "tickets"):
            columns = ", ".join(column[1] for column in database.execute(f"PRAGMA main.table_info({table})"))
            database.execute(f"INSERT INTO main.{table} SELECT {columns} FROM newer.{table}")


def test_changing_the_settings_with_the_upgrade_leaves_nothing_at_odds(service, lms, teacher, noor):
    noor.hand_in(RIGHT)
    noor.hand_in("f = abs")
    wait_for_cell(service, lms, "noor", score=10)
    service.eventually(lambda: "cijfer is aangekomen" in teacher.page("attempts"))
    go_back_to_revision_0001(service)
    service.start(config=CONFIG.format(tool=service.url, lms=lms) + "  counts: last\ngrade: {scale: flemish}")
    wait_for_cell(service, lms, "noor", score=1)
    assert "lms:noor;Noor;1;" in teacher.page("grades.csv") and "houdt de oude" in teacher.page()


def test_a_grade_sent_before_the_upgrade_is_not_taken_for_a_teacher_s(service, lms, teacher, noor):
    go_back_to_revision_0001(service)
    service.start()
    assert "cijfer is aangekomen" in teacher.page("attempts")
    launched(service, lms, user="noor").hand_in(RIGHT)
    wait_for_cell(service, lms, "noor", attempts=2, score=10)
