"""Keeps threads few and small, with an error that the report can explain. The back end enforces the limit."""

import _thread
import sys
from typing import Any

from grader.runner.hooks import ImportHooks

TOO_MANY = "too many threads at once"
_STACK = 1 << 20  # The usual 8 MB each would soon use up the memory limit.
_LARGEST_STACK = 64 << 20


class Threads:
    def __init__(self, hooks: ImportHooks) -> None:
        self.limit = sys.maxsize  # There is none while the packages are imported.
        _thread.stack_size(_STACK)
        hooks.after_import("threading", self._adjust)
        hooks.after_import("joblib", _run_jobs_in_turn)
        hooks.after_import("threadpoolctl", _do_without_proc)

    def _adjust(self, threading: Any) -> None:
        start = threading.Thread.start

        def start_within_the_limit(thread: Any) -> None:
            if threading.active_count() > self.limit:
                raise RuntimeError(f"{TOO_MANY}; the limit is {self.limit}")
            start(thread)

        threading.Thread.start = start_within_the_limit
        threading.stack_size = lambda size=0: _thread.stack_size(min(size or _STACK, _LARGEST_STACK))


def _run_jobs_in_turn(joblib: Any) -> None:
    """Without `multiprocessing`, joblib counts one core and takes every `n_jobs` for 1, on each back end."""
    for name in ("joblib.parallel", "joblib._parallel_backends"):
        if module := sys.modules.get(name):
            vars(module)["mp"] = None


def _do_without_proc(threadpoolctl: Any) -> None:
    """It then asks the dynamic linker which libraries are loaded, as it does where /proc is not mounted."""
    threadpoolctl._HAS_PROCFS = False
