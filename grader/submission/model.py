"""What a student handed in. `controleer.py` embeds this, so it uses the standard library alone."""

import re
from bisect import bisect_right
from collections.abc import Collection
from functools import lru_cache
from typing import Literal, NamedTuple

Defect = Literal["empty", "pdf", "document", "binary", "too_large", "bad_notebook"]

_CODE_SUFFIX = r"(?i)\.(py|pyw|ipynb)(\.txt|\.py|\.json)?$"
_DEFINITION = r"(?m)^(?:(?:async +)?def|class) +(\w+)|^(\w+) *= *lambda\b"
_IMPORT = r"(?m)^[ \t]*+(?:import |from )(.+)"


class Wanted(NamedTuple):
    """What tells which file is meant for an exercise."""

    id: str
    file: str | None
    names: tuple[str, ...]


class Source(NamedTuple):
    """One Python file or notebook. A notebook's code cells share one line numbering."""

    name: str  # as it was handed in
    path: str  # in the folder that it runs in
    cells: tuple[tuple[int, str], ...] = ()  # first line and text
    cell_numbers: tuple[int, ...] = ()  # in a notebook: each one's position among all cells
    defect: Defect | None = None

    @property
    def text(self) -> str:
        return "\n".join(text for _, text in self.cells)

    @property
    def is_notebook(self) -> bool:
        return bool(self.cell_numbers)

    def locate(self, line: int) -> tuple[int | None, int, str] | None:
        """The cell, the line within it and that line's text."""
        index = bisect_right(self.cells, line, key=lambda cell: cell[0]) - 1
        if index < 0:
            return None
        first, text = self.cells[index]
        lines = text.split("\n")
        if line - first >= len(lines):
            return None
        return self.cell_numbers[index] if self.cell_numbers else None, line - first + 1, lines[line - first]


class Submission(NamedTuple):
    name: str
    sources: list[Source]
    files: dict[str, bytes]  # all that lies in the folder, by path
    fingerprint: str = ""

    @classmethod
    def of_text(cls, text: str) -> "Submission":
        """A solution that the teacher wrote."""
        return cls("solution.py", [Source("solution.py", "solution.py", ((1, text),))], {})

    def candidates(self, wanted: Wanted, everything: Collection[Wanted]) -> list[Source]:
        """The files that may hold an exercise's solution, likeliest first. `everything` is the assignment."""
        file, names = wanted.file, wanted.names
        all_names = {name for each in everything for name in each.names}
        asked = {_stem(each.file) for each in everything if each.file}
        stems = {source: _stem(source.name) for source in self.sources}
        # An LMS numbers a file that is handed in again.
        stems |= {s: _stem(re.sub(r"-\d+\.", ".", s.name)) for s, stem in stems.items() if stem not in asked}
        if file and (named := [source for source, stem in stems.items() if stem == _stem(file)]):
            return sorted(
                named, key=lambda source: (source.defect is not None, _base(source.name) != _base(file))
            )
        free = [source for source, stem in stems.items() if not (file and stem in asked)]
        if len(self.sources) == 1:
            return free
        free.sort(key=lambda source: (-len(_defined(source) & all_names), source.defect is not None))
        most = max((len(_defined(source) & set(names)) for source in free), default=0)
        if most:
            best = [source for source in free if len(_defined(source) & set(names)) == most]
            # A file with other names of the exercise is no rival, but a part of the same solution.
            return [source for source in best if _defined(source) & _defined(best[0]) & set(names)]
        return [] if file else free[:1] if names else self._likely_programs(free, wanted.id)

    def _likely_programs(self, sources: list[Source], id: str) -> list[Source]:
        """The one with the exercise's name, or else those that no other file imports."""
        if named := [source for source in sources if _stem(source.name) == _stem(f"{id}.py")]:
            return named
        lines = (line for source in self.sources for line in re.findall(_IMPORT, source.text))
        imported = {"__init__", *(word for line in lines for word in re.findall(r"\w+", line))}
        unimported = [source for source in sources if _base(source.path).removesuffix(".py") not in imported]
        return sorted(unimported or sources, key=lambda s: (s.defect is not None, _stem(s.name) != "main"))

    def home_of(self, name: str, main: Source) -> Source:
        """Where to look for a name that `main` turns out not to have."""
        others = (source for source in self.sources if name in _defined(source))
        return main if name in _defined(main) else next(others, main)

    def source_at(self, path: str) -> Source | None:
        return next((source for source in self.sources if source.path == path), None)


def is_code(path: str) -> bool:
    return bool(re.search(_CODE_SUFFIX, path)) and not _base(path).startswith(".")


@lru_cache(256)
def _defined(source: Source) -> set[str]:
    return {function or variable for function, variable in re.findall(_DEFINITION, source.text)}


def _base(path: str) -> str:
    return path.rpartition("/")[2]


def _stem(name: str) -> str:
    """The same for `Opgave 1 (2).PY`, `opgave_1.py.txt` and `opgave1.py`, but `1.1` is not `11` or `1.2`."""
    stem = re.sub(r"(\.[a-z]\w*)+$|\(\d+\)", "", _base(name).lower())
    return re.sub(r"(?<=\d)[\W_]+(?=\d)|([\W_]+)", lambda gap: "" if gap[1] else ".", stem)
