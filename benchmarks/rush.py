"""The service with its embedded default: an idle round trip, and the rush before a deadline."""

import json
import os
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPConnection
from statistics import median

import psutil
from classes import make_class
from timing import GRADER, ROOT, Command, peer, side_by_side

CLIENTS = 50


def call(port, path, pupil=None):
    headers, body = {"Authorization": "Bearer bench"}, None
    if pupil:
        headers["Content-Type"] = "multipart/form-data; boundary=BOUNDARY"
        field = "--BOUNDARY\r\nContent-Disposition: form-data; name={}\r\n\r\n{}\r\n".format
        body = (
            field("student", pupil.id) + field("file; filename=a.py", pupil.source) + "--BOUNDARY--"
        ).encode()
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("POST" if pupil else "GET", path, body, headers)
        return json.load(connection.getresponse())


def is_up(port):
    with suppress(ConnectionError):
        return call(port, "/healthz")["healthy"]
    return False


def verify(pupil, answer):
    if {e["id"]: e["status"] == "passed" for e in answer["result"]["exercises"]} != pupil.verdicts:
        raise SystemExit(f"wrong verdict for {pupil.id}")


def measure(folder):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    command = [GRADER, "serve", "--port", str(port), "--data", folder]
    with subprocess.Popen(
        command, env=os.environ | {"GRADER_TOKEN": "bench"}, stderr=subprocess.DEVNULL
    ) as server:
        try:
            while not is_up(port) and server.poll() is None:
                time.sleep(0.1)
            idle(port)
            deadline(port)
            print(f"The server then holds {psutil.Process(server.pid).memory_info().rss >> 20} MB")
        finally:
            server.kill()


def idle(port):
    times = []
    for pupil in make_class(61, seed=1):
        start = time.perf_counter()
        verify(pupil, call(port, "/api/assignments/foutmaten/submissions?wait=30", pupil))
        times.append(time.perf_counter() - start)
    (pedal,) = side_by_side(Command([peer("pedal"), ROOT / "examples/student.py"], status=1), runs=11)
    print(f"Idle round trip: {median(times) * 1000:.0f} ms; Pedal {pedal}: {pedal.wall / median(times):.1f}x")


def deadline(port):
    pupils = list(make_class(1000))
    start = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as clients:
        ids = list(
            clients.map(
                lambda pupil: call(port, "/api/assignments/foutmaten/submissions", pupil)["id"], pupils
            )
        )
    accepted = time.perf_counter() - start
    for pupil, id in zip(pupils, ids, strict=True):
        verify(pupil, call(port, f"/api/submissions/{id}?wait=60"))
    rate = len(pupils) / (time.perf_counter() - start)
    print(f"Rush: 1,000 uploads accepted in {accepted:.1f} s, none lost, {rate:.0f} graded a second")
