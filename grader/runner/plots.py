"""Stand-ins for the plotting and notebook packages that an exercise does not list, so those cost nothing."""

import builtins
import sys
from collections.abc import Mapping, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from grader.runner import scopes
from grader.runner.stand_in import StandIn

_PACKAGES = {
    "IPython",
    "ipywidgets",
    "matplotlib",
    "mpl_toolkits",
    "otter",
    "plotly",
    "pylab",
    "seaborn",
    "turtle",
}
_MATPLOTLIB = ("matplotlib", "mpl_toolkits", "pylab")
_PANDAS_PLOTS = "pandas.plotting._matplotlib"


class PlotFinder:
    """An import finder. `allowed` packages are real, but turtle never is, since there is no window."""

    def __init__(self, allowed: Sequence[str], files: Mapping[str, Any]) -> None:
        self._files = files
        real = {*allowed, *(_MATPLOTLIB if {"matplotlib", "seaborn"} & set(allowed) else ())}
        self._packages = _PACKAGES - real | {"turtle"}

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        package = "matplotlib" if name.startswith(_PANDAS_PLOTS) else name.partition(".")[0]
        if package not in self._packages:
            return None
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _Module(spec.name, self._files)

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(__version__="3.10.0", subplots=_subplots, display=display)
        if module.__name__ == "pylab" and (numpy := sys.modules.get("numpy")):
            vars(module).update(
                {name: vars(numpy)[name] for name in numpy.__all__ if name in vars(numpy)}, np=numpy
            )


def display(*values: object, **options: object) -> None:
    for value in values:
        if not isinstance(value, StandIn):
            print(repr(value))


class _Module(ModuleType):
    def __init__(self, name: str, files: Mapping[str, Any]) -> None:
        super().__init__(name)
        self._files = files

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":  # `import *` gets every name that the importing file has from nowhere else.
            importer = sys._getframe(1)
            file = self._files.get(importer.f_code.co_filename)
            unbound = scopes.never_bound(file.body) if file else set()
            return sorted(unbound - importer.f_globals.keys() - vars(builtins).keys())
        return getattr(StandIn(), name)

    def __call__(self, *arguments: object, **options: object) -> StandIn:
        """A submodule may hide a function, as `matplotlib.figure` would."""
        return StandIn()


def _subplots(
    nrows: int = 1, ncols: int = 1, *arguments: object, **options: object
) -> tuple[StandIn, StandIn]:
    shape = tuple(size for size in (nrows, ncols) if size > 1 or options.get("squeeze") is False)
    return StandIn(), StandIn(shape)
