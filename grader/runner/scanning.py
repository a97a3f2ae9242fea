"""Finds where a logical line ends, also in source that Python cannot parse."""

import re

_TOKEN = re.compile(
    r"""
      (?P<open>[(\[{]) | (?P<close>[)\]}]) | (?P<newline>\n) | \\\n | \#[^\n]*+
    | '''(?:[^'\\]++|\\.|'(?!''))*+(?:'''|\Z) | \"\"\"(?:[^"\\]++|\\.|"(?!""))*+(?:\"\"\"|\Z)
    | '(?:[^'\\\n]++|\\.)*+'? | "(?:[^"\\\n]++|\\.)*+"?
    """,
    re.VERBOSE | re.DOTALL,
)


def end_of_line(text: str, start: int) -> int:
    """Just past the first newline that lies outside brackets and strings."""
    depth = 0
    for token in _TOKEN.finditer(text, start):
        if token.lastgroup == "open":
            depth += 1
        elif token.lastgroup == "close":
            depth -= 1
        elif token.lastgroup == "newline" and depth <= 0:
            return token.end()
    return len(text)
