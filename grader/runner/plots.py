"""Stand-ins for the plotting packages that an exercise does not list, so that a plot costs nothing."""

import math
import sys
from collections.abc import Iterator, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_PACKAGES = {"IPython", "matplotlib", "mpl_toolkits", "plotly", "pylab", "seaborn", "turtle"}
_PANDAS_PLOTS = "pandas.plotting._matplotlib"
_PYPLOT_NAMES = """
    annotate axhline axis axvline bar barh boxplot clf close colorbar errorbar figure fill_between gca gcf
    grid hist imshow legend loglog pie plot rcParams savefig scatter semilogx semilogy show subplot subplots
    text tight_layout title xlabel xlim xticks ylabel ylim yticks
"""
_TURTLE_NAMES = """
    Pen Screen Turtle back backward begin_fill bgcolor bk circle clear color colormode done dot down
    end_fill exitonclick fd fillcolor forward goto heading hideturtle home left lt mainloop pd pencolor
    pendown pensize penup position pu reset right rt seth setheading setpos setup shape showturtle speed
    stamp title tracer up update width write xcor ycor
"""
_OPERATORS = "add sub mul truediv floordiv mod pow and or matmul"


class PlotFinder:
    """An import finder. `allowed` packages are real, but turtle never is, since there is no window."""

    def __init__(self, allowed: Sequence[str]) -> None:
        self._packages = _PACKAGES - set(allowed)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        package = "matplotlib" if name.startswith(_PANDAS_PLOTS) else name.partition(".")[0]
        if package not in self._packages:
            return None
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _Module(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        names = _TURTLE_NAMES if module.__name__ == "turtle" else _PYPLOT_NAMES
        vars(module).update(__all__=names.split(), __version__="3.10.0", subplots=_subplots)
        if module.__name__.startswith("IPython"):
            vars(module).update(__all__=["HTML", "Image", "Markdown", "display"], display=display)


def display(*values: object, **options: object) -> None:
    for value in values:
        if not isinstance(value, StandIn):
            print(repr(value))


class StandIn:
    """Takes whatever plotting code does to it. `shape` is that of a grid of axes."""

    def __init__(self, shape: tuple[int, ...] = ()) -> None:
        self._shape = shape

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if self._shape and name in ("flat", "flatten", "ravel", "reshape"):
            return StandIn((math.prod(self._shape),))
        return StandIn()

    def __getitem__(self, key: object) -> "StandIn":
        return StandIn(self._shape[1:])

    def __len__(self) -> int:
        return self._shape[0] if self._shape else 2

    def __iter__(self) -> Iterator["StandIn"]:
        count = _names_to_unpack_into(sys._getframe(1)) or len(self)
        return iter([self[position] for position in range(count)])

    def __mro_entries__(self, bases: object) -> tuple[type]:
        return (_Base,)

    def __exit__(self, *error: object) -> None:
        """An exception passes."""

    def __format__(self, style: str) -> str:
        return repr(self)

    def __repr__(self) -> str:
        return "<plot>"

    def _itself(self, *arguments: object, **options: object) -> "StandIn":
        return self

    def _one(self, *arguments: object) -> int:
        return 1

    def __float__(self) -> float:
        return 1.0

    def _false(self, other: object) -> bool:
        return False

    __call__ = __setitem__ = __enter__ = __neg__ = __abs__ = __round__ = _itself
    __int__ = __index__ = _one
    __lt__ = __le__ = __gt__ = __ge__ = _false


for _operator in _OPERATORS.split():
    setattr(StandIn, f"__{_operator}__", StandIn._itself)
    setattr(StandIn, f"__r{_operator}__", StandIn._itself)


class _Base:
    """What a class gets that derives from a stand-in, as from `turtle.Turtle`."""

    def __init__(self, *arguments: object, **options: object) -> None:
        """It takes any arguments."""

    def __getattr__(self, name: str) -> Any:
        return getattr(StandIn(), name)


class _Module(ModuleType):
    def __getattr__(self, name: str) -> Any:
        return getattr(StandIn(), name)

    def __call__(self, *arguments: object, **options: object) -> StandIn:
        """A submodule may hide a function, as `matplotlib.figure` would."""
        return StandIn()


def _subplots(
    nrows: int = 1, ncols: int = 1, *arguments: object, **options: object
) -> tuple[StandIn, StandIn]:
    shape = tuple(size for size in (nrows, ncols) if size > 1 or options.get("squeeze") is False)
    return StandIn(), StandIn(shape)


def _names_to_unpack_into(frame: Any) -> int:
    """How many targets the instruction that is running has, or 0 if it does not unpack."""
    from opcode import opname

    operation, count = frame.f_code.co_code[frame.f_lasti : frame.f_lasti + 2]
    return int({"UNPACK_SEQUENCE": count, "UNPACK_EX": count + 8}.get(opname[operation], 0))
