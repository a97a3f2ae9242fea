"""The service's parts, and what both the API and the pages do with them."""

import re
import shutil
import tempfile
import threading
import time
from pathlib import Path
from typing import Any

from sqlalchemy import Row

from grader.config import Config
from grader.judge.result import Note
from grader.service.catalogue import Catalogue
from grader.service.courier import Courier
from grader.service.grading import Threads
from grader.service.keys import Keys
from grader.service.members import Members
from grader.service.platforms import Platforms
from grader.service.queue import Queue
from grader.service.store import Store, Upload
from grader.service.tickets import Tickets
from grader.submission.model import Defect, Source, is_code
from grader.submission.read import from_upload

MAX_WAITERS = 96  # each holds one of the web server's threads
_RECHECK_SECONDS = 0.5
_SIGN_OF_CODE = r"(?m)print\(|^[ \t]*+([\w.]++(\(| *+=)|(def|class|import) )"


class Ungradable(Exception):
    """No file of an upload is code. That is known before anything runs, so it costs no attempt."""

    def __init__(self, note: Note) -> None:
        self.note = note


class Service:
    def __init__(
        self, config: Config, store: Store, catalogue: Catalogue, graders: Threads | Queue, data: Path
    ) -> None:
        self.config = config
        self.store = store
        self.catalogue = catalogue
        self.graders = graders
        self.keys = Keys(data)
        self._data = data
        self.tickets = Tickets(store.database)
        self.platforms = Platforms(config.service.platforms, store.database, self.keys)
        self.members = Members(store.database, self.platforms)
        self.courier = Courier(store, config, self.platforms, self.keys)
        self._waiters = threading.BoundedSemaphore(MAX_WAITERS)

    def accept(self, upload: Upload) -> str:
        sources = from_upload(upload.filename, upload.content, self.config.limits).sources
        if (defect := _defect(sources[0])) and all(map(_defect, sources)):
            raise Ungradable(Note(defect, sources[0].name))
        id = self.store.accept(upload)
        self.graders.wake()
        return id

    def wait_for(self, id: str, seconds: float) -> Row[Any] | None:
        """The submission, once it is done or the time is up."""
        deadline = time.monotonic() + seconds
        if not seconds or not self._waiters.acquire(blocking=False):
            return self.store.get(id)
        try:
            while (
                (row := self.store.get(id))
                and row.state != "done"
                and (left := deadline - time.monotonic()) > 0
            ):
                self.graders.wait(id, min(left, _RECHECK_SECONDS))
            return row
        finally:
            self._waiters.release()

    def regrade(self, assignment: str, link: str | None = None) -> int:
        count = self.store.regrade(assignment, link)
        self.graders.wake()
        return count

    def is_healthy(self) -> bool:
        """Whether the largest upload could be stored and graded now."""
        self.tickets.issue("health", b"", 0)  # Only a write shows that a database's own disk is full.
        # SQLite writes an upload twice: to its log, and then to the database.
        needed = 2 * self.config.service.upload_mb << 20
        has_room = all(shutil.disk_usage(path).free > needed for path in (self._data, tempfile.gettempdir()))
        return has_room and self.graders.is_healthy()


def _defect(source: Source) -> Defect | None:
    is_prose = not is_code(source.name) and not re.search(_SIGN_OF_CODE, source.text)
    return source.defect or ("binary" if is_prose else None)
