"""A student's own folder, as if it were handed in."""

import os
import tokenize
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from grader.submission.model import Source, Submission, is_code
from grader.submission.notebook import is_notebook, read_notebook

_MAX_FILES, _MAX_BYTES = 1000, 20 << 20


def read_work(folder: Path, script: Path, chosen: Path | None) -> Submission:
    """The file that was saved last comes first, so that an untouched starter file does not win."""
    found = (Path(root, name) for root, names in _walk(folder) for name in names if not name.startswith("."))
    paths = {
        path for path in (*islice(found, _MAX_FILES), chosen) if path and path.is_file() and path != script
    }
    files, sources = {}, []
    for path in sorted(paths, key=lambda path: (path != chosen, -path.stat().st_mtime, path)):
        if path.stat().st_size <= _MAX_BYTES:
            name = path.relative_to(folder).as_posix()
            files[name] = path.read_bytes()
            sources += [_source(name, path)] if is_code(name) or path == chosen else []
    return Submission(folder.name, sources, files)


def _walk(folder: Path) -> Iterator[tuple[str, list[str]]]:
    for root, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "__")) and name != "venv"]
        yield root, names


def _source(name: str, path: Path) -> Source:
    try:
        with tokenize.open(path) as file:
            text = file.read()
    except (SyntaxError, UnicodeError):
        return Source(name, name, defect="binary")
    return read_notebook(name, name, text) if is_notebook(text) else Source(name, name, ((1, text),))
