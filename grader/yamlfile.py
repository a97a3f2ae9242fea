"""YAML to typed records, with file, line and fix for everything that is wrong.

PyYAML only splits the file into nodes. The record's types say what a scalar means, so `no`, `010` and
`12:30` stay what the teacher typed.
"""

import re
import warnings
from difflib import get_close_matches
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

import msgspec
import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from grader import files
from grader.errors import AuthoringError, Problem
from grader.snippet import Code, Expression, Snippet, Typed, Verbatim

Record = TypeVar("Record", bound=msgspec.Struct)

_ALIAS_COST = 100  # on top of its text, for each repeated value
_USE_A_BLOCK = "write `|` after the key and put the text on the next line, indented"


def parse(data: bytes, file: str, shape: type[Record]) -> Record:
    def fail(line: int, message: str) -> AuthoringError:
        return AuthoringError([Problem(file, line, message)])

    if len(data) > files.MAX_YAML_BYTES:
        raise fail(
            1, f"the file is larger than {files.MAX_YAML_BYTES >> 20} MB; generate large inputs instead"
        )
    if (text := files.decode(data)) is None:
        raise fail(1, "this is not a text file; save it as UTF-8")
    reader = _Reader(text, file)
    try:
        root = reader.compose()
        record: Record = reader.read(root, shape, "the file") if root else None  # type: ignore[assignment]
    except RecursionError:
        raise fail(1, "the file nests too deeply; flatten it") from None
    except OverflowError:
        raise fail(1, "aliases (`*name`) repeat too much text; use fewer") from None
    if reader.problems:
        raise AuthoringError(reader.problems)
    return record


