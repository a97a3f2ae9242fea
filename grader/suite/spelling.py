"""Drawn values as Python source, so that every call is text that a student can paste."""

import ast
import builtins
import inspect
import math
import re
from collections.abc import Mapping
from types import CodeType
from typing import Any

_REMEMBER = "__remember__"


class Speller:
    """`scope` holds the names that a call can use: the prelude's and the allowed packages."""

    def __init__(self, scope: dict[str, Any]) -> None:
        self._scope = scope
        scope[_REMEMBER] = _remember

    def compile(self, expression: ast.Expression, shadowed: dict[str, str]) -> CodeType:
        """Such that its lambdas know their own source. Calls of `shadowed` names go to another name."""
        tree = _RememberLambdas().visit(expression)
        for node in ast.walk(tree):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
                node.func.id = shadowed.get(node.func.id, node.func.id)
        return compile(ast.fix_missing_locations(tree), "<given>", "eval")

    def fill_in(self, template: str, values: Mapping[str, Any]) -> str:
        """The template, with the source of each value in place of its name."""
        tree = ast.parse(template)
        nodes = list(ast.walk(tree))
        bound = {node.arg for node in nodes if isinstance(node, ast.arg)}
        assigned = {n.id for n in nodes if isinstance(n, ast.Name) and not isinstance(n.ctx, ast.Load)}
        used = [n.id for n in nodes if isinstance(n, ast.Name) and n.id in values and n.id not in bound]
        # A script that uses a list twice means the same list, so it gets a variable.
        is_script = len(tree.body) > 1
        kept = [
            name
            for name in values
            if name in used
            and is_script
            and (
                name in assigned or (used.count(name) > 1 and getattr(values[name], "__hash__", None) is None)
            )
        ]
        sources = {name: self.spell(values[name]) for name in set(used) - set(kept) - assigned}
        lines = [f"{name} = {self.spell(values[name])}" for name in kept]
        return "\n".join([*lines, ast.unparse(_Substitute(sources).visit(tree))])

    def spell(self, value: Any) -> str:
        kind = type(value)
        if kind in (int, str, bool, type(None)) or (kind is float and math.isfinite(value)):
            return repr(value)
        if kind is float:
            return f"float('{value}')"
        if kind is list:
            return f"[{', '.join(map(self.spell, value))}]"
        if kind is tuple:
            return f"({', '.join(map(self.spell, value))}{',' if len(value) == 1 else ''})"
        if kind is dict:
            return "{" + ", ".join(f"{self.spell(k)}: {self.spell(v)}" for k, v in value.items()) + "}"
        if kind in (set, frozenset):
            items = "{" + ", ".join(sorted(map(self.spell, value))) + "}" if value else "set()"
            return items if kind is set else f"frozenset({items})"
        if callable(value):
            return self._function(value)
        return self._object(value)

    def _function(self, function: Any) -> str:
        if source := getattr(function, "source", None):
            variables = inspect.getclosurevars(function)
            drawn = {name: v for name, v in variables.globals.items() if self._scope.get(name) is not v}
            return self.fill_in(source, {**drawn, **variables.nonlocals})
        name = getattr(function, "__qualname__", "")
        if not re.fullmatch(r"[\w.]+", name) or (owner := name.partition(".")[0]) == "":
            raise ValueError(
                "a drawn function must be a builtin, a lambda in `given` or a name from the prelude"
            )
        if owner in self._scope or hasattr(builtins, owner):
            return name
        return f"{self._module(function.__module__.lstrip('_'))}.{name}"

    def _object(self, value: Any) -> str:
        package, name = type(value).__module__.partition(".")[0], type(value).__name__
        if package == "numpy" and name == "ndarray":
            dtype = "" if value.size else f", dtype='{value.dtype}'"
            return f"{self._module(package)}.array({self.spell(value.tolist())}{dtype})"
        if package == "numpy" and hasattr(value, "item"):
            return self.spell(value.item())
        if package == "pandas" and name in ("Series", "DataFrame"):
            data = value.tolist() if name == "Series" else value.to_dict("list")
            index = value.index.tolist()
            labels = "" if index == list(range(len(index))) else f", index={self.spell(index)}"
            return f"{self._module(package)}.{name}({self.spell(data)}{labels})"
        if " at 0x" in repr(value) or repr(value).startswith("<"):
            raise ValueError(f"a {name} cannot be written as Python; draw its parts and build it in `call`")
        return repr(value)

    def _module(self, name: str) -> str:
        """Its name in the prelude, such as `np`."""
        aliases = [alias for alias, value in self._scope.items() if getattr(value, "__name__", "") == name]
        return aliases[-1] if aliases else name


def _remember(function: Any, source: str) -> Any:
    function.source = source
    return function


class _RememberLambdas(ast.NodeTransformer):
    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        source = ast.Constant(ast.unparse(node))
        self.generic_visit(node)
        return ast.Call(ast.Name(_REMEMBER, ast.Load()), [node, source], [])


class _Substitute(ast.NodeTransformer):
    def __init__(self, sources: dict[str, str]) -> None:
        self._sources = sources

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.parse(self._sources[node.id], mode="eval").body if node.id in self._sources else node
