"""Variants of a few inputs, which show whether a submission ignores part of a list."""

from random import Random
from typing import Any, get_args

from grader.errors import AuthoringError
from grader.outcome.model import Call
from grader.suite.calls import arguments
from grader.suite.model import Position, Probe, Suite
from grader.suite.oracle import differs
from grader.suite.reference import Reference

_BASES = 30
_SECONDS = 0.2
_LENGTHS = range(4, 12)


def make_probes(suite: Suite, reference: Reference) -> list[Probe]:
    bases = {}
    for index in range(suite.main_group.shown.end):
        check = suite.checks[index]
        if check.call.size == len(check.call.code) < 200 and not (
            check.expected.raised or suite.setting.uses_files
        ):
            given = arguments(check.call.code) or []
            lengths = [len(argument) for argument in given if isinstance(argument, list | str)]
            if lengths and all(length in _LENGTHS for length in lengths):
                bases[index] = given
    rng = Random(0)
    variants = [
        (index, position, _vary(bases[index], rng.choice(list(bases.values())), position, rng))
        for index in rng.sample(list(bases), min(_BASES, len(bases)))
        for position in get_args(Position)
    ]
    inputs = [
        Call(f"{suite.calls[i].code.partition('(')[0]}({repr(given)[1:-1]})") for i, _, given in variants
    ]
    try:
        answers = reference.answer(inputs, _SECONDS)
    except AuthoringError:  # a variant may break a precondition
        return []
    return [
        Probe(
            index,
            position,
            answer.call,
            bool(differs(suite.checks[index], answer.expected, suite.rules)),
        )
        for (index, position, _), answer in zip(variants, answers, strict=True)
        if not answer.expected.raised and answer.call.code != suite.calls[index].code
    ]


def _vary(given: list[Any], donor: list[Any], position: Position, rng: Random) -> list[Any]:
    varied = list(given)
    for number, (items, others) in enumerate(zip(given, donor, strict=False)):
        if isinstance(items, list | str) and type(others) is type(items):
            at = {"first": 0, "middle": rng.randrange(1, len(items) - 1), "last": len(items) - 1}[position]
            pick = rng.randrange(len(others))
            varied[number] = items[:at] + others[pick : pick + 1] + items[at + 1 :]  # type: ignore[operator]
    return varied
