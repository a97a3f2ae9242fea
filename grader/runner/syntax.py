"""Source to top-level statements, such that a syntax error costs only the block that holds it."""

import ast
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from grader.runner import fstrings, magics
from grader.runner.scanning import end_of_line

# A line at the margin, together with the decorators that it starts with.
_BLOCK_START = r"(?m)^(?:@.*+\n)*+(?!(?:else|elif|except|finally)\b)[^\s#)\]}]"
_DEFINED_NAME = r"(?m)^[ \t]*+(?:def|class)\b\W*+(\w+)|^(\w++) *+(?:=|\(.*\) *:)"
_SEARCHES_OF_THE_WHOLE_TEXT = 10  # this keeps the time linear where many brackets are never closed


class BrokenBlock(NamedTuple):
    error: SyntaxError
    names: list[str]  # what it was meant to define
    text: str


def statements(text: str, first_line: int, filename: str) -> list[ast.stmt | BrokenBlock]:
    whole = _parse(text, first_line, filename)
    return list(_by_block(text, first_line, filename) if isinstance(whole, SyntaxError) else whole)


def point_at_code(errors: list[SyntaxError], text: str, first_line: int) -> None:
    """Python notices that something is missing only at the end of the block, which may be an empty line."""
    lines = dict(enumerate(text.split("\n"), first_line))
    with_code = [number for number, line in lines.items() if line.strip()[:1] not in ("", "#")]
    for error in errors if with_code else ():
        nearest = with_code[max(bisect_right(with_code, error.lineno or 0) - 1, 0)]
        if nearest != error.lineno:
            error.lineno, error.text, error.offset = nearest, lines[nearest], len(lines[nearest]) + 1


def _by_block(text: str, first_line: int, filename: str) -> Iterator[ast.stmt | BrokenBlock]:
    starts = sorted({0, *(found.start() for found in re.finditer(_BLOCK_START, text)), len(text)})
    patience = _SEARCHES_OF_THE_WHOLE_TEXT * len(text)
    start = above = 0
    while start < len(text):
        end = starts[bisect_left(starts, start + 1)]
        parsed = _parse(text[start:end], first_line, filename, above)
        if isinstance(parsed, SyntaxError) and patience > 0:
            # A string or a bracket may go on at the margin, so the block may be longer than it looks.
            further = _end_of_statement(text, start, starts)
            patience -= further - start
            longer = _parse(text[start:further], first_line, filename, above) if further > end else parsed
            if not isinstance(longer, SyntaxError):
                parsed, end = longer, further
        if isinstance(parsed, SyntaxError):
            block = text[start:end]
            names = [function or variable for function, variable in re.findall(_DEFINED_NAME, block)]
            yield BrokenBlock(parsed, names, block)
        else:
            yield from parsed
        above += text.count("\n", start, end)
        start = end


def _end_of_statement(text: str, start: int, starts: list[int]) -> int:
    end = end_of_line(text, start)
    while starts[bisect_left(starts, end)] != end:
        end = end_of_line(text, end)
    return end


def _parse(text: str, cell_start: int, filename: str, above: int = 0) -> list[ast.stmt] | SyntaxError:
    """`above` lines of its cell come before the text. An error's message counts lines within the cell."""
    first_line = cell_start + above
    try:
        try:
            tree = ast.parse(text)
        except SyntaxError:
            tree = fstrings.parse(magics.translate_lines(text))
    except (RecursionError, MemoryError, ValueError):  # how the parser refuses extreme input
        return SyntaxError("too complex to compile", (filename, first_line, 0, ""))
    except SyntaxError as error:
        error.filename, error.lineno = filename, (error.lineno or 1) + first_line - 1
        error.msg = re.sub(r"(?<=line )\d+", lambda line: str(int(line[0]) + above), error.msg)
        return error
    return (ast.increment_lineno(tree, first_line - 1) if first_line > 1 else tree).body
