"""Keeps track of the figures that a solution makes with the real matplotlib. None is ever rendered."""

import os
import sys
from functools import wraps
from typing import Any

from grader.outcome.model import Plot
from grader.runner.hooks import ImportHooks
from grader.runner.marks import plots_of


class Figures:
    def __init__(self, hooks: ImportHooks) -> None:
        self.are_wanted = False
        self.made: list[Any] = []
        self._saved: dict[Any, list[Plot]] = {}  # what each figure showed when it was last saved
        self._cleared: list[Plot] = []
        hooks.after_import("matplotlib.figure", self._adjust_figure)
        hooks.after_import("matplotlib.pyplot", self._adjust_pyplot)

    def take(self) -> tuple[Plot, ...]:
        """What has been drawn since this was last asked, closed figures too. Then all start anew."""
        if not self.made:
            return ()
        plots = [plot for figure in self.made for plot in self._plots(figure)]
        plots, self.made, self._saved, self._cleared = self._cleared + plots, [], {}, []
        close_all()
        return tuple(plots)

    def _plots(self, figure: Any) -> list[Plot]:
        return plots_of(figure) if self.are_wanted else []

    def _adjust_figure(self, module: Any) -> None:
        if not isinstance(kind := vars(module).get("Figure"), type):  # It is a stand-in.
            return
        create, clear, save = (getattr(kind, name) for name in ("__init__", "clear", "savefig"))

        def create_and_note(figure: Any, *arguments: Any, **options: Any) -> None:
            create(figure, *arguments, **options)
            self.made.append(figure)

        def clear_and_keep(figure: Any, *arguments: Any, **options: Any) -> None:
            self._cleared += self._saved.pop(figure, [])
            clear(figure, *arguments, **options)

        def save_empty(figure: Any, fname: Any, **options: Any) -> None:
            """Pixels are never compared, and rendering them takes longer than all the rest."""
            if figure in self._saved:
                self._cleared += self._saved[figure]
            self._saved[figure] = self._plots(figure)
            if not isinstance(fname, str | os.PathLike):
                return save(figure, fname, **options)  # type: ignore[no-any-return]
            name = os.fspath(fname)
            return open(name if os.path.splitext(name)[1] else f"{name}.png", "wb").close()

        methods: dict[str, Any] = {
            "__init__": create_and_note,
            "clear": clear_and_keep,
            "savefig": save_empty,
        }
        methods |= {
            "tight_layout": lambda *arguments, **options: None,
            "show": lambda *arguments, **options: None,
        }
        for name, method in methods.items():
            # pyplot takes names and docstrings from these.
            setattr(kind, name, wraps(getattr(kind, name))(method))

    def _adjust_pyplot(self, module: Any) -> None:
        if "Figure" in vars(module):
            module.switch_backend("agg")
            vars(module).update(show=close_all, pause=_nothing, switch_backend=_nothing)


def close_all(*arguments: object, **options: object) -> None:
    """After `show`, or at the end of a notebook's cell, the next plot is a new one."""
    pyplot = sys.modules.get("matplotlib.pyplot")
    if pyplot and "Figure" in vars(pyplot):
        pyplot.close("all")


def _nothing(*arguments: object, **options: object) -> None:
    """It takes any arguments."""
