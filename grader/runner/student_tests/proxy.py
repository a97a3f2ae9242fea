"""The module as the tests import it. It is made from the interface alone, so every version looks the same."""

import builtins
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from grader.runner.student_tests.exceptions import known_class, stand_in_class
from grader.runner.student_tests.peer import Message, Peer, Remote, forwarder, no_attribute
from grader.runner.wire import Member

_print = print


class _RemoteClass(type):
    """Calling the class, and using its attributes or an enum's members, happens in the module's process."""

    _peer: Peer
    __call__ = forwarder("__call__")
    __iter__ = forwarder("__iter__")
    __len__ = forwarder("__len__")
    __getitem__ = forwarder("__getitem__")

    def __bool__(cls) -> bool:
        return True

    def __getattr__(cls, name: str) -> Any:
        return cls._peer.attribute("get", cls, name)

    def __setattr__(cls, name: str, value: Any) -> None:
        cls._peer.attribute("set", cls, name, value)


class Proxy(Peer):
    """The tests' end of the talk. It is also the import finder that gives them the module."""

    def __init__(self, exchange: Callable[[str], str], name: str, interface: list[Member]) -> None:
        super().__init__(exchange)
        self._name = name
        self._interface = interface
        self._attributes = {name for member in interface for name in (*member.methods, *member.fields)}
        for member in interface:
            if member.kind != "variable":
                self.named[member.name] = self._stand_in(member)
        self._module = ModuleType(name)
        self.operations |= {
            "input": lambda *prompt: self._builtin("input")(*prompt),
            "print": lambda *values, **options: self._builtin("print")(*values, **options),
            "stdin": _read_stdin,
        }

    def attribute(self, operation: str, target: Any, name: str, *value: Any) -> Any:
        """The module refuses the same names. This only saves asking, which pytest would do a lot."""
        if name not in self._attributes:
            raise no_attribute(target, name)
        return super().attribute(operation, target, name, *value)

    def circumstances(self) -> Message:
        return {"argv": list(map(str, sys.argv)), "print_is_replaced": self._builtin("print") is not _print}

    def take_over(self, circumstances: Message) -> None:
        for stream in ("stdout", "stderr"):
            if circumstances[stream]:
                getattr(sys, stream).write(circumstances[stream])

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name == self._name else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        variables = {m.name: self._variable(m.name) for m in self._interface if m.kind == "variable"}
        module: ModuleType = type("module", (ModuleType,), variables)(self._name)
        return module

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(self.named, __all__=[member.name for member in self._interface])
        self._module = module

    def _builtin(self, name: str) -> Any:
        """A test may have replaced it, in `builtins` or in the module."""
        return vars(self._module).get(name, vars(builtins)[name])

    def _variable(self, name: str) -> property:
        replaced: list[Any] = []

        def read(module: ModuleType) -> Any:
            return self.request("read variable", name)

        def write(module: ModuleType, value: Any) -> None:
            replaced.append(read(module))
            self.request("write variable", name, value)

        def put_back(module: ModuleType) -> None:
            """`mock.patch` deletes what it has set, when the name is not in the module's own dictionary."""
            self.request("write variable", name, replaced.pop())

        return property(read, write, put_back)

    def _stand_in(self, member: Member) -> Any:
        if member.kind == "function":

            def function(*arguments: Any, **keywords: Any) -> Any:
                return self.request("__call__", function, *arguments, **keywords)

            function.__name__ = function.__qualname__ = member.name
            function.__module__ = self._name
            return function
        bases = tuple(self.named[n] for home, n in member.bases if home == self._name and n in self.named)
        if member.kind == "exception":
            return stand_in_class(self._name, member.name, (*bases, known_class(member.bases)))
        return _RemoteClass(member.name, (*bases, Remote), {"__module__": self._name, "_peer": self})


def _read_stdin(method: str, size: int) -> Any:
    return getattr(sys.stdin, method)(size)
