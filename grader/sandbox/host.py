"""A process with the runner started in it, and the rule for when it may take another run."""

import posixpath
from typing import NamedTuple

from grader.errors import SandboxError
from grader.runner import wire
from grader.sandbox.backend import Backend, Budget, Ended, RunLimits
from grader.sandbox.job import Job, PreludeError, Setting, Unloadable
from grader.submission.choice import current_folder
from grader.submission.model import Source, Submission

_ORDINARY_STDIN = 250_000  # in characters; any back end has room for this much


class _Surroundings(NamedTuple):
    """What is fixed once a process has started."""

    prelude: str
    packages: tuple[str, ...]
    seed: int
    extra_stdin: int  # in bytes


class Host:
    """The first of the `sources` is the main one."""

    def __init__(
        self,
        backend: Backend,
        limits: RunLimits,
        submission: Submission,
        sources: list[Source],
        setting: Setting,
        job: Job,
    ) -> None:
        self._surroundings, self._given = _surroundings(setting, job), _given(job)
        self._runs = 0
        self._saw_hidden = job.hidden and bool(self._given)
        folder = current_folder(submission, sources[0])
        given = {posixpath.join(folder, name): text.encode() for name, text in self._given}
        files = _overlay(submission.files, given)
        self.process = backend.start(limits, setting.packages, files, self._surroundings.extra_stdin)
        arguments = {
            "folder": self.process.folder,
            "current_folder": folder,
            "sources": [(source.path, source.cells, source.is_notebook) for source in sources],
            "given": list(given),
            "prelude": setting.prelude,
            "seed": setting.seed,
            "threads": limits.threads,
            "depth": limits.value_depth,
        }
        try:
            ready = self.process.ask("start", arguments, wire.Ready, Budget(limits.author_seconds))
        except Ended as end:
            if end.progress[wire.STEP] == wire.READING:
                raise Unloadable from None
            raise PreludeError(f"the prelude did not finish ({end.reason})") from None
        if ready.sandbox_fault:
            raise SandboxError(f"the sandbox cannot confine a process: {ready.sandbox_fault}")
        if ready.prelude_fault:
            raise PreludeError(f"the prelude raised {ready.prelude_fault}")
        self.is_self_contained = ready.self_contained

    def can_take(self, setting: Setting, job: Job) -> bool:
        if not self.process.is_alive or _surroundings(setting, job) != self._surroundings:
            return False
        if (self._saw_hidden and not job.hidden) or (
            self._given != _given(job) and not self.is_self_contained
        ):
            return False
        return self.is_self_contained or not self._runs

    def may_be_to_blame(self, end: Ended) -> bool:
        """An earlier run may have left the memory in pieces, so running out counts in a new process only."""
        return end.reason == "memory" and self._runs > 1

    def take(self, job: Job) -> None:
        """Call this before any of the solution runs."""
        self._runs += 1
        self._saw_hidden |= job.hidden


def _surroundings(setting: Setting, job: Job) -> _Surroundings:
    longest = (
        job.packed.longest_stdin if job.packed else max((len(call.stdin) for call in job.calls), default=0)
    )
    return _Surroundings(
        setting.prelude, setting.packages, setting.seed, 4 * longest * (longest > _ORDINARY_STDIN)
    )


def _given(job: Job) -> tuple[tuple[str, str], ...]:
    """A job with files has one call, unless the solution cannot open them."""
    return job.calls[0].files if job.calls else ()


def _overlay(handed_in: dict[str, bytes], given: dict[str, bytes]) -> dict[str, bytes]:
    """The case's files win, also over a handed-in folder of the same name."""
    if not given:
        return handed_in
    folders = tuple(f"{path}/" for path in given)
    return {path: data for path, data in handed_in.items() if not path.startswith(folders)} | given
