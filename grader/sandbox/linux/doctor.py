"""Tries each protection, on a canary so that a failure is harmless, and each installed data package."""

import os
import tempfile
from importlib.util import find_spec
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
# Each package of the `data` extra, with a use that needs its data files or its compiled parts.
_PACKAGE_TRIALS = {
    "matplotlib": "import io, matplotlib.pyplot as plt; plt.title('$x^2$'); plt.savefig(io.BytesIO())",
    "numpy": "import numpy; numpy.linalg.inv(numpy.eye(200))",
    "pandas": "import pandas as pd; pd.Timestamp(0, tz='Europe/Paris'); pd.DataFrame([1]).style.to_html()",
    "scipy": "from scipy import linalg, stats; stats.ttest_1samp([1, 2], 0); linalg.svd([[1, 2]])",
    "seaborn": "import seaborn; seaborn.set_theme(); seaborn.heatmap([[1, 2]])",
    "sklearn": "from sklearn import cluster, datasets, neighbors\n"
    "X, y = datasets.load_iris(return_X_y=True)\n"
    "cluster.KMeans(3).fit(X); neighbors.KNeighborsClassifier(n_jobs=-1).fit(X, y).predict(X)",
}
_TRIAL_SECONDS = 10


def examine() -> dict[str, bool]:
    """Raises SandboxError where there is no sandbox at all, or a package cannot even be imported."""
    return try_protections() | try_packages()


def try_protections(confined: bool = True) -> dict[str, bool]:
    """Whether each protection holds."""
    with Sandbox(confined) as sandbox, tempfile.TemporaryDirectory() as folder:
        canary = Path(folder, "canary")
        canary.write_text("canary", "utf-8")
        setting = Setting("program", prelude=f"{_PRELUDE}\ncanary, parent = {str(canary)!r}, {os.getpid()}")

        def is_refused(attempt: str) -> bool:
            return _fails(Solution.of_text(sandbox, _LIMITS, attempt), setting, 0.3)

        findings = {
            "ordinary code runs": not is_refused("import decimal, json; open('note', 'w').write('x')")
        }
        return findings | {protection: is_refused(attempt) for protection, attempt in _ATTEMPTS.items()}


def try_packages() -> dict[str, bool]:
    """Whether each installed package of the `data` extra works in the sandbox, under the default limits."""
    installed = tuple(package for package in _PACKAGE_TRIALS if find_spec(package))
    setting, limits = Setting("program", packages=installed), RunLimits.of(Limits())
    findings = {}
    with Sandbox() as sandbox:
        for package in installed:
            trial = Solution.of_text(sandbox, limits, _PACKAGE_TRIALS[package])
            findings[f"{package} works"] = not _fails(trial, setting, _TRIAL_SECONDS)
    return findings


def _fails(solution: Solution, setting: Setting, seconds: float) -> bool:
    try:
        done = solution.run(setting, Job([Call()], seconds))
    except Stopped:
        return True
    return done.outcomes.at(0).raised is not None
