"""One student's files, with what is inside the zips that they made."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, closing
from typing import NamedTuple

from grader.config import Limits
from grader.submission.archive import Archive, Entry, Unreadable
from grader.submission.model import is_code

MAX_NESTING = 2
MAX_CODE_FILES, MAX_DATA_FILES = 200, 1000
_MAX_ENTRIES = 20_000  # Students zip their whole virtual environment.
_LAST_RESORT = r"(?i).*\.(txt|pdf|docx?|odt|rtf)|[^.]+"


class Unused(NamedTuple):
    path: str
    reason: str  # a key of `remarks` in the wording


class Unpacked(NamedTuple):
    contents: dict[str, bytes]
    paths: dict[str, str]  # of each of those, in the download
    unused: list[Unused]

    def add(self, name: str, path: str, data: bytes) -> None:
        """A file whose name is taken goes into a subfolder."""
        while name in self.contents:
            name = f"_/{name}"
        self.contents[name], self.paths[name] = data, path


class _File(NamedTuple):
    name: str
    path: str  # in the download
    archive: Archive
    entry: Entry


class _TooMuch(Exception):
    pass


def unpack(archive: Archive, named: list[tuple[str, Entry]], limits: Limits) -> Unpacked:
    """The Python files and the data beside them or, failing those, whatever may have been meant as one.

    Grading a part of the code could give a wrong grade, so either all of it is read or nothing is.
    """
    with ExitStack() as inner_archives:
        unpacker = _Unpacker(limits, inner_archives)
        try:
            found = list(unpacker.find(archive, named, "", 0))
            code = [file for file in found if is_code(file.name)]
            meant = code or [
                file for file in found if re.fullmatch(_LAST_RESORT, file.name.rpartition("/")[2])
            ]
            unpacker.take_code(meant)
        except _TooMuch:
            return Unpacked({}, {}, [Unused(entry.path, "too-much") for _, entry in named])
        except Unreadable:
            return Unpacked({}, {}, [Unused(entry.path, "unreadable") for _, entry in named])
        taken = set(meant)
        rest = [file for file in found if file not in taken]
        unpacker.take_data(rest if code else [])
        unpacker.unpacked.unused.extend(Unused(file.path, "not-code") for file in rest if not code)
        return unpacker.unpacked


class _Unpacker:
    def __init__(self, limits: Limits, inner_archives: ExitStack) -> None:
        self._file_size = (limits.file_mb << 20) + 1
        self._bytes_left = limits.hand_in_mb << 20
        self._zips_left = MAX_CODE_FILES
        self._inner_archives = inner_archives
        self.unpacked = Unpacked({}, {}, [])

    def find(
        self, archive: Archive, named: list[tuple[str, Entry]], outer: str, depth: int
    ) -> Iterator[_File]:
        system = 0
        for name, entry in named:
            path = outer + entry.path
            if entry.objection == "unreadable":
                raise Unreadable
            if entry.objection:
                system += entry.objection == "system"
                if entry.objection != "system" or system <= 10:
                    self.unpacked.unused.append(Unused(path, entry.objection))
            elif name.lower().endswith(".zip"):
                self._zips_left -= 1
                if depth >= MAX_NESTING or self._zips_left < 0:
                    raise _TooMuch
                data = self._read(_File(name, path, archive, entry), self._bytes_left + 1)
                inner = self._inner_archives.enter_context(closing(Archive(data)))
                entries = [(each.path, each) for each in inner.entries(_MAX_ENTRIES)]
                yield from self.find(inner, entries, f"{path}/", depth + 1)
            else:
                yield _File(name, path, archive, entry)

    def take_code(self, files: list[_File]) -> None:
        if len(files) > MAX_CODE_FILES:
            raise _TooMuch
        for file in files:
            self.unpacked.add(file.name, file.path, self._read(file, self._file_size))

    def take_data(self, files: list[_File]) -> None:
        """What lies nearest the top goes first. Data that does not fit is left out, and named."""
        for count, file in enumerate(sorted(files, key=lambda file: file.name.count("/"))):
            try:
                if count >= MAX_DATA_FILES or self._bytes_left < 0:
                    raise _TooMuch
                if len(data := self._read(file, self._file_size)) >= self._file_size:
                    raise _TooMuch
                self.unpacked.add(file.name, file.path, data)
            except (_TooMuch, Unreadable) as error:
                reason = "too-much" if isinstance(error, _TooMuch) else "unreadable"
                self.unpacked.unused.append(Unused(file.path, reason))

    def _read(self, file: _File, limit: int) -> bytes:
        data = file.archive.read(file.entry, limit)
        self._bytes_left -= len(data)
        if self._bytes_left < 0:
            raise _TooMuch
        return data
