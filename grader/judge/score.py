"""Which tests are earned, and the grade that their points give."""

from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from itertools import chain

from grader.config import Grading
from grader.judge.attempt import Attempt
from grader.outcome.compare import difference
from grader.suite.model import Suite

# The lowest grade, the lowest pass and the highest.
_SCALES = {"dutch": (1, 5.5, 10), "flemish": (0, 10.0, 20)}


def lost_tests(suite: Suite, attempt: Attempt) -> set[int]:
    lost = {test for index in attempt.failures for test in suite.checks[index].tests}
    for stop in attempt.stops:
        group = suite.group_of[stop.check]
        lost |= {test for check in suite.checks[group.start : group.end] for test in check.tests}
    if attempt.failures:
        scored = [number for number, test in enumerate(suite.tests) if test.points]
        lost |= {
            test for test in scored if test not in lost and _earned_by_doing_nothing(suite, attempt, test)
        }
        # A failed example that no test notices must not leave full marks.
        lost = lost or {min(scored, key=lambda test: suite.tests[test].points)}
    return lost


def _earned_by_doing_nothing(suite: Suite, attempt: Attempt, test: int) -> bool:
    """Whether the test expects one outcome, which the submission also gives wherever a result is due."""
    checks = suite.checks
    own = (checks[index].expected for index in attempt.outcomes if test in checks[index].tests)
    only, rules = next(own), suite.groups[0].rules
    if any(difference(only, expected, rules) for expected in own):
        return False
    for exceptions in (False, True):
        others = (
            outcome
            for index, outcome in attempt.outcomes.items()
            if bool(checks[index].expected.raised) == exceptions
            and not checks[index].any_value
            and difference(only, checks[index].expected, rules)
        )
        if (first := next(others, None)) is not None:
            return not any(difference(only, outcome, rules) for outcome in chain([first], others))
    return False


def total(points: Iterable[float]) -> float:
    """Exact, so that ten times 0.1 is 1."""
    exact = sum(Decimal(str(value)) for value in points)
    return int(exact) if exact == int(exact) else float(exact)


def scale(grading: Grading) -> tuple[Fraction, Fraction, Fraction]:
    lowest, passing, highest = _SCALES.get(grading.scale, (0, grading.pass_mark, 100))
    return Fraction(lowest), Fraction(str(passing)), Fraction(highest)


def exact_grade(score: float, max_score: float, grading: Grading) -> Fraction:
    """Two straight lines, which meet where the pass mark gives the lowest pass."""
    lowest, passing, highest = scale(grading)
    share, mark = Fraction(str(score)) / Fraction(str(max_score)), Fraction(str(grading.pass_mark)) / 100
    if share < mark:
        return lowest + (passing - lowest) * share / mark
    return passing + (highest - passing) * (share - mark) / (1 - mark)


def grade(score: float, max_score: float, grading: Grading) -> tuple[float, bool]:
    """The grade, and whether it is a pass as it is shown."""
    rounded = round_half_up(exact_grade(score, max_score, grading), grading.decimals)
    return float(rounded), rounded >= scale(grading)[1]


def out_of(maximum: float, grade: float, grading: Grading) -> float:
    """The grade for a gradebook column with another maximum: a 7.3 out of 10 is 73 out of 100."""
    return float(
        round_half_up(
            Fraction(str(grade)) / scale(grading)[2] * Fraction(str(maximum)), max(grading.decimals, 2)
        )
    )


def round_half_up(value: Fraction, decimals: int) -> Fraction:
    unit = Fraction(1, 10**decimals)
    return (value / unit + Fraction(1, 2)) // 1 * unit
