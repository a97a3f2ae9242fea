"""Holds a running child to its time and scratch limits, from outside."""

import os
import time
from contextlib import suppress
from typing import Literal

from grader.config import Limits
from grader.errors import SandboxError

TICK = 0.05
_WALL_CLOCK_FACTOR = 60


class Watch:
    """Charges CPU time and sleep, but not waiting for a core, so a busy machine fails nobody."""

    def __init__(self, pid: int, scratch: str, limits: Limits, seconds: float) -> None:
        self._pid = pid
        self._scratch = scratch
        self._limits = limits
        self._seconds_left = seconds
        self._give_up = time.monotonic() + seconds * _WALL_CLOCK_FACTOR
        self._next_tick = time.monotonic() + TICK
        self._cpu: float | None = None

    def exceeded(self) -> Literal["timeout", "scratch"] | None:
        """Call this while waiting for the child. Most runs end before the first tick and cost nothing."""
        if time.monotonic() < self._next_tick:
            return None
        self._charge()
        self._next_tick = time.monotonic() + TICK
        if self._seconds_left <= 0:
            return "timeout"
        if time.monotonic() > self._give_up:
            raise SandboxError("this machine is too busy to give student code its time; grade again later")
        return "scratch" if self._scratch_is_full() else None

    def _charge(self) -> None:
        import psutil

        try:
            process = psutil.Process(self._pid)
            cpu, running = sum(process.cpu_times()[:2]), process.status() == psutil.STATUS_RUNNING
        except psutil.NoSuchProcess:  # it died, which its channel is about to tell
            return
        if self._cpu is not None:
            self._seconds_left -= max(cpu - self._cpu, 0 if running else TICK)
        self._cpu = cpu

    def _scratch_is_full(self) -> bool:
        size = 0
        with os.scandir(self._scratch) as entries:
            for count, entry in enumerate(entries, 1):
                with suppress(FileNotFoundError):
                    size += entry.stat(follow_symlinks=False).st_size
                if count > self._limits.scratch_files or size > self._limits.scratch_mb << 20:
                    return True
        return False
