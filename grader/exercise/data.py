"""The teacher's data files, known by their content."""

import os
import posixpath
from collections.abc import Iterable, Iterator
from hashlib import file_digest
from pathlib import Path

from grader import cache
from grader.errors import AuthoringError
from grader.exercise.model import Case, Exercise
from grader.outcome.model import DataFile
from grader.snippet import Snippet


def data_of(exercise: Exercise, folder: Path) -> tuple[DataFile, ...]:
    return files_of(exercise.data or (), folder)


def files_of(entries: Iterable[Snippet], folder: Path) -> tuple[DataFile, ...]:
    """A folder stands for all the files in it."""
    names = {name for entry in entries for name in _names(entry, folder)}
    return tuple(DataFile(name, name, digest_of(folder / name)) for name in sorted(names))


def replacements_of(case: Case, folder: Path) -> tuple[DataFile, ...]:
    replacements = []
    for name, source in sorted(case.data.items()):
        if list(_names(source, folder)) != [path := posixpath.normpath(source.text)]:
            raise AuthoringError([source.problem(f"`{source.text}` is a folder; name one file")])
        replacements.append(DataFile(posixpath.normpath(name), path, digest_of(folder / path)))
    return tuple(replacements)


def all_data(exercise: Exercise, folder: Path) -> list[DataFile]:
    return [
        *data_of(exercise, folder),
        *(file for case in exercise.cases for file in replacements_of(case, folder)),
    ]


def check_data(exercise: Exercise, folder: Path, megabytes: int) -> None:
    """Raises AuthoringError if there is too much of it, or if students would get what must stay hidden."""
    public = {file.name for file in data_of(exercise, folder)}
    shown = {file.source for case in exercise.examples for file in replacements_of(case, folder)}
    problems = []
    for case in exercise.cases:
        for source in case.data.values():
            if posixpath.normpath(source.text) in public - shown:
                message = (
                    f"`{source.text}` is in `data`, so students get it; keep it outside what `data` lists"
                )
                problems.append(source.problem(message))
    for entry in exercise.data or ():
        for name in _names(entry, folder):
            if "/" not in name and name.lower().endswith((".yaml", ".yml")):
                problems.append(
                    entry.problem(f"`{name}` is an exercise file; put data in YAML in a subfolder")
                )
    for case in (Case(), *exercise.cases):
        sources = dict(zip(public, public, strict=True)) | {
            f.name: f.source for f in replacements_of(case, folder)
        }
        size = sum((folder / source).stat().st_size for source in sources.values())
        if size > megabytes << 20:
            where = next(iter([*case.data.values(), *(exercise.data or ())]))
            problems.append(
                where.problem(f"the data is over {megabytes} MB; use less, or raise `limits.data_mb`")
            )
    if problems:
        raise AuthoringError(dict.fromkeys(problems))


def digest_of(path: Path) -> str:
    """Empty if it cannot be read. A file that has not changed is read only once."""

    def compute() -> bytes:
        with path.open("rb") as file:
            return file_digest(file, "sha256").hexdigest().encode()

    try:
        status = path.stat()
        stamp = (os.path.abspath(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        return cache.remember(cache.key("digest", stamp), compute).decode()
    except OSError:
        return ""


def _names(entry: Snippet, folder: Path) -> Iterator[str]:
    name = posixpath.normpath(entry.text)
    if posixpath.isabs(name) or name.split("/")[0] in (".", "..") or "\0" in name:
        raise AuthoringError(
            [entry.problem(f"`{entry.text}` does not lie beside this file or in a subfolder; move it")]
        )
    if (folder / name).is_dir():
        for path in sorted((folder / name).rglob("*")):
            inner = path.relative_to(folder)
            if path.is_file() and not any(
                part.startswith(".") or part == "__pycache__" for part in inner.parts
            ):
                yield inner.as_posix()
    elif (folder / name).is_file() and os.access(folder / name, os.R_OK):
        yield name
    else:
        raise AuthoringError(
            [entry.problem(f"there is no file `{entry.text}` to read in {folder}; put it there")]
        )
