"""The files that a run has made or changed."""

import gc
import io
import os
from collections.abc import Iterator
from contextlib import suppress

from grader.runner import wire

MAX_WRITTEN_FILES = 100


class Files:
    """Paths are as seen from `current`, a folder inside `root`."""

    def __init__(self, root: str, current: str) -> None:
        self._root = root
        self._current = current
        self._before: dict[str, bytes] = {}
        self._was_there: set[str] = set()

    def written(self, limit: int) -> dict[str, str]:
        """Each is cut off at `limit` bytes."""
        flush_open_files()
        texts = {path: self._read(path, limit).decode(errors="replace") for path in self._changed()}
        return {path: text.replace("\r\n", "\n") for path, text in texts.items()}

    def remember(self, given: list[str]) -> None:
        """Call this before the solution loads, with the case's files as seen from the root."""
        paths = [os.path.relpath(os.path.join(self._root, path), self._current) for path in given]
        self._before = {path: self._read(path, -1) for path in (*paths, *self._changed())}
        self._was_there = {path for path, _ in self._walk()}

    def undo_trial_code(self) -> bool:
        """Removes the files made since, and puts the case's back. Gives whether that changed anything."""
        flush_open_files()
        made = [path for path in self._changed() if path not in self._was_there]
        spoilt = [path for path, content in self._before.items() if self._read(path, -1) != content]
        with suppress(OSError):
            for path in made:
                os.unlink(os.path.join(self._current, path))
            for path in spoilt:
                with open(os.path.join(self._current, path), "wb") as file:
                    file.write(self._before[path])
        return bool(made or spoilt)

    def _changed(self) -> list[str]:
        def laid_out(path: str) -> int:
            return wire.laid_out_at(os.path.relpath(os.path.join(self._current, path), self._root))

        return [path for path, modified in self._walk() if modified != laid_out(path)][:MAX_WRITTEN_FILES]

    def _walk(self) -> Iterator[tuple[str, float]]:
        pending = [""]
        while pending:
            folder = pending.pop()
            with suppress(OSError):
                for entry in sorted(
                    os.scandir(os.path.join(self._current, folder)), key=lambda each: each.name
                ):
                    if entry.is_dir():
                        pending.append(f"{folder}{entry.name}/")
                    else:
                        yield folder + entry.name, entry.stat().st_mtime

    def _read(self, path: str, limit: int) -> bytes:
        try:
            with open(os.path.join(self._current, path), "rb") as file:
                return file.read(limit)
        except OSError:
            return b""


def flush_open_files() -> None:
    """As Python does at its exit."""
    for each in gc.get_objects():
        if type(each) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom):
            with suppress(Exception):
                each.flush()
