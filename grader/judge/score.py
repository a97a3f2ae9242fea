"""Which tests are earned, and the grade that their points give."""

from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from fractions import Fraction

from grader.config import Grading
from grader.outcome.compare import difference
from grader.outcome.model import Outcome
from grader.suite.model import Suite

# The lowest grade, the lowest pass and the highest.
_SCALES = {"dutch": (1, 5.5, 10), "flemish": (0, 10.0, 20)}


def lost_tests(suite: Suite, outcomes: Mapping[int, Outcome], failed: Set[int]) -> set[int]:
    """The scored tests that are not earned. Failing one more check never makes this set worth less.

    `failed` holds the index of each check that was wrong, did not finish, or needs a missing name.
    """
    scored = {number for number, test in enumerate(suite.tests) if test.points}
    counted = [suite.checks[index] for index in failed if suite.group_of[index].scored]
    counted = [check for check in counted if not check.is_void]
    if not (counted and scored):
        return set()
    lost = {test for check in counted for test in check.tests}
    if suite.setting.kind != "variables":  # A variable has just one value on the real data.
        lost |= {test for test in scored - lost if _is_earned_by_doing_nothing(suite, outcomes, failed, test)}
    # A failed example that no test notices must not leave full marks.
    return lost or {min(sorted(scored), key=lambda test: suite.tests[test].points)}


def _is_earned_by_doing_nothing(
    suite: Suite, outcomes: Mapping[int, Outcome], failed: Set[int], test: int
) -> bool:
    """Whether the test expects one outcome, and nothing shows that the same function ever gives another."""
    own = (check for check in suite.checks if test in check.tests)
    first = next(own)
    if first.matches or first.call.code in suite.setting.variables:
        return False
    if any(difference(first.expected, check.expected, suite.rules) for check in own):
        return False
    # Results come first, so that checking the input does not earn the test that expects `None`.
    for exceptions in (False, True):
        has_others = False
        for index, check in enumerate(suite.checks):
            if bool(check.expected.raised) != exceptions or check.any_value or check.needs != first.needs:
                continue
            if suite.group_of[index].scored and difference(first.expected, check.expected, suite.rules):
                has_others = True
                if index not in failed or (
                    difference(first.expected, outcomes[index], suite.rules)
                    if index in outcomes
                    else index in failed
                ):
                    return False
        if has_others:
            return True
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
