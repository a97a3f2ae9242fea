"""Source to top-level statements, such that a syntax error costs only the block that holds it."""

import ast
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from . import wire

_BLOCK_START = r"(?!(else|elif|except|finally)\b)[^\s#)\]}]"
_DEFINITION = r"(@|(async +)?def |class |import |from )"
_DEFINED_NAME = r"(?m)^\s*(?:def|class)\b\W*(\w+)|^(\w+) *(?:=|\(.*\) *:)"
_MAGIC = r"^(\s*)(?:\w+ *= *)?(?:%%?[a-z]|![\w./]|\?).*|^(\s*)[\w.]+\?\??\s*$"
_ERRORS_BEFORE_PROSE = 20


class BrokenBlock:
    def __init__(self, error: SyntaxError, text: str) -> None:
        self.error = error
        self.names = [function or variable for function, variable in re.findall(_DEFINED_NAME, text)]


def statements(text: str, first_line: int) -> Iterator[ast.stmt | BrokenBlock]:
    lines = [""] * (first_line - 1) + text.split("\n")
    start, errors = first_line - 1, 0
    while isinstance(parsed := _parse(lines, start, len(lines)), SyntaxError):
        errors += 1
        starts = _block_starts(lines, start)
        # Python may report a late error first, so step back until all that comes before is sound.
        broken = len(lines)
        while isinstance(parsed, SyntaxError):
            line = min(max((parsed.lineno or 0) - 1, start), broken - 1)
            broken = starts[max(bisect_right(starts, line) - 1, 0)]
            error, parsed = parsed, _parse(lines, start, broken)
        yield from parsed
        later = starts[bisect_left(starts, broken + 1) :]
        if errors > _ERRORS_BEFORE_PROSE:
            later = [line for line in later if re.match(_DEFINITION, lines[line])]
        start = later[0] if later else len(lines)
        alone = _parse(lines, broken, start)
        yield BrokenBlock(alone if isinstance(alone, SyntaxError) else error, "\n".join(lines[broken:start]))
    yield from parsed


def _parse(lines: list[str], start: int, end: int) -> list[ast.stmt] | SyntaxError:
    """Blanks out Jupyter's magics in `lines` as the parser trips over them."""
    while True:
        try:
            return ast.parse("\n" * start + "\n".join(lines[start:end]), wire.FILENAME).body
        except (RecursionError, MemoryError, ValueError):  # how the parser refuses extreme input
            return SyntaxError("too complex to compile", (wire.FILENAME, start + 1, 0, ""))
        except SyntaxError as error:
            index = min((error.lineno or 1), end) - 1
            if not (magic := re.match(_MAGIC, lines[index])):
                return error
            lines[index] = (magic[1] or magic[2] or "") + "pass"


def _block_starts(lines: list[str], start: int) -> list[int]:
    starts = [start]
    for index in range(start + 1, len(lines)):
        if re.match(_BLOCK_START, lines[index]) and not lines[index - 1].startswith("@"):
            starts.append(index)
    return starts
