"""A back end for a student's own computer: a plain subprocess, on any system, with only a time limit."""

import json
import mmap
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any, NoReturn

from grader.authoring.self_check.plain import from_plain
from grader.runner import wire
from grader.runner.preloading import preload
from grader.runner.runner import Runner
from grader.sandbox.backend import Budget, Contents, Ended, Reason, Reply, RunLimits
from grader.sandbox.folder import Folder

HOST_FLAG = "--host-the-runner"
_PATIENCE = 2  # This clock is the one on the wall, and the computer may be slow.


class LocalBackend:
    """`script` is `controleer.py` itself, and `root` a temporary folder."""

    def __init__(self, script: str, root: str) -> None:
        self._script = script
        self._root = root
        self._folder = Folder(root)

    def start(
        self, limits: RunLimits, packages: tuple[str, ...], contents: Contents, largest_input: int
    ) -> "_Process":
        data = {path: Path(file.source).read_bytes() for path, file in contents.data.items()}
        self._folder.lay_out(contents.files | data, {})
        return _Process(
            [sys.executable, self._script, HOST_FLAG, self._root, *packages], self._root, self._folder
        )


class _Process:
    def __init__(self, command: list[str], root: str, folder: Folder) -> None:
        self.folder = folder.path
        self.is_alive = True
        self.seconds_used = 0.0
        self._progress_file = os.path.join(root, "progress")
        with open(self._progress_file, "wb") as file:
            file.write(bytes(wire.PROGRESS_BYTES))
        environment = os.environ | {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}
        self._child = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
        )

    def ask(self, request: str, arguments: dict[str, Any], reply: type[Reply], budget: Budget) -> Reply:
        with ThreadPoolExecutor(1) as pool:
            line = pool.submit(self._exchange, wire.pack((request, arguments)))
            started = step_began = time.monotonic()
            step = 0
            while not wait([line], timeout=0.05).done:
                now = time.monotonic()
                if step != (step := self._progress()[wire.STEP]):
                    step_began = now
                if (
                    max((now - started) / budget.seconds, (now - step_began) / budget.seconds_a_step)
                    > _PATIENCE
                ):
                    self._child.kill()
                    wait([line])
                    raise self._end("timeout")
        if not line.result():
            raise self._end("died")
        answer: Reply = from_plain(json.loads(line.result()), reply)
        return answer

    def memory_mb(self) -> int:
        return 0

    def close(self) -> None:
        if self.is_alive:
            self.is_alive = False
            self._child.kill()
            self._child.communicate()

    def _exchange(self, request: bytes) -> bytes:
        assert self._child.stdin and self._child.stdout
        try:
            wire.write(self._child.stdin.fileno(), request)
        except OSError:
            return b""
        return bytes(self._child.stdout.readline())

    def _progress(self) -> list[int]:
        with open(self._progress_file, "rb") as file:
            return memoryview(file.read()).cast("q").tolist()

    def _end(self, reason: Reason) -> Ended:
        self.close()
        return Ended(reason, self._progress(), "")


def host_the_runner(root: str, packages: list[str]) -> NoReturn:
    requests, replies = os.dup(0), os.dup(1)
    runner = Runner(packages)
    preload()
    flags = os.O_RDWR | os.O_CREAT | os.O_TRUNC | getattr(os, "O_BINARY", 0)
    for standard in range(3):
        os.dup2(os.open(os.path.join(root, f"stream-{standard}"), flags), standard)
    with open(os.path.join(root, "progress"), "r+b") as file:
        progress = memoryview(mmap.mmap(file.fileno(), 0)).cast("q")
    runner.serve(requests, replies, progress, confined=False)
