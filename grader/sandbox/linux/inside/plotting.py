"""Gives matplotlib its default settings and its own fonts alone, whatever this machine has."""

import os
import sys
from typing import Any


class MatplotlibFolder:
    """matplotlib's folder for settings and caches. It is out of a child's reach, and ends with the server."""

    def __init__(self, root: str, font_lists: dict[str, bytes]) -> None:
        """Make it before matplotlib is imported. `font_lists` is what an earlier server built."""
        self._path = os.path.join(root, "matplotlib")
        os.mkdir(self._path)
        for name, content in font_lists.items():
            with open(os.path.join(self._path, name), "wb") as file:
                file.write(content)
        os.environ.update(MPLCONFIGDIR=self._path, MPL_IGNORE_SYSTEM_FONTS="1", MPLBACKEND="agg")
        os.chdir(self._path)  # A `matplotlibrc` in the current folder would come first.

    def font_lists(self) -> dict[str, bytes]:
        lists = {}
        for entry in os.scandir(self._path):
            if entry.name.startswith("fontlist") and entry.name.endswith(".json"):
                with open(entry, "rb") as file:
                    lists[entry.name] = file.read()
        return lists


def forget_system_fonts() -> None:
    """A child cannot read them, and older versions of matplotlib list them even when told not to."""
    matplotlib: Any = sys.modules["matplotlib"]
    manager, own = matplotlib.font_manager.fontManager, matplotlib.get_data_path()
    manager.ttflist = [font for font in manager.ttflist if font.fname.startswith(own)]
    manager.afmlist = [font for font in manager.afmlist if font.fname.startswith(own)]
