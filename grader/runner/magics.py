"""IPython's magics as Python. Those that run code or touch the folder do so, and the others do nothing.

Every line keeps its number, and code keeps its column.
"""

import keyword
import os
import re
from collections.abc import Callable
from typing import Any

from grader.runner.scanning import end_of_line

HELPER = "__magic__"  # the name under which translated code finds its `Magics`

_LINE_MAGIC = re.compile(
    r"""(?P<indent>[ \t]*+)
    (?: (?P<target>[\w.,()\[\] ]++=[ ]*+)? (?: %%?(?P<name>[a-zA-Z]\w*+) | ! ) (?P<rest>(?:\\\n|[^\n])*+)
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
    if name in ("run", "cd", "env", "reset"):
        return f"{HELPER}.{name}({code!r}, globals()){continued}"
    return (f"{target}[]" if target else "pass") + continued


class Magics:
    """`run_file` runs a file as a script and gives its names. `mute` turns the screen off and on."""

    def __init__(
        self,
        run_file: Callable[[str], dict[str, Any]],
        forget_file: Callable[[str], object],
        mute: Callable[[bool], object],
    ) -> None:
        self._run_file = run_file
        self._forget_file = forget_file
        self._mute = mute

    def writefile(self, options: str, text: str) -> None:
        words = _words(options)
        with open(words[-1], "a" if {"-a", "--append"} & set(words) else "w", encoding="utf-8") as file:
            file.write(text if text.endswith("\n") else text + "\n")
        self._forget_file(words[-1])

    def capture(self, options: str) -> None:
        self._mute("--no-stdout" not in options)

    def release(self) -> None:
        self._mute(False)

    def run(self, options: str, namespace: dict[str, Any]) -> None:
        path = next(word for word in _words(options) if not word.startswith("-"))
        names = self._run_file(path if os.path.exists(path) else f"{path}.py")
        namespace.update((name, value) for name, value in names.items() if not name.startswith("__"))

    def cd(self, options: str, namespace: dict[str, Any]) -> None:
        for folder in _words(options)[-1:]:
            if os.path.isdir(folder):  # IPython only prints a remark otherwise
                os.chdir(folder)

    def env(self, options: str, namespace: dict[str, Any]) -> None:
        if setting := re.fullmatch(r"(\w+)[= ] *(.*)", options.strip()):
            os.environ[setting[1]] = setting[2]

    def reset(self, options: str, namespace: dict[str, Any]) -> None:
        if options.strip() in ("-f", "-sf", "-s -f"):  # without -f, IPython asks first
            for name in [name for name in namespace if not name.startswith("__")]:
                del namespace[name]


def _words(options: str) -> list[str]:
    return [word.strip("'\"") for word in re.findall(r"""'[^']*'|"[^"]*"|\S+""", options)]
