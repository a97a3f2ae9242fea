"""What the runner and its driver agree on. Requests are marshalled plain data, and replies are JSON lines."""

import ast
import marshal
import os
from binascii import crc32
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from grader.outcome.model import Call, Outcomes, Raised, Span

# The slots of the runner's progress, in memory that the back end can read and that outlives the process.
STEP = 0  # the position of the call or, while loading, a count of the statements
STATEMENT_FILE, STATEMENT_LINE = 1, 2  # the top-level statement that is being loaded
FILE, LINE = 3, 4  # where it was stopped
REASON = 5  # why the runner gave up, if it did
PROGRESS_BYTES = 6 * 8
OUT_OF_MEMORY, OUT_OF_INPUT = 1, 2
READING = -1  # the step while the source is being parsed

WHOLE_PROGRAM = "__main__"  # stands for a program among the names that a solution lacks

Cells = Sequence[tuple[int, str]]  # first line and text; a .py file is one cell
_CHUNK_SIZE = 200_000
_MARSHAL_VERSION = 4  # Every Python 3 that we meet reads it, as long as it holds no code.


class Packed(NamedTuple):
    """Calls as they are sent, with the sums that their limits follow from."""

    chunks: list[bytes]
    value_limits: int
    screen_limits: int
    longest_stdin: int


class Ready(NamedTuple):
    """Sent before any of the solution has run, so this reply can be trusted."""

    self_contained: bool = False
    prelude_fault: str = ""
    sandbox_fault: str = ""


class Loaded(NamedTuple):
    missing: tuple[str, ...] = ()
    broken: dict[str, Raised] = {}  # for each name whose definition failed
    errors: tuple[Raised, ...] = ()  # of top-level statements, less the NameErrors that follow from others
    functions: tuple[str, ...] = ()  # all that the solution defines
    shadowed: tuple[str, ...] = ()  # the builtins that it has replaced
    undefined: tuple[tuple[str, int], ...] = ()  # the file and line of definitions that did not take effect
    forgave: bool = False  # it may have done better without our help
    unfilled: tuple[str, ...] = ()  # the missing variables that are still `...`

    def lacks_all(self, names: Sequence[str]) -> bool:
        """Without `names`, this is about a whole program."""
        return set(names or [WHOLE_PROGRAM]) <= set(self.missing)


class Answered(NamedTuple):
    outcomes: Outcomes
    seconds: float
    seen: dict[str, tuple[str, int]] = {}  # by the observer, with a file and line


class Inspected(NamedTuple):
    uses: dict[str, tuple[str, int]]  # a builtin, method, module or construct, and a file and line with it
    recursive: list[tuple[str, int]]  # the functions that may turn out to call themselves
    globals: dict[str, list[int]]  # each top-level variable that the function reads, and where it is set
    origins: dict[str, list[str]]  # the top-level variables that each of those was computed from
    unused: list[str]  # parameters

    def may_use(self, word: str) -> bool:
        """Only a run shows whether recursion happens."""
        return word in self.uses or (word == "recursion" and bool(self.recursive))


class Member(NamedTuple):
    """A public name of the module that a student's tests import."""

    name: str
    kind: Literal["function", "class", "exception", "variable"]
    bases: tuple[tuple[str, str], ...] = ()  # the module and name of each, nearest first
    methods: tuple[str, ...] = ()  # and all else that the class itself holds
    fields: tuple[str, ...] = ()  # what its objects may hold besides


class ModuleLoaded(NamedTuple):
    interface: list[Member] = []
    fault: str = ""
    line: int = 1  # of the fault


class Failure(NamedTuple):
    name: str  # of the test
    raised: Raised


class TestRun(NamedTuple):
    """How a student's tests went, in the words of their own process."""

    finished: bool
    passed: int
    skipped: int  # or failed as expected
    failures: list[Failure]
    unreadable: Raised | None  # what kept pytest from collecting the tests


class Turn(NamedTuple):
    """A message between the tests and the module, or the end of the tests."""

    message: str = ""
    span: Span | None = None  # where the tests are
    run: TestRun | None = None
    seconds: float = 0  # the CPU time of the process so far, in its own words


def laid_out_at(path: str) -> int:
    """The time of a file in a new folder. It is long ago, so a write shows, and its own, so a rename does."""
    return 900_000_000 + 2 * (crc32(path.replace(os.sep, "/").encode(errors="replace")) % 10**8)


def pack_calls(calls: Sequence[Call], names: Sequence[str]) -> Packed:
    """In chunks, so that a large test does not fill the solution's memory."""
    chunks: list[list[tuple[Any, ...]]] = []
    size = _CHUNK_SIZE
    for call in calls:
        if size >= _CHUNK_SIZE:
            chunks.append([])
            size = 0
        size += call.size
        code, arguments = _as_data(call, names)
        chunks[-1].append(
            (
                code,
                arguments,
                call.stdin,
                call.argv,
                [tuple(draw) for draw in call.random],
                call.watch_arguments,
                call.value_limit,
                call.screen_limit,
            )
        )
    return Packed(
        [marshal.dumps(chunk, _MARSHAL_VERSION) for chunk in chunks],
        sum(call.value_limit for call in calls),
        sum(call.screen_limit for call in calls),
        max((len(call.stdin) for call in calls), default=0),
    )


def _as_data(call: Call, names: Sequence[str]) -> tuple[str, list[Any] | None]:
    """A plain call becomes a name and its arguments, which load far faster than code compiles."""
    match ast.parse(call.code).body:
        case [ast.Expr(ast.Call(ast.Name(name), arguments, []))] if name in names:
            with suppress(ValueError, TypeError):
                return name, [ast.literal_eval(argument) for argument in arguments]
    return call.code, None


def pack(message: Any) -> bytes:
    data = marshal.dumps(message, _MARSHAL_VERSION)
    return len(data).to_bytes(8) + data


def receive(descriptor: int) -> Any:
    """The next packed message. Never for bytes from a solution's process: marshal trusts its input."""
    return marshal.loads(_read(descriptor, int.from_bytes(_read(descriptor, 8))))


def write(descriptor: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]


def _read(descriptor: int, size: int) -> bytearray:
    data = bytearray()
    while len(data) < size:
        if not (chunk := os.read(descriptor, min(size - len(data), 1 << 18))):
            raise EOFError
        data += chunk
    return data
