"""Makes one call, and notes all that it does."""

import os
import random
import sys
from marshal import loads
from types import CodeType

from . import wire
from .console import Console
from .raised import describe
from .values import EXACT, NUMBERS, Encoder
from .wire import Call, World

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MAX_FILES = 20
_RECURSION_LIMIT = 1000 + 30  # Python's own, on top of the frames that lead to a call


class Caller:
    def __init__(
        self,
        scope: "dict[str, Any]",
        console: Console,
        scratch: str,
        seed: int | None,
        depth: int,
        output: int,
        detail: bool,
    ) -> None:
        self._scratch = scratch  # not the current folder, which unconfined code can change
        self._seed = seed
        self._detail = detail
        self._scope = scope | {wire.ARGUMENT: self._watch}
        self._console = console
        self._depth = depth
        self._output = output
        self._watched: list[tuple[object, object]] = []
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))

    def call(self, calls: list[Call], progress: memoryview) -> list[tuple[object, ...]]:
        """For each, the fields of `protocol.Outcome`, less those at the end that have their default.

        This loop runs thousands of times for a submission, so the commonest outcome makes no extra calls.
        """
        console, scope = self._console, self._scope
        outcomes: list[tuple[object, ...]] = []
        value: Any
        for progress[wire.STEP], (code, room, world) in enumerate(calls):
            self._room = room
            console.room = room if room < self._output else self._output
            if self._seed is not None:
                reseed(self._seed)
            if world:
                self._set_scene(*world)
            raised = None
            try:
                job = loads(code)
                value = scope[job[0]](*job[1]) if type(job) is tuple else self._execute(job)
                if not (type(value) in NUMBERS and -EXACT < value < EXACT):
                    value = Encoder(room, value).encode(value, self._depth)
            except MemoryError:
                raise
            except BaseException as error:
                value, raised = None, describe(error, self._detail)
            printed = console.printed()
            if world or self._watched:
                outcomes.append((value, raised, printed, *self._side_effects(world)))
            else:
                outcomes.append((value, raised, printed) if raised or printed else (value,))
        return outcomes

    def _side_effects(self, world: World | None) -> tuple[object, ...]:
        written = _written(self._scratch, world[2], min(self._room, self._output)) if world else {}
        after = [self._encode(argument) for argument, _ in self._watched]
        changed = after != [before for _, before in self._watched]
        self._watched = []
        return written, ("tuple", after) if after else None, changed

    def _execute(self, code: CodeType) -> object:
        scope = self._scope.copy()
        exec(code, scope)
        return scope.get(wire.RESULT)

    def _encode(self, value: object) -> object:
        return Encoder(self._room).encode(value, self._depth)

    def _watch(self, argument: object) -> object:
        if not hasattr(argument, "__next__"):  # looking at an iterator would use it up
            self._watched.append((argument, self._encode(argument)))
        return argument

    def _set_scene(self, stdin: str, argv: tuple[str, ...], files: dict[str, str]) -> None:
        self._console.type(stdin)
        sys.argv = ["submission.py", *argv]
        for entry in os.scandir(self._scratch):
            if entry.is_file():
                os.unlink(entry)
        for name, text in files.items():
            with open(os.path.join(self._scratch, name), "wb") as file:
                file.write(text.encode())


def reseed(seed: int) -> None:
    random.seed(seed)
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed(seed)


def _written(scratch: str, given: dict[str, str], room: int) -> dict[str, str]:
    written = {}
    for name in sorted(os.listdir(scratch))[: _MAX_FILES + len(given)]:
        original = given[name].encode() if name in given else None
        try:
            with open(os.path.join(scratch, name), "rb") as file:
                data = file.read(max(room, len(original or b"") + 1))
        except OSError:
            continue
        if data != original:
            written[name] = data[:room].decode(errors="replace")
    return written
