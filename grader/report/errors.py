"""Sorts Python's exceptions into the kinds that the templates explain."""

import builtins
import math
import re
import sys
from typing import NamedTuple

from grader.judge.result import Counterexample, Error

# Matched against "Name: message", in order. The wording differs between Python versions.
KINDS = {
    "pop_empty": r"IndexError: pop from (an )?empty",
    "index_assign": r"IndexError: list assignment index",
    "index": r"IndexError: .*(index out of range|out of bounds)",
    "key": r"KeyError: (?P<name>.+)",
    "unbound": r"UnboundLocalError: .*?'(?P<name>\w+)'",
    "name": r"NameError: .*?'(?P<name>\w+)'",
    "not_iterable": r"TypeError: (argument of type )?'(?P<type>[\w.]+)' (object )?is not iterable",
    "unpack": r"TypeError: cannot unpack|ValueError: (too many|not enough) values to unpack",
    "absent": r"ValueError: (list\.remove\(x\)|.* not in (list|tuple)|substring not found)",
    "empty_extreme": r"ValueError: (?P<name>max|min)\(\) .*empty",
    "not_subscriptable": r"TypeError: '(?P<type>[\w.]+)' object is not subscriptable",
    "not_callable": r"TypeError: '(?P<type>[\w.]+)' object is not callable",
    "attribute_none": r"AttributeError: 'NoneType' object has no attribute '(?P<name>\w+)'",
    "attribute_tuple": r"AttributeError: 'tuple' object has no attribute '(?P<name>append|extend|insert|remove|pop|sort)'",
    "attribute": r"AttributeError: '(?P<type>[\w.]+)' object has no attribute '(?P<name>\w+)'",
    "attribute_module": r"AttributeError: module '(?P<other>[\w.]+)' has no attribute '(?P<name>\w+)'",
    "zero_division": r"ZeroDivisionError",
    "caret": r"TypeError: unsupported operand type\(s\) for \^",
    "operands": r"TypeError: unsupported operand type\(s\) for (?P<name>\S+).*: '(?P<type>[\w.]+)' and '(?P<other>[\w.]+)'",
    "concatenate": r'TypeError: can only concatenate (?P<type>\w+) \(not "(?P<other>\w+)"\)',
    "comparison": r"TypeError: '(?P<name>.+)' not supported between .* '(?P<type>[\w.]+)' and '(?P<other>[\w.]+)'",
    "repeat": r"TypeError: can't multiply sequence",
    "not_integer": r"TypeError: '(?P<type>[\w.]+)' object cannot be interpreted as an integer",
    "index_type": r"TypeError: \w+ indices must be integers.* not '?(?P<type>\w+)",
    "no_length": r"TypeError: object of type '(?P<type>[\w.]+)' has no len",
    "not_number": r"TypeError: (bad operand type for .*: '|must be real number, not )(?P<type>[\w.]+)",
    "immutable": r"TypeError: '(?P<type>[\w.]+)' object does not support item assignment",
    "unhashable": r"TypeError: unhashable type: '(?P<type>[\w.]+)'",
    "constructor": r"TypeError: (?P<name>\w+)\(\) takes no arguments$",
    "self": r"TypeError: (?P<name>\w+\.\w+)\(\) takes \d+ positional arguments? but",
    "arguments": r"TypeError: (?P<name>[\w.]+)\(\) (takes|missing) .*argument",
    "recursion": r"RecursionError",
    "conversion": r"ValueError: (invalid literal for int|could not convert string).*?: (?P<name>.+)",
    "domain": r"ValueError: math domain error",
    "changed_size": r"RuntimeError: .* changed size during iteration",
    "input": r"EOFError",
    "exit": r"SystemExit",
    "submodule": r"ModuleNotFoundError: No module named '(?P<other>[\w.]+)\.(?P<name>\w+)'",
    "module": r"ModuleNotFoundError: No module named '(?P<name>[\w.]+)'",
    "file": r"FileNotFoundError(.*directory: '(?P<name>.*))?",
    "window": r"TclError",
    "permission": r"PermissionError",
    "threads": r"RuntimeError: (too many threads at once|can't start new thread)",
    "colon": r"SyntaxError: expected ':'",
    "tabs": r"TabError",
    "indent_missing": r"IndentationError: expected an indented block",
    "indent_extra": r"IndentationError: unexpected indent",
    "indent_uneven": r"IndentationError",
    "unclosed": r"SyntaxError: '(?P<name>.)' was never closed",
    "unopened": r"SyntaxError: (unmatched|closing parenthesis) '(?P<name>.)'",
    "quote": r"SyntaxError: unterminated",
    "character": r"SyntaxError: invalid character '(?P<name>.)'",
    "invisible": r"SyntaxError: invalid non-printable character",
    "equals": r"SyntaxError: .*Maybe you meant '=='",
    "comma": r"SyntaxError: .*forgot a comma",
    "print": r"SyntaxError: Missing parentheses in call to 'print'",
    "outside": r"SyntaxError: '(?P<name>\w+)' (outside|not properly)",
    "digits": r"SyntaxError: invalid decimal literal",
    "syntax": r"SyntaxError",
}
REFINED = ["name_constant", "name_module", "name_math", "name_near", "else_if", "own", "other"]
REFINED += ["input_in_function", "input_too_often", "input_in_notebook", "process", "network"]
REFINED += ["file_elsewhere", "name_not_imported", "name_under_main"]
REFINED += ["file_in_the_input", "in_the_call", "attribute_in_the_call", "name_not_loaded"]
# The other kinds speak of a line of the student's.
_TRUE_OF_A_CALL = ("constructor", "self", "arguments", "recursion", "name")

