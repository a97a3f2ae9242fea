"""A clock that `sleep` moves forward, so that waiting takes no time.

With threads, the clock jumps only when all of them wait, and only to the first deadline. So things happen in
the order that they would in real time.
"""

import _thread
import gc
import math
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from grader.runner.hooks import ImportHooks

_POLL = 0.0002
_BUSY = 0.002  # more CPU time than polling takes, and less than a working thread's turn
# A thread on a plain lock tells us nothing, so it counts as waiting once it has stood still for some polls.
_POLLS_FOR_A_LOCK, _POLLS_FOR_AN_IDLE_POOL = 25, 2
_sleep, _monotonic, _time = time.sleep, time.monotonic, time.time


class _Wait(NamedTuple):
    deadline: float
    is_over: Callable[[], bool]


class Clock:
    def __init__(self, hooks: ImportHooks) -> None:
        self.skipped = 0.0
        self._waits: dict[int, _Wait] = {}  # by thread
        self._starting: dict[object, object] = {}  # the threads that have no frame yet
        replacements: dict[str, object] = {
            "sleep": self.sleep,
            "strftime": partial(self._format, time.strftime),
        }
        for name in ("time", "monotonic", "perf_counter"):
            replacements[name] = partial(self._read, getattr(time, name), 1)
            replacements[f"{name}_ns"] = partial(self._read, getattr(time, f"{name}_ns"), 10**9)
        for name in ("localtime", "gmtime", "ctime"):
            replacements[name] = partial(self._convert, getattr(time, name))
        vars(time).update({name: _Function(getattr(time, name), new) for name, new in replacements.items()})
        hooks.after_import("datetime", self._adjust_datetime)
        hooks.after_import("selectors", self._adjust_selectors)
        hooks.after_import("threading", self._adjust_threading)

    def sleep(self, seconds: float) -> None:
        if isinstance(seconds, int | float) and 0 < seconds < math.inf:
            self.wait(seconds, lambda moment: _sleep(moment) if moment else None, lambda: False)
        elif hasattr(seconds, "__index__") and seconds > 0:
            self.sleep(int(seconds))
        else:
            _sleep(seconds)

    def wait(self, seconds: float, attempt: Callable[[float], Any], is_over: Callable[[], bool]) -> Any:
        """Calls `attempt` with a real time-out, until it gives something true or the time is up."""
        deadline = self._now() + seconds
        self._waits[_thread.get_ident()] = _Wait(deadline, is_over)
        try:
            result, quiet_polls, places = attempt(0), 0, None
            while not result and self._now() < deadline:
                if self._may_jump_to(deadline, quiet_polls):
                    self.skipped += max(deadline - self._now(), 0)
                    return attempt(0)
                cpu, before = time.process_time(), places
                result = attempt(_POLL)
                places = [(id(frame), frame.f_lasti) for frame in self._unknown_threads()]
                is_quiet = places == before and time.process_time() - cpu < _BUSY
                quiet_polls = quiet_polls + 1 if is_quiet else 0
            return result
        finally:
            self._waits.pop(_thread.get_ident(), None)

    def wait_without_limit(self, block: Callable[[], Any], is_over: Callable[[], bool]) -> Any:
        self._waits[_thread.get_ident()] = _Wait(math.inf, is_over)
        try:
            return block()
        finally:
            self._waits.pop(_thread.get_ident(), None)

    def _now(self) -> float:
        return _monotonic() + self.skipped

    def _may_jump_to(self, deadline: float, quiet_polls: int) -> bool:
        """Whether this is the first deadline, and no other thread can do anything before it."""
        waits = dict(self._waits)
        if self._starting:
            return False
        for frame in self._unknown_threads():
            in_pool = frame.f_globals.get("__name__") == "concurrent.futures.thread"
            if quiet_polls < (_POLLS_FOR_AN_IDLE_POOL if in_pool else _POLLS_FOR_A_LOCK):
                return False
        is_first = all(deadline <= wait.deadline and not wait.is_over() for wait in waits.values())
        return is_first and waits == self._waits  # Another thread may have had a turn meanwhile.

    def _unknown_threads(self) -> list[Any]:
        return [frame for thread, frame in sys._current_frames().items() if thread not in self._waits]

    def _read(self, real: Callable[[], Any], unit: int) -> Any:
        now = real()
        return now + type(now)(self.skipped * unit)

    def _convert(self, real: Callable[[float], Any], seconds: float | None = None) -> Any:
        return real(_time() + self.skipped if seconds is None else seconds)

    def _format(self, real: Callable[..., str], format: str, *moment: Any) -> str:
        return real(format, *(moment or [time.localtime()]))

    def _adjust_datetime(self, module: Any) -> None:
        # A subclass would change every repr and type test, so the methods go into the type itself.
        methods = gc.get_referents(vars(module.datetime))[0]
        self._replaced = dict(methods)  # The interpreter's caches may still point at these.
        methods["now"] = classmethod(lambda cls, tz=None: cls.fromtimestamp(time.time(), tz))
        methods["utcnow"] = classmethod(lambda cls: cls.now(module.UTC).replace(tzinfo=None))

    def _adjust_selectors(self, module: Any) -> None:
        """This is where asyncio sleeps."""
        select = module.DefaultSelector.select

        def select_on_the_clock(selector: Any, timeout: float | None = None) -> Any:
            if timeout is None:
                return select(selector)
            return self.wait(timeout, partial(select, selector), lambda: False)

        module.DefaultSelector.select = select_on_the_clock

    def _adjust_threading(self, module: Any) -> None:
        self._starting = module._limbo
        join = module.Thread.join

        def join_on_the_clock(thread: Any, timeout: float | None = None) -> None:
            def has_ended() -> bool:
                return thread.ident not in sys._current_frames()

            if timeout is None:
                self.wait_without_limit(partial(join, thread), has_ended)
            else:
                self.wait(timeout, lambda moment: join(thread, moment) or not thread.is_alive(), has_ended)

        module.Thread.join = join_on_the_clock
        # Every event, queue, timer and future waits on a lock from this factory.
        module._allocate_lock = partial(_WaitingLock, self)


class _WaitingLock:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._lock = _thread.allocate_lock()
        self._is_released = False  # The lock itself looks taken again as soon as the waiter has it.
        self.locked = self._lock.locked
        self._at_fork_reinit = getattr(self._lock, "_at_fork_reinit", None)

    def acquire(self, blocking: bool = True, timeout: float = -1) -> Any:
        lock = self._lock
        if (acquired := lock.acquire(False)) or not blocking:
            return acquired
        if timeout < 0:
            return self._clock.wait_without_limit(lock.acquire, lambda: self._is_released)
        return self._clock.wait(timeout, partial(lock.acquire, True), lambda: self._is_released)

    def release(self) -> None:
        self._is_released = True
        self._lock.release()

    __enter__ = acquire

    def __exit__(self, *error: object) -> None:
        self.release()


class _Function:
    """Like a builtin, and unlike a Python function, it does not turn into a method inside a class."""

    def __init__(self, real: Any, function: Any) -> None:
        self.__name__ = self.__qualname__ = real.__name__
        self._real = real
        self._function = function

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        try:
            return self._function(*arguments, **options)
        except TypeError:  # The student should hear Python's own objection.
            return self._real(*arguments, **options)

    def __repr__(self) -> str:
        return repr(self._real)
