"""Compares texts on their words and numbers, whatever the case, spacing and punctuation."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from grader.outcome.rules import Rules, close

Word = str | int | float

_NUMBER = r"(?:(?<![\w)])-)?[$€£]?(?:\d+(?:\.\d+)?|(?<![\w.)])\.\d+)(?:e[-+]?\d+)?"
_EMOJI = "[\u2600-\u27bf\U0001f000-\U0001faff]"
_WORD = rf"({_NUMBER})|([^\W\d_]+|{_EMOJI})"
_APOSTROPHE = "(?<=[^\\W\\d_])['\u2019](?=[^\\W\\d_])"
_MOST_IN_PASSING = 5
_OPEN_VOCABULARY = 20  # With more different wordings than this, any word may be some input's answer.


class _Placed(NamedTuple):
    word: Word
    line: int


def words_in(text: str) -> list[Word]:
    text = unicodedata.normalize("NFC", text.casefold()).replace("\N{MINUS SIGN}", "-")
    found: list[Word] = []
    for number, word in re.findall(_WORD, re.sub(_APOSTROPHE, "", text)):
        digits = re.sub("[$€£]", "", number)
        is_whole = digits.lstrip("-").isdigit() and len(digits) < 4000
        found.append(word or (int(digits) if is_whole else float(digits)))
    return found


def keys(words: Iterable[Word]) -> tuple[str, ...]:
    """Equal for equal words, so that they can be looked up."""
    return tuple(f"{word:.9g}" if isinstance(word, float) else str(word) for word in words)


def same_words(expected: str, actual: str, rules: Rules) -> bool:
    for wanted_text in _spellings(expected, decimal_comma=False):
        wanted = _in_order(wanted_text, rules)
        for text in _spellings(actual, decimal_comma=True):
            got = _in_order(text, rules)
            if len(wanted) == len(got) and all(
                _is_same(*pair, rules) for pair in zip(wanted, got, strict=True)
            ):
                return True
    return False


def contains(expected: str, actual: str, rules: Rules) -> bool:
    """The expected words appear in order, and no other input's answer is given beside them."""
    for wanted_text in _spellings(expected, decimal_comma=False):
        parts = (
            [words_in(line) for line in wanted_text.split("\n")]
            if rules.any_order
            else [words_in(wanted_text)]
        )
        wanted = [word for part in parts for word in part]
        for text in _spellings(actual, decimal_comma=True):
            got = [_Placed(word, n) for n, line in enumerate(text.split("\n")) for word in words_in(line)]
            rest: list[_Placed] | None = _without_an_echo(got, wanted, rules)
            for part in parts:
                rest = None if rest is None else _without(part, rest, rules)
            if rest is not None and not _hedges(wanted, got, rest, rules):
                return True
    return False


def wording(line: str) -> tuple[str, ...]:
    """Without the numbers and single letters that change from turn to turn."""
    return tuple(word for word in words_in(line) if isinstance(word, str) and word[1:])


def hedges_each_turn(expected: Sequence[str], actual: Sequence[str], rules: Rules) -> bool:
    """Whether a dialogue gives one of the reference's replies in every turn where that does not belong."""
    if len(expected) != len(actual):
        return False
    turns = [(wording(one), wording(other)) for one, other in zip(expected[1:], actual[1:], strict=True)]
    for reply in rules.replies:
        misplaced = [_appears(reply, got) for wanted, got in turns if not _appears(reply, wanted)]
        if len(misplaced) > 1 and all(misplaced):
            return True
    return False


def first_difference(expected: str, actual: str, rules: Rules) -> tuple[str, str]:
    """The first expected word that is not there, and under `words` what is there in its place."""
    return max(
        (
            _first_difference(one, other, rules)
            for one in _spellings(expected, False)
            for other in _spellings(actual, True)
        ),
        key=lambda found: found[0],
    )[1:]


