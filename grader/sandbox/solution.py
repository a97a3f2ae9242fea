"""Runs one solution as often as needed, each time as a new interpreter would.

A *run* loads the solution and makes some calls, or runs a program once. Every run gets a process of its own,
unless the runner has proved the solution self-contained. Even then, a process that has seen a hidden input
never gives a run that may be shown. Exercises that only read variables share one run.
"""

from typing import Self

from grader.outcome.model import Call, Outcomes, Span
from grader.runner import wire
from grader.runner.wire import Answered, Inspected, Loaded, Packed
from grader.runner.written import MAX_WRITTEN_FILES
from grader.sandbox.backend import Backend, Budget, Ended, RunLimits
from grader.sandbox.host import Host
from grader.sandbox.job import Done, Job, Setting, Skipped, Stopped, Unloadable
from grader.submission.choice import home_of
from grader.submission.model import Source, Submission

_START_UP_SECONDS = 0.05
_FULL_WAITS = 3  # After this many statements were too slow, the others get only a moment.
_A_MOMENT = 0.1
_SKIPS_BEFORE_DEFINITIONS_ONLY, _MAX_SKIPS = 20, 25
# The most that an honest runner sends, with a margin.
_BYTES_PER_ITEM, _BYTES_PER_CHARACTER, _BYTES_PER_CALL = 64, 16, 16 << 10


