"""An exception crosses by its class, arguments and message. Its traceback stays behind."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

from grader.runner.student_tests.values import Values
from grader.runner.values import safely

_MESSAGE = "_message_as_raised"


def class_names(classes: Sequence[type]) -> list[tuple[str, str]]:
    return [(kind.__module__, kind.__name__) for kind in classes]


def known_class(names: Sequence[Sequence[str]]) -> type[BaseException]:
    """The first of these exception classes that this process has too."""
    for module, name in names:
        kind = getattr(sys.modules.get(module), "__dict__", {}).get(name)
        if isinstance(kind, type) and issubclass(kind, BaseException):
            return kind
    return Exception


def stand_in_class(module: str, name: str, bases: tuple[type, ...]) -> type[BaseException]:
    """A class whose exceptions say what the original said, however that made its message."""

    def message(error: BaseException) -> str:
        return str(vars(error).get(_MESSAGE, BaseException.__str__(error)))

    return type(name, bases, {"__module__": module, "__str__": message})


def write_error(error: BaseException, values: Values, is_open: Callable[[Any, str], bool]) -> dict[str, Any]:
    return {
        "classes": class_names(type(error).__mro__),
        "message": safely(str, error),
        "arguments": values.write(error.args),
        "attributes": {
            name: values.write(value)
            for name, value in vars(error).items()
            if not name.startswith("_") and is_open(error, name)
        },
    }


def read_error(data: dict[str, Any], values: Values) -> BaseException:
    kind, arguments = known_class(data["classes"]), values.read(data["arguments"])
    error = _made(kind, arguments)
    vars(error)[_MESSAGE] = data["message"]
    if safely(str, error) != data["message"]:
        error = _made(stand_in_class(kind.__module__, kind.__name__, (kind,)), arguments)
        vars(error)[_MESSAGE] = data["message"]
    for name, value in data["attributes"].items():
        if not name.startswith("_"):
            vars(error)[name] = values.read(value)
    return error


def _made(kind: type[BaseException], arguments: tuple[Any, ...]) -> BaseException:
    """Only a built-in constructor is known to take the arguments that its exceptions keep."""
    if kind.__module__ == "builtins":
        try:
            return kind(*arguments)
        except TypeError:
            pass
    error = kind.__new__(kind)
    error.args = arguments
    return error
