"""Rewrites an expression of a test: what the solution decides stays code, and the rest becomes its value."""

import ast
import copy
import inspect
import io
import re
from contextlib import suppress
from enum import IntEnum
from types import CodeType, FrameType
from typing import Any, NamedTuple

from .instrument import HOOK, called_name
from .literals import Literals
from .model import CannotCarry, Step

VARIABLE = re.compile(r"\b(\w+?)__v\d+\b")
_UNCHANGEABLE = (int, float, complex, str, bytes, tuple, frozenset, range, type(None), type)
_CONTAINERS = ("list", "dict", "set", "deque", "ndarray", "Series", "DataFrame")


class Origin(IntEnum):
    TEST = 0
    ARGUMENT = 1  # The test made it, but the solution has had the chance to change it.
    SOLUTION = 2


class Link(NamedTuple):
    """How a script gets at a value."""

    code: str
    value: Any
    origin: Origin


class Seen(NamedTuple):
    """The value of an expression. A container is written down at once, since a call may change it."""

    value: Any
    link: Link | None = None
    written: str | None = None


class Script:
    """The steps of one test so far, and the values that they have a name for."""

    def __init__(self, modules: list[str], nodes: list[ast.AST]) -> None:
        self.steps: list[Step] = []
        self.literals = Literals(modules, nodes, self._variable_of)
        self.by_object: dict[int, Link] = {}
        self.by_name: dict[tuple[FrameType | None, str], Link] = {}
        self.by_function: dict[str, Link] = {}  # what each helper or fixture gave last
        self.by_parameter: dict[tuple[CodeType, str], Link] = {}  # what each helper got last
        self._count = 0

    def new_variable(self, name: str) -> str:
        self._count += 1
        return f"{name}__v{self._count}"

    def remember(self, link: Link) -> None:
        """Equal numbers and texts may be one object by chance, so those are known by name alone."""
        if not isinstance(link.value, _UNCHANGEABLE):
            self.by_object[id(link.value)] = link

    def _variable_of(self, value: object) -> str | None:
        link = self.by_object.get(id(value))
        return link.code if link else None


