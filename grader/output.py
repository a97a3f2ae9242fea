"""A folder that the grader writes into, without ever overwriting someone else's work."""

import json
from contextlib import suppress
from hashlib import file_digest, sha256
from pathlib import Path

from grader import files
from grader.errors import InputError

_LEDGER = ".grader-files"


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
        for line in files.read_bytes(self._ledger).splitlines():
            with suppress(ValueError):  # cut short by an interruption
                name, checksum = json.loads(line)
                self._ours.add((name, checksum))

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
        self._admit(name, sha256(data).hexdigest())
        files.write(self.path / name, data)
        return self.path / name

    def adopt(self, name: str, draft: Path) -> Path:
        """Puts a finished file in place that was too large to hold in memory."""
        self._admit(name, _checksum(draft))
        return draft.replace(self.path / name)

    def remove_others(self, folder: str, keep: set[str]) -> None:
        """Our own files from an earlier run, which would pass for this run's."""
        for name in {name for name, _ in self._ours if name.startswith(folder) and name not in keep}:
            if self._is_ours(name):
                (self.path / name).unlink()

    def _admit(self, name: str, checksum: str) -> None:
        self.claim(name)
        if (name, checksum) not in self._ours:
            with self._ledger.open("a", encoding="utf-8") as ledger:
                ledger.write(f"\n{json.dumps([name, checksum])}")

    def _is_ours(self, name: str) -> bool:
        path = self.path / name
        return path.is_file() and not path.is_symlink() and (name, _checksum(path)) in self._ours


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()
