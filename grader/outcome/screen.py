"""Compares what two runs put on the screen. What looks the same there is the same.

All that the reference prints is required. Prompts are not: an unfinished line before a read is one, however
it was written, and whole lines inside a prompt may count as output or not, whichever matches.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from grader.outcome.model import Outcome

_MAX_WAYS = 200  # More ways to line two screens up at once only arise from endless repeated lines.


class Piece(NamedTuple):
    # `unfinished` was printed just before a read, on the same line; `prompt` is that line's part from
    # `input`; `optional` are whole lines that may count or not.
    kind: Literal["printed", "unfinished", "prompt", "optional"]
    text: str


def pieces(outcome: Outcome) -> Iterator[Piece]:
    start, after_the_end = 0, False
    for at, kind, text in (*outcome.asides, (len(outcome.printed), "", "")):
        printed, start = outcome.printed[start:at], max(at, start)
        if after_the_end and (line_end := re.match(r"[ \t]*\n", printed)):
            yield Piece("optional", "\n")  # It only ends the line on which the user pressed Ctrl-D.
            printed = printed[line_end.end() :]
        after_the_end = kind == "end"
        if kind in ("read", "end"):
            lines, newline, unfinished = printed.rpartition("\n")
            prompt_lines, prompt_newline, prompt = text.rpartition("\n")
            if prompt_newline:  # The prompt finishes that line.
                lines, newline, unfinished = printed, "", ""
            yield from (Piece("printed", lines + newline), Piece("unfinished", unfinished))
            yield from (Piece("optional", line) for line in _lines(prompt_lines + prompt_newline))
            yield Piece("prompt", prompt)
        else:
            yield Piece("printed", printed)
            yield Piece("printed" if kind == "exit" else "optional", "" if kind == "log" else text)


def required(outcome: Outcome) -> str:
    """What a student must print, if this is the reference's."""
    return _reading(outcome, "printed", "unfinished")


def without_prompts(outcome: Outcome) -> str:
    return _reading(outcome, "printed")


def prints_its_prompts(outcome: Outcome) -> bool:
    return any(kind == "unfinished" and text for kind, text in pieces(outcome))


def with_prompts(outcome: Outcome) -> str:
    return _reading(outcome, "printed", "unfinished", "optional", "prompt")


def turns(outcome: Outcome) -> list[str]:
    """What was printed before the first line was read, and then after each."""
    reads = [aside.at for aside in outcome.asides if aside.kind == "read"]
    printed = outcome.printed + "".join(aside.text for aside in outcome.asides if aside.kind == "exit")
    return [printed[start:end] for start, end in pairwise([0, *reads, None])]


def session(outcome: Outcome, stdin: str) -> list[tuple[bool, str]]:
    """The screen as a user would see it, in pieces, each with whether they typed it."""
    typed = iter(re.findall(r"[^\n]*\n|[^\n]+", stdin))
    found, start = [], 0
    for at, kind, text in outcome.asides:
        found.append((False, outcome.printed[start:at] + ("" if kind == "log" else text)))
        found += [(True, next(typed, ""))] if kind == "read" else []
        start = max(at, start)
    return [piece for piece in (*found, (False, outcome.printed[start:])) if piece[1]]


def everything(outcome: Outcome) -> str:
    """All that is on the screen, but for what was typed."""
    enters = "\n" * len(outcome.asides)
    log = [aside.text for aside in outcome.asides if aside.kind == "log"]
    if outcome.raised and outcome.raised.message:
        log.append(f"{outcome.raised.name}: {outcome.raised.message}")
    text = "".join(text for _, text in session(outcome, enters))
    return "\n".join([text.removesuffix("\n"), *log] if text else log) if log else text


def readings(outcome: Outcome, is_expected: bool) -> list[str]:
    """The texts that it may count as, if all its prompts are taken in the same way."""
    if not outcome.asides:
        return [outcome.printed]
    kinds = [("printed", "unfinished"), ("printed", "unfinished", "optional")]
    if not is_expected:
        kinds += [("printed",), ("printed", "optional")]
    return list(dict.fromkeys(_reading(outcome, *counted) for counted in kinds))


def lines_up(expected: Outcome, actual: Outcome) -> bool:
    """Whether some choice, prompt by prompt, makes the texts equal but for trailing space."""
    target = _Target(expected)
    ways = {
        (position, "") for position in target.skips(0)
    }  # how far the target is matched, and space to come
    unfinished = ""
    before_the_line = ways
    for kind, text in pieces(actual):
        if kind == "printed":
            for line in _lines(text):
                ways = target.advance(ways, line)
        elif kind == "prompt":
            ways = ways | target.advance_to_a_read(before_the_line, unfinished + text)
        else:
            advanced = ways
            for line in _lines(text):
                advanced = target.advance(advanced, line)
            if kind == "unfinished":
                before_the_line, unfinished = ways, text
            elif text:
                before_the_line, unfinished = ways | advanced, ""
            ways = ways | advanced
        if not (ways := set(sorted(ways)[-_MAX_WAYS:])):
            return False
    return any(target.is_complete(position) for position, _ in ways)


class _Target:
    """The reference's text without trailing space, with the stretches that may be left out."""

    def __init__(self, expected: Outcome) -> None:
        parts: list[str] = []
        length, space = 0, ""
        self._optional: dict[int, int] = {}
        self._reads: set[int] = set()  # where it read on a line that it had begun to print
        for kind, text in pieces(expected):
            start = length
            for line in _lines(text) if kind != "prompt" else ():
                written, space = _settle(space, line)
                parts.append(written)
                length += len(written)
            if kind == "optional" and length > start:
                self._optional[start] = length
            elif kind == "unfinished" and length > start:
                self._reads.add(length)
        self._text = "".join(parts)

    def skips(self, position: int) -> Iterator[int]:
        yield position
        while position in self._optional:
            yield (position := self._optional[position])

    def advance(self, ways: set[tuple[int, str]], line: str) -> set[tuple[int, str]]:
        found = set()
        for position, space in ways:
            written, space = _settle(space, line)
            if self._text.startswith(written, position):
                found |= {(end, space) for end in self.skips(position + len(written))}
            elif written.endswith("\n") and self._text[position : position + len(written)] == written[:-1]:
                found.add((len(self._text), ""))  # Newlines at the very end do not count.
        return found

    def advance_to_a_read(self, ways: set[tuple[int, str]], line: str) -> set[tuple[int, str]]:
        """A prompt may stand for an unfinished line that the reference printed."""
        found = set()
        for position, space in ways if self._reads else ():
            text = space + line
            for length in range(1, len(text) + 1):
                if position + length in self._reads and self._text.startswith(text[:length], position):
                    rest = text[length:]
                    spaces = rest[: len(rest) - len(rest.lstrip())]
                    found |= {(position + length, each) for each in (spaces, "", " ")}
        return found

    def is_complete(self, position: int) -> bool:
        while position < len(self._text):
            if position in self._optional:
                position = self._optional[position]
            elif self._text[position] == "\n":
                position += 1
            else:
                return False
        return True


def _settle(space: str, line: str) -> tuple[str, str]:
    """Gives the text that is sure to count, and the space that counts only if more follows on its line."""
    text = (space + line).rstrip()
    return (text + "\n", "") if line.endswith("\n") else (text, (space + line)[len(text) :])


def _lines(text: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _reading(outcome: Outcome, *kinds: str) -> str:
    return "".join(text for kind, text in pieces(outcome) if kind in kinds)
