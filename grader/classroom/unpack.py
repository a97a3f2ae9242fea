"""One student's files as a submission, looking inside the zips that they made."""

import re
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

from grader.classroom.archive import Archive, Entry, Unreadable
from grader.classroom.hand_ins import Unused
from grader.config import Limits
from grader.submission import MAX_FILES, is_code

MAX_NESTING = 2
_MAX_ENTRIES = 20_000  # students zip their whole virtual environment
_LAST_RESORT = r"(?i).*\.(txt|pdf|docx?|odt|rtf)|[^.]+"


class Unpacked(NamedTuple):
    contents: dict[str, bytes]
    paths: dict[str, str]  # of each of those, in the download
    unused: list[Unused]


class _TooMuch(Exception):
    pass


def unpack(archive: Archive, named: list[tuple[str, Entry]], limits: Limits) -> Unpacked:
    """Python files or, failing those, whatever the student may have meant as one."""
    unpacker = _Unpacker(limits)
    try:
        found = list(unpacker.files(archive, named, "", 0))
    except _TooMuch:  # grading a part could give a wrong grade
        return Unpacked({}, {}, [Unused(entry.path, "too-much") for _, entry in named])
    if any(reason in ("unreadable", "too-much") for _, reason in unpacker.unused):
        return Unpacked({}, {}, unpacker.unused + [Unused(path, "unreadable") for _, path, _ in found])
    chosen = [file for file in found if is_code(file[0].rpartition("/")[2])] or found
    unpacked = Unpacked(
        {}, {}, unpacker.unused + [Unused(file[1], "not-code") for file in found if file not in chosen]
    )
    for name, path, data in chosen:
        while name in unpacked.contents:
            name = f"_/{name}"
        unpacked.contents[name], unpacked.paths[name] = data, path
    return unpacked


class _Unpacker:
    def __init__(self, limits: Limits) -> None:
        self._file_size = (limits.file_mb << 20) + 1
        self._bytes_left = limits.hand_in_mb << 20
        self._files_left = MAX_FILES
        self.unused: list[Unused] = []

    def files(
        self, archive: Archive, named: list[tuple[str, Entry]], outer: str, depth: int
    ) -> Iterator[tuple[str, str, bytes]]:
        """Name, path in the download, and content."""
        for name, entry in named:
            path, base = outer + entry.path, name.rpartition("/")[2]
            try:
                if entry.objection:
                    self.unused.append(Unused(path, entry.objection))
                elif base.lower().endswith(".zip"):
                    yield from self._inside(self._read(archive, entry, self._bytes_left + 1), path, depth + 1)
                elif is_code(base) or (
                    re.fullmatch(_LAST_RESORT, base)
                    and not any(is_code(n.rpartition("/")[2]) for n, _ in named)
                ):
                    yield name, path, self._read(archive, entry, self._file_size)
                else:
                    self.unused.append(Unused(path, "not-code"))
            except Unreadable:
                self.unused.append(Unused(path, "unreadable"))

    def _inside(self, data: bytes, path: str, depth: int) -> Iterator[tuple[str, str, bytes]]:
        if depth > MAX_NESTING:
            raise _TooMuch
        with closing(Archive(data)) as archive:
            entries = archive.entries(_MAX_ENTRIES)
            system = [entry for entry in entries if entry.objection == "system"]
            entries = [entry for entry in entries if entry.objection != "system"] + system[:10]
            yield from self.files(archive, [(entry.path, entry) for entry in entries], f"{path}/", depth)

    def _read(self, archive: Archive, entry: Entry, limit: int) -> bytes:
        data = archive.read(entry, limit)
        self._bytes_left -= len(data)
        self._files_left -= 1
        if self._bytes_left < 0 or self._files_left < 0:
            raise _TooMuch
        return data
