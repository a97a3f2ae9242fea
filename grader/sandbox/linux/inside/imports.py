"""What a child can import: the standard library and the exercise's packages."""

import os
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, all_suffixes
from importlib.util import spec_from_file_location

# Other folders without an `__init__.py`, such as `docs`, hold no code and must not hide a student's module.
_NAMESPACE_PACKAGES = ("mpl_toolkits",)


def standard_library() -> list[str]:
    """Its files and folders one by one, because site-packages may lie between them."""
    return [
        entry.path
        for folder in sys.path
        if os.path.isdir(folder)
        for entry in os.scandir(folder)
        if not entry.name.endswith("-packages")
    ]


def allow_only(paths: list[str]) -> None:
    sys.meta_path.insert(-1, _Finder(paths))  # after the built-in and frozen modules


def preload_favourites() -> None:
    """What students often import, and what takes longer to import than their code takes to run."""
    for module in ("csv", "datetime", "statistics", "string"):
        import_module(module)


class _Finder:
    """Finds top-level modules without listing their folder, which a child may not do."""

    def __init__(self, paths: list[str]) -> None:
        self._paths = {
            os.path.basename(path).partition(".")[0]: path
            for path in paths
            if path.endswith(tuple(all_suffixes())) or "." not in os.path.basename(path)
        }
        self._paths.pop("test", None)  # Python's own tests are often left out, and students use this name.

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if (found := self._paths.get(name)) is None:
            return None
        file = os.path.join(found, "__init__.py") if os.path.isdir(found) else found
        if os.path.isfile(file):
            return spec_from_file_location(name, file)
        if name in _NAMESPACE_PACKAGES:
            namespace = ModuleSpec(name, None, is_package=True)
            namespace.submodule_search_locations = [found]
            return namespace
        return None
