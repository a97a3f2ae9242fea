"""The teacher's code at work: the reference turns inputs into checks."""

import ast
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from grader.config import Limits
from grader.errors import AuthoringError
from grader.exercise.data import data_of
from grader.exercise.model import Exercise
from grader.exercise.signature import definitions
from grader.outcome.model import Aside, Call, Outcome, Raised, Tagged, Value
from grader.outcome.values import parts, size
from grader.runner.wire import Loaded, Packed
from grader.sandbox.backend import Backend, RunLimits
from grader.sandbox.job import Job, PreludeError, Setting, Stopped, Unloadable
from grader.sandbox.solution import Solution
from grader.snippet import Code
from grader.suite.calls import describe, only_reads
from grader.suite.model import Check

# A student's outcome may be this much larger than twice the reference's before it is cut off.
_SPARE_ITEMS = 1000
_SPARE_SCREEN, _SPARE_SCREEN_A_READ = 20_000, 1000  # where the screen counts: for banners and for prompts
# A student may need this many times what the reference does. The reference itself gets room to show that.
_TIMES_THE_LOAD, _TIMES_THE_MEMORY, _ROOM_FOR_THE_REFERENCE = 20, 4, 16
_PATIENCE_WITH_DATA = 5  # Such work is done at the top level, with plots and trials beside it.
_WHY = {
    "timeout": "did not finish",
    "memory": "ran out of memory",
    "scratch": "wrote too much",
    "threads": "started too many threads",
    "input": "kept asking for input",
    "died": "crashed",
}


