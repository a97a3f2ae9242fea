"""A folder of exercises as suites, from the cache or built now."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from grader import cache
from grader.config import Config
from grader.errors import AuthoringError, InputError, Problem
from grader.exercise.folder import ExerciseFile, read_folder
from grader.exercise.model import Text
from grader.sandbox.linux.sandbox import Sandbox
from grader.snippet import Snippet
from grader.suite.model import Suite

Progress = Callable[[str], object]


class Assignment(Struct, frozen=True):
    name: str
    title: Text
    suites: list[Suite]
    files: list[ExerciseFile]
    fragments: dict[str, Snippet]
    names: set[str]  # all that the exercises ask a student to define

    @property
    def fingerprint(self) -> str:
        return sha256(" ".join(suite.fingerprint for suite in self.suites).encode()).hexdigest()


class _Entry(Struct):
    suite: Suite
    installed: list[str]  # the packages as they were at the time
    data_entries: tuple[Snippet, ...]  # A folder among them may have gained a file.


def load_assignment(
    path: Path, only: Sequence[str], config: Config, sandbox: Sandbox, progress: Progress
) -> Assignment:
    folder = read_folder(path, only)
    keys = {file.id: _key(file, config, sandbox.confined) for file in folder.exercises}
    suites = {id: suite for id, key in keys.items() if (suite := _cached(key, folder.path))}
    if stale := [file for file in folder.exercises if file.id not in suites]:
        progress(f"Building the test suite for {', '.join(file.id for file in stale)} (once for each change)")
        problems: list[Problem] = []
        for entry in _build(stale, folder.path, config, sandbox, problems):
            suites[entry.suite.id] = entry.suite
            cache.store(keys[entry.suite.id], msgspec.msgpack.encode(entry))
        if problems:
            raise AuthoringError(problems)
    ordered = [suites[id] for id in keys]
    if not any(test.points for suite in ordered for test in suite.tests):
        raise InputError(f"nothing can be earned in {path}; give a test some points")
    names = {name for suite in ordered for name in suite.setting.names}
    return Assignment(folder.name, folder.title, ordered, folder.exercises, folder.fragments, names)


def _key(file: ExerciseFile, config: Config, confined: bool) -> str:
    shape = (file.id, file.data, file.shared, config.seed, config.limits, confined)
    return cache.key("suite", shape, _installed(["hypothesis"]))


def _cached(key: str, folder: Path) -> Suite | None:
    if data := cache.load(key):
        entry = msgspec.msgpack.decode(data, type=_Entry)
        suite = entry.suite
        if entry.installed == _installed(_packages(suite)) and _has_its_data(entry, folder):
            return structs.replace(suite, setting=suite.setting._replace(data_folder=str(folder)))
    return None


def _has_its_data(entry: _Entry, folder: Path) -> bool:
    if not entry.data_entries and not entry.suite.all_data:
        return True
    from grader.exercise.data import digest_of, files_of

    with suppress(AuthoringError):
        is_listed_alike = files_of(entry.data_entries, folder) == entry.suite.setting.data
        return is_listed_alike and all(digest_of(folder / f.source) == f.digest for f in entry.suite.all_data)
    return False


def _packages(suite: Suite) -> tuple[str, ...]:
    return (*suite.setting.packages, "pytest") if suite.student_tests else suite.setting.packages


def _installed(packages: Sequence[str]) -> list[str]:
    """Changes with each upgrade or removal, and is far quicker than asking for a version."""
    origins = [spec and spec.origin for spec in map(find_spec, packages)]
    return [f"{path} {os.path.getmtime(path)}" if path and os.path.exists(path) else "" for path in origins]


def _build(
    files: list[ExerciseFile], folder: Path, config: Config, sandbox: Sandbox, problems: list[Problem]
) -> list[_Entry]:
    from concurrent.futures import ThreadPoolExecutor

    from grader.exercise.data import check_data
    from grader.exercise.load import load_exercise
    from grader.exercise.model import Exercise
    from grader.outcome.model import Call
    from grader.suite.build import build_suite
    from grader.suite.worker import draw_inputs

    def draw(file: ExerciseFile) -> tuple[Exercise, list[list[Call]]]:
        exercise = load_exercise(file)
        check_data(exercise, folder, config.limits.data_mb)
        return exercise, draw_inputs(exercise, config.seed, config.limits.author_seconds, folder)

    entries = []
    with ThreadPoolExecutor((os.cpu_count() or 1) + 1) as pool:
        for file, drawing in [(file, pool.submit(draw, file)) for file in files]:
            try:
                exercise, drawn = drawing.result()
                suite = build_suite(file.id, exercise, drawn, sandbox, config.limits, folder)
                entries.append(_Entry(suite, _installed(_packages(suite)), exercise.data or ()))
            except AuthoringError as error:
                problems += error.problems
    return entries
