import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from glob import glob
from pathlib import Path

import pytest
import requests
from helpers import COMMAND, DOUBLE, ROOT, require
from lms_visits import CONFIG

TOKEN = "token-of-this-test"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(requests.ConnectionError):
            if found := condition():
                return found
        time.sleep(0.05)
    pytest.fail("it never happened")


class Service:
    """A real `grader serve`, with the assignment `week`, and its workers."""

    def __init__(self, folder):
        self.folder = folder
        self.url = f"http://localhost:{(port := free_port())}"
        self.options = ["--port", str(port), "--assignments", folder / "assignments"]
        self.environment = os.environ | {"GRADER_TOKEN": TOKEN}
        self.processes = []
        self.eventually = eventually

    def launch(self, command, *options):
        with (self.folder / "log").open("a") as log:
            arguments = [
                COMMAND,
                command,
                "--data",
                self.folder / "data",
                "--config",
                self.folder / "config.yaml",
                *options,
            ]
            self.processes.append(subprocess.Popen(arguments, env=self.environment, stderr=log))
        return self.processes[-1]

    def start(self, *options, config=None):
        if config is not None or not (self.folder / "config.yaml").exists():
            (self.folder / "config.yaml").write_text(config or "")
        self.server = self.launch("serve", *self.options, *options)
        eventually(lambda: self.server.poll() is not None or self.get("/healthz").content)
        assert self.server.poll() is None, self.log
        return self

    def kill(self, process=None):
        (process or self.server).kill()
        (process or self.server).wait()

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def call(self, method, path, headers=(), **options):
        headers = {"Authorization": f"Bearer {TOKEN}", **dict(headers)}
        return requests.request(method, self.url + path, headers=headers, timeout=90, **options)

    def get(self, path, **options):
        return self.call("GET", path, **options)

    def upload(self, source, student="noor", wait=0, assignment="week", headers=(), **fields):
        path = f"/api/assignments/{assignment}/submissions?wait={wait}"
        return self.call(
            "POST", path, headers, files={"file": ("werk.py", source)}, data={"student": student, **fields}
        )

    def result(self, id):
        return eventually(
            lambda: (
                (found := self.get(f"/api/submissions/{id}?wait=5").json()).get("state") == "done" and found
            )
        )["result"]


@pytest.fixture
def service(tmp_path, write):
    write("assignments/week/a.yaml", DOUBLE)
    service = Service(tmp_path)
    yield service
    for process in service.processes:
        service.kill(process)


@pytest.fixture
def lms(service):
    python = ROOT / ".venv/lti/bin/python"
    require(python.exists(), "`make lti-platform`")
    port = free_port()
    service.processes.append(
        subprocess.Popen([python, Path(__file__).with_name("platform_server.py"), str(port), service.url])
    )
    url = f"http://127.0.0.1:{port}"
    service.start("--exercises", ROOT / "exercises", config=CONFIG.format(tool=service.url, lms=url))
    service.eventually(lambda: requests.get(f"{url}/jwks", timeout=60).ok)
    return url


class PostgreSQL:
    def __init__(self, programs, folder):
        self._programs = programs
        self._folder = folder
        self._port = free_port()
        self._user = {"user": 65534, "group": 65534} if os.geteuid() == 0 else {}  # it refuses to run as root
        self.url = f"postgresql://grader@127.0.0.1:{self._port}/postgres"
        if self._user:
            os.chown(folder, 65534, 65534)
        self._run("initdb", "--username=grader", "--auth=trust", "--no-sync", "--encoding=UTF8", "--locale=C")

    def start(self):
        self._run("pg_ctl", "start", "-w", "-l", "log", "-o", f"-p {self._port} -k '' -h 127.0.0.1")

    def crash(self):
        self._run("pg_ctl", "stop", "-w", "--mode=immediate")

    def _run(self, program, *arguments):
        command = [
            os.path.join(self._programs, program),
            "-D",
            os.path.join(self._folder, "cluster"),
            *arguments,
        ]
        subprocess.run(command, check=True, cwd=self._folder, stdout=subprocess.DEVNULL, **self._user)


@pytest.fixture
def postgresql():
    found = require(sorted(glob("/usr/lib/postgresql/*/bin/initdb")) or shutil.which("initdb"), "PostgreSQL")
    with tempfile.TemporaryDirectory() as folder:
        database = PostgreSQL(os.path.dirname(found[-1] if isinstance(found, list) else found), folder)
        database.start()
        yield database
        database.crash()
