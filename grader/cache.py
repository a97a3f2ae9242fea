"""A private per-user store for what is slow to compute. Losing or damaging it only costs time."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path

_CHECKSUM_BYTES = sha256().digest_size
_KEEP_SECONDS = 90 * 24 * 3600


def key(*parts: object) -> str:
    """Names an entry by all that shapes it: these parts, this Python and this grader's code."""
    return sha256(repr((sys.version, _own_code(), parts)).encode()).hexdigest()


def load(key: str) -> bytes | None:
    with suppress(OSError):
        stored = (folder() / key).read_bytes()
        checksum, data = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        if checksum == _checksum(key, data):
            return data
    return None


def store(key: str, data: bytes) -> None:
    with suppress(OSError):
        draft = folder() / f"{key}.{os.urandom(8).hex()}"
        draft.write_bytes(_checksum(key, data) + data)
        draft.replace(folder() / key)
        for entry in folder().iterdir():
            if entry.is_file() and entry.stat().st_mtime < time.time() - _KEEP_SECONDS:
                entry.unlink()


def remember(key: str, compute: Callable[[], bytes]) -> bytes:
    if (data := load(key)) is None:
        store(key, data := compute())
    return data


def folder() -> Path:
    """Raises OSError rather than give a folder that someone else could read or write."""
    base = os.environ.get("XDG_CACHE_HOME", "")
    path = Path(base if os.path.isabs(base) else os.path.expanduser("~/.cache"), "grader", "entries")
    if not path.is_absolute():
        raise FileNotFoundError("no home folder")
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    status = path.stat()
    if status.st_uid != os.geteuid() or status.st_mode & 0o077:
        raise PermissionError(f"{path} is not private")
    return path


def _checksum(key: str, data: bytes) -> bytes:
    return sha256(key.encode() + data).digest()


@cache
def _own_code() -> str:
    """Size and time of each source file, as Python itself tells that a module has changed."""
    stamps = []
    for root, folders, names in os.walk(os.path.dirname(__file__)):
        folders[:] = [name for name in folders if name not in ("__pycache__", "bundled")]
        stamps += [
            (name, (status := os.stat(f"{root}/{name}")).st_size, status.st_mtime_ns) for name in names
        ]
    return sha256(repr(sorted(stamps)).encode()).hexdigest()
