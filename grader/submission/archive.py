"""The files of a folder or zip. Nothing is ever unpacked to disk, so no entry can escape."""

import io
import os
import re
import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from grader import files
from grader.errors import InputError

_SYSTEM_NAMES = r"__MACOSX|__pycache__|\.[^/]+|venv|site-packages|Thumbs\.db|desktop\.ini|~\$[^/]*"
_SYSTEM = rf"(?i)(^|/)({_SYSTEM_NAMES})(/|$)"
_UTF8_NAMES = 0x800


class Entry(NamedTuple):
    path: str
    key: str | int  # what `read` takes: names in a zip need not be unique
    objection: str | None  # why it must not be used: a key of `remarks` in the wording


class Unreadable(Exception):
    pass


class Archive:
    def __init__(self, source: Path | bytes) -> None:
        self._folder = source if isinstance(source, Path) and source.is_dir() else None
        self._zip: zipfile.ZipFile | None = None
        try:
            if not self._folder:
                self._zip = zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source)
        except OSError as error:
            raise Unreadable(error.strerror) from None
        except (zipfile.BadZipFile, ValueError, NotImplementedError):
            raise Unreadable("it is neither a folder nor a whole zip file") from None

    @property
    def is_zip(self) -> bool:
        return self._zip is not None

    def entries(self, limit: int, without: Path | None = None) -> list[Entry]:
        found = list(islice(self._zipped() if self._zip else self._walked(without), limit + 1))
        if len(found) > limit:
            raise Unreadable(f"it holds more than {limit} files")
        return sorted(found, key=lambda entry: entry.path)

    def read(self, entry: Entry, limit: int) -> bytes:
        """At most `limit` bytes, whatever size the entry claims."""
        try:
            if self._zip and isinstance(entry.key, int):
                info = self._zip.infolist()[entry.key]
                # Python's other decompressors cannot be held to a size.
                if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise Unreadable("an unusual kind of compression")
                with self._zip.open(info) as file:
                    return file.read(limit)
            return files.read_bytes(Path(str(entry.key)), limit)
        except (
            InputError,
            OSError,
            EOFError,
            ValueError,
            RuntimeError,
            zipfile.BadZipFile,
            zlib.error,
        ) as error:
            raise Unreadable(str(error)) from None

    def close(self) -> None:
        if self._zip:
            self._zip.close()

    def _zipped(self) -> Iterator[Entry]:
        for index, info in enumerate(self._zip.infolist() if self._zip else ()):
            name = info.filename
            if not info.flag_bits & _UTF8_NAMES:
                with suppress(UnicodeError):  # many zippers write UTF-8 without saying so
                    name = name.encode("cp437").decode()
            name = re.sub(r"^(\./)+", "", name.replace("\\", "/"))
            if name and not name.endswith("/"):
                yield Entry(name, index, _objection(name, stat.S_ISLNK(info.external_attr >> 16)))

    def _walked(self, without: Path | None) -> Iterator[Entry]:
        def entry(path: str) -> Entry:
            name = os.path.relpath(path, self._folder).encode(errors="replace").decode()
            return Entry(name, path, _objection(name, os.path.islink(path)))

        closed: list[OSError] = []
        for root, folders, names in os.walk(self._folder or "", onerror=closed.append):
            inner = [(name, entry(os.path.join(root, name))) for name in folders]
            yield from (found for _, found in inner if found.objection)
            folders[:] = [
                n for n, found in inner if not found.objection and Path(root, n).resolve() != without
            ]
            yield from (entry(os.path.join(root, name)) for name in names)
        yield from (entry(error.filename)._replace(objection="unreadable") for error in closed)


def _objection(path: str, is_link: bool) -> str | None:
    if re.search(r"^/|^[A-Za-z]:/|(^|/)\.\.(/|$)", path):
        return "unsafe"
    return "link" if is_link else "system" if re.search(_SYSTEM, path) else None
