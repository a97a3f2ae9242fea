"""Finds where strings and logical lines end, also in source that this Python cannot parse.

An f-string is read by the rules of Python 3.12, where its braces may hold any expression.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_TOKEN = re.compile(
    r"""
      (?P<open>[(\[{]) | (?P<close>[)\]}]) | (?P<newline>\n) | \\\n | (?P<comment>\#[^\n]*+)
    | [=!<>]= | (?P<separator>[=!:])
    | (?P<fstring>\b(?P<prefix>[fF][rR]?|[rR][fF])(?P<quote>'''|\"\"\"|'|"))
    | (?P<string>(?:\b[rRuU])?
        (?: '''(?:[^'\\]++|\\.|'(?!''))*+(?:'''|\Z) | \"\"\"(?:[^"\\]++|\\.|"(?!""))*+(?:\"\"\"|\Z)
          | '(?:[^'\\\n]++|\\.)*+' | "(?:[^"\\\n]++|\\.)*+" ))
    | (?P<unclosed>['"](?:[^\\\n]++|\\.)*+)
    """,
    re.VERBOSE | re.DOTALL,
)
_BLANK = r"(?:[ \t\f\n]|\\\n|\#[^\n]*+)*+"
_AFTER_AN_EXPRESSION = re.compile(
    rf"(?P<equals>={_BLANK})?(?:!(?P<conversion>[rsa]){_BLANK})?(?P<last>[:}}])"
)
_MAX_NESTED_STRINGS = 149  # These two limits are Python's own.
_MAX_NESTED_SPECS = 2


class Text(NamedTuple):
    """What stands outside an f-string's braces."""

    source: str
    opening: str  # of a plain string in which it means the same


class Field(NamedTuple):
    """What stands between an f-string's braces. Its expression is `text[start:end]`."""

    start: int
    end: int
    label: str  # what `{x = }` shows before the value
    conversion: str
    spec: "list[Text | Field] | None"


class String(NamedTuple):
    """A string literal. `parts` is None unless it is an f-string."""

    start: int
    end: int
    parts: list[Text | Field] | None


class _Malformed(Exception):
    def __init__(self, position: int) -> None:
        self.position = position


def end_of_line(text: str, start: int) -> int:
    """Just past the first newline that lies outside brackets and strings."""
    depth, position = 0, start
    while token := _TOKEN.search(text, position):
        position = token.end()
        if token.lastgroup == "open":
            depth += 1
        elif token.lastgroup == "close":
            depth -= 1
        elif token.lastgroup == "newline" and depth <= 0:
            return position
        elif token.lastgroup == "fstring":
            try:
                position = _FStringReader(token).read().end
            except _Malformed as fault:  # Going back to read it in another way would not be linear.
                return text.find("\n", fault.position) + 1 or len(text)
    return len(text)


def strings(text: str) -> Iterator[String]:
    """Those that lie in no other, up to the first malformed f-string."""
    position = 0
    while token := _TOKEN.search(text, position):
        position = token.end()
        if token.lastgroup == "string":
            yield String(token.start(), position, None)
        elif token.lastgroup == "fstring":
            try:
                found = _FStringReader(token).read()
            except _Malformed:
                return
            position = found.end
            yield found


class _FStringReader:
    """`opening` is the token of its prefix and quote, and `nesting` counts the f-strings around it."""

    def __init__(self, opening: re.Match[str], nesting: int = 0) -> None:
        self._text = opening.string
        self._start, self._position = opening.span()
        self._quote = opening["quote"]
        self._raw = "r" if "r" in opening["prefix"].lower() else ""
        self._nesting = nesting

    def read(self) -> String:
        if self._nesting >= _MAX_NESTED_STRINGS:
            raise _Malformed(self._position)
        parts = self._parts(0)
        return String(self._start, self._position, parts)

    def _parts(self, specs: int) -> list[Text | Field]:
        """Up to and including the closing quote, or the closing brace if this lies within `specs`."""
        parts: list[Text | Field] = []
        while True:
            parts.append(self._literal())
            if self._take("}" if specs else self._quote):
                return parts
            if not specs and (self._take("{{") or self._take("}}")):
                parts.append(Text(self._text[self._position - 1], self._raw + self._quote))
            elif specs <= _MAX_NESTED_SPECS and self._take("{"):
                parts.append(self._field(specs))
            else:
                raise _Malformed(self._position)

    def _literal(self) -> Text:
        named_character = "" if self._raw else r"\\N\{[\w -]*+\}|"
        newline = r"\n" if len(self._quote) == 1 else ""
        pattern = rf"(?:{named_character}\\[^{{}}]|(?!{self._quote})[^{{}}{newline}])*+"
        found = re.compile(pattern).match(self._text, self._position)
        assert found
        self._position = found.end()
        return Text(found[0], self._raw + self._quote)

    def _field(self, specs: int) -> Field:
        start = self._position
        comments = self._skip_expression()
        end = self._position
        if not (after := _AFTER_AN_EXPRESSION.match(self._text, end)):
            raise _Malformed(end)
        self._position = after.end()
        label = ""
        if after["equals"]:
            position = start
            for comment in comments:
                label += self._text[position : comment.start()]
                position = comment.end()
            label += self._text[position:end] + re.sub("#.*", "", after["equals"])
        spec = self._parts(specs + 1) if after["last"] == ":" else None
        return Field(start, end, label, after["conversion"] or "", spec)

    def _skip_expression(self) -> list[re.Match[str]]:
        """Gives the comments in it."""
        depth = 0
        comments: list[re.Match[str]] = []
        while token := _TOKEN.search(self._text, self._position):
            if depth == 0 and token.lastgroup in ("separator", "close"):
                self._position = token.start()
                return comments
            self._position = token.end()
            if token.lastgroup == "open":
                depth += 1
            elif token.lastgroup == "close":
                depth -= 1
            elif token.lastgroup == "comment":
                comments.append(token)
            elif token.lastgroup == "fstring":
                self._position = _FStringReader(token, self._nesting + 1).read().end
            elif token.lastgroup == "unclosed":
                raise _Malformed(self._position)
        raise _Malformed(len(self._text))

    def _take(self, expected: str) -> bool:
        is_there = self._text.startswith(expected, self._position)
        if is_there:
            self._position += len(expected)
        return is_there
