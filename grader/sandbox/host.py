"""A process with the runner started in it, and the rule for when it may take another run."""

import os
import posixpath
from typing import NamedTuple

from grader.errors import SandboxError
from grader.outcome.model import Call, DataFile
from grader.runner import wire
from grader.sandbox.backend import Backend, Budget, Contents, Ended, RunLimits
from grader.sandbox.job import Job, PreludeError, Setting, Unloadable
from grader.submission.choice import current_folder
from grader.submission.model import Source, Submission

_ORDINARY_STDIN = 250_000  # in characters; any back end has room for this much


class _Surroundings(NamedTuple):
    """What is fixed once a process has started."""

    prelude: str
    packages: tuple[str, ...]
    seed: int
    data: tuple[DataFile, ...]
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
        self._surroundings, self._world = _surroundings(setting, job), _world(job)
        self._runs = 0
        self._open_run: object = None  # what tells the last run, if other exercises may read on in it
        self._saw_hidden = job.hidden and bool(self._world.files or self._world.data)
        folder = current_folder(submission, sources[0])
        contents, given = _contents(submission, folder, setting, self._world)
        self.process = backend.start(limits, setting.packages, contents, self._surroundings.extra_stdin)
        arguments = {
            "folder": self.process.folder,
            "current_folder": folder,
            "sources": [(source.path, source.cells, source.is_notebook) for source in sources],
            "given": given,
            "data": list(contents.data),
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
        if self._saw_hidden and not job.hidden:
            return False
        if self.is_self_contained:
            return True
        return self._world == _world(job) and (not self._runs or self.can_read_on(setting, job))

    def can_read_on(self, setting: Setting, job: Job) -> bool:
        """Whether the solution is loaded already, just as this job would load it."""
        return self._open_run is not None and self._open_run == _shared_run(setting, job)

    @property
    def is_used_up(self) -> bool:
        return not self.is_self_contained and self._open_run is None

    def may_be_to_blame(self, end: Ended) -> bool:
        """An earlier run may have left the memory in pieces, so running out counts in a new process only."""
        return end.reason == "memory" and self._runs > 1

    def take(self, setting: Setting, job: Job) -> None:
        """Call this before any of the solution runs."""
        self._runs += not self.can_read_on(setting, job)
        self._open_run = _shared_run(setting, job)
        self._saw_hidden |= job.hidden


def _surroundings(setting: Setting, job: Job) -> _Surroundings:
    longest = (
        job.packed.longest_stdin if job.packed else max((len(call.stdin) for call in job.calls), default=0)
    )
    return _Surroundings(
        setting.prelude,
        setting.packages,
        setting.seed,
        setting.data,
        4 * longest * (longest > _ORDINARY_STDIN),
    )


def _world(job: Job) -> Call:
    """The calls of a job share it, unless the solution cannot notice."""
    return job.calls[0].world if job.calls else Call()


def _shared_run(setting: Setting, job: Job) -> object:
    is_plain = setting.only_reads and not (job.suspects or job.words or job.skip)
    return (setting.without_names, _world(job), job.strict) if is_plain else None


def _contents(
    submission: Submission, folder: str, setting: Setting, world: Call
) -> tuple[Contents, list[str]]:
    """Also gives the paths of the case's files. Those win over the data, and that over what was handed in."""
    if not (setting.data or world.files or world.data):
        return Contents(submission.files, {}), []
    teachers: dict[str, bytes | DataFile] = {
        file.name: file._replace(source=os.path.join(setting.data_folder, file.source))
        for file in (*setting.data, *world.data)
    }
    teachers |= {name: text.encode() for name, text in world.files}
    # A student may keep their copy of the data elsewhere, and it must change along with the case.
    by_base = {posixpath.basename(file.name): file.name for file in setting.data}
    moved = submission.files if len(by_base) == len(setting.data) else ()
    placed = {path: teachers[name] for path in moved if (name := by_base.get(posixpath.basename(path)))}
    placed |= {posixpath.join(folder, name): content for name, content in teachers.items()}
    # They also win over a handed-in folder of their name, and over a file with the name of their folder.
    inside = tuple(f"{path}/" for path in placed)
    taken = {path[:end] for path in inside for end, letter in enumerate(path) if letter == "/"}
    own = {
        path: data
        for path, data in submission.files.items()
        if not (path in taken or path.startswith(inside))
    }
    given = {path: content for path, content in placed.items() if isinstance(content, bytes)}
    data = {path: content for path, content in placed.items() if isinstance(content, DataFile)}
    return Contents(own | given, data), list(given)