class Reference:
    def __init__(self, exercise: Exercise, sandbox: Backend, limits: Limits, folder: Path) -> None:
        self._exercise = exercise
        self._sandbox = sandbox
        self._limits = limits
        defined = definitions(exercise.signature)
        self.setting = Setting(
            exercise.kind,
            tuple(definition.name for definition in defined),
            exercise.prelude.text if exercise.prelude else "",
            tuple(sorted(package.text for package in exercise.packages or ())),
            variables=tuple(definition.name for definition in defined if definition.is_variable),
            data=data_of(exercise, folder),
            data_folder=str(folder),
            has_figures=bool(exercise.figure),
        )
        self._load_seconds, self._memory_mb = 0.0, 0  # the most that it has needed
        self._data_mb = sum((folder / file.source).stat().st_size for file in self.setting.data) >> 20
        self.seconds = 0.0  # of the last run
        self._written_exceptions = {case.raises.text for case in exercise.cases if case.raises}
        raising = (
            node for node in ast.walk(exercise.reference.tree()) if isinstance(node, ast.Raise | ast.Assert)
        )
        self._raising_lines = {n for node in raising for n in range(node.lineno, (node.end_lineno or 0) + 1)}

    @property
    def _is_about_data(self) -> bool:
        return bool(self.setting.variables or self.setting.packages or self.setting.data)

    @property
    def limits_for_students(self) -> RunLimits:
        limits = RunLimits.of(self._limits)
        least = limits.load_seconds * (_PATIENCE_WITH_DATA if self._is_about_data else 1)
        return limits._replace(
            load_seconds=max(least, _TIMES_THE_LOAD * self._load_seconds),
            memory_mb=max(limits.memory_mb, _TIMES_THE_MEMORY * self._memory_mb),
            scratch_mb=limits.scratch_mb + 2 * self._data_mb,  # Students save a cleaned copy.
        )

    def answer(self, calls: Sequence[Call], seconds: float | None = None) -> list[Check]:
        """Checks that still expect whatever the reference did; `complaint` says if that is no answer."""
        if not calls:
            return []
        limits = self._limits
        roomy = [
            call._replace(value_limit=limits.value_size, screen_limit=limits.output_kb << 10)
            for call in calls
        ]
        outcomes = self.run(self._exercise.reference, "the reference", roomy, seconds)
        return [
            Check(self._limited(call, outcome), self._expected(call, outcome))
            for call, outcome in zip(calls, outcomes, strict=True)
        ]

    def find_out_if_it_uses_files(self, calls: Sequence[Call]) -> None:
        """That is so if a call brings files or arguments, or if the reference writes a file."""
        if self.setting.kind == "variables":  # It runs once for each set of files, and must do without any.
            self.setting = self.setting._replace(only_reads=all(only_reads(call.code) for call in calls))
            self.run(self._exercise.reference, "the reference", [])
            return
        uses_files = any(call.files or call.data or (call.argv and call.code) for call in calls)
        if not uses_files:
            solution = self._solution(self._exercise.reference)
            with suppress(Unloadable, PreludeError), closing(solution):  # `answer` will report these.
                uses_files = solution.writes_files(self.setting, Job(calls, self._limits.author_seconds))
        self.setting = self.setting._replace(uses_files=uses_files)

    def run(
        self,
        code: Code,
        role: str,
        calls: Sequence[Call],
        seconds: float | None = None,
        packed: Packed | None = None,
    ) -> list[Outcome]:
        """Any solution that the teacher wrote. It must load and finish."""
        solution = self._solution(code)
        solution.most_memory_mb = 0 if code is self._exercise.reference else None
        try:
            # Forgiving must not change what the teacher's own code does, where it can run as it stands.
            is_strict = self.setting.kind == "program" or self.setting.uses_files
            job = Job(calls, seconds or self._limits.author_seconds, packed, strict=is_strict)
            done = solution.run(self.setting, job)
        except Stopped as stop:
            where = describe(calls[stop.position])
            message = f"{role} {_WHY[stop.reason]} on {where}; look for an endless loop, or narrow `given`"
            raise AuthoringError([code.problem(message, stop.span.line)]) from None
        except Unloadable:
            raise AuthoringError([code.problem(f"{role} cannot be loaded; correct it")]) from None
        except PreludeError as error:
            raise AuthoringError([(self._exercise.prelude or code).problem(f"{error}; correct it")]) from None
        finally:
            solution.close()
        errors = (*done.loaded.errors, *done.loaded.broken.values())
        problems = [code.problem(f"{role} raised {e.name}: {e.message}; {_fix(e)}", e.line) for e in errors]
        problems += [
            code.problem(f"{role} {_WHY[skipped.reason]} here; correct it", skipped.statement.line)
            for skipped in solution.skipped(self.setting)
        ]
        fix = "use the name in `signature`"
        problems = problems or [
            code.problem(f"{role} does not define `{n}`; {fix}") for n in done.loaded.missing
        ]
        if problems:
            raise AuthoringError(problems)
        self.seconds = done.seconds
        if solution.most_memory_mb is not None:
            self._load_seconds = max(
                self._load_seconds,
                solution.load_seconds / (len(calls) if self.setting.uses_files and calls else 1),
            )
            self._memory_mb = max(self._memory_mb, solution.most_memory_mb)
        return done.outcomes.each()

    def names_that_use(self, words: Sequence[str]) -> dict[str, tuple[str, ...]]:
        """For each word of `require`, where in the reference it is met."""
        found: dict[str, tuple[str, ...]] = dict.fromkeys(words, ())
        for name in self.setting.names if words and self.setting.names[1:] else ():
            with closing(self._solution(self._exercise.reference)) as solution:
                inspected = solution.inspect(self.setting._replace(names=(name,)), Loaded())
            for word in words:
                if inspected.may_use(word):
                    found[word] += (name,)
        return found

    def complaint(self, check: Check) -> tuple[str, int] | None:
        """Why this outcome cannot be asked of students, and the line of the reference to blame, if any."""
        expected, where = check.expected, describe(check.call)
        if (raised := expected.raised) and raised.message:
            if not raised.spans:
                fix = "correct the call, or define what it needs in `prelude`"
                return f"{where} raised {raised.message} before the reference ran; {fix}", 0
            if raised.name == "EOFError":
                return (
                    f"the reference asks for more input on {where}; give more, or add `waits: true`",
                    raised.line,
                )
            fix = f"correct it, exclude this with `where`, or add an example with `raises: {raised.name}`"
            return f"the reference raised {raised.message} on {where}; {fix}", raised.line
        if check.call.waits and not expected.waited:
            return f"the reference asks for no more input on {where}; remove `waits`", 0
        for draw in check.call.random:
            if draw.position < 0:
                return (
                    f"the reference cannot draw {draw.value} on {where}; give `random` a value that it can",
                    0,
                )
        if check.call.random and not check.call.random[0].options:
            return (
                f"the reference uses no `randint`, `randrange` or `choice` on {where}; leave `random` out",
                0,
            )
        if len(expected.printed.encode()) >= self._limits.output_kb << 10:
            return f"the reference prints more than the limit on {where}; use smaller inputs", 0
        for part in () if check.any_value else parts(expected.value):
            if isinstance(part, Tagged) and part.kind == "cut":
                return f"the result of {where} is past `value_size` or `value_depth`; use smaller inputs", 0
            if isinstance(part, Tagged) and _is_opaque(part):
                fix = "write a `call` that turns it into plain data"
                return f"{where} gives {part.text}, which cannot be compared; {fix}", 0
        return None

    def _solution(self, code: Code) -> Solution:
        limits = self.limits_for_students
        if code is self._exercise.reference and self._is_about_data:
            memory = _ROOM_FOR_THE_REFERENCE * self._limits.memory_mb
            limits = limits._replace(
                load_seconds=max(limits.load_seconds, limits.author_seconds), memory_mb=memory
            )
        return Solution.of_text(self._sandbox, limits, code.text)

    def _expected(self, call: Call, outcome: Outcome) -> Outcome:
        """A meant exception keeps only its class. An accident keeps its message, for `complaint`."""
        given = dict(call.files)
        written_back = tuple(name for name, text in outcome.written.items() if given.get(name) == text)
        outcome = outcome._replace(written_back=written_back, pause=None, draws=())
        if not (raised := outcome.raised):
            return outcome
        written = [name for name in raised.classes if name in self._written_exceptions]
        if written or raised.line in self._raising_lines or (raised.spans and raised.name == "SystemExit"):
            # Its message is no part of the answer, unless a pattern is to find it on the screen.
            has_pattern = any(case.matches for case in self._exercise.cases)
            message = Aside(len(outcome.printed), "log", f"{raised.name}: {raised.message}")
            asides = (*outcome.asides, message) if has_pattern else outcome.asides
            return outcome._replace(raised=Raised(((written or raised.classes)[0],)), asides=asides)
        return outcome._replace(raised=raised._replace(message=f"{raised.name}: {raised.message}"))

    def _limited(self, call: Call, outcome: Outcome) -> Call:
        shown = sum(
            len(text.encode()) for text in (outcome.printed, *(aside.text for aside in outcome.asides))
        )
        longest = max([shown, *(len(text.encode()) for text in outcome.written.values())])
        spare = _SPARE_SCREEN if longest or self.setting.kind == "program" else _SPARE_ITEMS
        is_known = any(draw.options for draw in call.random)
        spare += _SPARE_SCREEN_A_READ * call.stdin.count("\n")
        return call._replace(
            random=call.random if is_known else (*outcome.draws, *call.random[len(outcome.draws) :]),
            value_limit=_SPARE_ITEMS + 2 * max(size(outcome.value), size(outcome.arguments)),
            screen_limit=min(spare + 2 * longest, self._limits.output_kb << 10),
        )


def is_there_for_its_effect(step: Check) -> bool:
    """What an earlier step of a script returns is ignored if it is nothing, or an object such as `self`."""
    return step.expected.value is None or any(map(_is_opaque, parts(step.expected.value)))


def _is_opaque(value: Value) -> bool:
    return (
        isinstance(value, Tagged)
        and value.kind == "object"
        and value.text.startswith(("<", "Axes(", "Figure("))
    )


def _fix(error: Raised) -> str:
    return "add it to `packages`" if "ImportError" in error.classes else "correct it"
