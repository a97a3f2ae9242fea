"""Holds a running child to its time and its number of threads, from outside."""

import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal

from grader.errors import SandboxError
from grader.sandbox.backend import Budget

TICK = 0.05
_WALL_CLOCK_FACTOR = 60


class Watch:
    """Charges CPU time and real waiting, but not waiting for a core, so a busy machine fails nobody."""

    def __init__(self, pid: int, budget: Budget, threads: int, read_step: Callable[[], int]) -> None:
        self._pid = pid
        self._budget = budget
        self._threads = threads
        self._read_step = read_step
        self._started = time.monotonic()
        self._next_tick = self._started + TICK
        self._cpu: float | None = None
        self.seconds_used = 0.0
        self._step, self._step_began = 0, 0.0

    def is_due(self) -> bool:
        """Most requests end before the first tick, and cost nothing."""
        return time.monotonic() >= self._next_tick

    def tick(self) -> Literal["timeout", "threads"] | None:
        import psutil

        budget = self._budget
        with suppress(psutil.NoSuchProcess):  # It died, which its channel is about to tell.
            process = psutil.Process(self._pid)
            if process.num_threads() > self._threads + 2:  # The main thread is extra, and one may be ending.
                return "threads"
            self._charge(process)
        if (step := self._read_step()) != self._step:
            self._step, self._step_began = step, self.seconds_used
        self._next_tick = time.monotonic() + TICK
        seconds = budget.seconds + budget.start_up * min(max(step, 0), budget.steps)
        if self.seconds_used >= seconds or self.seconds_used - self._step_began >= budget.seconds_a_step:
            return "timeout"
        if time.monotonic() > self._started + max(seconds, 1) * _WALL_CLOCK_FACTOR:
            raise SandboxError("this machine is too busy to give student code its time; grade again later")
        return None

    def _charge(self, process: Any) -> None:
        cpu = sum(process.cpu_times()[:2])
        if self._cpu is not None:
            self.seconds_used += max(cpu - self._cpu, 0 if _wants_a_core(process) else TICK)
        self._cpu = cpu


def _wants_a_core(process: Any) -> bool:
    """A main thread that waits in `join` is not asleep while another thread works."""
    import psutil

    if process.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP):
        return True
    for thread in process.threads() if sys.platform == "linux" else ():
        with suppress(psutil.NoSuchProcess):
            if psutil.Process(thread.id).status() == psutil.STATUS_RUNNING:
                return True
    return False
