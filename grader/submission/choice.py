"""Which of a submission's files is meant for an exercise. `controleer.py` embeds this."""

import posixpath
import re
from collections.abc import Callable, Collection
from functools import lru_cache
from typing import Any, NamedTuple

from grader.submission.model import Source, Submission

_LONG_STRING = r"""(?s)'''.*?'''|\"\"\".*?\"\"\""""
_DEFINITION = r"(?m)^(?:(?:(?:async +)?def|class) +(\w+)|(\w+) *=(?!=))"
_ONLY_A_STUB = (
    r"(?m)^def +(\w+)[^\n]*?:(?:\s|#[^\n]*+)*+(?:pass|\.\.\.|raise NotImplemented\w*)[^\n]*+(?!\n\s*[ \t]\S)"
)
_FILLED_VARIABLE = r"(?m)^(\w+) *=(?!=| *\.\.\.| *None\b)"
_IMPORT = r"(?m)^[ \t]*+(?:import |from )(.+)"
_TOP_LEVEL_ACTION = r"(?m)^(?!(?:async |def |class |from |[@#\s]|[\w.]++ *+=))[^\n]*?[(:]"


class Wanted(NamedTuple):
    """What tells which file is meant for an exercise."""

    id: str
    file: str | None
    names: tuple[str, ...]


def candidates(submission: Submission, wanted: Wanted, everything: Collection[Wanted]) -> list[Source]:
    """The likeliest file first, and then its rivals. `everything` is the whole assignment."""
    asked = {_stem(each.file) for each in everything if each.file}
    stems = {source: _stem(source.name) for source in submission.sources}
    # An LMS numbers a file that is handed in again.
    stems |= {s: _stem(re.sub(r"-\d+\.", ".", s.name)) for s, stem in stems.items() if stem not in asked}
    if (file := wanted.file) and (named := [source for source, stem in stems.items() if stem == _stem(file)]):
        return sorted(named, key=lambda source: (bool(source.defect), _base(source.name) != _base(file)))
    free = [source for source, stem in stems.items() if not (file and stem in asked)]
    if len(submission.sources) == 1:
        return free
    if not wanted.names:
        return [] if file else _programs(submission, wanted.id)
    all_names, names = {name for each in everything for name in each.names}, set(wanted.names)
    free.sort(key=lambda source: (-len(_written(source) & all_names), bool(source.defect)))
    best = _best(free, lambda source: (len(_written(source) & names), len(_defined(source) & names)))
    if not (best and _defined(best[0]) & names):
        return [] if file else free[:1]
    # A file with other names of the exercise is no rival, but a part of the same solution.
    return [source for source in best if _defined(source) & _defined(best[0]) & names]


def without(submission: Submission, data: Collection[str]) -> Submission:
    """Students hand the teacher's own modules in too, which are not their code."""
    theirs = {_base(name) for name in data}
    own = [source for source in submission.sources if _base(source.path) not in theirs]
    return submission._replace(sources=own or submission.sources)


def home_of(submission: Submission, name: str, main: Source) -> Source:
    """Where to look for a name that `main` turns out not to have."""
    others = [source for source in submission.sources if name in _defined(source)]
    return main if name in _defined(main) else max(others, key=lambda s: name in _written(s), default=main)


def current_folder(submission: Submission, main: Source) -> str:
    """That of `main`, unless its code names a handed-in file as seen from a folder above."""
    own = folder = posixpath.dirname(main.path)
    quoted = set(re.findall(r"""["'](?:\./)?([^"'\n]{1,200})["']""", main.text)) if own else set()
    while folder and not any(posixpath.join(folder, path) in submission.files for path in quoted):
        folder = posixpath.dirname(folder)
    return folder if folder or quoted & submission.files.keys() else own


def _programs(submission: Submission, id: str) -> list[Source]:
    importers = [source for source in submission.sources if not _is_test(source)]
    imported = {"__init__"}.union(*map(_imports, importers))
    acting = {source for source in submission.sources if re.search(_TOP_LEVEL_ACTION, _code(source))}
    acting_modules = set(map(_module, acting))

    def likelihood(source: Source) -> tuple[bool, ...]:
        acts = source in acting or bool(_imports(source) & acting_modules)  # An import may start the program.
        is_imported = _module(source) in imported
        is_named = _stem(source.name) == _stem(f"{id}.py")
        is_meant = is_named and source in acting
        return not source.defect, is_meant, not _is_test(source), not is_imported, is_named, acts

    return sorted(_best(submission.sources, likelihood), key=lambda source: _stem(source.name) != "main")


def _best(sources: list[Source], merit: Callable[[Source], Any]) -> list[Source]:
    highest = max(map(merit, sources), default=None)
    return [source for source in sources if merit(source) == highest]


def _imports(source: Source) -> set[str]:
    return set(re.findall(r"\w+", " ".join(re.findall(_IMPORT, _code(source)))))


def _module(source: Source) -> str:
    return _base(source.path).removesuffix(".py")


def _is_test(source: Source) -> bool:
    return bool(re.fullmatch(r"(tests?_.*|.*_tests?|conftest|controleer)\.py", _base(source.name).lower()))


@lru_cache(256)
def _code(source: Source) -> str:
    return re.sub(_LONG_STRING, "", source.text)


@lru_cache(256)
def _defined(source: Source) -> set[str]:
    return {function or variable for function, variable in re.findall(_DEFINITION, _code(source))}


@lru_cache(256)
def _written(source: Source) -> set[str]:
    """Its functions, classes and variables, less those that are as empty as in a starter file."""
    stubs = re.findall(_ONLY_A_STUB, _code(source))
    functions = [function for function, _ in re.findall(_DEFINITION, _code(source)) if function]
    written = {
        name for name in set(functions) if name not in stubs or functions.count(name) > stubs.count(name)
    }
    return written | set(re.findall(_FILLED_VARIABLE, _code(source)))


def _base(path: str) -> str:
    return path.rpartition("/")[2]


def _stem(name: str) -> str:
    """The same for `Opgave 1 (2).PY`, `opgave_1.py.txt` and `opgave1.py`, but `1.1` is not `11` or `1.2`."""
    stem = re.sub(r"(\.[a-z]\w*)+$|\(\d+\)", "", _base(name).lower())
    return re.sub(r"(?<=\d)[\W_]+(?=\d)|([\W_]+)", lambda gap: "" if gap[1] else ".", stem)
