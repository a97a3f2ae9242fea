"""The values of a test as Python source."""

import ast
import builtins
import inspect
import math
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .model import CannotCarry

_MOST_ITEMS = 5000
_ALIASES = {"numpy": "np", "pandas": "pd"}
_WITH_A_GOOD_REPR = ("builtins", "collections", "datetime", "decimal", "fractions")


class Literals:
    """`variable_of` gives the variable that holds an object, if the script has one."""

    def __init__(
        self, modules: list[str], nodes: list[ast.AST], variable_of: Callable[[object], str | None]
    ) -> None:
        self._modules = modules
        self._nodes = nodes
        self._variable_of = variable_of
        self.imports: dict[str, str] = {}  # for each name, the statement that provides it

    def is_from_solution(self, value: object) -> bool:
        is_definition = inspect.isclass(value) or inspect.isroutine(value) or hasattr(value, "cache_info")
        return is_definition and getattr(value, "__module__", None) in self._modules

    def module(self, name: str) -> str:
        package = name.partition(".")[0]
        if name in self._modules or not is_library(package):
            raise CannotCarry(f"it uses `{name}` in a way that an exercise cannot")
        alias = _ALIASES.get(package, package)
        self.imports[alias] = f"import {name}" if alias == package else f"import {package} as {alias}"
        return alias + name.removeprefix(package)

    def write(self, value: Any) -> str:
        kind = type(value)
        if kind is float and not math.isfinite(value):
            return f"float('{value}')"
        if kind in (int, float, complex, str, bytes, bool, range, type(None)):
            return repr(value)
        if kind in (list, tuple, set, frozenset, dict):
            return self._container(value)
        if inspect.ismodule(value):
            return self.module(value.__name__)
        if callable(value) and hasattr(value, "__name__"):
            return self._function(value)
        package = kind.__module__.partition(".")[0]
        if package == "numpy" and hasattr(value, "tolist"):
            return self._array(value)
        if package == "pandas" and kind.__name__ in ("Series", "DataFrame"):
            return self._table(value)
        return self._by_repr(value)

    def _item(self, value: object) -> str:
        return self._variable_of(value) or self.write(value)

    def _container(self, value: Any) -> str:
        if len(value) > _MOST_ITEMS:
            raise CannotCarry(f"it passes more than {_MOST_ITEMS} items; draw such inputs with `given`")
        if isinstance(value, dict):
            return "{" + ", ".join(f"{self._item(k)}: {self._item(v)}" for k, v in value.items()) + "}"
        items = [self._item(item) for item in value]
        if isinstance(value, list):
            return f"[{', '.join(items)}]"
        if isinstance(value, tuple):
            return f"({', '.join(items)}{',' if len(items) == 1 else ''})"
        text = "{" + ", ".join(sorted(items)) + "}" if items else "set()"
        return text if isinstance(value, set) else f"frozenset({text})"

    def _function(self, function: Any) -> str:
        name = str(getattr(function, "__qualname__", function.__name__))
        if function.__name__ == "<lambda>":
            return self._lambda(function)
        module = (getattr(function, "__module__", None) or "builtins").lstrip("_")
        found: Any = sys.modules.get(module)
        for part in name.split("."):
            found = getattr(found, part, None)
        if found != function or not (module in self._modules or is_library(module.partition(".")[0])):
            raise CannotCarry(f"it uses `{function.__name__}`, which cannot be written down")
        return name if module in ("builtins", *self._modules) else f"{self.module(module)}.{name}"

    def _lambda(self, function: Any) -> str:
        """It is found by its code, and must need no variables of the test."""
        code = function.__code__
        lambdas = [node for node in self._nodes if isinstance(node, ast.Lambda)]
        used = inspect.getclosurevars(function)
        for node in () if used.globals or used.nonlocals or function.__defaults__ else lambdas:
            other = compile(ast.Expression(node), "", "eval").co_consts[0]
            parts = ("co_code", "co_consts", "co_names", "co_varnames")
            if all(getattr(other, part, None) == getattr(code, part) for part in parts):
                return f"({ast.unparse(node)})"
        raise CannotCarry("it passes a lambda that needs variables of the test")

    def _array(self, array: Any) -> str:
        items = self.write(array.tolist())
        if not array.shape:
            return items
        is_usual = array.size and (
            array.dtype.name in ("int64", "float64", "bool") or array.dtype.kind == "U"
        )
        dtype = "" if is_usual else f", dtype='{array.dtype}'"
        shape = f".reshape({array.shape})" if not array.size and array.ndim > 1 else ""
        return f"{self.module('numpy')}.array({items}{dtype}){shape}"

    def _table(self, table: Any) -> str:
        is_series = table.ndim == 1
        parts = [self.write(table.tolist() if is_series else table.to_dict("list"))]
        if (index := table.index.tolist()) != list(range(len(table))):
            parts.append(f"index={self.write(index)}")
        if is_series and table.name is not None:
            parts.append(f"name={self.write(table.name)}")
        text = f"{self.module('pandas')}.{type(table).__name__}({', '.join(parts)})"
        scope = {"pd": sys.modules["pandas"]}
        if table.index.name is not None or not eval(text, scope).equals(table):
            raise CannotCarry("it passes a table whose types or labels cannot be written down")
        return text

    def _by_repr(self, value: object) -> str:
        kind, text = type(value), repr(value)
        module = kind.__module__
        is_own = module in self._modules
        if is_own or module in _WITH_A_GOOD_REPR:
            with suppress(Exception):
                if (
                    eval(text, {**vars(builtins), **vars(sys.modules[module]), module: sys.modules[module]})
                    == value
                ):
                    if is_own or module == "builtins":
                        return text
                    return f"{self.module(module)}.{text.removeprefix(module + '.')}"
        if is_own:
            raise CannotCarry(f"it uses a `{kind.__name__}` that was made outside this test")
        raise CannotCarry(f"it uses a `{kind.__name__}`, which cannot be written down")


def is_library(package: str) -> bool:
    """Whether an exercise can import it: it is installed, and no testing tool."""
    if package in ("pytest", "_pytest", "unittest"):
        return False
    file = getattr(sys.modules.get(package), "__file__", None) or ""
    return package in sys.stdlib_module_names or "-packages" in file


def is_plain(value: object) -> bool:
    """Whether the judge compares it as Python's `==` would."""
    if isinstance(value, dict):
        return all(map(is_plain, value.items()))
    if isinstance(value, list | tuple | set | frozenset):
        return all(map(is_plain, value))
    is_numpy_scalar = type(value).__module__ == "numpy" and getattr(value, "shape", None) == ()
    return is_numpy_scalar or value is None or type(value) in (int, float, complex, str, bool)
