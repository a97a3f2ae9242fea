"""Finding, reading and writing files."""

import os
import stat
from pathlib import Path

from grader.errors import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

MAX_YAML_BYTES = 1 << 20

_PACKAGE = Path(__file__).parent
# A wheel carries the config, exercises and templates that a checkout has at its top level.
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent


def read_bytes(path: Path, limit: int = -1) -> bytes:
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise InputError(f"cannot read {path}: it is not a file")
        with path.open("rb") as file:
            return file.read(limit)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def write(path: Path, content: str | bytes) -> None:
    """Whole or not at all."""
    data = content.encode() if isinstance(content, str) else content
    draft = path.with_name(f".{os.urandom(8).hex()}.draft")
    try:
        if path.is_relative_to("/dev") or (path.exists() and not path.is_file()):  # such as /dev/stdout
            path.write_bytes(data)
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(data)
            draft.replace(path)
        except BaseException:
            draft.unlink(missing_ok=True)
            raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def decode(data: bytes) -> str | None:
    """The text as an editor shows it, with Unix line ends, or None if it is in no usual encoding."""
    match = recognise(data)
    return None if match is None else str(match).replace("\r\n", "\n").replace("\r", "\n")


def recognise(data: bytes) -> "CharsetMatch | None":
    from charset_normalizer import from_bytes

    # Source code looks like noise to the library's prose heuristics, so those are switched off.
    return from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=100,
        language_threshold=2,
        preemptive_behaviour=False,
    ).best()
