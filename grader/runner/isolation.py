"""Proves that a solution touches nothing outside its own names, so that its runs may share a process.

Secrecy does not rest on this: a process that has seen a hidden input never gives a run that is shown.
"""

import ast
from collections.abc import Iterable
from typing import NamedTuple

from grader.runner import magics

# Modules that keep no state of their own, or whose state the runner renews for each run.
_HARMLESS_MODULES = {
    *("__future__", "bisect", "cmath", "collections", "dataclasses", "fractions", "functools", "heapq"),
    *("itertools", "math", "operator", "random", "re", "statistics", "string", "sys", "time", "typing"),
}
_HARMLESS_IN_SYS = {"argv", "exit", "float_info", "maxsize", "stderr", "stdin", "stdout"}
_REACH_FURTHER = {
    *("open", "exec", "eval", "compile", "globals", "locals", "vars", "getattr", "setattr", "delattr"),
    *("breakpoint", "attrgetter", "methodcaller", "update_wrapper", "register", "sys", "os"),
    *("buffer", "close", "detach", "fileno", "reconfigure", "gi_frame", "tb_frame"),
}
_DRAWS = {"random", "samples", "kde_random"}  # the module, and the two ways to it in `statistics`
_HARMLESS_DUNDERS = {"__name__", "__init__", "__doc__", magics.SHOW}


class Reach(NamedTuple):
    self_contained: bool
    can_draw: bool  # whether it has any way to get at a random number


_ANYTHING = Reach(self_contained=False, can_draw=True)


def reach_of(statements: Iterable[ast.stmt]) -> Reach:
    can_draw = False
    uses_of_sys = harmless_uses_of_sys = 0
    pending: list[ast.AST] = list(statements)
    while pending:
        node = pending.pop()
        if type(node) is ast.Name:
            can_draw |= node.id in _DRAWS
            if node.id == "sys":
                uses_of_sys += 1
            elif _reaches_further(node.id):
                return _ANYTHING
            continue
        if type(node) is ast.Attribute:
            owner = node.value.id if isinstance(node.value, ast.Name) else ""
            is_private = node.attr.startswith("_") and node.attr not in _HARMLESS_DUNDERS
            is_set = not isinstance(node.ctx, ast.Load)
            if _reaches_further(node.attr) or (owner != "self" and (is_private or is_set)):
                return _ANYTHING
            can_draw |= node.attr in _DRAWS
            harmless_uses_of_sys += owner == "sys" and node.attr in _HARMLESS_IN_SYS
        elif type(node) is ast.Import or type(node) is ast.ImportFrom:
            if not _is_harmless(node):
                return _ANYTHING
            can_draw |= bool(_DRAWS & {*_modules(node), *(alias.name for alias in node.names)})
        pending += ast.iter_child_nodes(node)
    if uses_of_sys > harmless_uses_of_sys:
        return _ANYTHING
    return Reach(self_contained=True, can_draw=can_draw)


def _reaches_further(name: str) -> bool:
    return name in _REACH_FURTHER or (name.startswith("__") and name not in _HARMLESS_DUNDERS)


def _modules(node: ast.Import | ast.ImportFrom) -> set[str]:
    if isinstance(node, ast.ImportFrom):
        return {"." * node.level + (node.module or "")}
    return {alias.name for alias in node.names}


def _is_harmless(node: ast.Import | ast.ImportFrom) -> bool:
    if not _modules(node) <= _HARMLESS_MODULES:
        return False
    if isinstance(node, ast.Import):
        return not any(alias.name == "sys" and alias.asname for alias in node.names)
    members = {alias.name for alias in node.names}
    if node.module == "sys":
        return members <= _HARMLESS_IN_SYS
    return not any(name.startswith("_") or name in _REACH_FURTHER for name in members)
