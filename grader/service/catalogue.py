"""The assignments on offer. An edit that builds is published to the database; a broken one is not."""

import logging
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import msgspec
from sqlalchemy import bindparam, delete, insert, select

from grader.config import Config
from grader.errors import InputError
from grader.service import snapshots
from grader.service.database import Database
from grader.service.tables import assignments
from grader.suite.assignment import Assignment

_BUILDS_AT_ONCE = 4
_VERSION = select(assignments.c.version).where(assignments.c.name == bindparam("name"))
_log = logging.getLogger("grader")


class Catalogue:
    """A server gives it `folders`, and `parent` for a folder of those. A worker only reads the database."""

    def __init__(
        self, database: Database, config: Config, folders: list[Path], parent: Path | None = None
    ) -> None:
        self._database = database
        self._config = config
        self._folders = folders
        self._parent = parent
        self._lock = threading.Lock()  # never held during a build
        self._loading = threading.RLock()
        self._builders = ThreadPoolExecutor(_BUILDS_AT_ONCE)
        self._builds: dict[Path, Future[None]] = {}
        self._seen: dict[Path, object] = {}
        self._data: dict[Path, list[Path]] = {}  # the data files of each folder, as far as is known
        self._names: dict[Path, str] = {}
        self._built: dict[str, tuple[str, Assignment]] = {}
        self.errors: dict[Path, str] = {}

    def offered(self) -> dict[str, Assignment]:
        """The last good versions, at once. An edit starts to build in the background."""
        with self._lock:
            return self._look()

    def up_to_date(self, name: str | None = None) -> dict[str, Assignment]:
        """As they are now: it waits for the edit of this assignment, or else for all."""
        while True:
            with self._lock:
                offered = self._look()
                builds = self._builds_of(name if name in offered else None)
            if not builds:
                return offered
            for build in builds:
                build.result()

    def is_building(self, name: str | None = None) -> bool:
        with self._lock:
            return bool(self._builds_of(name))

    def published(self, name: str) -> Assignment:
        """Also one whose folder is gone, so that no accepted upload is stranded."""
        ((version,),) = self._database.read(_VERSION, name=name)
        if not self._is_built(name, version):
            with self._loading:
                (row,) = self._database.read(select(assignments).where(assignments.c.name == name))
                if not self._is_built(name, row.version):
                    contents = msgspec.msgpack.decode(row.files, type=dict[str, bytes])
                    self._built[name] = (
                        row.version,
                        snapshots.build(Path(row.folder), contents, row.version, self._config),
                    )
        return self._built[name][1]

    def error_of(self, name: str) -> str | None:
        """Why the folder of this assignment does not build as it is now."""
        with self._lock:
            return next(
                (text for folder, text in self.errors.items() if self._names.get(folder) == name), None
            )

    def _is_built(self, name: str, version: str) -> bool:
        """Its data lies in the cache, which anyone may empty."""
        if name not in self._built or self._built[name][0] != version:
            return False
        suites = self._built[name][1].suites
        return all(Path(s.setting.data_folder, file.source).exists() for s in suites for file in s.all_data)

    def _builds_of(self, name: str | None) -> list[Future[None]]:
        return [build for folder, build in self._builds.items() if name in (None, self._names.get(folder))]

    def _look(self) -> dict[str, Assignment]:
        self._builds = {folder: build for folder, build in self._builds.items() if not build.done()}
        folders = self._folders + (_subfolders(self._parent) if self._parent else [])
        for folder in folders:
            if folder not in self._builds and self._seen.get(folder, ()) != (
                stamp := _stamp(folder, self._data.get(folder, []))
            ):
                self.errors.pop(folder, None)
                self._builds[folder] = self._builders.submit(self._take_over, folder, stamp)
        return {name: self._built[name][1] for folder in folders if (name := self._names.get(folder))}

    def _take_over(self, folder: Path, stamp: object) -> None:
        """After a fault that is not the teacher's, the folder stays unseen and is tried again."""
        try:
            self._publish(folder)
        except InputError as error:
            _log.error("%s does not build:\n%s", folder, error)
            self._keep_last_good_version(folder, str(error))
        except Exception as error:
            _log.error("cannot build %s: %r", folder, error)
            raise
        self._seen[folder] = stamp

    def _publish(self, folder: Path) -> None:
        contents = snapshots.read_contents(folder, self._config)
        packed = msgspec.msgpack.encode(contents)
        version = sha256(packed).hexdigest()
        data = {folder / name for name in contents} - set(snapshots.exercise_files(folder))
        self._data[folder] = sorted(data | {path.parent for path in data})
        assignment = snapshots.build(folder, contents, version, self._config)
        name = assignment.name
        with self._loading, self._lock:
            if any(
                name == taken and other != folder and other.exists() for other, taken in self._names.items()
            ):
                raise InputError(f"{folder} and another folder are both called {name!r}; rename one")
            with self._database.write(lock="assignments") as connection:
                connection.execute(delete(assignments).where(assignments.c.name == name))
                row = {"name": name, "folder": str(folder), "version": version, "files": packed}
                connection.execute(insert(assignments), row)
            self._built[name] = version, assignment
            self._names[folder] = name
        snapshots.forget_other_versions(folder, version)

    def _keep_last_good_version(self, folder: Path, error: str) -> None:
        with self._lock:
            self.errors[folder] = error
            # It may lack a data file, which would arrive in one of these.
            self._data[folder] = sorted({*folder.glob("**/"), *self._data.get(folder, [])})
        for (name,) in self._database.read(
            select(assignments.c.name).where(assignments.c.folder == str(folder))
        ):
            try:
                self.published(name)
            except InputError:
                _log.error("the last good version of %s no longer builds either, so it is not served", folder)
                return
            with self._lock:
                self._names.setdefault(folder, name)


def _subfolders(parent: Path) -> list[Path]:
    return [path for path in sorted(parent.glob("*")) if not path.name.startswith(".") and path.is_dir()]


def _stamp(folder: Path, data: list[Path]) -> object:
    stamps = []
    for path in (*snapshots.exercise_files(folder), *data):
        with suppress(OSError):  # It is gone, or in the middle of a save.
            stamps.append((path, (status := path.stat()).st_ctime_ns, status.st_size))
    return stamps