class _Reader:
    """Goes on after a problem, to report them all at once. A part with a problem reads as None."""

    def __init__(self, text: str, file: str) -> None:
        self._text = text
        self._file = file
        self._bytes_left = files.MAX_YAML_BYTES
        self._seen: set[Node] = set()
        self.problems: list[Problem] = []

    def compose(self) -> Node | None:
        start = yaml.Mark(self._file, 0, 0, 0, None, 0)
        try:
            root: Node | None = yaml.compose(self._text, yaml.SafeLoader)
        except yaml.MarkedYAMLError as error:
            self._explain(error)
        except yaml.reader.ReaderError as error:
            line = self._text.count("\n", 0, error.position) + 1
            self.problems.append(Problem(self._file, line, "remove the invisible control character here"))
        else:
            return root or MappingNode("", [], start, start)
        return None

    def _explain(self, error: yaml.MarkedYAMLError) -> None:
        lines = self._text.split("\n")
        unfinished = re.search("flow|quoted|simple key", error.context or "")
        mark = (unfinished and error.context_mark) or error.problem_mark
        line = min(mark.line if mark else 0, len(lines) - 1)
        if "'\\t'" in (error.problem or ""):
            for number, text in enumerate(lines):
                if number == line or re.match(r" {0,1}\t", text):
                    self.problems.append(Problem(self._file, number + 1, "YAML takes no tabs; use spaces"))
            return
        if "mapping values" in (error.problem or "") and lines[line].count(":") > 1:
            fix = f"YAML reads a colon and a space as the end of a key; {_USE_A_BLOCK}"
        else:
            fix = (
                f"YAML cannot read this ({error.problem}); check the indentation, "
                f"or if the value holds quotes, brackets or colons, {_USE_A_BLOCK}"
            )
        self.problems.append(Problem(self._file, line + 1, fix))

    def read(self, node: Node, shape: Any, key: str) -> Any:
        if node in self._seen:
            self._bytes_left -= _ALIAS_COST + (node.end_mark.index - node.start_mark.index)
            if self._bytes_left < 0:
                raise OverflowError
        self._seen.add(node)
        return self._convert(node, shape, key)

    def _convert(self, node: Node, shape: Any, key: str) -> Any:
        bare = get_args(shape)[0] if get_origin(shape) is Annotated else shape
        origin = get_origin(bare)
        if origin in (Union, UnionType):
            options = [option for option in get_args(bare) if option is not NoneType]
            return self._convert(node, options[-1] if isinstance(node, MappingNode) else options[0], key)
        if isinstance(node, ScalarNode) and not node.value and not node.style:
            return self._report(node, f"`{key}` is empty; give it a value or remove it")
        if origin is tuple:
            return self._sequence(node, get_args(bare)[0], key)
        if origin is dict:
            key_shape, value_shape = get_args(bare)
            return {
                self.read(name, key_shape, key): self.read(value, value_shape, name.value)
                for name, value in self._entries(node, key, str)
            }
        if origin is None and issubclass(bare, Snippet):
            return self._snippet(node, bare, key)
        if origin is None and issubclass(bare, msgspec.Struct):
            return self._record(node, bare, key)
        return self._scalar(node, shape, bare, key)

    def _sequence(self, node: Node, shape: Any, key: str) -> tuple[Any, ...] | None:
        if isinstance(node, SequenceNode):
            return tuple(self.read(item, shape, key) for item in node.value)
        self._report(node, f"`{key}` must be a list; start each item with `- `, or write [a, b]")
        return None

    def _record(self, node: Node, shape: type[msgspec.Struct], key: str) -> Any:
        fields = {field.name: field for field in msgspec.structs.fields(shape)}
        known, values, meant = len(self.problems), {}, set()
        for name, value in self._entries(node, key, str.lower):
            if field := fields.get(name.value.lower()):
                values[field.name] = self.read(value, field.type, field.name)
            elif near := get_close_matches(name.value.lower(), fields, 1):
                meant.add(near[0])
                self._report(name, f"unknown key `{name.value}`; did you mean `{near[0]}`?")
            else:
                self._report(name, f"unknown key `{name.value}`; use one of: {', '.join(fields)}")
        for field in fields.values():
            if field.required and field.name not in values.keys() | meant and isinstance(node, MappingNode):
                self._report(node, f"`{field.name}` is missing; add it")
        try:
            return shape(**values) if len(self.problems) == known else None
        except ValueError as error:
            return self._report(node, str(error))

    def _entries(self, node: Node, key: str, spelling: Any) -> list[tuple[ScalarNode, Node]]:
        if not isinstance(node, MappingNode):
            self._report(
                node, f"{key if ' ' in key else f'`{key}`'} must hold lines of the form `key: value`"
            )
            return []
        entries: dict[str, tuple[ScalarNode, Node]] = {}
        for name, value in node.value:
            if not isinstance(name, ScalarNode):
                self._report(name, "a key must be a plain word")
            elif earlier := entries.get(spelling(name.value)):
                line = earlier[0].start_mark.line + 1
                self._report(name, f"`{name.value}` also stands on line {line}; keep one, or merge them")
            else:
                entries[spelling(name.value)] = name, value
        return list(entries.values())

    def _scalar(self, node: Node, shape: Any, bare: Any, key: str) -> Any:
        if not isinstance(node, ScalarNode):
            return self._report(node, f"`{key}` must be a single value; for text, {_USE_A_BLOCK}")
        if bare is str:
            return node.value
        try:
            return msgspec.convert(node.value.lower(), shape, strict=False)
        except msgspec.ValidationError as error:
            if get_origin(bare) is Literal:
                wanted = f"one of: {', '.join(get_args(bare))}"
            else:
                number = "a whole number" if bare is int else "a number, with a point for decimals"
                bound = re.search(r"[<>]=? \S+", str(error))
                wanted = f"a number {bound[0]}" if bound else number
            return self._report(node, f"`{key}` cannot be {node.value!r}; write {wanted}")

    def _snippet(self, node: Node, shape: type[Snippet], key: str) -> Any:
        line = node.start_mark.line + 1
        if isinstance(node, ScalarNode) and node.style in ("|", ">"):
            text, line = node.value, line + 1
        elif isinstance(node, ScalarNode) and not (node.style and shape is Verbatim):
            text = node.value
        elif isinstance(node, ScalarNode) or getattr(node, "flow_style", False):
            text = re.sub(r"^&\S+\s+", "", self._text[node.start_mark.index : node.end_mark.index])
        else:
            return self._report(node, f"`{key}` must be Python source; {_USE_A_BLOCK}")
        snippet = shape(text if shape is Typed else text.rstrip(), self._file, line)
        if isinstance(snippet, Code | Expression):
            self._check_syntax(snippet, key, in_block=line > node.start_mark.line + 1)
        return snippet

    def _check_syntax(self, snippet: Code | Expression, key: str, in_block: bool) -> None:
        try:
            with warnings.catch_warnings(action="ignore"):
                compile(snippet.tree(), key, "exec" if isinstance(snippet, Code) else "eval")
        except (SyntaxError, ValueError, MemoryError) as error:
            fix = "correct it" if in_block else f"correct it, or if YAML cut the line short, {_USE_A_BLOCK}"
            line = min(getattr(error, "lineno", None) or 1, snippet.text.count("\n") + 1)
            reason = getattr(error, "msg", error)
            self.problems.append(snippet.problem(f"`{key}` is not valid Python ({reason}); {fix}", line))

    def _report(self, node: Node, message: str) -> Any:
        self.problems.append(Problem(self._file, node.start_mark.line + 1, message))
