"""Keeps threads few and small, with an error that the report can explain. The back end enforces the limit."""

import _thread
from typing import Any

from grader.runner.hooks import ImportHooks

TOO_MANY = "too many threads at once"
_STACK = 1 << 20  # The usual 8 MB each would soon use up the memory limit.
_LARGEST_STACK = 64 << 20


class Threads:
    def __init__(self, hooks: ImportHooks) -> None:
        self.limit = 0
        _thread.stack_size(_STACK)
        hooks.after_import("threading", self._adjust)

    def _adjust(self, threading: Any) -> None:
        start = threading.Thread.start

        def start_within_the_limit(thread: Any) -> None:
            if threading.active_count() > self.limit:
                raise RuntimeError(f"{TOO_MANY}; the limit is {self.limit}")
            start(thread)

        threading.Thread.start = start_within_the_limit
        threading.stack_size = lambda size=0: _thread.stack_size(min(size or _STACK, _LARGEST_STACK))
