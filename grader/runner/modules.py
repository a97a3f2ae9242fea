"""Makes the solution's files into modules, and lets them import each other."""

import os
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from grader.runner import magics, notebook_files, plots
from grader.runner.sources import SourceFile, execute, raise_syntax_errors
from grader.runner.stand_in import StandIn
from grader.runner.streams import Streams

Namespace = dict[str, Any]


class Modules:
    """An import finder. Handed-in modules run from their decoded text, through `run_helper`."""

    def __init__(self, files: dict[str, SourceFile], streams: Streams) -> None:
        self._files = files
        self._overwritten: set[str] = set()
        self._written: dict[str, SourceFile] | None = None  # by their text
        self._folders: list[str] = []
        self.magics = magics.Magics(self._run_file, self.read_from_disk, streams)
        self._helpers = {magics.HELPER: self.magics, magics.SHOW: self.magics.show}
        self.run_helper: Callable[[SourceFile, Namespace], None] = run_plainly
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)

    def open_folders(self, file: SourceFile) -> None:
        """Its own folder and those above it come first on the path, as if Python had been started there."""
        folder = os.path.dirname(file.filename)
        for _ in file.path.split("/"):
            if folder not in self._folders:
                sys.path.insert(len(self._folders), folder)
                self._folders.append(folder)
            folder = os.path.dirname(folder)

    def create(self, name: str, file: SourceFile, prelude: ModuleType | None = None) -> ModuleType:
        module = sys.modules[name] = prelude or ModuleType(name)
        vars(module).update({"__name__": name, "__file__": file.filename}, **self._helpers)
        module.__package__ = self._package_of(file)
        if file.is_notebook:
            vars(sys.modules["builtins"]).update(display=plots.display, get_ipython=StandIn)
        return module

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name in sys.stdlib_module_names:  # A handed-in `math.py` hides nothing.
            path = [folder for folder in sys.path if folder not in self._folders]
        spec = PathFinder.find_spec(name, path)
        if spec and spec.origin and self._file_at(spec.origin):
            spec.loader = self  # type: ignore[assignment]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        """An ordinary module will do."""

    def exec_module(self, module: ModuleType) -> None:
        self._run_file(str(module.__file__), vars(module))

    def _package_of(self, file: SourceFile) -> str:
        """Its folder and the packages above that, so that `from ..hulp import f` works."""
        names, folder = file.path.split("/")[:-1], os.path.dirname(file.filename)
        start = len(names) - 1
        while start > 0 and os.path.exists(os.path.join(folder := os.path.dirname(folder), "__init__.py")):
            start -= 1
        return ".".join(names[start:])

    def _run_file(self, path: str, namespace: Namespace) -> None:
        filename = os.path.abspath(path)
        namespace.update(self._helpers, __file__=filename)
        if source := self._file_at(filename):
            self.run_helper(source, namespace)
        else:
            with open(filename, "rb") as file:
                exec(compile(file.read(), filename, "exec"), namespace)

    def _file_at(self, filename: str) -> SourceFile | None:
        """The student's code that lies there, be it handed in or written by a notebook."""
        if filename not in self._overwritten:
            return self._files.get(filename)
        if self._written is None:
            written = (each for file in self._files.values() for each in notebook_files.written_by(file))
            self._written = {each.text: each.file for each in written}
        with open(filename, encoding="utf-8", errors="replace") as file:
            return self._written.get(file.read())

    def read_from_disk(self, path: str) -> None:
        """For a file that was not handed in, or has replaced one that was."""
        self._overwritten.add(os.path.abspath(path))
        PathFinder.invalidate_caches()


def run_plainly(file: SourceFile, namespace: Namespace) -> None:
    for cell in file.cells:
        execute(file.compile(*raise_syntax_errors(cell)), namespace)


def import_name(file: SourceFile) -> str | None:
    """The name under which a file beside it would import this one."""
    stem, suffix = os.path.splitext(os.path.basename(file.path))
    is_free = stem not in sys.stdlib_module_names and stem != "grader"
    return stem if suffix == ".py" and is_free else None
