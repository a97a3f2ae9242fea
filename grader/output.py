"""A folder that the grader writes into, without ever overwriting someone else's work."""

import json
import shutil
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import file_digest, sha256
from pathlib import Path

from grader import files
from grader.errors import InputError

_LEDGER = ".grader-files"
_LOCK = ".grader-lock"
_DRAFT = ".grader-draft"
_PLAN = ".plan"  # Once a draft holds this, it is complete and only has to be moved into place.


class OutputFolder:
    """A ledger lists each file with its checksum, so a file that was edited since is no longer ours."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._ledger = path / _LEDGER
        self._ours: set[tuple[str, str]] = set()
        try:
            path.mkdir(parents=True, exist_ok=True)
            self._ledger.touch()
        except OSError as error:
            raise InputError(f"cannot write to {path}: {error.strerror}") from None
        self._read_ledger()

    def claim(self, *names: str) -> None:
        """Raises InputError if writing one of these would destroy something."""
        for name in names:
            if (self.path / name).exists() and not self._is_ours(name):
                raise InputError(
                    f"{self.path / name} exists, and grader did not write it as it is now; "
                    "move it, or choose another --output"
                )

    def write(self, name: str, content: str | bytes) -> Path:
        data = content.encode() if isinstance(content, str) else content
        self.claim(name)
        self._admit({name: sha256(data).hexdigest()})
        files.write(self.path / name, data)
        return self.path / name

    def our_files(self, besides: set[str]) -> list[str]:
        return sorted(name for name in {name for name, _ in self._ours} - besides if self._is_ours(name))

    @contextmanager
    def draft(self) -> Iterator["Draft"]:
        """Files that go into the folder together when the block ends, or not at all. One run at a time."""
        draft = Draft(self)
        try:
            with self._locked():
                self._read_ledger()  # Another run may have ended since we opened the folder.
                self._move_in(draft.path)
                draft.path.mkdir()
                try:
                    yield draft
                    self._seal(draft)
                finally:
                    with _uninterrupted():
                        self._move_in(draft.path)
        except OSError as error:
            halfway = (draft.path / _PLAN).exists()
            state = "run again to finish it" if halfway else "it is as it was"
            raise InputError(f"cannot update {self.path}: {error.strerror or error}; {state}") from None

    @contextmanager
    def _locked(self) -> Iterator[None]:
        import fcntl  # Not every system has it, and a handout needs no lock.

        with (self.path / _LOCK).open("a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(
                    f"another run is writing to {self.path}; wait for it, or choose another --output"
                ) from None
            yield

    def _seal(self, draft: "Draft") -> None:
        """Does all that takes disk space or can be refused, so that only renaming is left."""
        names = sorted(draft.written)
        self.claim(*names)
        self._admit({name: _checksum(draft.path / name) for name in names})
        for folder in {(self.path / name).parent for name in names}:
            folder.mkdir(exist_ok=True)
        files.write(draft.path / _PLAN, json.dumps({"write": names, "remove": sorted(draft.removed)}))

    def _move_in(self, draft: Path) -> None:
        """Moves a complete draft into place, also one whose run was killed, and discards any other."""
        if (draft / _PLAN).exists():
            plan = json.loads(files.read_bytes(draft / _PLAN))
            waiting = [name for name in plan["write"] if (draft / name).exists()]
            self.claim(*waiting)
            for name in waiting:
                (draft / name).replace(self.path / name)
            for name in plan["remove"]:
                if self._is_ours(name):
                    (self.path / name).unlink()
        if draft.exists():
            shutil.rmtree(draft)

    def _read_ledger(self) -> None:
        for line in files.read_bytes(self._ledger).splitlines():
            with suppress(ValueError):  # cut short by an interruption
                name, checksum = json.loads(line)
                self._ours.add((name, checksum))

    def _admit(self, checksums: dict[str, str]) -> None:
        new = [entry for entry in checksums.items() if entry not in self._ours]
        with self._ledger.open("a", encoding="utf-8") as ledger:
            ledger.writelines(f"\n{json.dumps(entry)}" for entry in new)
        self._ours.update(new)

    def _is_ours(self, name: str) -> bool:
        path = self.path / name
        return path.is_file() and not path.is_symlink() and (name, _checksum(path)) in self._ours


class Draft:
    def __init__(self, output: OutputFolder) -> None:
        self._output = output
        self.path = output.path / _DRAFT
        self.written: set[str] = set()
        self.removed: set[str] = set()

    def place(self, name: str) -> Path:
        """Where the file of that name is made, and can be read until the draft ends."""
        self.written.add(name)
        (self.path / name).parent.mkdir(exist_ok=True)
        return self.path / name

    def write(self, name: str, content: str | bytes) -> Path:
        """Gives the path that the file will have."""
        self.place(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return self._output.path / name

    def remove(self, name: str) -> None:
        self.removed.add(name)

    def leftovers(self) -> list[str]:
        """Our own files in the folder that this draft does not replace."""
        return self._output.our_files(besides=self.written)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ctrl-C, `kill` and a closed terminal take effect after the block."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM, signal.SIGHUP})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()
