"""The one way from what was handed in to a Submission, for `grade`, `batch` and the service alike."""

import posixpath
import re
from contextlib import closing
from hashlib import sha256
from pathlib import Path
from typing import BinaryIO

from grader import files
from grader.config import Limits
from grader.errors import InputError
from grader.submission.model import Defect, Source, Submission, is_code
from grader.submission.notebook import is_notebook, read_notebook

_SIGNATURES: dict[bytes, Defect] = {
    b"%PDF": "pdf",
    b"PK\3\4": "document",  # Word, LibreOffice or any other zip
    b"\xd0\xcf\x11\xe0": "document",
    b"{\\rtf": "document",
}
_WEB_PAGE = r"(?i)\s*<(!doctype html|html)"  # such as an exported notebook
_LONGEST_NAME, _LONGEST_PATH = 255, 2000  # in bytes


def read_submission(path: Path | BinaryIO, limits: Limits) -> Submission:
    """A file, a zip, a folder or a stream. A single file brings nothing from the folder that it lies in."""
    size = (limits.file_mb << 20) + 1
    if not isinstance(path, Path):
        return from_files("stdin", {"stdin": path.read(size)}, limits)
    if path.is_symlink():  # It may have come in with a student's archive or repository.
        raise InputError(f"{path} is a link; if you trust it, name the file that it points to")
    if not path.is_dir():
        size = (limits.hand_in_mb << 20) + 1 if _is_zip(path.name) else size
        return from_upload(path.name, files.read_bytes(path, size), limits)
    contents, reasons = _unpacked(path, limits)
    if "too-much" in reasons and not contents:
        raise InputError(f"{path} holds too many Python files, or too large ones; name one submission")
    if "unreadable" in reasons and not contents:
        raise InputError(f"{path} holds code that cannot be read")
    if not any(map(is_code, contents)):
        raise InputError(f"{path} is a folder without .py or .ipynb files")
    return from_files(path.resolve().name, contents, limits)


def from_upload(name: str, content: bytes, limits: Limits) -> Submission:
    if not (_is_zip(name) and content.startswith(b"PK")):
        return from_files(name, {name: content}, limits)
    contents, reasons = _unpacked(content, limits)
    if contents:
        return from_files(name, contents, limits)
    whole = from_files(name, {name: content}, limits)
    return whole._replace(sources=[whole.sources[0]._replace(cells=(), defect=_why_empty(reasons))])


def from_files(name: str, contents: dict[str, bytes], limits: Limits) -> Submission:
    """Without any Python file, each file is taken for one, so that the report can say what it is."""
    contents = {_printable(file): data for file, data in contents.items()}
    code = [file for file in contents if is_code(file)] or list(contents)
    sources = [_source(file, contents[file], limits) for file in code]
    paths = _paths(contents, sources)
    return Submission(
        _printable(name),
        [source._replace(path=paths[source.name]) for source in sources],
        {paths[file]: data for file, data in contents.items()},
        sha256(b"\0".join(contents.values())).hexdigest(),
    )


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def _unpacked(source: Path | bytes, limits: Limits) -> tuple[dict[str, bytes], set[str]]:
    """Also gives the reasons why files were left out."""
    from grader.submission.archive import Archive, Unreadable
    from grader.submission.unpack import unpack

    try:
        with closing(Archive(source)) as archive:
            named = [(entry.path, entry) for entry in archive.entries(limits.archive_entries)]
            contents, _, unused = unpack(archive, named, limits)
    except Unreadable:
        return {}, {"unreadable"}
    return contents, {reason for _, reason in unused}


def _why_empty(reasons: set[str]) -> Defect:
    if "too-much" in reasons:
        return "zip_too_full"
    return "zip_unreadable" if "unreadable" in reasons else "zip_without_code"


def _paths(contents: dict[str, bytes], sources: list[Source]) -> dict[str, str]:
    """Where each file lies when the code runs: under its own name, wherever a disk allows that."""
    paths: dict[str, str] = {}
    taken: set[str] = set()
    folders = {name[:end] for name in contents for end, letter in enumerate(name) if letter == "/"}
    for number, name in enumerate(contents):
        # An LMS or a browser numbers a file that comes twice, but the code asks for the plain name.
        plain = re.sub(r"(-\d+| ?\(\d+\))(?=\.\w+$)", "", name)
        is_renamed = plain != name and plain not in contents and _is_asked_for(plain, name, sources)
        path = plain if is_renamed and plain not in taken else name
        if path in folders or path in taken or not _fits_a_disk(path):
            path = f"{sha256(name.encode()).hexdigest()[:8]}-{number}"
        paths[name] = path
        taken.add(path)
    return paths


def _is_asked_for(plain: str, numbered: str, sources: list[Source]) -> bool:
    def is_named(path: str) -> bool:
        word = posixpath.basename(path).removesuffix(".py")
        return any(word in text for source in sources for _, text in source.cells)

    return is_named(plain) and not is_named(numbered)


def _fits_a_disk(path: str) -> bool:
    names = path.encode().split(b"/")
    is_plain = all(name not in (b"", b".", b"..") and len(name) <= _LONGEST_NAME for name in names)
    return is_plain and "\0" not in path and len(path.encode()) <= _LONGEST_PATH


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()


def _source(name: str, data: bytes, limits: Limits) -> Source:
    if len(data) > limits.file_mb << 20:
        return Source(name, name, defect="too_large")
    for signature, defect in _SIGNATURES.items():
        if data.startswith(signature):
            return Source(name, name, defect=defect)
    text = files.decode(data)
    if text is None or "\0" in text or re.match(_WEB_PAGE, text):
        return Source(name, name, defect="binary")
    source = read_notebook(name, name, text) if is_notebook(text) else Source(name, name, ((1, text),))
    if len(source.text) > limits.code_kb << 10:
        return Source(name, name, defect="too_large")
    return source if source.defect or source.text.strip() else Source(name, name, defect="empty")
