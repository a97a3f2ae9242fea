import base64
import hmac
import io
import json
import re
import shutil
import sqlite3
import threading
import zipfile
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import jsonschema
import msgspec
import psutil
import psycopg
import pytest
import requests
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from helpers import DOUBLE, ROOT, cli
from procrastinate.schema import SchemaManager

from grader.errors import InputError
from grader.service.database import Database
from grader.service.tables import metadata

RIGHT = "def f(x): return 2 * x  # canary"
SLOW = "import time; time.sleep(0.15)\n" + RIGHT


@pytest.fixture
def receiver():
    """A callback's address, which is down while `up` is not set."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            (server.received if server.up else server.refused).append(
                (self.headers["X-Grader-Signature"], body)
            )
            self.send_response(204 if server.up else 503)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.up, server.received, server.refused = True, [], []
        server.url = f"http://127.0.0.1:{server.server_port}/hook"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_upload_result_and_reports(service):
    service.start()
    accepted = service.upload("def f(x): return 3")
    id = accepted.json()["id"]
    assert (accepted.status_code, accepted.json()) == (202, {"id": id, "state": "queued"})
    assert service.result(id)["exercises"][0]["counterexample"]["call"] == "f(1)"
    assert service.get(f"/api/submissions/{id}/report").text.startswith("<!doctype html>")
    assert "- Aanroep: `f(1)`" in service.get(f"/api/submissions/{id}/report?format=markdown").text
    waited = service.upload(RIGHT, wait=60)
    assert (waited.status_code, waited.json()["state"], waited.json()["result"]["grade"]) == (200, "done", 10)
    assert "noor;noor;10;1;1" in service.get("/api/assignments/week/grades.csv").text
    description = service.get("/api/openapi.json").json()
    jsonschema.validate(
        waited.json(),
        description["components"]["responses"]["Submission"]["content"]["application/json"]["schema"],
    )
    assert "canary" not in service.log and "token-of" not in service.log


def test_it_is_closed_by_default(service):
    del service.environment["GRADER_TOKEN"]
    service.start()
    token = (service.folder / "data/token").read_text().strip()
    assert (service.folder / "data/token").stat().st_mode & 0o077 == 0 and token not in service.log
    assert {c.laddr.ip for c in psutil.Process(service.server.pid).net_connections()} == {"127.0.0.1"}
    paths = service.get("/api/openapi.json", headers={"Authorization": f"Bearer {token}"}).json()["paths"]
    for path, methods in paths.items():
        for header in ("", "Bearer ", "Bearer é", f"Basic {token}"):
            answer = service.call(*methods, re.sub("{.*}", "week", path), {"Authorization": header})
            assert answer.status_code == (200 if path == "/healthz" else 401)
    assert requests.get(f"{service.url}/s/guess/", timeout=9).status_code == 403


def test_bad_requests_and_limits(service):
    service.start(config="service: {upload_mb: 1, attempts_per_hour: 2}")
    key = {"Idempotency-Key": "k"}
    assert len({service.upload(RIGHT, headers=key).json()["id"] for _ in range(4)}) == 1
    answers = [
        service.upload("other", headers=key),
        service.upload(RIGHT, assignment="nergens"),
        service.upload(RIGHT, student=""),
        service.upload(RIGHT, student="a\0"),
        service.upload(RIGHT, wait="nan"),
        service.upload(RIGHT, callback="http://127.0.0.1:9/unlisted"),
        service.call("POST", "/api/assignments/week/submissions", data={"student": "a"}),
        service.get("/api/submissions/%00"),
        service.upload(bytes(2 << 20)),
        service.upload(RIGHT),
        service.upload(RIGHT),
    ]
    assert [answer.status_code for answer in answers] == [
        422,
        404,
        400,
        400,
        400,
        400,
        400,
        404,
        413,
        202,
        429,
    ]
    assert "hoogstens 1 MB" in answers[8].json()["error"] and "afgelopen uur" in answers[10].json()["error"]


def test_edits_take_effect_and_a_broken_one_does_not(service, write):
    first = service.start().upload("def f(x): return 3 * x", wait=60).json()
    write("assignments/week/a.yaml", DOUBLE.replace("2 * x", "3 * x"))
    assert (first["result"]["grade"], service.upload(RIGHT, wait=60).json()["result"]["grade"]) == (1, 1)
    write("assignments/week/a.yaml", "tets: kapot")
    service.kill()
    assert service.start().get("/healthz").ok
    answer = service.call("POST", "/api/assignments/week/regrade").json()
    assert answer["queued"] == 2 and "unknown key" in answer["error"]
    assert service.result(first["id"])["grade"] == 10
    assert "assignments/week/a.yaml:1: unknown key" in service.get("/api/assignments").json()["errors"][0]
    write("assignments/nieuw/a.yaml", DOUBLE)
    assert service.upload(RIGHT, assignment="nieuw", wait=60).json()["result"]["grade"] == 10


def test_data_files_are_published_with_their_assignment(service, write):
    def grade():
        return service.upload("n = 7", wait=60).json()["result"]["grade"]

    exercise = "signature: n\ndata: [data/diep/n.txt]\nreference: n = int(open('data/diep/n.txt').read())\ntests: [{name: N}]"
    service.environment["XDG_CACHE_HOME"] = str(service.folder / "cache")
    write("assignments/week/data/diep/ander.txt", "")
    service.start()
    write("assignments/week/a.yaml", exercise)
    assert "no file `data/diep" in service.get("/api/assignments").json()["errors"][0]
    write("assignments/week/data/diep/n.txt", "7")
    assert grade() == 10
    write("assignments/week/data/diep/n.txt", "8")
    service.get("/api/assignments")
    shutil.rmtree(service.folder / "cache")
    assert grade() == 1
    service.kill()
    shutil.rmtree(service.folder / "assignments/week/data")
    assert service.start().upload("n = 8", wait=60).json()["result"]["grade"] == 10


def test_a_stored_version_that_no_longer_builds_takes_no_other_down(service, write):
    write("assignments/oud/a.yaml", DOUBLE)
    service.start().kill()
    write("assignments/oud/a.yaml", "tets: kapot")
    with closing(sqlite3.connect(service.folder / "data/grader.sqlite")) as database, database:
        broken = msgspec.msgpack.encode({"a.yaml": b"tets: kapot"})
        database.execute("UPDATE assignments SET files = ? WHERE name = 'oud'", [broken])
    assert service.start().upload(RIGHT, wait=60).json()["result"]["grade"] == 10


def test_hanging_uploads_starve_nobody(service):
    service.start("--workers", "2")
    hanging = [service.upload("def f(x):\n    while True: pass", "bo").json()["id"] for _ in range(12)]
    assert service.upload(RIGHT, wait=60).json()["result"]["grade"] == 10
    assert service.get(f"/api/submissions/{hanging[5]}").json()["state"] == "queued"


def test_a_fault_gives_no_result_and_sends_nothing(service, receiver, write):
    check = "check: |\n  def check(result, x): return result == 2 * x or typo\n"
    write("assignments/week/a.yaml", DOUBLE + check)
    id = (
        service.start(config=f"service: {{callbacks: ['{receiver.url}']}}")
        .upload("f = abs", callback=receiver.url)
        .json()["id"]
    )
    service.eventually(lambda: f"no grade for {id}" in service.log)
    assert service.get(f"/api/submissions/{id}").json()["result"] is None and not receiver.received


def test_a_killed_server_loses_nothing_and_callbacks_arrive_signed(service, receiver):
    receiver.up = False
    service.environment["GRADER_CALLBACK_SECRET"] = "secret"
    service.start("--workers", "1", config=f"service: {{callbacks: ['{receiver.url}']}}")
    ids = [service.upload(SLOW, f"s{n}", callback=receiver.url).json()["id"] for n in range(20)]
    service.eventually(lambda: receiver.refused)
    assert service.get(f"/api/submissions/{ids[-1]}").json()["state"] == "queued"
    service.eventually(lambda: service.get(f"/api/submissions/{ids[0]}").json()["delivery"] == "failing")
    service.kill()
    service.start()
    assert [service.result(id)["grade"] for id in ids] == [10] * 20
    receiver.up = True
    service.eventually(lambda: len(receiver.received) >= 20)
    assert sorted(json.loads(body)["id"] for _, body in receiver.received) == sorted(ids)
    signature, body = receiver.received[0]
    time, digest = re.fullmatch(r"t=(\d+),v1=(\w+)", signature).groups()
    assert digest == hmac.new(b"secret", f"{time}.".encode() + body, "sha256").hexdigest()


def test_killing_worker_server_and_broker_loses_nothing_and_doubles_nothing(postgresql, service, receiver):
    service.environment["GRADER_DATABASE_URL"] = postgresql.url
    service.start("--queue", config=f"service: {{callbacks: ['{receiver.url}']}}")
    assert service.get("/healthz").status_code == 503
    ids = [service.upload(SLOW, f"s{n % 20}", callback=receiver.url).json()["id"] for n in range(60)]

    def states():
        return [service.get(f"/api/submissions/{id}").json().get("state") for id in ids]

    worker = service.launch("worker", "--workers", "2")
    service.result(ids[1])
    service.kill(worker)
    assert {"done", "queued"} <= set(states())
    service.kill()
    service.start("--queue").launch("worker", "--workers", "2")
    service.result(ids[15])
    service.eventually(lambda: len(receiver.received) >= 10)
    postgresql.crash()
    assert service.upload(RIGHT).status_code == 503
    postgresql.start()
    assert [service.result(id)["grade"] for id in ids] == [10] * 60
    service.eventually(lambda: {json.loads(body)["id"] for _, body in receiver.received} == set(ids))
    database = Database(postgresql.url, service.folder)
    versions = database.read(metadata.tables["deliveries"].select())
    database.engine.dispose()
    assert [row.version for row in versions] == [
        0
    ] * 60  # a second result would have scheduled a second delivery
    service.eventually(lambda: service.get("/healthz").ok)
    assert "canary" not in service.log


def test_an_upload_goes_before_a_regrade_in_the_queue(postgresql, service):
    service.environment["GRADER_DATABASE_URL"] = postgresql.url
    worker = service.start("--queue").launch("worker")
    ids = [service.upload(RIGHT, f"s{n}").json()["id"] for n in range(8)]
    for id in ids:
        service.result(id)
    service.kill(worker)
    service.call("POST", "/api/assignments/week/regrade")
    new = service.upload(RIGHT, "laatkomer").json()["id"]
    with psycopg.connect(postgresql.url) as connection:
        query = "SELECT args FROM procrastinate_fetch_job_v2(NULL, NULL)"
        assert connection.execute(query).fetchone() == ({"id": new},)


def test_the_queue_s_own_migrations_run(postgresql, service):
    database = Database(postgresql.url, service.folder)
    for migration in sorted(Path(SchemaManager.get_migrations_path()).glob("0[0-2].*.sql")):
        with database.write() as connection:
            connection.exec_driver_sql(migration.read_text().replace("%", "%%"))
            connection.execute(metadata.tables["queue_migrations"].insert(), {"name": migration.name})
    database.engine.dispose()
    service.environment["GRADER_DATABASE_URL"] = postgresql.url
    service.start("--queue").launch("worker")
    assert service.result(service.upload(RIGHT).json()["id"])["grade"] == 10
    service.kill()
    with psycopg.connect(postgresql.url) as connection:  # as database revision 0001 left it
        connection.execute("DELETE FROM queue_migrations")
    assert service.result(service.start("--queue").upload(RIGHT).json()["id"])["grade"] == 10


def test_it_is_unhealthy_without_room_for_an_upload(service):
    free_mb = shutil.disk_usage(service.folder).free >> 20
    assert service.start(config=f"service: {{upload_mb: {free_mb}}}").get("/healthz").status_code == 503
    service.kill()
    assert service.start(config="").get("/healthz").status_code == 200


def test_the_csv_has_one_scale_and_one_version(service, write):
    def rows():
        return service.get("/api/assignments/week/grades.csv").text.splitlines()[1:]

    service.start().upload(RIGHT, wait=60)
    service.upload(RIGHT, "bo", wait=60)
    service.kill()
    service.start(config="grade: {scale: percent}").upload("f = abs", wait=60)
    assert [row.split(";")[:3] for row in rows()] == [["bo", "bo", "100"], ["noor", "noor", "100"]]
    # This check fails on the answer `abs`, so that Noor's regrade cannot end.
    write(
        "assignments/week/a.yaml",
        DOUBLE + "check: |\n  def check(result, x): return result == 2 * x or typo\n",
    )
    service.call("POST", "/api/assignments/week/regrade")
    service.eventually(lambda: rows() == ["bo;bo;100;1;1;", "noor;noor;;;;wordt nog nagekeken"])


def test_export_and_erase(service):
    service.start()
    id, other = (service.upload(RIGHT + name, name, wait=60).json()["id"] for name in ("noor", "bo"))
    data = ("--data", service.folder / "data")
    (exported,) = json.loads(cli("student", "export", "noor", *data).stdout)["submissions"]
    assert (base64.b64decode(exported["content"]).decode(), exported["result"]["grade"]) == (
        RIGHT + "noor",
        10,
    )
    assert "Erased 1" in cli("student", "erase", "noor", *data).stdout
    assert [service.get(f"/api/submissions/{each}").status_code for each in (id, other)] == [404, 200]
    assert not any(b"noor" in path.read_bytes() for path in (service.folder / "data").glob("grader.sqlite*"))


def test_the_migrations_give_the_current_tables(tmp_path):
    database = Database(None, tmp_path)
    with database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
    database.engine.dispose()


def test_a_database_of_the_first_format_opens_whole(service):
    (service.folder / "data").mkdir()
    with closing(sqlite3.connect(service.folder / "data/grader.sqlite")) as database:
        database.executescript((ROOT / "tests/data/database-0001.sql").read_text("utf-8"))
        done, waiting = (id for (id,) in database.execute("SELECT id FROM submissions ORDER BY state"))
    service.start()
    assert "f(1)" in service.get(f"/api/submissions/{done}/report").text
    assert [service.result(id)["grade"] for id in (done, waiting)] == [1, 10]


def test_several_files_are_one_upload(service):
    def upload(*files, **options):
        path, sent = "/api/assignments/week/submissions?wait=60", [("file", file) for file in files]
        return service.call("POST", path, files=sent, data={"student": "noor"}, **options)

    service.start()
    files = [("werk.py", "from hulp import TWEE\ndef f(x): return TWEE * x"), ("hulp.py", "TWEE = 2")]
    first, again = (upload(*order, headers={"Idempotency-Key": "k"}).json() for order in (files, files[::-1]))
    assert first["id"] == again["id"] and first["result"]["grade"] == 10
    assert "dezelfde naam" in upload(("a/werk.py", RIGHT), ("b/werk.py", "")).json()["error"]


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def test_what_cannot_be_graded_is_turned_away_and_costs_nothing(service):
    service.start(config="service: {attempts: 1}")

    def upload(name, content):
        path = "/api/assignments/week/submissions?wait=60"
        return service.call("POST", path, files={"file": (name, content)}, data={"student": "noor"})

    for name, content, reason in [
        ("werk.pdf", "%PDF-1.7", "is een PDF"),
        ("werk.html", "<!DOCTYPE html><p>def f(x)", "geen Python-tekst"),
        (
            "excuus.txt",
            "Beste docent (of assistent),\nIk was ziek. Groet, student(e) Kim",
            "geen Python-tekst",
        ),
        ("werk.py", "", "is leeg"),
        ("werk.zip", zipped({"verslag.pdf": "%PDF-1.7"}), "is een PDF"),
        ("werk.zip", zipped({"foto.png": ""}), "geen Python-bestand"),
        ("werk.zip", zipped({}), "geen Python-bestand"),
        ("werk.zip", zipped({f"{n}.py": RIGHT for n in range(201)}), "te veel"),
        ("werk.zip", zipped({"a.py": RIGHT})[:-9], "uit te pakken"),
    ]:
        answer = upload(name, content)
        assert answer.status_code == 422 and reason in answer.json()["error"]
    assert upload("werk.zip", zipped({"__init__.py": "", "a.py": RIGHT})).json()["result"]["grade"] == 10


def test_an_old_sqlite_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(InputError, match=r"older than 3\.35"):
        Database(None, tmp_path)
