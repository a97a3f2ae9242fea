"""What a child can import: the standard library, the exercise's packages, and stand-ins for plotting."""

import os
import sys
from collections.abc import Iterator
from importlib import import_module
from importlib.machinery import ModuleSpec, all_suffixes
from importlib.util import spec_from_file_location
from types import ModuleType

_DISPLAY_PACKAGES = {"IPython", "matplotlib", "mpl_toolkits", "plotly", "pylab", "seaborn", "turtle"}


def standard_library() -> list[str]:
    """Its files and folders one by one, because site-packages may lie between them."""
    return [
        entry.path
        for folder in sys.path
        if os.path.isdir(folder)
        for entry in os.scandir(folder)
        if not entry.name.endswith("-packages")
    ]


def allow_only(paths: list[str], preload: list[str]) -> None:
    sys.meta_path.insert(-1, _Finder(paths))  # after the built-in and frozen modules
    for package in preload:
        import_module(package)
    if "numpy" in sys.modules:
        import_module("numpy.random")  # now, so that it can be seeded
    sys.dont_write_bytecode = True


def preload_favourites() -> None:
    """What students often import, and what takes longer to import than their code takes to run."""
    for module in ("statistics", "typing"):
        import_module(module)


def offer_helpers(modules: dict[str, str]) -> None:
    """Lets a program import the other files of its submission, unless a real module has that name."""
    sys.meta_path.append(_Helpers(modules))


class _Helpers:
    def __init__(self, modules: dict[str, str]) -> None:
        self._modules = modules

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in self._modules else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """An ordinary module will do."""

    def exec_module(self, module: ModuleType) -> None:
        exec(compile(self._modules[module.__name__], f"{module.__name__}.py", "exec"), vars(module))


class _Finder:
    """Finds top-level modules without listing their folder, which a child may not do."""

    def __init__(self, paths: list[str]) -> None:
        self._paths = {
            os.path.basename(path).partition(".")[0]: path
            for path in paths
            if path.endswith(tuple(all_suffixes())) or "." not in os.path.basename(path)
        }

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        package = name.partition(".")[0]
        if package in _DISPLAY_PACKAGES and (package == "turtle" or package not in self._paths):
            return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]
        if (found := self._paths.get(name)) is None:
            return None
        file = os.path.join(found, "__init__.py") if os.path.isdir(found) else found
        return spec_from_file_location(name, file) if os.path.isfile(file) else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _Inert(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        """A stand-in has no code."""


class _Inert(ModuleType):
    """Takes whatever plotting code does to it."""

    def _itself(self, *arguments: object, **options: object) -> "_Inert":
        return self

    __call__ = __getitem__ = __setitem__ = __enter__ = _itself

    def __getattr__(self, name: str) -> "_Inert":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __iter__(self) -> Iterator["_Inert"]:
        return iter((self, self))  # figure, axes = plt.subplots()

    def __exit__(self, *error: object) -> None:
        """Lets an exception pass."""
