"""Filters that keep a student's text text, and write numbers the way a language does."""

import html
import re
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

from grader.config import Language

_BROKEN_FORMULA = '<code class="latex">'
# Matches up to the character with which a line would open something other than a paragraph.
_BLOCK_MARKER = re.compile(
    r"""^\d+(?=[.)](\s|$))     # a numbered list
    | ^(?=[-+*](\s|$)          # a list
        | [#>]                 # a heading or a quote
        | [-*_\s]{3,}$         # a rule
        | ~~~ | ```+[^`]*$     # a block of code
        | \[[^\]]*\](:|$)      # the definition of a link
        | <                    # a block of HTML
    )""",
    re.VERBOSE,
)
# Control characters, surrogates, and what breaks lines or reverses the direction of writing.
_UNPRINTABLE = re.compile(
    "[\0-\x08\x0b-\x1f\x7f-\x9f\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def code(text: object) -> str:
    """A Markdown code span, whatever the text holds."""
    line = shorten(printable(str(text)).replace("\n", "\\n"), 200) or " "
    ticks = fence(line, 1)
    return f"{ticks} {line} {ticks}" if "`" in line else f"`{line}`"


def fence(text: str, least: int = 3) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def shorten(text: str, length: int = 2000, lines: int = 20) -> str:
    start = "\n".join(text[:length].split("\n")[:lines])
    return start if len(start) >= len(text.rstrip("\n")) else start + " ..."


def number(value: float | Fraction | str, language: Language, decimals: int | None = None) -> str:
    """For prose. Code keeps its decimal point."""
    text = f"{float(value):.10g}" if decimals is None else f"{float(value):.{decimals}f}"
    return text.replace(".", ",") if language == "nl" else text


def markdown(text: str) -> str:
    """As HTML, with any HTML in it escaped."""
    return _converted(str(text))


def inline(text: str) -> str:
    """A title or a name as HTML. It may hold code, emphasis and formulas, but is never a list or heading."""
    return markdown(line_start(text)).strip().removeprefix("<p>").removesuffix("</p>")


def one_line(text: str) -> str:
    return re.sub(r"\s*\n\s*", " ", str(text).strip())


def line_start(text: str) -> str:
    """A title as Markdown that can start a line: the `1.` of `1. Prijs` is escaped, so it opens no list."""
    return _BLOCK_MARKER.sub(r"\g<0>\\", one_line(text), count=1)


@cache
def _converter() -> Any:
    import mistune

    converter = mistune.create_markdown(escape=True, plugins=["table", "math"])
    for kind, display in (("inline_math", "inline"), ("block_math", "block")):
        converter.renderer.register(kind, lambda _, latex, display=display: _formula(latex, display))  # type: ignore[union-attr]
    return converter


@lru_cache(4096)  # a class's reports repeat the same few sentences
def _converted(text: str) -> str:
    return str(_converter()(text))


def broken_formulas(text: str) -> list[str]:
    """Those that a page shows as code, because they are no LaTeX that can be set."""
    return list(map(html.unescape, re.findall(f"{_BROKEN_FORMULA}(.*?)</code>", markdown(text), re.S)))


def _formula(latex: str, display: str) -> str:
    from grader.report.formulas import mathml

    try:
        return mathml(latex, display)
    except Exception:  # The library's errors have no base class of their own.
        return f"{_BROKEN_FORMULA}{html.escape(latex)}</code>"
