"""Holds the reference or a mistake, and does with it what the tests ask. Those requests are hostile."""

import builtins
import io
import re
import sys
import time
from types import ModuleType
from typing import Any

from grader.runner.student_tests.interface import interface_of
from grader.runner.student_tests.link import Link
from grader.runner.student_tests.peer import Message, Peer
from grader.runner.wire import Member, ModuleLoaded, Turn

# The default `repr` holds an address, which would tell two versions apart that behave alike.
_ADDRESS = re.compile(r"(?<= at 0x)[0-9a-f]{6,}(?=>)")
_print = print


def run(link: Link, name: str, layers: list[str], interface: list[tuple[Any, ...]]) -> ModuleLoaded:
    """Runs the `layers` of code in one module, and then serves it for good."""
    module = sys.modules[name] = ModuleType(name)
    filename = f"<{name}>"
    try:
        for code in layers:
            exec(compile(code, filename, "exec"), vars(module))
    except BaseException as error:
        line, traceback = 1, error.__traceback__
        while traceback:
            line = traceback.tb_lineno if traceback.tb_frame.f_code.co_filename == filename else line
            traceback = traceback.tb_next
        return ModuleLoaded(fault=f"{type(error).__name__}: {error}", line=line)
    # Without an interface, the question is what this module's own is.
    first = link.exchange(ModuleLoaded([] if interface else interface_of(module, "\n".join(layers))))
    _ModuleEnd(link, module, [Member(*member) for member in interface]).serve(first)
    raise AssertionError("serving ends only with the process")


class _ModuleEnd(Peer):
    def __init__(self, link: Link, module: ModuleType, interface: list[Member]) -> None:
        super().__init__(
            lambda text: link.exchange(Turn(_ADDRESS.sub("0", text), seconds=time.process_time()))
        )
        self._module = module
        self._variables = {member.name for member in interface if member.kind == "variable"}
        self._attributes = {name for member in interface for name in (*member.methods, *member.fields)}
        self.named = {m.name: vars(module)[m.name] for m in interface if m.kind != "variable"}
        self.operations |= {"read variable": self._read_variable, "write variable": self._write_variable}
        self._print_is_replaced = False
        self._screen = {"stdout": io.StringIO(), "stderr": io.StringIO()}
        vars(sys).update(self._screen, stdin=_Keyboard(self))
        vars(builtins).update(input=lambda *prompt: self.request("input", *prompt), print=self._print)

    def is_open(self, target: Any, name: str) -> bool:
        kind = target if issubclass(type(target), type) else type(target)
        return kind.__module__ == self._module.__name__ and name in self._attributes

    def circumstances(self) -> Message:
        printed = {name: stream.getvalue() for name, stream in self._screen.items()}
        for stream in self._screen.values():
            stream.seek(0)
            stream.truncate()
        return printed

    def take_over(self, circumstances: Message) -> None:
        sys.argv[:] = circumstances["argv"]
        self._print_is_replaced = circumstances["print_is_replaced"]

    def _print(self, *values: Any, **options: Any) -> None:
        if self._print_is_replaced and "file" not in options:
            self.request("print", *values, **options)
        else:
            _print(*values, **options)

    def _read_variable(self, name: str) -> Any:
        return vars(self._module)[self._variable(name)]

    def _write_variable(self, name: str, value: Any) -> None:
        vars(self._module)[self._variable(name)] = value

    def _variable(self, name: str) -> str:
        if name not in self._variables:
            raise AttributeError(f"module {self._module.__name__!r} has no attribute {name!r}")
        return name


class _Keyboard(io.TextIOBase):
    """Reads from whatever `sys.stdin` is in the tests."""

    def __init__(self, peer: Peer) -> None:
        self._peer = peer

    def read(self, size: int | None = -1, /) -> str:
        return str(self._peer.request("stdin", "read", size))

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        return str(self._peer.request("stdin", "readline", size))
