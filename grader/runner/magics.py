"""IPython's magics as Python. Those that run code or touch the folder do so, and the others do nothing.

Every line keeps its number, and code keeps its column.
"""

import keyword
import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from grader.runner.scanning import end_of_line
from grader.runner.stand_in import StandIn
from grader.runner.streams import Streams

HELPER = "__magic__"  # the name under which translated code finds its `Magics`
SHOW = "__show__"  # and that of the function that gets the value at the end of a cell

_LINE_MAGIC = re.compile(
    r"""(?P<indent>[ \t]*+)
    (?: (?P<target>[\w.,()\[\] ]++=[ ]*+)?
        (?: (?:%%?|!(?=mkdir|pwd))(?P<name>[a-zA-Z]\w*+) | ! ) (?P<rest>(?:\\\n|[^\n])*+)
      | \?[^\n]*+ | [\w.*]++\?\??[ \t]*+$ )""",
    re.VERBOSE | re.MULTILINE,
)
_CELL_MAGIC = re.compile(r"(\s*+)%%(\w++)([^\n]*+)\n?")
_WITHOUT_PERCENT = re.compile(r"(\s*+)((?:pip|conda|cd|ls|pwd|mkdir)(?: [^=(\n][^(\n]*+)?\s*+)")
_RUN_THEIR_CODE = ("time", "prun")


def translate_lines(text: str) -> str:
    pieces, position = [], 0
    while position < len(text):
        if magic := _LINE_MAGIC.match(text, position):
            pieces.append(magic["indent"] + _line_as_python(magic))
            position = magic.end()
        end = end_of_line(text, position)
        pieces.append(text[position:end])
        position = end
    return "".join(pieces)


def translate_cell(text: str) -> str:
    """What holds for a notebook's cell as a whole."""
    if command := _WITHOUT_PERCENT.fullmatch(text):
        return f"{command[1]}%{command[2]}"
    if text.lstrip().startswith(">>> "):  # pasted from an interactive session
        return re.sub(r"(?m)^(>>>|\.\.\.)( |$)", "", text)
    if not (magic := _CELL_MAGIC.match(text)):
        return text
    above, name, options, body = *magic.groups(), text[magic.end() :]
    if name in ("writefile", "file"):
        return f"{above}{HELPER}.writefile({options!r}, {body!r})"
    if name == "capture":
        return f"{above}{HELPER}.capture({options!r})\n{body}\n{HELPER}.release()"
    return f"{above}\n{translate_cell(body)}" if name in _RUN_THEIR_CODE else ""


def _line_as_python(magic: re.Match[str]) -> str:
    target, name, rest = magic["target"] or "", magic["name"], magic["rest"] or ""
    code = rest.lstrip()
    if name in _RUN_THEIR_CODE and code and not code.startswith("-"):
        width = len(magic[0]) - len(magic["indent"]) - len(code)
        if not target and keyword.iskeyword(code.split()[0]):
            return code
        return (target or "0;").ljust(width) + code
    continued = "\n" * rest.count("\n")
    if name == "pylab":
        return f"from pylab import *{continued}"
    if name == "pwd":
        return f"{target}{HELPER}.pwd(){continued}"
    if name in ("run", "cd", "env", "reset", "mkdir"):
        return f"{HELPER}.{name}({code!r}, globals()){continued}"
    return (f"{target}[]" if target else "pass") + continued


class Magics:
    """`run_file` runs a file in a namespace, and `forget_file` hears that a handed-in one was replaced."""

    def __init__(
        self,
        run_file: Callable[[str, dict[str, Any]], object],
        forget_file: Callable[[str], object],
        streams: Streams,
    ) -> None:
        self._run_file = run_file
        self._forget_file = forget_file
        self._streams = streams
        self.shows_values = False

    def show(self, value: object) -> None:
        if value is not None and not isinstance(value, StandIn):
            vars(sys.modules["__main__"])["_"] = value
            if self.shows_values:
                self._streams.note("cell", f"{value!r}\n")

    def writefile(self, options: str, text: str) -> None:
        path = words(options)[-1]
        with open(path, "a" if appends(options) else "w", encoding="utf-8") as file:
            file.write(text if text.endswith("\n") else text + "\n")
        self._forget_file(path)

    def capture(self, options: str) -> None:
        self._streams.mute("--no-stdout" not in options)

    def release(self) -> None:
        self._streams.mute(False)

    def run(self, options: str, namespace: dict[str, Any]) -> None:
        path = next(word for word in words(options) if not word.startswith("-"))
        names = namespace if "-i" in words(options) else {"__name__": "__main__"}
        self._run_file(path if os.path.exists(path) else f"{path}.py", names)
        namespace.update({name: value for name, value in names.items() if not name.startswith("__")})

    def pwd(self) -> str:
        return os.getcwd()

    def mkdir(self, options: str, namespace: dict[str, Any]) -> None:
        for folder in words(options):
            with suppress(OSError):  # A shell only prints a remark.
                os.makedirs("." if folder.startswith("-") else folder, exist_ok=True)

    def cd(self, options: str, namespace: dict[str, Any]) -> None:
        for folder in words(options)[-1:]:
            if os.path.isdir(folder):  # IPython only prints a remark otherwise
                os.chdir(folder)

    def env(self, options: str, namespace: dict[str, Any]) -> None:
        if setting := re.fullmatch(r"(\w+)[= ] *(.*)", options.strip()):
            os.environ[setting[1]] = setting[2]

    def reset(self, options: str, namespace: dict[str, Any]) -> None:
        if options.strip() in ("-f", "-sf", "-s -f"):  # without -f, IPython asks first
            for name in [name for name in namespace if not name.startswith("__")]:
                del namespace[name]


def appends(options: str) -> bool:
    return bool({"-a", "--append"} & set(words(options)))


def words(options: str) -> list[str]:
    return [word.strip("'\"") for word in re.findall(r"""'[^']*'|"[^"]*"|\S+""", options)]
