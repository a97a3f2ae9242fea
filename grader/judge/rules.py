"""Holds a solution to `forbid` and `require`. The source decides; a run may only count against it."""

from grader.judge import evidence
from grader.judge.result import Note
from grader.judge.suite_run import SuiteRun
from grader.outcome.model import Span
from grader.sandbox.job import Job, Stopped
from grader.sandbox.solution import Solution


def violations(run: SuiteRun, solution: Solution) -> list[Note]:
    suite = run.suite
    if not (suite.forbid or suite.require):
        return []
    inspected = solution.inspect(suite.setting, run.loaded)
    uses, notes = inspected.uses, []
    if "recursion" in (*suite.forbid, *suite.require) and inspected.recursive:
        seen, is_conclusive = _watch_recursion(run, solution, inspected.recursive)
        if seen in inspected.recursive:
            uses.setdefault("recursion", seen or inspected.recursive[0])
        elif "recursion" in suite.require:
            uses["recursion"] = inspected.recursive[0]
            notes += [Note("never_recurses")] if is_conclusive else []
    notes += [
        Note("forbidden", w, evidence.place(solution, Span(*uses[w]))) for w in suite.forbid if w in uses
    ]
    return notes + [Note("required", word) for word in suite.require if word not in uses]


def _watch_recursion(
    run: SuiteRun, solution: Solution, suspects: list[tuple[str, int]]
) -> tuple[tuple[str, int] | None, bool]:
    """A function that called itself, and whether every call was seen to its end."""
    suite, is_conclusive = run.suite, True
    for hidden in (False, True):
        for group in suite.groups:
            block = group.hidden if hidden else group.shown
            if not group.scored or block.start == block.end:
                continue
            if any(index in run.stops for index in group.indexes):
                is_conclusive = False
                continue
            calls = suite.calls[block.start : block.end]
            job = Job(calls, group.seconds, block.packed, hidden, strict=run.strict, suspects=tuple(suspects))
            try:
                if recursed := solution.run(suite.setting, job).recursed:
                    # Which function it was must not depend on a hidden input.
                    return suspects[0] if hidden else recursed, True
            except Stopped:  # Being watched slows it down.
                is_conclusive = False
    return None, is_conclusive
