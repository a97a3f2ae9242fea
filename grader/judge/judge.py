"""One submission on a whole assignment."""

import os
from collections.abc import Sequence

from msgspec import structs

from grader.config import Config
from grader.exercise.model import in_language
from grader.judge import evidence, score
from grader.judge.attempt import Attempt, attempt_all
from grader.judge.result import ExerciseResult, File, Note, Result, Status
from grader.judge.verdict import Verdict, unearned
from grader.sandbox.program import Program, Unloadable
from grader.sandbox.protocol import Loaded, Spot
from grader.sandbox.servers import Sandbox
from grader.submission import Source, Submission
from grader.suite.assignment import Assignment
from grader.suite.model import Suite
from grader.suite.oracle import Oracle

_MAX_NOTES = 10
_EXPLORED_INPUTS = 100


class Judge:
    """`reveal` shows failing hidden cases, and `explore` adds a live search where an exercise passes."""

    def __init__(
        self,
        assignment: Assignment,
        config: Config,
        sandbox: Sandbox,
        reveal: bool = False,
        explore: bool = False,
    ) -> None:
        self._assignment = assignment
        self._config = config
        self._sandbox = sandbox
        self._oracle = Oracle(sandbox, config.limits)
        self._reveal = reveal
        self._explore = explore

    def judge(self, submission: Submission) -> Result:
        assignment, config = self._assignment, self._config
        by_source: dict[Source, list[Suite]] = {}
        results: dict[str, ExerciseResult] = {}
        for suite in assignment.suites:
            if sources := candidates(submission, suite, assignment):
                by_source.setdefault(sources[0], []).append(suite)
            else:
                results[suite.id] = self._unearned(suite, "missing", Note("missing_file", suite.file or ""))
        files = []
        for source, suites in by_source.items():
            program = Program(self._sandbox, config.limits, source.cells, submission.helpers(source))
            found, loads = self._judge_file(source, program, suites)
            results |= {result.id: structs.replace(result, file=source.name) for result in found}
            files.append(_file(source, program, loads, found))
        exercises = [results[suite.id] for suite in assignment.suites]
        return add_up(
            Result(
                submission=submission.name,
                assignment=assignment.name,
                title=in_language(assignment.title, config.language),
                score=0,
                max_score=score.total(exercise.max_score for exercise in exercises),
                grade=0,
                passed=False,
                grading=config.grade,
                language=config.language,
                sandboxed=self._sandbox.confined,
                suite_fingerprint=assignment.fingerprint,
                source_fingerprint=submission.fingerprint,
                exercises=exercises,
                files=files,
            )
        )

    def _judge_file(
        self, source: Source, program: Program, suites: list[Suite]
    ) -> tuple[list[ExerciseResult], list[Loaded]]:
        if source.defect:
            status: Status = "missing" if source.defect == "empty" else "error"
            return [self._unearned(suite, status, Note(source.defect, source.name)) for suite in suites], []
        companies: dict[object, list[Suite]] = {}
        for suite in suites:
            setting = suite.setting
            companies.setdefault((setting.prelude, setting.packages, not setting.names), []).append(suite)
        results, loads = [], []
        for company in companies.values():
            try:
                attempts = attempt_all(company, program, self._oracle)
            except Unloadable:
                results += [self._unearned(suite, "error", Note("unloadable")) for suite in company]
                continue
            results += [self._judge_exercise(source, program, attempt) for attempt in attempts]
            loads += [a.loaded for a in attempts[:1] if a.loaded and a.suite.setting.names]
        return results, loads

    def _judge_exercise(self, source: Source, program: Program, attempt: Attempt) -> ExerciseResult:
        suite = attempt.suite
        witness = evidence.Witness(suite, source, program, self._oracle)
        try:
            result = Verdict(attempt, witness, self._config.language, self._reveal).reach(
                self._assignment.names
            )
            if attempt.in_company and _may_be_anothers_fault(attempt, result):
                return self._judge_exercise(source, program, *attempt_all([suite], program, self._oracle))
        except Unloadable:
            return self._unearned(suite, "error", Note("unloadable"))
        return (
            self._explored(result, suite, witness) if self._explore and result.status == "passed" else result
        )

    def _explored(self, result: ExerciseResult, suite: Suite, witness: evidence.Witness) -> ExerciseResult:
        from grader.exercise.load import load_exercise
        from grader.suite.search import Search

        exercise = load_exercise(self._assignment.files[self._assignment.suites.index(suite)])
        search = Search(
            exercise, suite, self._sandbox, self._config.limits, _EXPLORED_INPUTS, os.urandom(8).hex()
        )
        example = None
        if found := search.find(witness.program):
            replayed = witness.replay([found.check], found.rules, suite.groups[0].seconds)
            example = replayed or witness.unfinished(*found)
        return structs.replace(result, explored=search.size, exploration=example)

    def _unearned(self, suite: Suite, status: Status, problem: Note) -> ExerciseResult:
        return unearned(suite, self._config.language, status, problem)


def add_up(result: Result) -> Result:
    """With the score and grade that its exercises give."""
    points = score.total(exercise.score for exercise in result.exercises)
    grade, passed = score.grade(points, result.max_score, result.grading)
    return structs.replace(result, score=points, grade=grade, passed=passed)


def candidates(submission: Submission, suite: Suite, assignment: Assignment) -> list[Source]:
    name = next(iter(suite.setting.names), None)
    return submission.candidates(suite.file, name, assignment.file_names, assignment.names)


def _may_be_anothers_fault(attempt: Attempt, result: ExerciseResult) -> bool:
    """An earlier exercise may have used up the memory or changed a global. A hang is never run again."""
    if attempt.stops:
        return all(stop.how.reason != "timeout" for stop in attempt.stops)
    shown = result.counterexample
    return bool(attempt.failures) and not result.problems and (shown is None or shown.after is not None)


def _file(source: Source, program: Program, loads: list[Loaded], results: Sequence[ExerciseResult]) -> File:
    """Notes only what went wrong under every exercise's prelude and packages, and is not said elsewhere."""
    common = [e for e in loads[0].errors if all(e in load.errors for load in loads[1:])] if loads else []
    # After one slip, an unknown name is nearly always its consequence.
    errors = [evidence.error(source, e) for n, e in enumerate(common) if not n or e.name != "NameError"]
    told = [problem.error for result in results for problem in result.problems]
    notes = [Note(cut.reason, place=evidence.place(source, Spot(cut.step))) for cut in program.cuts]
    notes += [Note("error", error=error) for error in errors if error not in told]
    numbers = source.cell_numbers or (None,) * len(source.cells)
    cells = [(number, text) for number, (_, text) in zip(numbers, source.cells, strict=True)]
    return File(source.name, cells, notes[:_MAX_NOTES])
