"""Recognises the teacher's known mistakes by what a submission does."""

from grader.judge.suite_run import SuiteRun
from grader.outcome.compare import difference, numbers_in
from grader.outcome.model import Outcome, Tagged
from grader.outcome.rules import Rules, close
from grader.outcome.values import kind
from grader.suite.model import Mistake, Suite

# Many unrelated slips raise these, so the message must agree too.
_TOLD_BY_MESSAGE = {"NameError", "UnboundLocalError", "TypeError", "AttributeError", "ImportError"}


def known_mistakes(suite: Suite, mistakes: list[Mistake], run: SuiteRun, failures: set[int]) -> list[Mistake]:
    """Mistakes that affect different inputs and explain all these failures between them, or none."""
    failures = {index for index in failures if not suite.group_of[index].own_time_limit}
    candidates = [
        mistake
        for mistake in mistakes
        if mistake.failures
        and mistake.failures.keys() <= failures
        and all(
            behaves_like(outcome, run.outcomes[index], suite.group_of[index].rules)
            for index, outcome in mistake.failures.items()
        )
    ]
    candidates.sort(key=lambda mistake: (-len(mistake.failures), not _prints(mistake)))
    return _cover(failures, candidates) or []


def behaves_like(mistake: Outcome, actual: Outcome, rules: Rules) -> bool:
    if mistake == actual:
        return True
    if mistake.printed and not rules.printed and not shows(actual.printed, mistake.printed, rules):
        return False
    if mistake.raised and actual.raised:
        same_message = (
            mistake.raised.name not in _TOLD_BY_MESSAGE or mistake.raised.message == actual.raised.message
        )
        return mistake.raised.name in actual.raised.classes and same_message
    if (
        isinstance(mistake.value, Tagged)
        and isinstance(actual.value, Tagged)
        and kind(mistake.value) == "exception"
    ):
        return (mistake.value.kind, mistake.value.items) == (actual.value.kind, actual.value.items)
    # Loose rules would let far more behave like a mistake than are meant by it.
    rules = rules._replace(output="words", answers=()) if rules.output == "contains" else rules
    if rules.figure and not mistake.plots and actual.plots:
        return False
    return difference(mistake, actual, rules) is None


def shows(printed: str, text: str, rules: Rules) -> bool:
    """Whether something is printed that holds the numbers of `text`, in whatever words."""
    numbers = iter(numbers_in(printed))
    return bool(printed) and all(any(close(wanted, n, rules) for n in numbers) for wanted in numbers_in(text))


def _prints(mistake: Mistake) -> bool:
    return any(outcome.printed for outcome in mistake.failures.values())


def _cover(failures: set[int], candidates: list[Mistake]) -> list[Mistake] | None:
    if not failures:
        return []
    first = min(failures)
    for mistake in candidates:
        fits = first in mistake.failures and mistake.failures.keys() <= failures
        if fits and (rest := _cover(failures - mistake.failures.keys(), candidates)) is not None:
            return [mistake, *rest]
    return None
