"""The Python files of a solution, parsed and compiled once."""

import __future__

import ast
import os
import warnings
from types import CodeType

from grader.runner import magics
from grader.runner.syntax import BrokenBlock, point_at_code, statements
from grader.runner.wire import Cells

LAZY_ANNOTATIONS = __future__.annotations.compiler_flag
Statement = ast.stmt | BrokenBlock


class SourceFile:
    def __init__(self, number: int, path: str, folder: str, cells: Cells, is_notebook: bool) -> None:
        self.number = number
        self.path = path  # within the folder
        self.filename = os.path.normpath(os.path.join(folder, path))
        self.is_notebook = is_notebook
        self._texts = cells
        self._cells: list[list[Statement]] | None = None
        self._flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT if is_notebook else 0
        self._compiled: dict[object, CodeType] = {}

    @property
    def cells(self) -> list[list[Statement]]:
        if self._cells is None:
            with warnings.catch_warnings(action="ignore"):
                self._cells = [self._parse(first_line, text) for first_line, text in self._texts]
        return self._cells

    @property
    def body(self) -> list[ast.stmt]:
        """Every statement that Python can read."""
        return [statement for cell in self.cells for statement in cell if isinstance(statement, ast.stmt)]

    def part(self, first_line: int, text: str) -> "SourceFile":
        """Plain Python that stands in this file as text."""
        part = SourceFile(self.number, self.path, "", [(first_line, text)], is_notebook=False)
        part.filename = self.filename
        return part

    def compile(self, *body: ast.stmt, flags: int = 0) -> CodeType:
        if (body, flags) not in self._compiled:
            tree = ast.Module(list(body), [])
            self._compiled[body, flags] = compile(
                tree, self.filename, "exec", self._flags | flags, dont_inherit=True
            )
        return self._compiled[body, flags]

    def _parse(self, first_line: int, text: str) -> list[Statement]:
        code = magics.translate_cell(text) if self.is_notebook else text
        found: list[Statement] = []
        for statement in statements(code, first_line, self.filename):
            match statement:
                case ast.Import([_, _, *_] as names):  # One missing module should not take the others along.
                    found += [ast.copy_location(ast.Import([name]), statement) for name in names]
                case ast.ImportFrom("__future__", names) if "annotations" in [name.name for name in names]:
                    self._flags |= LAZY_ANNOTATIONS
                    found.append(statement)
                case _:
                    found.append(statement)
        if errors := [block.error for block in found if isinstance(block, BrokenBlock)]:
            point_at_code(errors, text, first_line)
        if self.is_notebook and found and isinstance(last := found[-1], ast.Expr):
            show = ast.copy_location(ast.Name(magics.SHOW, ast.Load()), last)
            last.value = ast.copy_location(ast.Call(show, [last.value], []), last)
        return found


def execute(code: CodeType, namespace: dict[str, object]) -> None:
    """As `exec`, but a notebook may also `await` at its top level."""
    result = eval(code, namespace)
    if code.co_flags & 0x80:  # CO_COROUTINE
        import asyncio

        asyncio.run(result)


def raise_syntax_errors(cell: list[Statement]) -> list[ast.stmt]:
    for statement in cell:
        if isinstance(statement, BrokenBlock):
            raise statement.error.with_traceback(None)
    return [statement for statement in cell if isinstance(statement, ast.stmt)]
