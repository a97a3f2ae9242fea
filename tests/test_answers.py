"""The bundled exercises on model-labelled answers."""

import pytest
from classes import EXERCISES, read_answers

CAUSES = {
    "geen-abs": ["geen-abs"],
    "abs-van-som": ["abs-van-som"],
    "niet-gedeeld": ["niet-gedeeld"],
    "zip-kapt-af": ["lengtes-niet-vergeleken"],
    "leeg-deelt-door-nul": ["leeg-niet-afgevangen"],
    "return-valueerror": ["exception-returned"],
    "print-geen-return": ["printed-not-returned"],
    "return-in-lus": ["alleen-eerste-meetpaar"],
    "afgerond": ["rounded"],
    "index-voorbij-einde": ["raises-IndexError"],
    "omgekeerd": ["omgekeerd"],
    "wortel-voor-delen": ["wortel-voor-delen"],
    "rmse-is-mae": ["rmse-is-mae"],
    "alleen-mse": ["alleen-mse"],
    "dakje-als-macht": ["caret-for-power"],
    "sqrt-niet-geimporteerd": ["raises-NameError"],
    "and-in-plaats-van-or": ["and-voor-or"],
    "afgekapt-op-nul": ["afgekapt-op-nul"],
    "percentage": ["percentage"],
    "gemiddelde-van-pred": ["gemiddelde-van-pred"],
    "sst-nul-niet-afgevangen": ["sst-nul-niet-afgevangen"],
    "sklearn-conventie": ["sklearn-conventie"],
    "perfect-eerst": ["perfect-eerst"],
    "globale-kwadraten": ["global-read"],
}


def judged(bundled, answer):
    result = bundled.source(answer.code)
    for format in ("text", "html", "markdown"):
        assert "Cijfer" in bundled.render(result, format)
    return result.exercises[EXERCISES.index(answer.exercise)]


@pytest.mark.parametrize(
    "answer", read_answers() + read_answers("subtle"), ids=lambda a: f"{a.exercise}-{a.name}"
)
def test_verdict(bundled, answer):
    exercise = judged(bundled, answer)
    assert exercise.status == ("passed" if answer.right else "failed")
    assert (exercise.score == exercise.max_score) == answer.right
    assert exercise.checks >= 500


def test_each_wrong_answer_gets_its_cause(bundled):
    assert {a.name: judged(bundled, a).mistakes for a in read_answers() if not a.right} == CAUSES


def test_most_unseen_wrong_answers_get_a_cause(bundled):
    exercises = [judged(bundled, answer) for answer in read_answers("typical")]
    assert all(exercise.status != "passed" for exercise in exercises)
    assert sum(bool(exercise.mistakes) for exercise in exercises) >= 25
