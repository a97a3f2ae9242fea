"""Grades stored submissions: on this server's own threads, or one by one for a queue's worker."""

import logging
import threading
import time
from contextlib import suppress
from typing import Any

from msgspec import structs
from sqlalchemy import Row

from grader.config import Config
from grader.judge.judge import Judge
from grader.judge.result import Student
from grader.sandbox.linux.sandbox import Sandbox
from grader.service.catalogue import Catalogue
from grader.service.store import Store
from grader.submission.read import from_upload

RETRY_SECONDS = 15
_log = logging.getLogger("grader")


class UploadGrader:
    """Keeps a warm sandbox for each thread that calls it."""

    def __init__(self, store: Store, catalogue: Catalogue, config: Config) -> None:
        self._store = store
        self._catalogue = catalogue
        self._config = config
        self._local = threading.local()

    def grade(self, started: Row[Any]) -> bool:
        """After a fault there is no result, and the submission waits for another try."""
        try:
            if not hasattr(self._local, "sandbox"):
                self._local.sandbox = Sandbox()
            judge = Judge(self._catalogue.published(started.assignment), self._config, self._local.sandbox)
            result = judge.judge(from_upload(started.filename, started.content, self._config.limits))
            self._store.finish(
                started, structs.replace(result, student=Student(started.student, started.name))
            )
        except Exception as error:
            _log.error("no grade for %s yet: %s", started.id, describe(error))
            if sandbox := vars(self._local).pop("sandbox", None):
                sandbox.close()
            self._store.postpone(started, RETRY_SECONDS)
            return False
        return True


class Threads:
    """The embedded default. Student code runs in the sandbox's processes, so threads use every core."""

    def __init__(self, store: Store, upload_grader: UploadGrader, count: int) -> None:
        self._store = store
        self._upload_grader = upload_grader
        self._work = threading.Semaphore(0)
        self._waiters: dict[str, threading.Event] = {}
        self._threads = [threading.Thread(target=self._run, daemon=True) for _ in range(count)]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def wake(self) -> None:
        self._work.release()

    def wait(self, id: str, seconds: float) -> None:
        """Until this submission may be done."""
        self._waiters.setdefault(id, threading.Event()).wait(seconds)
        self._waiters.pop(id, None)

    def is_healthy(self) -> bool:
        return all(thread.is_alive() for thread in self._threads)

    def _run(self) -> None:
        while True:
            started = None
            try:
                while started := self._store.start():
                    self._upload_grader.grade(started)
                    if waiter := self._waiters.get(started.id):
                        waiter.set()
            except Exception as error:
                _log.error("the database is out of reach: %s", describe(error))
                self._give_back(started)
            self._work.acquire(timeout=1)

    def _give_back(self, started: Row[Any] | None) -> None:
        while started:
            with suppress(Exception):
                return self._store.postpone(started, 0)
            time.sleep(1)
        return None


def describe(error: BaseException) -> str:
    """For the log. Other errors' messages could quote a submission or a token, so they give a place."""
    if type(error).__module__ == "grader.errors":
        return str(error)
    traceback = error.__traceback__
    while traceback and traceback.tb_next:
        traceback = traceback.tb_next
    place = f" at {traceback.tb_frame.f_code.co_filename}:{traceback.tb_lineno}" if traceback else ""
    return type(error).__name__ + place
