"""The folder that a solution runs in. It is only touched while none of the solution's code is running."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from grader.runner.wire import laid_out_at


class Scratch(NamedTuple):
    """What a solution has added to its folder."""

    files: int
    size: int


class Folder:
    """`root` must be a private folder. The solution's lies inside it."""

    def __init__(self, root: str) -> None:
        self._root = root
        self.path = os.path.join(root, "work")
        self._sizes: dict[str, int] = {}
        self._folders: set[str] = set()

    def lay_out(self, files: dict[str, bytes], links: dict[str, str]) -> None:
        """Makes it hold just these. A file that the last run left alone is not written again."""
        self._sizes = {path: len(content) for path, content in files.items()}
        self._sizes |= {path: os.path.getsize(target) for path, target in links.items()}
        folders = {path[:end] for path in self._sizes for end, letter in enumerate(path) if letter == "/"}
        self._folders = folders
        os.makedirs(self.path, 0o700, exist_ok=True)
        kept, pending = set(), [""]
        while pending:
            folder = pending.pop()
            for entry in list(os.scandir(os.path.join(self.path, folder))):
                path, status = folder + entry.name, entry.stat(follow_symlinks=False)
                if stat.S_ISDIR(status.st_mode) and path in folders and status.st_mode & 0o700 == 0o700:
                    pending.append(path + "/")
                elif (
                    path in files
                    and status.st_nlink <= 1
                    and status.st_mtime == laid_out_at(path)
                    and _holds(entry.path, status, files[path])
                ):
                    kept.add(path)
                else:
                    remove(entry.path, self._root)
        for folder in sorted(folders):
            os.makedirs(os.path.join(self.path, folder), exist_ok=True)
        for path in files.keys() - kept:
            with open(os.path.join(self.path, path), "wb") as file:
                file.write(files[path])
        for path, target in links.items():
            os.link(target, os.path.join(self.path, path))
        for path in (*files, *links, *folders, ""):  # The times of the last run must not reach the next.
            os.utime(os.path.join(self.path, path), (laid_out_at(path),) * 2)

    def scratch(self, most_files: int) -> Scratch:
        """It stops counting past `most_files`. A folder that cannot be looked into counts as too many."""
        files = size = 0
        try:
            for path, status in self._walk():
                files += path not in self._sizes and path not in self._folders
                if not stat.S_ISDIR(status.st_mode):
                    size += max(status.st_size - self._sizes.get(path, 0), 0)
                if files > most_files:
                    break
        except OSError:
            files = most_files + 1
        return Scratch(files, size)

    def _walk(self) -> Iterator[tuple[str, os.stat_result]]:
        pending = [""]
        while pending:
            folder = pending.pop()
            # The solution may be running, and remove what was just listed.
            with (
                suppress(FileNotFoundError, NotADirectoryError),
                os.scandir(f"{self.path}/{folder}") as entries,
            ):
                for entry in entries:
                    with suppress(FileNotFoundError):
                        yield folder + entry.name, entry.stat(follow_symlinks=False)
                        if entry.is_dir(follow_symlinks=False):
                            pending.append(f"{folder}{entry.name}/")


def remove(path: str, root: str) -> None:
    """A file or folder inside `root`. Subfolders move up to `root` first, so no nesting is too deep."""
    pending = [path]
    while pending:
        path = pending.pop()
        if not stat.S_ISDIR(os.lstat(path).st_mode):
            os.unlink(path)
            continue
        os.chmod(path, 0o700)
        for entry in list(os.scandir(path)):
            if entry.is_dir(follow_symlinks=False):
                os.chmod(entry, 0o700)
                pending.append(os.path.join(root, f"removed-{entry.inode()}"))
                os.rename(entry, pending[-1])
            else:
                os.unlink(entry)
        os.rmdir(path)


def _holds(path: str, status: os.stat_result, content: bytes) -> bool:
    """The time alone would miss a write through `mmap`."""
    if not stat.S_ISREG(status.st_mode) or status.st_size != len(content):
        return False
    with open(path, "rb") as file:
        return file.read() == content
