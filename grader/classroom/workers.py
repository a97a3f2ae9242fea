"""Grades hand-ins on every core. Each worker has its own sandbox, and each student a process of their own."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from multiprocessing.connection import wait as wait_for
from multiprocessing.util import Finalize
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct, structs

from grader.classroom import overrides
from grader.classroom.hand_ins import HandIn, Remark
from grader.classroom.online_text import with_online_text
from grader.config import Config
from grader.errors import SandboxError
from grader.judge.judge import Judge
from grader.report import render
from grader.report.pages import Writer
from grader.sandbox.linux.sandbox import Sandbox
from grader.submission.archive import Archive
from grader.submission.model import is_code
from grader.submission.read import from_files
from grader.submission.unpack import Unused, unpack
from grader.suite.assignment import Assignment

_QUEUED_PER_WORKER = 4


class Job(Struct):
    source: Path
    hand_ins: list[HandIn]
    overrides: overrides.Overrides
    assignment: Assignment
    config: Config
    confined: bool
    reveal: bool


class Graded(NamedTuple):
    number: int  # in `Job.hand_ins`
    result: bytes | None  # as JSON; None if there is no grade
    remarks: list[Remark]
    unused: list[Unused]
    report: str = ""  # as HTML


def default_workers() -> int:
    """Two for each core, so that a few hanging submissions leave room for the others."""
    return 2 * max(
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, 2
    )


def grade_all(job: Job, workers: int) -> Iterator[Graded]:
    """In the order in which they finish. Forking hands each worker the job without copying it."""
    Writer(job.config.language, "html").load_now()
    numbers = iter(range(len(job.hand_ins)))
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start, (job,))
    running: set[Future[Graded]] = set()
    try:
        while running := running | {
            pool.submit(_grade, number)
            for number in islice(numbers, workers * _QUEUED_PER_WORKER - len(running))
        }:
            done, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in done)
    except BrokenProcessPool:
        raise SandboxError(
            "a worker was killed; is this machine out of memory? Try fewer --workers"
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


class _Worker:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._archive = Archive(job.source)
        self._sandbox: Sandbox | None = None

    def grade(self, number: int) -> Graded:
        try:
            return self._grade(number)
        except Exception as error:  # one submission never stops the class, and a fault is never a score
            self.close()
            return Graded(number, None, [Remark("fault", f"{type(error).__name__}: {error}")], [])

    def close(self) -> None:
        if self._sandbox:
            self._sandbox.close()

    def _grade(self, number: int) -> Graded:
        job, hand_in = self._job, self._job.hand_ins[number]
        unpacked = unpack(self._archive, hand_in.files, job.config.limits)
        if hand_in.online_text:
            unpacked = with_online_text(unpacked, self._archive, hand_in.online_text, job.config.limits)
        contents, paths, unused = unpacked
        own = job.overrides.get(hand_in.student.id, {})
        if not contents and len(own) == len(job.assignment.suites):  # the teacher graded it by hand
            contents, paths = {"-": b""}, {"-": unused[0].path if unused else ""}
        if not contents:
            reasons = {reason for _, reason in unused}
            why = Remark(min(reasons & {"too-much", "unreadable"}, default="not-code"))
            return Graded(number, None, [why, Remark("partly-set")] if own else [why], unused)
        self._sandbox = self._sandbox or Sandbox(job.confined)
        submission = from_files("", contents, job.config.limits)
        result = Judge(job.assignment, job.config, self._sandbox, job.reveal).judge(submission)
        path = paths.get(result.files[0].name if result.files else "") or next(iter(paths.values()))
        result = structs.replace(result, submission=path, student=hand_in.student)
        result = overrides.apply(result, own)
        report = render(result, "html", job.assignment)
        choices = {(each.file or "", *each.other_files) for each in result.exercises}
        remarks = [Remark("ambiguous", " > ".join(names[:5])) for names in sorted(choices) if names[1:]]
        used = {file.name for file in result.files}
        # The code may have needed a data file that was left out.
        remarks += [Remark(reason, path) for path, reason in unused if reason in ("too-much", "unreadable")][
            :1
        ]
        unused += [
            Unused(path, "spare" if is_code(name) else "not-code")
            for name, path in paths.items()
            if name not in used
        ]
        return Graded(number, msgspec.json.encode(result), remarks, unused, report)


_worker: _Worker


def _start(job: Job) -> None:
    global _worker
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides when to stop
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _worker = _Worker(job)
    Finalize(None, _worker.close, exitpriority=0)
    gc.freeze()  # or each collection would walk, and so copy, the whole job


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        wait_for([parent.sentinel])
        os._exit(1)


def _grade(number: int) -> Graded:
    return _worker.grade(number)