_CONSTANTS = {"true": "True", "false": "False", "none": "None", "null": "None", "nil": "None"}
_LOOKALIKES = (
    dict.fromkeys("\u2212\u2013\u2014", "-")
    | dict.fromkeys("\u201c\u201d\u201e", '"')
    | dict.fromkeys("\u2018\u2019", "'")
)
_LOOKALIKES |= {
    "\xd7": "*",
    "\xb7": "*",
    "\xf7": "/",
    "\xb2": "** 2",
    "\u2264": "<=",
    "\u2265": ">=",
    "\u2260": "!=",
}


class Explanation(NamedTuple):
    kind: str
    spot: str = ""  # the marked part of the student's line
    name: str = ""
    type: str = ""
    other: str = ""


def explain(error: Error, source: str, example: Counterexample | None = None) -> Explanation:
    """Without an `example`, the error arose while the file was being loaded."""
    place = error.places[-1] if error.places else None
    line, spot = (place.text, place.text[place.start : place.end]) if place else ("", "")
    if spot.startswith("raise ") or (error.name == "AssertionError" and line.lstrip().startswith("assert")):
        return Explanation("own", name=error.name)
    if error.refused:
        return Explanation(error.refused)
    if not example and error.name == "EOFError" and place and place.cell:
        return Explanation("input_in_notebook")
    if example and error.name == "EOFError":
        return Explanation("input_in_function" if example.call and not example.stdin else "input_too_often")
    for kind, pattern in KINDS.items():
        if found := re.match(pattern, f"{error.name}: {error.message}"):
            plain = Explanation(kind, spot, **found.groupdict(""))
            if example and example.call and not place and kind not in _TRUE_OF_A_CALL:
                return plain._replace(kind="attribute_in_the_call" if kind == "attribute" else "in_the_call")
            if kind == "file" and example and _is_in_the_input(plain.name.removesuffix("'"), example):
                return plain._replace(kind="file_in_the_input")
            return _refined(plain, line, source, is_loading=not (example or (place and place.cell)))
    return Explanation("other", name=error.name)


def _is_in_the_input(name: str, example: Counterexample) -> bool:
    return bool(name) and (name in (*example.argv, *example.stdin.splitlines()) or repr(name) in example.call)


def _refined(plain: Explanation, line: str, source: str, is_loading: bool) -> Explanation:
    name = plain.name
    if plain.kind == "file" and re.search(r"^([A-Za-z]:|/|~)", name):
        return plain._replace(kind="file_elsewhere")
    if plain.kind == "character":
        return plain._replace(other=_LOOKALIKES.get(name, ""))
    if plain.kind in ("colon", "syntax") and re.match(r"\s*else(\s+if\b|\s+[^\s#:].*:)", line):
        return Explanation("else_if")
    if plain.kind != "name":
        return plain
    if name.lower() in _CONSTANTS:
        return plain._replace(kind="name_constant", other=_CONSTANTS[name.lower()])
    if re.search(rf"(?m)^((def|class) +{re.escape(name)}\b|{re.escape(name)} *=(?!=))", source):
        return plain._replace(kind="name_not_loaded")
    imports = re.findall(rf"(?m)^(?:from ([\w.]+) )?import ([^#\n]*\b{re.escape(name)}\b)", source)
    if any(re.split(r"\W", module or names)[0] not in sys.stdlib_module_names for module, names in imports):
        return plain._replace(kind="name_not_imported")
    starred = re.findall(r"(?m)^from (\w+)[\w.]* import \*", source)
    if set(starred) - sys.stdlib_module_names and f"{name}(" in line:
        return plain._replace(kind="name_not_imported")
    if is_loading and re.search(
        rf"(?m)^if __name__ *==.*\n(?:[ \t].*\n|\n)*?[ \t]+{re.escape(name)} *=", source
    ):
        return plain._replace(kind="name_under_main")
    if name in sys.stdlib_module_names and f"{name}." in line:
        return plain._replace(kind="name_module")
    if hasattr(math, name) and (f"{name}(" in line or name == "pi"):
        return plain._replace(kind="name_math")
    from difflib import get_close_matches

    bound = re.findall(
        r"(?:for|def|class) +(\w{1,50})|\b(\w{1,50}) *(?:=(?!=)|(?=[,)][^\n]{0,200}:\n))", source
    )
    known = {word.lower(): word for pair in bound for word in pair} | {word: word for word in dir(builtins)}
    near = get_close_matches(name.lower(), [key for key, word in known.items() if word != name], 1, 0.8)
    return plain._replace(kind="name_near", other=known[near[0]]) if near else plain
