"""Python source that a teacher wrote in a YAML file, and where it stands."""

import ast

from msgspec import Struct

from grader.errors import Problem


class Snippet(Struct, frozen=True):
    text: str
    file: str
    line: int

    def problem(self, message: str, line: int = 1) -> Problem:
        """`line` counts within the snippet."""
        return Problem(self.file, self.line + max(line, 1) - 1, message)


class Typed(Snippet, frozen=True):
    """What a user types or a file holds, where the white space at the end counts."""


class Code(Snippet, frozen=True):
    """Statements."""

    def tree(self) -> ast.Module:
        return ast.parse(self.text)


class Expression(Snippet, frozen=True):
    def tree(self) -> ast.Expression:
        return ast.parse(f"({self.text}\n)", mode="eval")


class Verbatim(Expression, frozen=True):
    """An expression whose outer quotes are Python's, not YAML's."""
