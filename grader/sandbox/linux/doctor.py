"""Tries each protection on a canary file or on this process, in ways that are harmless if it fails."""

import os
import tempfile
from pathlib import Path

from grader.config import Limits
from grader.outcome.model import Call
from grader.sandbox.backend import RunLimits
from grader.sandbox.job import Job, Setting, Stopped
from grader.sandbox.linux.sandbox import Sandbox
from grader.sandbox.solution import Solution

_LIMITS = RunLimits.of(Limits(memory_mb=32, scratch_mb=1, threads=4))
_PRELUDE = "import _thread, os, resource, select, socket"
# Each must be refused.
_ATTEMPTS = {
    "files cannot be read": "open(canary).read()",
    "folders cannot be listed": "os.listdir(os.path.dirname(canary))",
    "files cannot be created": "open(canary + '.new', 'w')",
    "files cannot be changed": "open(canary, 'a')",
    "files cannot be truncated": "os.open(canary, os.O_RDONLY | os.O_TRUNC)",
    "modes cannot be changed": "os.chmod(canary, 0o600)",
    "times cannot be changed": "os.utime(canary)",
    "files cannot be deleted": "os.unlink(canary)",
    "folders cannot be created": "os.mkdir(canary + '.folder')",
    "other processes cannot be seen": "open(f'/proc/{parent}/cmdline')",
    "other processes cannot be signalled": "os.kill(parent, 0)",
    "other processes cannot be limited": "resource.prlimit(parent, resource.RLIMIT_CORE)",
    "the environment is not inherited": "(os.environ.keys() - {'HOME'}).pop()",
    "sockets cannot be opened": "socket.socket().close()",
    "processes cannot be started": "os.fork() or os._exit(0)",
    "memory is limited": "bytearray(64 << 20)",
    "scratch space is limited": "with open('big', 'wb') as file: file.write(bytes(2 << 20))",
    "threads are limited": "for _ in range(10): _thread.start_new_thread(select.select, ([], [], [], 3))\n"
    "select.select([], [], [], 0.15)",
    "time is limited": "select.select([], [], [], 3)",
}


def examine(confined: bool = True) -> dict[str, bool]:
    """Whether each protection holds. Raises SandboxError where there is no sandbox at all."""
    with Sandbox(confined) as sandbox, tempfile.TemporaryDirectory() as folder:
        canary = Path(folder, "canary")
        canary.write_text("canary", "utf-8")
        setting = Setting("program", prelude=f"{_PRELUDE}\ncanary, parent = {str(canary)!r}, {os.getpid()}")

        def is_refused(attempt: str) -> bool:
            try:
                done = Solution.of_text(sandbox, _LIMITS, attempt).run(setting, Job([Call()], 0.3))
            except Stopped:
                return True
            return done.outcomes.at(0).raised is not None

        findings = {
            "ordinary code runs": not is_refused("import decimal, json; open('note', 'w').write('x')")
        }
        return findings | {protection: is_refused(attempt) for protection, attempt in _ATTEMPTS.items()}
