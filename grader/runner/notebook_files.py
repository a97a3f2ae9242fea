"""The files that a notebook writes with `%%writefile` or runs with `%run`, as far as its source shows."""

import ast
import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from grader.runner import magics
from grader.runner.sources import SourceFile


class Written(NamedTuple):
    """Its `file` goes by the notebook's name and lines, because that is where the student finds the code."""

    path: str
    text: str  # as it lies on the disk
    file: SourceFile


class Run(NamedTuple):
    path: str
    shares_names: bool  # With `-i`, the file sees the notebook's names.


class _Cell(NamedTuple):
    first_line: int
    text: str


def written_by(notebook: SourceFile) -> list[Written]:
    """In order, so a path that is written anew comes again."""
    versions: list[tuple[str, list[_Cell]]] = []
    latest: dict[str, list[_Cell]] = {}
    for statement in notebook.body if notebook.is_notebook else ():
        for options, text in _calls(statement, "writefile"):
            words = magics.words(options)
            path = _beside(notebook, words[-1]) if words else ""
            if not magics.appends(options):
                latest[path] = []
                versions.append((path, latest[path]))
            if path in latest:
                latest[path].append(_Cell(statement.lineno + 1, text.removesuffix("\n") + "\n"))
    return [
        Written(path, "".join(cell.text for cell in cells), _as_file(notebook, cells))
        for path, cells in versions
    ]


def runs(statement: ast.stmt, notebook: SourceFile) -> Iterator[Run]:
    """`.py` may be left out of each path."""
    for options, _ in _calls(statement, "run"):
        words = magics.words(options)
        for name in [word for word in words if not word.startswith("-")][:1]:
            yield Run(_beside(notebook, name), "-i" in words)


def _calls(statement: ast.stmt, magic: str) -> Iterator[tuple[str, str]]:
    """The options and the text of each use of a magic."""
    for node in ast.walk(statement):
        match node:
            case ast.Call(
                ast.Attribute(ast.Name(magics.HELPER), name), [ast.Constant(str(options)), second]
            ) if name == magic:
                yield options, str(second.value) if isinstance(second, ast.Constant) else ""


def _beside(notebook: SourceFile, name: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(notebook.path), name))


def _as_file(notebook: SourceFile, cells: list[_Cell]) -> SourceFile:
    """Empty lines take the place of what stands between the cells, since a block may go on in the next."""
    pieces, line = [], cells[0].first_line
    for cell in cells:
        pieces += ["\n" * (cell.first_line - line), cell.text]
        line = cell.first_line + cell.text.count("\n")
    return notebook.part(cells[0].first_line, "".join(pieces))
