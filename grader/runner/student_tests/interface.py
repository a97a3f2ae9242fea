"""Finds what a module offers publicly. The reference's interface is all that tests see of any version."""

import ast
from enum import Enum
from types import ModuleType

from grader.runner.student_tests.exceptions import class_names
from grader.runner.wire import Member

_READS_ANY_ATTRIBUTE = {"format", "format_map"}  # as in "{0.__code__}".format(function)


def interface_of(module: ModuleType, code: str) -> list[Member]:
    """A class comes after its bases."""
    nodes = list(ast.walk(ast.parse(code)))
    imported = {node.asname or node.name for node in nodes if isinstance(node, ast.alias)}
    assigned = {n.attr for n in nodes if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store)}
    members = []
    for name, value in vars(module).items():
        is_foreign = callable(value) and getattr(value, "__module__", None) != module.__name__
        if name.startswith("_") or name in imported or isinstance(value, ModuleType) or is_foreign:
            continue
        if not isinstance(value, type):
            members.append(Member(name, "function" if callable(value) else "variable"))
            continue
        methods = _public(_class_attributes(value, module.__name__))
        fields = _public(assigned | ({"name", "value"} if issubclass(value, Enum) else set()))
        bases = tuple(class_names(value.__mro__[1:]))
        is_exception = issubclass(value, BaseException)
        members.append(Member(name, "exception" if is_exception else "class", bases, methods, fields))
    return sorted(members, key=lambda member: len(member.bases))


def _class_attributes(kind: type, module: str) -> set[str]:
    names: set[str] = set(getattr(kind, "__dataclass_fields__", ())) | set(getattr(kind, "__members__", ()))
    for each in kind.__mro__:
        if each.__module__ == module:
            names |= set(vars(each))
        elif each.__module__ in ("builtins", "collections"):
            names |= set(vars(each)) - _READS_ANY_ATTRIBUTE
    return names


def _public(names: set[str]) -> tuple[str, ...]:
    return tuple(sorted(name for name in names if not name.startswith("_")))
