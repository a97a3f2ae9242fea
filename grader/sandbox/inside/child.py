"""A child: confines itself, loads one program and answers calls, each on the parent's request."""

import json
import marshal
import os
import signal
import sys
import time
import warnings
from types import FrameType

from . import imports, wire
from .calls import Caller, reseed
from .confine import Confinement
from .console import Console
from .hang import trace_loop
from .load import compile_program, load, new_module, run_program
from .raised import describe, last_line
from .uses import inspect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Cells = list[tuple[int, str]]
_MAX_NAMES = 1000


class Child:
    """Made once in the server; each fork serves with its own copy."""

    def __init__(self, confinement: Confinement | None) -> None:
        self._confinement = confinement
        self._console = Console()
        self._console.connect()
        self._scratch = os.getcwd()
        self._namespace = new_module("submission")
        sys.argv = ["submission.py"]
        warnings.simplefilter("ignore")
        signal.signal(signal.SIGUSR1, self._interrupted)
        _rehearse(self._console)

    def serve(self, channel: int, progress: memoryview) -> None:
        os.dup2(channel, wire.CHANNEL)
        os.close(channel)
        nowhere = os.open(os.devnull, os.O_RDWR)
        for standard in (0, 1, 2):
            os.dup2(nowhere, standard)
        self._progress = progress
        try:
            while True:
                request, arguments = wire.receive(wire.CHANNEL)
                _reply(getattr(self, request)(**arguments))
        except MemoryError as error:
            self._progress[wire.LINE] = last_line(error)
            os._exit(wire.OUT_OF_MEMORY)

    def prepare(
        self, prelude: str, packages: list[str], seed: int, memory: int, file_size: int, cpu_seconds: int
    ) -> dict[str, object]:
        """All that can go wrong through no fault of the program."""
        try:
            if self._confinement:
                self._confinement.enter(memory, file_size, cpu_seconds)
        except OSError as error:
            return {"type": "Fault", "message": str(error)}
        try:
            if prelude:
                reseed(seed)
                exec(compile(prelude, "<prelude>", "exec"), self._namespace)
        except BaseException as error:
            return {"type": "Fault", "message": f"the prelude raised {error!r}"}
        self._uses_random = "random" in prelude  # seeding is slow enough to skip where it cannot matter
        self._seed = seed
        self._prelude = dict(self._namespace)
        # Calls see the prelude and the packages, whatever the program redefines.
        self._scope: dict[str, object] = {name: sys.modules[name] for name in packages} | self._prelude
        return {"type": "Ready"}

    def inspect(self, names: list[str], cells: Cells, helpers: dict[str, str]) -> dict[str, object]:
        return {"type": "Inspected", **inspect(names, cells, helpers)}

    def load(
        self, names: list[str], cells: Cells, helpers: dict[str, str], skip: list[int], definitions_only: bool
    ) -> dict[str, object]:
        imports.offer_helpers(helpers)
        self._uses_random |= any("random" in text for _, text in (*cells, *helpers.items()))
        if self._uses_random:
            reseed(self._seed)
        if not names:
            return {"type": "Loaded", "functions": [], "errors": [], **self._load_program(cells)}
        namespace = self._namespace
        report = load(namespace, self._progress, cells, skip, definitions_only)
        self._scope |= {name: namespace[name] for name in names if name in namespace}
        functions = [
            name[:100]
            for name, value in namespace.items()
            if callable(value) and getattr(value, "__module__", None) == "submission"
        ]
        missing = [name for name in names if not callable(namespace.get(name))]
        return {"type": "Loaded", "missing": missing, "functions": functions[:_MAX_NAMES], **report}

    def run(self, calls: list[wire.Call], **options: "Any") -> dict[str, object]:
        started = time.thread_time()
        seed = self._seed if self._uses_random else None
        caller = Caller(self._scope, self._console, self._scratch, seed, **options)
        outcomes = caller.call(calls, self._progress)
        return {"type": "Answered", "outcomes": outcomes, "seconds": time.thread_time() - started}

    def _load_program(self, cells: Cells) -> dict[str, object]:
        try:
            code = compile_program(cells)
        except SyntaxError as error:
            return {"missing": [wire.PROGRAM], "broken": {wire.PROGRAM: describe(error)}}
        self._scope[wire.PROGRAM] = lambda: run_program(code, self._prelude)
        return {"missing": [], "broken": {}}

    def _interrupted(self, number: int, frame: FrameType | None) -> None:
        """Time is up. Nothing is raised, so no `except` can notice, and a SIGKILL follows regardless."""
        _reply({"type": "Interrupted", "printed": self._console.printed()})
        trace_loop(frame, self._progress)


def _rehearse(console: Console) -> None:
    """Python sets much up on first use and speeds up code that it has seen. Let no child pay for that."""
    source = "def f(xs):\n    return sum(x * x for x in xs) / len(xs), 1"
    progress = memoryview(bytearray(16)).cast("q")
    calls: list[wire.Call] = [(marshal.dumps(("f", [xs])), 100, None) for xs in ([], [1], [0.5])]
    for _ in range(10):
        namespace: dict[str, object] = {}
        load(namespace, progress, [(1, source)], [], False)
        json.dumps(Caller(namespace, console, "", None, 5, 100, False).call(calls, progress))


def _reply(message: object) -> None:
    wire.write(
        wire.CHANNEL,
        json.dumps(message, ensure_ascii=False, check_circular=False).encode(errors="replace") + b"\n",
    )
