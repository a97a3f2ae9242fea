"""One end of the talk between the tests and the module. The two take turns, so only one runs at a time.

A request is an operation with its arguments. While it waits for the reply, an end answers the other's
requests, which is how the module reaches `input` or a function that a test has passed to it. What is not
plain data stays where it is, and the other end gets a `Remote` with its number.
"""

import json
import math
import operator
import threading
from collections.abc import Callable
from types import FunctionType
from typing import Any

from grader.runner.student_tests.exceptions import read_error, write_error
from grader.runner.student_tests.values import Values

Message = dict[str, Any]

_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{f"__{each.__name__}__": each for each in (str, repr, format, bool, int, float, len, iter, next)},
    **{f"__{each.__name__}__": each for each in (reversed, abs, round, math.floor, math.ceil)},
    **{f"__{name}__": getattr(operator, name) for name in ("neg", "pos", "invert", "index", "contains")},
    **{f"__{name}__": getattr(operator, name) for name in ("getitem", "setitem", "delitem", "call")},
    "__enter__": lambda target: type(target).__enter__(target),
    "__exit__": lambda target, *error: type(target).__exit__(target, *error),
}
_ARITHMETIC = ("add", "sub", "mul", "matmul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor")
_OPERATORS = {
    *(f"__{name}__" for name in ("eq", "ne", "lt", "le", "gt", "ge")),
    *(f"__{prefix}{name}__" for name in _ARITHMETIC for prefix in ("", "r", "i")),
}


class Remote:
    """Stands for an object in the other process."""

    _peer: "Peer"
    _number: int

    def __getattr__(self, name: str) -> Any:
        return self._peer.attribute("get", self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._peer.attribute("set", self, name, value)

    def __delattr__(self, name: str) -> None:
        self._peer.attribute("delete", self, name)


def forwarder(operation: str) -> Callable[..., Any]:
    def forward(target: Any, /, *arguments: Any, **keywords: Any) -> Any:
        if operation == "__exit__":  # A traceback does not cross.
            arguments = (*arguments[:2], None)
        return target._peer.request(operation, target, *arguments, **keywords)

    return forward


for _operation in (*_FUNCTIONS, *_OPERATORS, "__hash__"):
    setattr(Remote, _operation, forwarder(_operation))


class Peer:
    """`exchange` sends a message and gives the next one. A subclass says what the other end may reach."""

    def __init__(self, exchange: Callable[[str], str]) -> None:
        self._exchange = exchange
        self._turn = threading.RLock()
        self.named: dict[str, Any] = {}  # the functions and classes that both ends know by name
        self._lent: list[Any] = []
        self._numbers: dict[int, int] = {}  # of the lent objects, by their id
        self._borrowed: dict[int, Remote] = {}
        self.operations: dict[str, Callable[..., Any]] = {
            **_FUNCTIONS,
            "__hash__": self._hash,
            "get": self._guarded(getattr),
            "set": self._guarded(setattr),
            "delete": self._guarded(delattr),
        }

    def is_open(self, target: Any, name: str) -> bool:
        """Whether the other end may use this attribute of one of our objects."""
        return True

    def circumstances(self) -> Message:
        """What goes along with each message."""
        return {}

    def take_over(self, circumstances: Message) -> None:
        """Acts on what came along with a message."""

    def attribute(self, operation: str, target: Any, name: str, *value: Any) -> Any:
        if name.startswith("_"):
            raise no_attribute(target, name)
        return self.request(operation, target, name, *value)

    def request(self, operation: str, /, *arguments: Any, **keywords: Any) -> Any:
        with self._turn:
            values = Values(self._refer, self._look_up)
            message = self._send({"do": operation, "with": values.write((arguments, keywords))})
            while "do" in message:
                message = self._send(self._answer(message))
            for container, contents in zip(list(values.containers), message["afterwards"], strict=False):
                values.fill(container, contents)
            if "error" in message:
                raise read_error(message["error"], values)
            return values.read(message["value"])

    def serve(self, first: str) -> None:
        message = self._receive(first)
        while True:
            message = self._send(self._answer(message))

    def _send(self, message: Message) -> Message:
        return self._receive(self._exchange(json.dumps(message | self.circumstances())))

    def _receive(self, text: str) -> Message:
        message: Message = json.loads(text)
        self.take_over(message)
        return message

    def _answer(self, request: Message) -> Message:
        values = Values(self._refer, self._look_up)
        arguments, keywords = values.read(request["with"])
        given, error, result = list(values.containers), None, None
        try:
            result = self._perform(request["do"], arguments, keywords)
        except MemoryError:
            raise
        except BaseException as raised:
            error = raised
        reply: Message = {"afterwards": [values.contents(container) for container in given]}
        if error is not None:
            return reply | {"error": write_error(error, values, self.is_open)}
        return reply | {"value": values.write(result)}

    def _perform(self, operation: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        if operation not in _OPERATORS:
            return self.operations[operation](*arguments, **keywords)
        # Python would try the other operand next, which would send the question back for ever.
        method = getattr(type(arguments[0]), operation, None)
        return method(*arguments) if method else NotImplemented

    def _guarded(self, access: Callable[..., Any]) -> Callable[..., Any]:
        def guarded(target: Any, name: str, *value: Any) -> Any:
            if type(name) is not str or not self.is_open(target, name):
                raise no_attribute(target, name)
            return access(target, name, *value)

        return guarded

    def _hash(self, target: Any) -> int:
        """The usual hash is an address, which would differ from run to run."""
        real, method = hash(target), type(target).__hash__
        is_by_value = isinstance(method, FunctionType) or isinstance(target, tuple | str | int | float)
        return real if is_by_value else self._numbers.get(id(target), 0)

    def _refer(self, value: Any) -> list[Any]:
        if issubclass(type(value), Remote):
            return ["yours", value._number]
        names = {id(each): name for name, each in self.named.items()}
        if id(value) in names:
            return ["named", names[id(value)]]
        if id(value) not in self._numbers:
            self._numbers[id(value)] = len(self._lent)
            self._lent.append(value)
        kind = next((names[id(each)] for each in type(value).__mro__ if id(each) in names), "")
        return ["mine", self._numbers[id(value)], kind]

    def _look_up(self, reference: list[Any]) -> Any:
        tag, key = reference[:2]
        if tag == "yours":
            return self._lent[key]
        if tag == "named":
            return self.named[key]
        if key not in self._borrowed:
            kind = self.named.get(reference[2])
            remote = object.__new__(kind if isinstance(kind, type) and issubclass(kind, Remote) else Remote)
            vars(remote).update(_peer=self, _number=key)
            self._borrowed[key] = remote
        return self._borrowed[key]


def no_attribute(target: Any, name: str) -> AttributeError:
    kind = target if issubclass(type(target), type) else type(target)
    return AttributeError(f"{kind.__name__!r} object has no attribute {name!r}")