class Solution:
    """`main` is the file to load. The rest of the submission lies around it."""

    def __init__(self, backend: Backend, limits: RunLimits, submission: Submission, main: Source) -> None:
        self._backend = backend
        self._limits = limits
        self.submission = submission
        self.main = main
        self._sources = [
            main,
            *(other for other in submission.sources if other is not main and not other.defect),
        ]
        self._skipped: dict[Setting, list[Skipped]] = {}
        self._host: Host | None = None
        self.load_seconds = self._call_seconds = 0.0  # of the current job
        self.most_memory_mb: int | None = None  # Set it to 0 to have it measured.

    @classmethod
    def of_text(cls, backend: Backend, limits: RunLimits, text: str) -> Self:
        submission = Submission.of_text(text)
        return cls(backend, limits, submission, submission.sources[0])

    def skipped(self, setting: Setting) -> list[Skipped]:
        """These are remembered, so that each costs its time only once."""
        # Exercises load alike whichever names they ask for, unless they bring files.
        return self._skipped.setdefault(setting if setting.uses_files else setting.without_names, [])

    def run(self, setting: Setting, job: Job) -> Done:
        """Raises Stopped or Unloadable."""
        self.load_seconds = self._call_seconds = 0
        # Where a statement was cut off could spell out a hidden input, so that is forgotten afterwards.
        skipped = list(self.skipped(setting)) if job.hidden else self.skipped(setting)
        if len(job.calls) > 1 and self._needs_a_run_each(setting, job):
            done = self._run_each(setting, job, skipped)
        else:
            done = self._run_once(setting, job, skipped)
        return done if setting.kind != "program" or job.pauses else self._press_enter(setting, job, done)

    def writes_files(self, setting: Setting, job: Job) -> bool:
        """Whether any of these calls leaves a file behind. Functions are tried in one run, for speed."""
        if not job.calls or self._start(setting, job).is_self_contained:
            return False
        try:
            if setting.kind == "program" or any(call.waits for call in job.calls):
                outcomes = self.run(setting._replace(uses_files=True), job).outcomes
            else:
                outcomes = self._run_once(setting._replace(uses_files=True), job, []).outcomes
        except Stopped as stop:
            return stop.reason == "scratch"
        return any(outcome.written for outcome in outcomes.eventful.values())

    def inspect(self, setting: Setting, loaded: Loaded) -> Inspected:
        """Read by a process that runs none of the solution, so the answer cannot be forged."""
        self.close()
        arguments = {
            "homes": self._homes(setting),
            "shadowed": loaded.shadowed,
            "undefined": loaded.undefined,
        }
        try:
            process = self._start(setting, Job([], 0)).process
            return process.ask("inspect", arguments, Inspected, Budget(self._limits.author_seconds))
        except Ended:
            raise Unloadable from None

    def close(self) -> None:
        if self._host:
            host, self._host = self._host, None
            host.process.close()

    def _press_enter(self, setting: Setting, job: Job, done: Done) -> Done:
        """Forgives a closing `input()`: one after which Enter ends the program, with no more to say.

        A program that catches the end of input may mean to, so a strict job leaves that alone.
        """
        paused = {
            position: outcome.pause
            for position, outcome in done.outcomes.eventful.items()
            if outcome.pause and (outcome.raised or not job.strict)
        }
        if not paused:
            return done
        calls, outcomes = [job.calls[position] for position in paused], done.outcomes.each()
        try:
            again = self.run(
                setting, job._replace(calls=calls, packed=None, pauses=tuple({*paused.values()}))
            )
        except Stopped:
            return done
        loaded = done.loaded
        for position, outcome in zip(paused, again.outcomes.each(), strict=False):
            first = outcomes[position]
            end = max((aside.at for aside in first.asides if aside.kind == "end"), default=0)
            # After an uncaught end of input, only exit handlers can have printed more.
            said = first.printed if first.raised else first.printed[:end]
            if not outcome.raised and outcome.printed.rstrip() == said.rstrip():
                outcomes[position] = outcome
                loaded = loaded._replace(forgave=loaded.forgave or not first.raised)
        return done._replace(loaded=loaded, outcomes=Outcomes.of(outcomes))

    def _needs_a_run_each(self, setting: Setting, job: Job) -> bool:
        if any(call.waits for call in job.calls):  # Stopping it ends its process.
            return True
        if setting.kind == "variables":
            return len({call.world for call in job.calls}) > 1
        if setting.kind == "functions":
            return setting.uses_files
        return not self._start(setting, job).is_self_contained

    def _run_each(self, setting: Setting, job: Job, skipped: list[Skipped]) -> Done:
        runs: list[Done] = []
        for position, call in enumerate(job.calls):
            seconds = job.seconds + position * _START_UP_SECONDS - self._call_seconds
            self.load_seconds = 0 if setting.kind == "variables" else self.load_seconds
            try:
                done = self._run_once(
                    setting, job._replace(calls=[call], packed=None, seconds=seconds), skipped
                )
            except Stopped as stop:
                stop.position = position
                raise
            if not done.outcomes.values:
                return done
            runs.append(done)
        return Done(
            runs[0].loaded._replace(forgave=any(done.loaded.forgave for done in runs)),
            Outcomes.of([done.outcomes.at(0) for done in runs]),
            sum(done.seconds for done in runs),
            {word: place for done in runs for word, place in done.seen.items()},
        )

    def _run_once(self, setting: Setting, job: Job, skipped: list[Skipped]) -> Done:
        host, loaded = self._load(setting, job, skipped)
        try:
            if not job.calls or loaded.lacks_all(setting.names):
                return Done(loaded, Outcomes([], {}))
            packed = job.packed or wire.pack_calls(job.calls, setting.names)
            arguments = {
                "chunks": packed.chunks,
                "detail": job.detail,
                "waits": job.calls[0].waits,
                "pauses": [span[:2] for span in job.pauses],
                "keep_files": setting.uses_files and not host.is_self_contained,
            }
            answered = host.process.ask("call", arguments, Answered, _budget(setting, job, packed))
        except Ended as end:
            if host.may_be_to_blame(end):
                return self._run_once(setting, job, skipped)
            position = min(max(end.progress[wire.STEP], 0), len(job.calls) - 1)
            raise Stopped(
                end.reason, position, self._span(end, wire.FILE, wire.LINE), end.printed, loaded
            ) from None
        finally:
            self._call_seconds += host.process.seconds_used
            if self.most_memory_mb is not None:
                self.most_memory_mb = max(self.most_memory_mb, host.process.memory_mb())
            if host.is_used_up or (job.calls and job.calls[0].waits):
                self.close()
        outcomes = answered.outcomes
        if len(outcomes.values) != len(job.calls) or not all(
            0 <= at < len(job.calls) for at in outcomes.eventful
        ):
            self.close()
            raise Stopped("died", 0, Span("", 0), "", loaded)
        return Done(loaded, *answered)

    def _load(self, setting: Setting, job: Job, skipped: list[Skipped]) -> tuple[Host, Loaded]:
        """Starts again without each statement that does not finish."""
        limit, first = self._limits.load_seconds, job.calls[0] if job.calls else Call()
        while len(skipped) < _MAX_SKIPS and all(each.statement.line for each in skipped):
            host = self._start(setting, job)
            reads_on = host.can_read_on(setting, job)
            host.take(setting, job)
            waits = sum(each.reason == "timeout" for each in skipped)
            is_patient = waits < _FULL_WAITS and self.load_seconds < (_FULL_WAITS + 1) * limit
            arguments = {
                "homes": self._homes(setting),
                "variables": setting.variables,
                "as_script": setting.kind == "variables",
                "reads_on": reads_on,
                "has_figures": setting.has_figures,
                "argv": list(first.argv),
                "draws": [tuple(draw) for draw in first.random],
                "suspects": list(job.suspects),
                "uses_files": setting.uses_files,
                "words": list(job.words),
                "skip": [span[:2] for span in (*job.skip, *(each.statement for each in skipped))],
                "definitions_only": len(skipped) >= _SKIPS_BEFORE_DEFINITIONS_ONLY,
                "strict": job.strict,
            }
            budget = Budget(_FULL_WAITS * limit, limit if is_patient else min(limit, _A_MOMENT))
            try:
                return host, host.process.ask("load", arguments, Loaded, budget)
            except Ended as end:
                if not host.may_be_to_blame(end):
                    skipped.append(
                        Skipped(end.reason, self._span(end, wire.STATEMENT_FILE, wire.STATEMENT_LINE))
                    )
            finally:
                self.load_seconds += host.process.seconds_used
        raise Unloadable

    def _start(self, setting: Setting, job: Job) -> Host:
        if not (self._host and self._host.can_take(setting, job)):
            self.close()
            self._host = Host(self._backend, self._limits, self.submission, self._sources, setting, job)
        return self._host

    def _homes(self, setting: Setting) -> dict[str, str]:
        return {name: home_of(self.submission, name, self.main).path for name in setting.names}

    def _span(self, end: Ended, file_slot: int, line_slot: int) -> Span:
        number = end.progress[file_slot]
        source = self._sources[number] if 0 <= number < len(self._sources) else self.main
        return Span(source.path, end.progress[line_slot])


def _budget(setting: Setting, job: Job, packed: Packed) -> Budget:
    characters = packed.screen_limits * (MAX_WRITTEN_FILES if setting.uses_files else 1)
    size = (
        packed.value_limits * _BYTES_PER_ITEM
        + characters * _BYTES_PER_CHARACTER
        + len(job.calls) * _BYTES_PER_CALL
    )
    start_up = _START_UP_SECONDS if setting.kind == "program" else 0
    return Budget(job.seconds, job.seconds_a_call, start_up, len(job.calls) - 1, size + (4 << 20))
