"""Lets Python 3.11 parse the f-strings of later versions, such as `f"{d["a"]}"`.

Each f-string is masked by a plain string of the same shape. Python parses that text, and the masks in its
tree are then replaced by what a later Python would have put there. Code keeps its line and its column.
"""

import ast
import re
import sys
from bisect import bisect_left, bisect_right
from itertools import accumulate
from typing import NamedTuple

from grader.runner.scanning import Field, String, Text, strings


class _Position(NamedTuple):
    line: int
    column: int  # in bytes, as in a syntax tree


def parse(text: str) -> ast.Module:
    """As `ast.parse`."""
    found = list(strings(text)) if sys.version_info < (3, 12) else []
    if all(string.parts is None for string in found):
        return ast.parse(text)
    pieces, position = [], 0
    for string in found:
        if string.parts is not None:
            pieces += [text[position : string.start], _mask(text[string.start : string.end])]
            position = string.end
    tree = ast.parse("".join(pieces) + text[position:])
    _Unmasker(text, found).unmask(tree)
    return tree


def _mask(source: str) -> str:
    """The prefix keeps its quote apart from that of an empty string before it."""
    quote = source[-1]
    blanks = [" " * len(line.encode()) for line in source[2:-1].split("\n")]
    return f"u{quote}" + "\\\n".join(blanks) + quote


class _Unmasker:
    def __init__(self, text: str, found: list[String]) -> None:
        self._text = text
        self._strings = found
        self._line_starts = [0, *(newline.end() for newline in re.finditer("\n", text))]
        self._bytes_before = list(accumulate((len(character.encode()) for character in text), initial=0))
        self._starts = [self._position(string.start) for string in found]

    def unmask(self, tree: ast.Module) -> None:
        """This does not recurse, since a long sum or chain of `elif` makes a deep tree."""
        for parent in list(ast.walk(tree)):
            for name, child in ast.iter_fields(parent):
                if isinstance(child, list):
                    child[:] = [self._unmasked(each) for each in child]
                else:
                    setattr(parent, name, self._unmasked(child))

    def _unmasked(self, node: object) -> object:
        """Python has joined strings that stand side by side, so one constant may cover several."""
        if not (isinstance(node, ast.Constant) and isinstance(node.value, str)):
            return node
        first = bisect_left(self._starts, (node.lineno, node.col_offset))
        last = bisect_left(self._starts, (node.end_lineno, node.end_col_offset))
        covered = self._strings[first:last]
        if all(string.parts is None for string in covered):
            return node
        values: list[ast.expr] = []
        for string in covered:
            if string.parts is None:
                plain = ast.literal_eval(self._text[string.start : string.end])
                values.append(ast.copy_location(ast.Constant(plain), node))
            else:
                values += self._values(string.parts, node)
        return ast.copy_location(ast.JoinedStr(values), node)

    def _values(self, parts: list[Text | Field], mask: ast.expr) -> list[ast.expr]:
        values: list[ast.expr] = []
        for part in parts:
            if isinstance(part, Field):
                values += [ast.Constant(part.label)] if part.label else []
                values.append(self._formatted(part, mask))
            elif part.source:
                values.append(ast.Constant(_decoded(part, mask.lineno)))
        return [ast.copy_location(value, mask) for value in values]

    def _formatted(self, field: Field, mask: ast.expr) -> ast.FormattedValue:
        conversion, spec = field.conversion, None
        if field.spec is not None:
            spec = ast.copy_location(ast.JoinedStr(self._values(field.spec, mask)), mask)
        elif field.label:
            conversion = conversion or "r"
        return ast.FormattedValue(self._expression(field), ord(conversion) if conversion else -1, spec)

    def _expression(self, field: Field) -> ast.expr:
        """It is parsed in brackets, of which the first takes the place of the brace."""
        brace = self._position(field.start - 1)
        try:
            statement = parse(f"({self._text[field.start : field.end]})").body[0]
        except SyntaxError as error:
            if error.lineno == 1 and error.offset:
                error.text, error.offset = (
                    " " * brace.column + (error.text or ""),
                    error.offset + brace.column,
                )
            error.lineno = (error.lineno or 1) + brace.line - 1
            raise
        assert isinstance(statement, ast.Expr)
        value = statement.value
        match value:
            case ast.Tuple([], lineno=1, col_offset=0) | ast.GeneratorExp(lineno=1, col_offset=0):
                # Only the added brackets made this an expression.
                raise SyntaxError("f-string: invalid syntax", ("", brace.line, brace.column + 1, ""))
        _move(value, brace)
        return value

    def _position(self, index: int) -> _Position:
        line = bisect_right(self._line_starts, index)
        return _Position(line, self._bytes_before[index] - self._bytes_before[self._line_starts[line - 1]])


def _decoded(text: Text, line: int) -> str:
    """The added space lets it end in a quote or a backslash."""
    try:
        return str(ast.literal_eval(f"{text.opening}{text.source} {text.opening.lstrip('r')}"))[:-1]
    except SyntaxError as error:
        raise SyntaxError(error.msg, ("", line, 0, "")) from None


def _move(tree: ast.expr, start: _Position) -> None:
    for node in ast.walk(tree):
        if isinstance(node, ast.expr | ast.arg | ast.keyword):
            if node.lineno == 1:
                node.col_offset += start.column
            if node.end_lineno == 1:
                node.end_col_offset = (node.end_col_offset or 0) + start.column
    ast.increment_lineno(tree, start.line - 1)
