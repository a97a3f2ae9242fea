"""What a student handed in, as source text. Whatever is wrong with a file is data, not an error."""

import os
import re
from bisect import bisect_right
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import BinaryIO, Literal

import msgspec
from msgspec import Struct

from grader import files
from grader.config import Limits
from grader.errors import InputError

Defect = Literal["empty", "pdf", "document", "binary", "too_large", "bad_notebook"]

MAX_FILES = 200
_SIGNATURES: dict[bytes, Defect] = {
    b"%PDF": "pdf",
    b"PK\3\4": "document",  # Word, LibreOffice or any other zip
    b"\xd0\xcf\x11\xe0": "document",
    b"{\\rtf": "document",
}
_CODE_NAME = r"(?i)[^.].*\.(py|pyw|ipynb)(\.txt|\.py|\.json)?"
_FOREIGN_CELL = r"\s*%%(?!time|capture|prun|writefile)"


class Source(Struct, frozen=True):
    """One file. A notebook's code cells share one line numbering."""

    name: str
    cells: tuple[tuple[int, str], ...] = ()  # first line and text
    cell_numbers: tuple[int, ...] = ()  # in a notebook: each one's position among all cells
    defect: Defect | None = None

    @property
    def text(self) -> str:
        return "\n".join(text for _, text in self.cells)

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


class Submission(Struct, frozen=True):
    name: str
    sources: list[Source]
    fingerprint: str

    def candidates(
        self, file: str | None, name: str | None, all_files: set[str], all_names: set[str]
    ) -> list[Source]:
        """The files that may hold the function `name`, or the program `file`, likeliest first.

        `all_files` and `all_names` are those of the whole assignment.
        """
        asked = {_stem(other) for other in all_files}
        stems = {source: _stem(source.name) for source in self.sources}
        # An LMS numbers a file that is handed in again.
        stems |= {s: _stem(re.sub(r"-\d+\.", ".", s.name)) for s, stem in stems.items() if stem not in asked}
        if file and (named := [source for source, stem in stems.items() if stem == _stem(file)]):
            return named
        free = [source for source, stem in stems.items() if not (file and stem in asked)]
        if len(self.sources) == 1:
            return free
        defined = {s: all_names.intersection(re.findall(r"(?m)^(?:def|class) +(\w+)", s.text)) for s in free}
        free.sort(key=lambda source: (-len(defined[source]), source.defect is not None))
        defining = [source for source in free if name in defined[source]]
        return defining if file or defining else free[:1] if name else free

    def helpers(self, source: Source) -> dict[str, str]:
        """The modules that `source` can import from beside itself."""
        folder = PurePosixPath(source.name).parent
        others = ((PurePosixPath(other.name), other) for other in self.sources if other is not source)
        return {
            re.sub(r"-\d+$", "", path.stem): other.text
            for path, other in others
            if (path.parent, path.suffix) == (folder, ".py")
        }


def read_submission(path: Path | BinaryIO, limits: Limits) -> Submission:
    """A file, a folder of files, or a stream."""
    size = (limits.file_mb << 20) + 1
    if not isinstance(path, Path):
        return from_files("stdin", {"stdin": path.read(size)}, limits)
    if path.is_symlink():  # it may have come in with a student's archive or repository
        raise InputError(f"{path} is a link; if you trust it, name the file that it points to")
    if not path.is_dir():
        return from_files(path.name, {path.name: files.read_bytes(path, size)}, limits)
    found = {str(file.relative_to(path)): files.read_bytes(file, size) for file in _code_files(path)}
    if not found:
        raise InputError(f"{path} is a folder without .py or .ipynb files")
    return from_files(path.resolve().name, found, limits)


def from_files(name: str, contents: dict[str, bytes], limits: Limits) -> Submission:
    sources = [_source(_printable(file), data, limits) for file, data in contents.items()]
    return Submission(_printable(name), sources, sha256(b"\0".join(contents.values())).hexdigest())


def is_code(name: str) -> bool:
    return bool(re.fullmatch(_CODE_NAME, name))


def _code_files(folder: Path) -> list[Path]:
    found = []
    for root, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "__")) and name != "venv"]
        found += [path for name in names if is_code(name) and not (path := Path(root, name)).is_symlink()]
        if len(found) > MAX_FILES:
            raise InputError(f"{folder} holds more than {MAX_FILES} Python files; name one submission")
    return sorted(found)


def _stem(name: str) -> str:
    """The same for `Opgave 1 (2).PY`, `opgave_1.py.txt` and `opgave1.py`."""
    return re.sub(r"\..*|\(\d+\)|[\W_]", "", PurePosixPath(name).name.lower())


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()


def _source(name: str, data: bytes, limits: Limits) -> Source:
    if len(data) > limits.file_mb << 20:
        return Source(name, defect="too_large")
    for signature, defect in _SIGNATURES.items():
        if data.startswith(signature):
            return Source(name, defect=defect)
    text = files.decode(data)
    if text is None or "\0" in text:
        return Source(name, defect="binary")
    source = _notebook(name, text) if re.match(r'\s*\{\s*"\w+"\s*:', text) else Source(name, ((1, text),))
    if len(source.text) > limits.code_kb << 10:
        return Source(name, defect="too_large")
    return source if source.defect or source.text.strip() else Source(name, defect="empty")


class _Cell(Struct):
    cell_type: str
    source: str | list[str] = ""


class _Notebook(Struct):
    cells: list[_Cell]


def _notebook(name: str, text: str) -> Source:
    from textwrap import dedent

    try:
        notebook = msgspec.json.decode(text, type=_Notebook)
    except (msgspec.DecodeError, RecursionError):
        return Source(name, defect="bad_notebook")
    cells, numbers, line = [], [], 1
    for number, cell in enumerate(notebook.cells, 1):
        code = dedent(re.sub(r"\r\n?", "\n", "".join(cell.source)))
        if cell.cell_type == "code" and code.strip() and not re.match(_FOREIGN_CELL, code):
            cells.append((line, code))
            numbers.append(number)
            line += code.count("\n") + 1
    return Source(name, tuple(cells), tuple(numbers))
