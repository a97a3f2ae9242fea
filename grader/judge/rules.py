"""Holds a solution to `forbid` and `require`. The source decides; a run may only count against it."""

from grader.judge import places
from grader.judge.result import Note
from grader.judge.suite_run import SuiteRun
from grader.outcome.model import Span
from grader.sandbox.job import Job, Stopped
from grader.sandbox.solution import Solution

_CALLS_TO_OBSERVE = 12


def violations(run: SuiteRun, solution: Solution) -> list[Note]:
    suite = run.suite
    if not (suite.forbid or suite.require):
        return []
    inspected = solution.inspect(suite.setting, run.loaded)
    suspects = tuple(inspected.recursive)
    found = {word: inspected.uses[word] for word in suite.forbid if word in inspected.uses}
    if suite.forbid and not found:
        found = _forbidden_in_a_run(run, solution, suspects if "recursion" in suite.forbid else ())
    notes = [Note("forbidden", word, places.place(solution, Span(*place))) for word, place in found.items()]
    for word, names in suite.require.items():
        if names and run.loaded.lacks_all(names):
            continue  # The function that needs it is not there yet, which costs its own tests.
        if word == "recursion" and suspects:
            notes += [Note("never_recurses")] if _never_recurses(run, solution, suspects) else []
        elif word not in inspected.uses:
            notes.append(Note("required", word))
    return notes


def _forbidden_in_a_run(
    run: SuiteRun, solution: Solution, suspects: tuple[tuple[str, int], ...]
) -> dict[str, tuple[str, int]]:
    """The source does not show whose method a call is, or what a table of functions holds."""
    suite, group = run.suite, run.suite.main_group
    for block in (group.shown, group.hidden):
        indexes = [index for index in range(block.start, block.end) if index in run.outcomes]
        calls = [suite.calls[index] for index in indexes[::-1][:: len(indexes) // _CALLS_TO_OBSERVE + 1]]
        if calls:
            hidden = block is group.hidden
            job = Job(
                calls, group.seconds, hidden=hidden, strict=run.strict, suspects=suspects, words=suite.forbid
            )
            try:
                seen = solution.run(suite.setting, job).seen
            except Stopped:  # Being watched slows it down.
                return {}
            # The line could spell out a hidden input.
            return {word: ("", 0) if hidden else seen[word] for word in suite.forbid if word in seen}
    return {}


def _never_recurses(run: SuiteRun, solution: Solution, suspects: tuple[tuple[str, int], ...]) -> bool:
    """True only if every call was seen to its end."""
    suite = run.suite
    if run.stops:
        return False
    for hidden in (False, True):
        for group in suite.groups:
            block = group.hidden if hidden else group.shown
            if group.scored and (calls := suite.calls[block.start : block.end]):
                job = Job(calls, group.seconds, block.packed, hidden, strict=run.strict, suspects=suspects)
                try:
                    if "recursion" in solution.run(suite.setting, job).seen:
                        return False
                except Stopped:
                    return False
    return True
