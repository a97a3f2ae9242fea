"""Makes every source of randomness follow one seed."""

import os
import random
import sys
from typing import Any

_UNLIKELY_SEED = 1_860_498_013  # With 0 or 42, forgetting a seed that a course prescribes would go unnoticed.


class Seeds:
    """After `restart`, the shared generators begin again, and each new one takes a stream's next seed."""

    def __init__(self) -> None:
        self._seed = 0
        self._stream: random.Random | None = None
        plain_seed, shared = random.Random.seed, vars(random)["_inst"]

        def seed(generator: random.Random, a: Any = None, version: int = 2) -> None:
            if a is not None or generator is not shared:  # `random.seed()` must not shift the draws.
                plain_seed(generator, self._bytes(16) if a is None else a, version)

        random.Random.seed = seed  # type: ignore[method-assign, assignment]
        vars(random)["seed"] = shared.seed
        # `secrets`, `uuid` and NumPy's new generators all come here.
        vars(random)["_urandom"] = vars(os)["urandom"] = self._bytes
        if hasattr(os, "getrandom"):
            vars(os)["getrandom"] = self._bytes

    def restart(self, seed: int) -> None:
        seed += _UNLIKELY_SEED
        self._seed, self._stream = seed, None
        random.seed(seed)
        if numpy_random := sys.modules.get("numpy.random"):
            numpy_random.seed(seed)

    def _bytes(self, size: int, flags: int = 0) -> bytes:
        self._stream = self._stream or random.Random(f"stream {self._seed}")
        return self._stream.randbytes(size)
