"""The code that a student typed or pasted into Moodle's editor, which Moodle hands over as HTML."""

import re
from html.parser import HTMLParser

from grader import files
from grader.config import Limits
from grader.submission.archive import Archive, Entry, Unreadable
from grader.submission.model import is_code
from grader.submission.unpack import Unpacked, Unused

_NAME = "onlinetext.py"
_BLOCKS = {"p", "div", "pre", "li", "tr", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6"}
_UNSEEN = {"title", "style", "script"}
# Code with a slip in it deserves a report too, so this looks for one line of Python and parses nothing.
_LINE_OF_CODE = (
    r"(?m)^[ \t]*(def \w+ *\(|class \w+ *[(:]|import [\w.]+( as \w+)? *$|from [\w.]+ import "
    r"|[\w.]+\(.*\) *$|\w+(, *\w+)* *= *\S)"
)
_PIXELS_PER_INDENT = 10  # The editors' indent buttons add 30 or 40 pixels.


def with_online_text(unpacked: Unpacked, archive: Archive, entry: Entry, limits: Limits) -> Unpacked:
    """Adds the text as one more Python file, unless it is only a message such as "See my notebook"."""
    contents, paths, unused = unpacked
    if not contents and any(file.reason in ("unreadable", "too-much") for file in unused):
        return _refused(unpacked, entry, "unreadable")
    limit = limits.file_mb << 20
    try:
        page = archive.read(entry, limit + 1)
    except Unreadable:
        return _refused(unpacked, entry, "unreadable")
    if len(page) > limit:
        return _refused(unpacked, entry, "too-much")
    source = source_of(files.decode(page) or "")
    if source is None:
        return Unpacked(contents, paths, [*unused, Unused(entry.path, "not-code")])

    # A PDF or the like is only a last resort, so it gives way to real code.
    if any(map(is_code, contents)):
        result = Unpacked(dict(contents), dict(paths), unused)
    else:
        result = Unpacked({}, {}, unused + [Unused(path, "not-code") for path in paths.values()])
    result.add(_NAME, entry.path, source.encode())
    return result


def source_of(page: str) -> str | None:
    """The page's code blocks if they hold code, or else all its text if that does."""
    reader = _TextReader()
    reader.feed(page)
    reader.close()
    for pieces in (reader.preformatted, reader.everything):
        text = "".join(pieces).replace("\xa0", " ").replace("\u200b", "").strip("\n")
        if re.search(_LINE_OF_CODE, text):
            return text + "\n"
    return None


def _refused(unpacked: Unpacked, entry: Entry, reason: str) -> Unpacked:
    """Grading a part of the work could give a wrong grade."""
    paths = [*unpacked.paths.values(), entry.path]
    return Unpacked({}, {}, unpacked.unused + [Unused(path, reason) for path in paths])


class _TextReader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.everything: list[str] = []
        self.preformatted: list[str] = []
        self._in_pre = False
        self._unseen = False
        self._indent = ""
        self._at_line_start = True

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "br":
            self._add("\n")
        elif tag in _UNSEEN:
            self._unseen = True
        elif tag in _BLOCKS:
            self._end_line()
            self._in_pre |= tag == "pre"
            margin = re.search(r"(?:padding|margin)-left: *(\d{1,3})px", dict(attrs).get("style") or "")
            self._indent = " " * (int(margin[1]) // _PIXELS_PER_INDENT) if margin else ""

    def handle_endtag(self, tag: str) -> None:
        if tag in _UNSEEN:
            self._unseen = False
        elif tag in _BLOCKS:
            self._end_line()
            self._in_pre &= tag != "pre"
            self._indent = ""

    def handle_data(self, data: str) -> None:
        if self._unseen:
            return
        if self._at_line_start and not self._in_pre:
            # A line break in the HTML itself, after a tag that ended the line, is not the student's.
            if "\n" in data and not data.strip(" \t\n"):
                return
            data = self._indent + data.lstrip("\n")
        self._add(data)

    def _end_line(self) -> None:
        if not self._at_line_start:
            self._add("\n")

    def _add(self, text: str) -> None:
        self.everything.append(text)
        if self._in_pre:
            self.preformatted.append(text)
        self._at_line_start = text.endswith("\n")
