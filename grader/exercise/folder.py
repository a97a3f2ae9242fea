"""A folder of exercise files. Only `assignment.yaml` is parsed here, so a cached suite needs no parsing."""

import re
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from grader import files
from grader.config import load_settings
from grader.errors import AuthoringError, InputError
from grader.exercise.model import AssignmentFile, Settings, Text
from grader.snippet import Snippet

_FRAGMENTS = ("counterexample", "statement")
_SUFFIXES = (".yaml", ".yml")


class ExerciseFile(Struct, frozen=True):
    id: str
    path: Path
    data: bytes
    shared: Settings


class Folder(Struct, frozen=True):
    path: Path
    name: str
    title: Text
    exercises: list[ExerciseFile]
    fragments: dict[str, Snippet]  # the assignment's own templates


def read_folder(path: Path, only: Sequence[str] = ()) -> Folder:
    """`path` may also be one exercise file, which stands for its folder with that exercise alone."""
    if path.suffix.lower() in _SUFFIXES and path.is_file():
        path, only = path.parent, only or [path.stem]
    paths = _yaml_files(path)
    about = AssignmentFile()
    for name in [name for name in paths if name.lower() == "assignment"]:
        about = load_settings(paths.pop(name), AssignmentFile)
    if not paths:
        raise InputError(f"{path} holds no exercises (*.yaml); `grader new NAME` writes one")
    known = f"the exercises are: {', '.join(paths)}"
    if unknown := [name for name in about.order if name.text not in paths]:
        raise AuthoringError(name.problem(f"there is no exercise `{name.text}`; {known}") for name in unknown)
    if absent := [name for name in only if name not in paths]:
        raise InputError(f"{path} has no exercise {absent[0]!r}; {known}")
    ordered = dict.fromkeys([*(name.text for name in about.order), *paths])
    name = about.name or path.resolve().name
    return Folder(
        path.resolve(),
        name,
        about.title or name,
        [
            ExerciseFile(id, paths[id], files.read_bytes(paths[id], files.MAX_YAML_BYTES + 1), about.shared)
            for id in ordered
            if not only or id in only
        ],
        {name: _fragment(file) for name in _FRAGMENTS if (file := path / f"{name}.j2").exists()},
    )


def _fragment(path: Path) -> Snippet:
    return Snippet(files.decode(files.read_bytes(path, files.MAX_YAML_BYTES)) or "", str(path), 1)


def _yaml_files(folder: Path) -> dict[str, Path]:
    try:
        entries = sorted(
            folder.iterdir(), key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(9), path.name)
        )
    except OSError as error:
        raise InputError(f"cannot read the exercise folder {folder}: {error.strerror}") from None
    paths: dict[str, Path] = {}
    for path in entries:
        if path.suffix.lower() in _SUFFIXES and not path.name.startswith(".") and path.stem != "config":
            if path.stem in paths:
                raise InputError(f"{paths[path.stem]} and {path} are the same exercise; remove one")
            paths[path.stem] = path
    return paths
