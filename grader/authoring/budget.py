"""Keeps the review of one exercise within a minute, and shows how far it is."""

import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

from tqdm import tqdm

_Step = TypeVar("_Step")
_SECONDS = 45
_RUNS_IN_A_BUILD = 3


class Budget:
    """`run_seconds` is what the reference takes for the whole suite, once that is known."""

    def __init__(self, id: str) -> None:
        self._id = id
        self._started = time.monotonic()
        self.run_seconds = 0.0
        self.left_out: dict[str, tuple[int, int]] = {}  # by kind of step: how many, and of how many

    @property
    def seconds_left(self) -> float:
        return _SECONDS - _RUNS_IN_A_BUILD * self.run_seconds - (time.monotonic() - self._started)

    def steps(self, kind: str, steps: Sequence[_Step], share: float = 1) -> Iterator[_Step]:
        """As many as fit into that share of the time that is left. The bar only shows on a terminal."""
        reserve = self.seconds_left * (1 - share)
        for done, step in enumerate(tqdm(steps, f"{self._id}: {kind}", leave=False, disable=None, delay=0.3)):
            if self.seconds_left - reserve < self.run_seconds:
                self.left_out[kind] = len(steps) - done, len(steps)
                return
            yield step
