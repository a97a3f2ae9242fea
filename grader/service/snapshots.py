"""An assignment's folder as one value for the database, and built again from that."""

import logging
import shutil
import tempfile
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from grader import cache, files
from grader.config import Config
from grader.errors import InputError
from grader.exercise.data import all_data, check_data
from grader.exercise.folder import read_folder
from grader.exercise.load import load_exercise
from grader.sandbox.linux.sandbox import Sandbox
from grader.suite.assignment import Assignment, load_assignment

Contents = dict[str, bytes]  # by path within the folder
_SUFFIXES = (".yaml", ".yml", ".j2")
_log = logging.getLogger("grader")


def exercise_files(folder: Path) -> list[Path]:
    found = sorted(folder.glob("*")) if folder.is_dir() else []
    return [path for path in found if _is_exercise_file(path.name)]


def read_contents(folder: Path, config: Config) -> Contents:
    contents = {
        path.name: files.read_bytes(path, files.MAX_YAML_BYTES + 1) for path in exercise_files(folder)
    }
    for exercise in map(load_exercise, read_folder(folder).exercises):
        check_data(exercise, folder, config.limits.data_mb)
        for file in all_data(exercise, folder):
            if file.source not in contents:
                contents[file.source] = files.read_bytes(folder / file.source)
    return contents


def build(folder: Path, contents: Contents, version: str, config: Config) -> Assignment:
    """From a copy, so that what is published is exactly what was built. Data must outlast the build."""
    with tempfile.TemporaryDirectory() as temporary, Sandbox() as sandbox:
        has_data = not all(map(_is_exercise_file, contents))
        copy = (_versions_of(folder) / version if has_data else Path(temporary)) / folder.name
        copy.mkdir(parents=True, exist_ok=True)
        for name, data in contents.items():
            if not (copy / name).exists():
                files.write(copy / name, data)
        try:
            return load_assignment(copy, (), config, sandbox, _log.info)
        except InputError as error:
            raise InputError(str(error).replace(str(copy), str(folder))) from None


def _is_exercise_file(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES) and "/" not in name and not name.startswith(".")


def forget_other_versions(folder: Path, version: str) -> None:
    with suppress(OSError):
        for other in _versions_of(folder).iterdir():
            if other.name != version:
                shutil.rmtree(other)


def _versions_of(folder: Path) -> Path:
    return cache.folder() / f"assignment-{sha256(bytes(folder)).hexdigest()}"
