"""The teacher's code at work: the reference turns inputs into checks."""

import ast
from collections.abc import Sequence

from msgspec import structs

from grader.config import Limits
from grader.errors import AuthoringError
from grader.exercise.model import Exercise
from grader.exercise.signature import definitions
from grader.outcome.values import parts, size
from grader.sandbox.inside.wire import Call
from grader.sandbox.process import PreludeError, Stopped
from grader.sandbox.program import Program, Setting, Unloadable
from grader.sandbox.protocol import Outcome, Raised, Tagged
from grader.sandbox.servers import Sandbox
from grader.snippet import Code
from grader.suite.calls import compile_call
from grader.suite.model import Check, Input

_SPARE_ROOM = 1000
_WHY = {
    "timeout": "did not finish",
    "memory": "ran out of memory",
    "scratch": "wrote too much",
    "died": "crashed",
}


class Reference:
    def __init__(self, exercise: Exercise, sandbox: Sandbox, limits: Limits) -> None:
        self._exercise = exercise
        self._sandbox = sandbox
        self._limits = limits
        self.setting = Setting(
            tuple(definition.name for definition in definitions(exercise.signature)),
            exercise.prelude.text if exercise.prelude else "",
            tuple(sorted(package.text for package in exercise.packages or ())),
        )
        self.seconds = 0.0  # of the last run
        self._written_exceptions = {case.raises.text for case in exercise.cases if case.raises}
        raising = (
            node for node in ast.walk(exercise.reference.tree()) if isinstance(node, ast.Raise | ast.Assert)
        )
        self._raising_lines = {n for node in raising for n in range(node.lineno, (node.end_lineno or 0) + 1)}

    def answer(
        self, inputs: Sequence[Input], watched: Sequence[bool], seconds: float | None = None
    ) -> list[Check]:
        """Checks that still expect whatever the reference did; `complaint` says if that is no answer."""
        calls: list[Call] = [
            (
                compile_call(given.call, self.setting.names, watch),
                self._limits.value_size,
                (given.stdin, given.argv, dict(given.files)),
            )
            for given, watch in zip(inputs, watched, strict=True)
        ]
        sources = [given.call for given in inputs]
        outcomes = self.run(self._exercise.reference, "the reference", sources, calls, seconds)
        return [
            Check(source, (code, _room(outcome), world), self._expected(outcome))
            for source, (code, _, world), outcome in zip(sources, calls, outcomes, strict=True)
        ]

    def run(
        self,
        code: Code,
        role: str,
        sources: Sequence[str],
        calls: Sequence[Call],
        seconds: float | None = None,
    ) -> list[Outcome]:
        """Any solution that the teacher wrote. It must load and finish."""
        program = Program(self._sandbox, self._limits, [(1, code.text)])
        try:
            with program.start(self.setting, self._limits.author_seconds) as (process, loaded):
                problems = [
                    code.problem(f"{role} raised {error.name}: {error.message}; {_fix(error)}", error.line)
                    for error in (*loaded.errors, *loaded.broken.values())
                ]
                problems += [
                    code.problem(f"{role} {_WHY[c.reason]} here; correct it", c.step) for c in program.cuts
                ]
                fix = "use the name in `signature`"
                problems = problems or [
                    code.problem(f"{role} does not define `{n}`; {fix}") for n in loaded.missing
                ]
                if problems:
                    raise AuthoringError(problems)
                outcomes = process.run(calls, seconds or self._limits.author_seconds)
                self.seconds = process.seconds_claimed
                return outcomes
        except Stopped as stop:
            where = describe_input(sources[stop.step], calls[stop.step])
            message = f"{role} {_WHY[stop.reason]} on {where}; look for an endless loop, or narrow `given`"
            raise AuthoringError([code.problem(message, stop.line)]) from None
        except Unloadable:
            raise AuthoringError([code.problem(f"{role} cannot be loaded; correct it")]) from None
        except PreludeError as error:
            raise AuthoringError([(self._exercise.prelude or code).problem(f"{error}; correct it")]) from None

    def complaint(self, check: Check) -> tuple[str, int] | None:
        """Why this outcome cannot be asked of students, and the line of the reference to blame, if any."""
        expected, where = check.expected, describe_input(check.source, check.call)
        if (raised := expected.raised) and raised.message:
            if not raised.spots:
                fix = "correct the call, or define what it needs in `prelude`"
                return f"{where} raised {raised.message} before the reference ran; {fix}", 0
            fix = f"correct it, exclude this with `where`, or add an example with `raises: {raised.name}`"
            return f"the reference raised {raised.message} on {where}; {fix}", raised.line
        if len(expected.printed.encode()) >= min(self._limits.value_size, self._limits.output_kb << 10):
            return f"the reference prints more than the limit on {where}; use smaller inputs", 0
        for part in parts(expected.value):
            if isinstance(part, Tagged) and part.kind == "cut":
                return f"the result of {where} is past `value_size` or `value_depth`; use smaller inputs", 0
            if isinstance(part, Tagged) and part.kind == "object" and part.text.startswith("<"):
                fix = "write a `call` that turns it into plain data"
                return f"{where} gives {part.text}, which cannot be compared; {fix}", 0
        return None

    def _expected(self, outcome: Outcome) -> Outcome:
        """A meant exception keeps only its class. An accident keeps its message, for `complaint`."""
        if not (raised := outcome.raised):
            return outcome
        written = [name for name in raised.classes if name in self._written_exceptions]
        if written or raised.line in self._raising_lines or (raised.spots and raised.name == "SystemExit"):
            return structs.replace(outcome, raised=Raised(((written or raised.classes)[0],), ""))
        return structs.replace(
            outcome, raised=structs.replace(raised, message=f"{raised.name}: {raised.message}")
        )


def describe_input(source: str, call: Call) -> str:
    stdin, argv, files = call[2] or ("", (), {})
    pieces = [f"`{source}`".replace("\n", "; ")] if source else []
    pieces += [
        f"{name} {value!r}"
        for name, value in (("stdin", stdin), ("argv", list(argv)), ("files", files))
        if value
    ]
    text = " with ".join(pieces) or "no input"
    return text if len(text) <= 300 else text[:300] + "..."


def _fix(error: Raised) -> str:
    return "add it to `packages`" if "ImportError" in error.classes else "correct it"


def _room(expected: Outcome) -> int:
    texts = (expected.printed, *expected.written.values())
    return _SPARE_ROOM + 2 * max(
        size(expected.value), size(expected.arguments), *(len(t.encode()) for t in texts)
    )
