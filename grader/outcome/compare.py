"""What counts as right. The students' own checker embeds this, so it uses the standard library alone."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import repeat
from typing import Literal

from grader.outcome import plots, screen, words
from grader.outcome.frames import frame_of
from grader.outcome.model import Outcome, Tagged, Value
from grader.outcome.rules import Rules, close
from grader.outcome.values import number, parts

Aspect = Literal["raised", "value", "waits", "exit", "printed", "written", "arguments", "figure"]

_COLOUR = r"\x1b\[[\d;]*m"
_NUMBER = r"(?:(?<![\w)])-)?(?:(?<![^\W\d_])(?<![\d_])\d+(?:\.\d+)?|(?<![\w.)])\.\d+)(?:[eE][-+]?\d+)?"


def difference(expected: Outcome, actual: Outcome, rules: Rules) -> Aspect | None:
    """The first aspect in which `actual` is wrong. Each has one comparator."""
    if expected.raised or actual.raised:
        if not (expected.raised and actual.raised and expected.raised.name in actual.raised.classes):
            return "raised"
    elif rules.value and not same(expected.value, actual.value, rules):
        return "value"
    elif rules.waits and not actual.waited:
        return "waits"
    elif not _same_status(expected.exit_status, actual.exit_status, rules):
        return "exit"
    if rules.printed and not same_screen(expected, actual, rules):
        return "printed"
    if expected.written and wrong_file(expected, actual, rules) is not None:
        return "written"
    if rules.arguments and not same(expected.arguments, actual.arguments, rules._replace(any_order=False)):
        return "arguments"
    if rules.figure and plots.mismatch(expected.plots, actual.plots, rules):
        return "figure"
    return None


def _same_status(expected: int, actual: int, rules: Rules) -> bool:
    return {"failure": bool(expected) == bool(actual), "exact": expected == actual, "any": True}[rules.status]


def same_screen(expected: Outcome, actual: Outcome, rules: Rules) -> bool:
    if rules.matches:
        return bool(re.search(rules.matches, re.sub(_COLOUR, "", screen.everything(actual)), re.MULTILINE))
    if not (expected.asides or actual.asides):
        return same_text(expected.printed, actual.printed, rules)
    if gives_only_a_message(expected):
        is_silent = not (screen.without_prompts(actual).strip() or _message(actual, "stderr"))
        return not (is_silent and _message(expected, "exit"))
    if rules.replies and words.hedges_each_turn(screen.turns(expected), screen.turns(actual), rules):
        return False
    for wanted in screen.readings(expected, is_expected=True):
        if any(same_text(wanted, got, rules) for got in screen.readings(actual, is_expected=False)):
            return True
    if rules.is_literal:
        return screen.lines_up(expected, actual)
    if rules.output == "contains" and _contains_after_an_opening(expected, actual, rules):
        return True
    return screen.prints_its_prompts(expected) and same_text(
        screen.with_prompts(expected), screen.with_prompts(actual), rules
    )


def _contains_after_an_opening(expected: Outcome, actual: Outcome, rules: Rules) -> bool:
    """A welcome comes before the first read, and a second question before the last. Neither is an answer."""
    (opening, *answer), (welcome, *rest) = screen.turns(expected), screen.turns(actual)
    if not rest:
        return False
    if same_text(opening, welcome, rules._replace(answers=())) and same_text(
        "".join(answer), "\n".join(rest), rules
    ):
        return True
    return same_text(opening + "".join(answer), rest[-1], rules)


def gives_only_a_message(outcome: Outcome) -> bool:
    """It fails with an exit message or a line on stderr, and prints nothing. Any message will then do."""
    return not outcome.printed.strip() and bool(_message(outcome, "exit") or _message(outcome, "stderr"))


def _message(outcome: Outcome, kind: str) -> str:
    return "".join(aside.text for aside in outcome.asides if aside.kind == kind).strip()


def wrong_file(expected: Outcome, actual: Outcome, rules: Rules) -> str | None:
    for name, text in expected.written.items():
        got = actual.written.get(name, text if name in expected.written_back else None)
        if got is None or not same_text(text, got, rules._replace(answers=())):
            return name
    return None


def same(expected: Value, actual: Value, rules: Rules, outermost: bool = True) -> bool:
    if expected == actual:
        return True
    if type(expected) is float and type(actual) is float:
        return close(expected, actual, rules)
    if (wanted := number(expected)) is not None:
        return (got := number(actual)) is not None and close(wanted, got, rules)
    if not (isinstance(expected, Tagged) and isinstance(actual, Tagged)):
        return False
    if expected.kind != actual.kind and not (
        rules.list_for_tuple and (expected.kind, actual.kind) == ("tuple", "list")
    ):
        return False
    if outermost and rules.any_order and (wanted_frame := frame_of(expected)):
        frame = frame_of(actual)
        if (
            not frame
            or Counter(frame.columns) != Counter(wanted_frame.columns)
            or len(frame.rows) != len(wanted_frame.rows)
        ):
            return False
        return _same_in_any_order(
            wanted_frame.in_any_order(wanted_frame), frame.in_any_order(wanted_frame), rules
        )
    if expected.text != actual.text or len(expected.items) != len(actual.items):
        return False
    if expected.kind in ("set", "dict") or (outermost and rules.any_order):
        return _same_in_any_order(expected.items, actual.items, rules)
    return all(map(same, expected.items, actual.items, repeat(rules), repeat(False)))


def same_text(expected: str, actual: str, rules: Rules) -> bool:
    if "\x1b" in actual and "\x1b" not in expected:
        actual = re.sub(_COLOUR, "", actual)
    if rules.output == "words":
        return words.same_words(expected, actual, rules)
    if rules.output == "contains":
        return words.contains(expected, actual, rules)
    if rules.output == "exact":
        return lines(expected, rules) == lines(actual, rules)
    if bool(expected.strip()) != bool(actual.strip()):
        return False
    with_points = re.sub(r"(?<=\d),(?=\d)", ".", actual)  # `1,5` is two numbers, or one in Dutch.
    # `EUR10` may be a number, unlike `x2`.
    after_a_word = re.sub(r"(?<=[A-Za-z]{2})(?=-?\d)", " ", with_points)
    is_table = rules.any_order and sum(len(numbers_in(line)) > 1 for line in expected.split("\n")) > 1
    wanted = _numbers_by_line(expected) if is_table else Tagged("list", tuple(numbers_in(expected)))
    for text in dict.fromkeys((actual, with_points, after_a_word)):
        if same(
            wanted, _numbers_by_line(text) if is_table else Tagged("list", tuple(numbers_in(text))), rules
        ):
            return True
    return False


def _numbers_by_line(text: str) -> Tagged:
    """The lines of a table may change places, but its numbers stay together."""
    rows = filter(None, map(numbers_in, text.split("\n")))
    return Tagged("list", tuple(Tagged("list", tuple(row)) for row in rows))


def lines(text: str, rules: Rules) -> list[str]:
    found = [line.rstrip() for line in text.rstrip().split("\n")]
    return sorted(found) if rules.any_order else found


def numbers_in(text: str) -> list[int | float]:
    found = re.findall(_NUMBER, text)
    return [int(word) if word.lstrip("-").isdigit() and len(word) < 4000 else float(word) for word in found]


def _same_in_any_order(expected: Sequence[Value], actual: Sequence[Value], rules: Rules) -> bool:
    wanted, got = Counter(expected), Counter(actual)
    if _pair_up(list((wanted - got).elements()), list((got - wanted).elements()), rules):
        return True
    # With a wide tolerance, an item may be needed by another than its equal.
    return _pair_up(expected, actual, rules)


def _pair_up(expected: Sequence[Value], actual: Sequence[Value], rules: Rules) -> bool:
    """Sorting puts nearly every item opposite its partner; the search is for what rounding moved."""
    unmatched = sorted(actual, key=_order, reverse=True)
    for item in sorted(expected, key=_order):
        partners = (i for i in reversed(range(len(unmatched))) if same(item, unmatched[i], rules, False))
        if (partner := next(partners, None)) is None:
            return False
        del unmatched[partner]
    return True


def _order(value: Value) -> tuple[list[str], list[float], list[float]]:
    """All that must be equal comes first. Then the numbers, rounded so that a last digit cannot decide."""
    texts, numbers = [], []
    for part in parts(value):
        if isinstance(part, int | float) and abs(part) < 1e300:
            numbers.append(float(part))
        else:
            texts.append(part.text if isinstance(part, Tagged) else str(part))
    return texts, [float(f"{each:.6g}") for each in numbers], numbers