class Terms:
    """The expressions of one statement, as it ran once."""

    def __init__(self, script: Script, frame: FrameType, statement: ast.stmt) -> None:
        self._script = script
        self.frame = frame
        self._seen: dict[ast.AST, Seen] = {}
        self._statement = statement
        self._calls = [node for node in ast.walk(statement) if isinstance(node, ast.Call)]
        self.function = frame.f_code.co_name

    def key(self, node: ast.expr) -> tuple[FrameType | None, str]:
        """An attribute such as `self.total` outlives the function that sets it."""
        return self.frame if isinstance(node, ast.Name) else None, ast.unparse(node)

    def look_up(self, node: ast.expr) -> Any:
        return eval(ast.unparse(node), self.frame.f_globals, self.frame.f_locals)

    def see(self, node: ast.AST, value: Any, link: Link | None = None) -> None:
        link, written = link or self._link(node, value), None
        if type(value).__name__ in (*_CONTAINERS, "tuple"):
            with suppress(CannotCarry, RecursionError):
                written = self._script.literals.write(value)
        self._seen[node] = Seen(value, link, written)

    def seen(self, node: ast.AST) -> Seen | None:
        """A name that did not report itself, as in a comprehension, is looked up now."""
        if node not in self._seen and self._is_safe_to_look_up(node):
            assert isinstance(node, ast.expr)
            with suppress(NameError, AttributeError):
                self.see(node, self.look_up(node))
        return self._seen.get(node)

    def value(self, node: ast.AST) -> Any:
        seen = self.seen(node)
        return seen.value if seen else None

    def origin(self, node: ast.AST) -> Origin:
        seen = self.seen(node)
        if seen and seen.link:
            return seen.link.origin
        if self.is_helper_call(node):
            return Origin.TEST
        if seen and self._belongs_to_solution(seen):
            return Origin.SOLUTION
        return max(map(self.origin, ast.iter_child_nodes(node)), default=Origin.TEST)

    def is_helper_call(self, node: ast.AST) -> bool:
        """A function of the test file, whose own statements are recorded."""
        seen = self._seen.get(node.func) if isinstance(node, ast.Call) else None
        code = getattr(seen.value, "__code__", None) if seen else None
        return code is not None and HOOK in code.co_names

    def parameter_for(self, argument: ast.AST) -> tuple[CodeType, str] | None:
        """The helper that gets this expression as an argument, and what it calls it."""
        for call in filter(self.is_helper_call, self._calls):
            helper = self.value(call.func)
            names = dict(zip(call.args, inspect.signature(helper).parameters, strict=False))
            names |= {keyword.value: keyword.arg or "" for keyword in call.keywords}
            if argument in names or argument in call.args:
                return helper.__code__, names.get(argument, "")
        return None

    def check_helper_calls(self, root: ast.AST) -> None:
        """A helper can only follow a result that has a parameter of its own."""
        for call in filter(self.is_helper_call, ast.walk(root)):
            assert isinstance(call, ast.Call)
            code = self.value(call.func).__code__
            is_unpacked = any(isinstance(argument, ast.Starred) for argument in call.args)
            is_packed = code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS)
            gets_a_result = Origin.SOLUTION in map(self.origin, (*call.args, *call.keywords))
            if gets_a_result and (is_unpacked or is_packed):
                raise CannotCarry(f"it hands a result to `{called_name(call)}` through `*`")

    def code(self, node: ast.AST) -> str:
        """An expression is safe to put inside another."""
        text = ast.unparse(self.rewrite(node))
        return f"({text})" if isinstance(node, ast.expr) else text

    def rewrite(self, node: ast.AST) -> ast.AST:
        seen = self.seen(node)
        if seen and seen.link:
            return _parse(seen.link.code)
        if isinstance(node, ast.NamedExpr):
            raise CannotCarry("it uses `:=`; assign on a line of its own")
        is_part_of_text = isinstance(node, ast.Constant | ast.Lambda)
        if seen and not is_part_of_text and not self._has_recorded_parts(node):
            try:
                return _parse(self._literal(node, seen))
            except CannotCarry:
                # `iter([1, 2])` has no literal, but its parts do.
                if isinstance(node, ast.Name) or self.is_helper_call(node):
                    raise
        rewritten = copy.copy(node)
        for field, child in ast.iter_fields(node):
            if isinstance(child, ast.AST):
                setattr(rewritten, field, self.rewrite(child))
            elif isinstance(child, list):
                setattr(rewritten, field, [self.rewrite(c) if isinstance(c, ast.AST) else c for c in child])
        return rewritten

    def _has_recorded_parts(self, node: ast.AST) -> bool:
        return not self.is_helper_call(node) and any(map(self.origin, ast.iter_child_nodes(node)))

    def _literal(self, node: ast.AST, seen: Seen) -> str:
        """A container with a name gets a variable, because the test may look at it again."""
        script = self._script
        if type(seen.value).__name__ not in _CONTAINERS:
            return seen.written or script.literals.write(seen.value)
        written = seen.written or script.literals.write(seen.value)
        if not isinstance(node, ast.Name | ast.Attribute | ast.Subscript):
            return written
        if id(seen.value) not in script.by_object:
            variable = script.new_variable(getattr(node, "id", None) or getattr(node, "attr", "items"))
            script.steps.append(Step(f"{variable} = {written}", is_literal=True))
            script.remember(Link(variable, seen.value, Origin.ARGUMENT))
        return script.by_object[id(seen.value)].code

    def _belongs_to_solution(self, seen: Seen) -> bool:
        is_own = self._script.literals.is_from_solution
        holds_a_variable = seen.written is not None and VARIABLE.search(seen.written) is not None
        return is_own(seen.value) or is_own(type(seen.value)) or holds_a_variable

    def _link(self, node: ast.AST, value: object) -> Link | None:
        script = self._script
        links = []
        if self.is_helper_call(node):
            assert isinstance(node, ast.Call)
            links = [script.by_function.pop(self.value(node.func).__name__, None)]
        elif isinstance(node, ast.Name):
            handed = script.by_parameter.get((self.frame.f_code, node.id))
            links = [script.by_name.get(self.key(node)), handed, script.by_function.get(node.id)]
        elif isinstance(node, ast.Attribute | ast.Subscript) and not self.origin(node.value):
            links = [script.by_name.get(self.key(node))]
        for link in [*links, script.by_object.get(id(value))] if links else ():
            if link and link.value is value:
                return link
        return None

    def _is_safe_to_look_up(self, node: ast.AST) -> bool:
        match node:
            case ast.Name(name, ast.Load()):
                return name not in self._inner_names()
            case ast.Attribute(owner, _, ast.Load()):
                seen = self.seen(owner)
                return seen is not None and not self.origin(owner) and not inspect.isgenerator(seen.value)
        return False

    def _inner_names(self) -> set[str]:
        names = set()
        for node in ast.walk(self._statement):
            if isinstance(node, ast.arg):
                names.add(node.arg)
            elif isinstance(node, ast.comprehension):
                names |= {part.id for part in ast.walk(node.target) if isinstance(part, ast.Name)}
        return names

    def reads_the_screen(self, node: ast.AST, screens: list[object]) -> bool:
        match node:
            case ast.Call(ast.Attribute(_, "readouterr")):
                return True
            case ast.Call(ast.Attribute(owner, "getvalue")):
                return isinstance(self.value(owner), io.StringIO) and self.value(owner) in screens
        return False


def _parse(code: str) -> ast.expr:
    return ast.parse(code, mode="eval").body