def _first_difference(expected: str, actual: str, rules: Rules) -> tuple[int, str, str]:
    wanted, got = words_in(expected), iter(words_in(actual))
    for count, word in enumerate(wanted):
        if rules.output == "contains":
            if not any(_is_same(word, other, rules) for other in got):
                return count, str(word), ""
        elif (other := next(got, None)) is None or not _is_same(word, other, rules):
            return count, str(word), "" if other is None else str(other)
    return len(wanted), "", "" if rules.output == "contains" else str(next(got, ""))


def _spellings(text: str, decimal_comma: bool) -> Iterable[str]:
    """A comma between digits parts two numbers, or the thousands of one, or in Dutch its decimals."""
    without_thousands = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text)
    return dict.fromkeys(
        (text, without_thousands, re.sub(r"(?<=\d),(?=\d)", ".", text) if decimal_comma else text)
    )


def _in_order(text: str, rules: Rules) -> list[Word]:
    if not rules.any_order:
        return words_in(text)
    lines = sorted(map(words_in, text.split("\n")), key=keys)
    return [word for line in lines for word in line]


def _is_same(wanted: Word, got: Word, rules: Rules) -> bool:
    return wanted == got if isinstance(wanted, str) or isinstance(got, str) else close(wanted, got, rules)


def _without(wanted: Sequence[Word], got: list[_Placed], rules: Rules) -> list[_Placed] | None:
    """What is left beside the last appearance of these words, or None if they do not appear."""
    pending, rest = list(wanted), []
    for placed in reversed(got):
        if pending and _is_same(pending[-1], placed.word, rules):
            pending.pop()
        else:
            rest.append(placed)
    return None if pending else rest[::-1]


def _without_an_echo(got: list[_Placed], wanted: list[Word], rules: Rules) -> list[_Placed]:
    """Where the answer is a part of the input, as the largest of three is, an echo is no answer."""
    echo = Counter(words_in(rules.typed))
    if not Counter(wanted) < echo <= Counter(placed.word for placed in got):
        return got
    rest = []
    for placed in got:
        echo[placed.word] -= 1
        rest += [placed] if echo[placed.word] < 0 else []
    return rest


def _hedges(wanted: list[Word], got: list[_Placed], rest: list[_Placed], rules: Rules) -> bool:
    """Whether it gives other inputs' answers too. A few numbers in passing are no answers."""
    typed = set(words_in(rules.typed))
    rest = [placed for placed in rest if placed.word not in typed]
    own, extra = Counter(keys(wanted)), Counter(keys(placed.word for placed in rest))
    allowed, everything = own.keys() | extra.keys(), keys(placed.word for placed in got)
    rivals = [
        novel
        for answer in (rules.answers if extra else ())
        if allowed.issuperset(answer) and (novel := Counter(answer) - own) and novel <= extra
        if _appears(answer, everything)
    ]
    if not rivals:
        return False
    if len(rivals) > _MOST_IN_PASSING or len(rivals) >= len(rules.answers) - 1:
        return True
    telling = {key for novel in rivals for key in novel}
    wordings = {tuple(key for key in answer if key.isalpha()) for answer in rules.answers}
    if len(wordings) <= _OPEN_VOCABULARY and any(key.isalpha() for key in telling):
        return True
    return any(
        _is_an_answer_line(placed.line, got, telling | own.keys())
        for placed in rest
        if keys([placed.word])[0] in telling
    )


def _is_an_answer_line(line: int, got: list[_Placed], answering: set[str]) -> bool:
    """It has no words of its own, or the same ones as another line with an answer."""
    frames: dict[int, list[Word]] = {}
    with_an_answer = set()
    for word, number in got:
        if keys([word])[0] in answering:
            with_an_answer.add(number)
        elif isinstance(word, str):
            frames.setdefault(number, []).append(word)
    return line not in frames or any(frames.get(other) == frames[line] for other in with_an_answer - {line})


def _appears(answer: Sequence[str], everything: Sequence[str]) -> bool:
    remaining = iter(everything)
    return all(key in remaining for key in answer)
