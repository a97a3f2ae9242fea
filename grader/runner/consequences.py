"""Tells a NameError that follows from an earlier slip from one that is a slip of its own."""

import ast
import re

from grader.runner import notebook_files, scopes
from grader.runner.sources import SourceFile, Statement
from grader.runner.syntax import BrokenBlock


class LostNames:
    """The names that statements would have set, if they had not failed or been skipped."""

    def __init__(self) -> None:
        self._names: set[str] = set()  # `*` stands for any name.
        self._files: set[SourceFile] = set()

    def add(self, statement: Statement, file: SourceFile) -> None:
        if isinstance(statement, BrokenBlock):
            self._names.update(re.findall(r"\w+|(?<=import )\*", statement.text))
        elif any(notebook_files.runs(statement, file)):
            self._names.add("*")
        else:
            self._names |= scopes.bound(statement)
        if file not in self._files:  # The statement may have called any function.
            self._files.add(file)
            nodes = (node for each in file.body for node in ast.walk(each))
            self._names.update(name for node in nodes if isinstance(node, ast.Global) for name in node.names)

    def is_news(self, error: BaseException) -> bool:
        """Each unknown name is news only once."""
        if type(error) is not NameError or not isinstance(error.name, str):
            return True
        is_lost = error.name in self._names or "*" in self._names
        self._names.add(error.name)
        return not is_lost
