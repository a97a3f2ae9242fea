"""One submission on a whole assignment."""

import os
from collections.abc import Sequence
from contextlib import closing

from msgspec import structs

from grader.config import Config
from grader.exercise.model import in_language
from grader.judge import evidence, places, score
from grader.judge.result import ExerciseResult, File, Note, Result, Status
from grader.judge.suite_run import SuiteRun, run_suites
from grader.judge.verdict import Verdict, lost_tests, unearned
from grader.outcome.model import Raised
from grader.sandbox.backend import RunLimits
from grader.sandbox.job import Skipped, Unloadable
from grader.sandbox.linux.sandbox import Sandbox
from grader.sandbox.solution import Solution
from grader.submission.choice import candidates, without
from grader.submission.model import Defect, Source, Submission
from grader.submission.own_tests import files_with_tests
from grader.suite.assignment import Assignment
from grader.suite.model import StudentTests, Suite
from grader.suite.oracle import Oracle

_MAX_NOTES = 10
_PATIENCE_IF_IT_MATTERS = 5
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
        submission = without(submission, [f.name for suite in assignment.suites for f in suite.setting.data])
        by_source: dict[Source, list[Suite]] = {}
        results: dict[str, ExerciseResult] = {}
        everything = [suite.wanted for suite in assignment.suites]
        rivals: dict[str, list[str]] = {}
        files = []
        for suite in assignment.suites:
            if task := suite.student_tests:
                sources = files_with_tests(submission, task.module, suite.wanted, everything)
            else:
                sources = candidates(submission, suite.wanted, everything)
            if sources and task:
                results[suite.id] = self._judge_tests(suite, task, submission, sources)
                files.append(File(sources[0].name, _cells(sources[0]), []))
            elif sources:
                rivals[suite.id] = [source.name for source in sources[1:]]
                by_source.setdefault(sources[0], []).append(suite)
            else:
                results[suite.id] = self._unearned(suite, "missing", Note("missing_file", suite.file or ""))
        for source, suites in by_source.items():
            limits = RunLimits.most(suite.limits for suite in suites)
            for patience in (1, _PATIENCE_IF_IT_MATTERS):
                patient = limits._replace(load_seconds=patience * limits.load_seconds)
                with closing(Solution(self._sandbox, patient, submission, source)) as solution:
                    found, runs = self._judge_file(solution, suites)
                if not any(_needs_what_was_too_slow(run, solution) for run in runs):
                    break
            for result in found:
                results[result.id] = structs.replace(result, file=source.name, other_files=rivals[result.id])
            files = [file for file in files if file.name != source.name]
            files.append(_file(solution, runs, found))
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

    def _judge_tests(
        self, suite: Suite, task: StudentTests, submission: Submission, sources: list[Source]
    ) -> ExerciseResult:
        from grader.judge.student_tests import StudentTestsJudge

        main, *rivals = sources
        if main.defect:
            result = self._defective(suite, main.defect, main.name)
        else:
            judge = StudentTestsJudge(suite, task, self._sandbox, submission, main)
            result = judge.judge(self._config.language, self._reveal)
        return structs.replace(result, file=main.name, other_files=[source.name for source in rivals])

    def _judge_file(
        self, solution: Solution, suites: list[Suite]
    ) -> tuple[list[ExerciseResult], list[SuiteRun]]:
        if defect := solution.main.defect:
            return [self._defective(suite, defect, solution.main.name) for suite in suites], []

        def reproduce_now(run: SuiteRun) -> None:
            """After a hidden check, this would take another process."""
            if (index := evidence.failure_to_show(run)) is not None:
                evidence.Reproducer(run.suite, solution, self._oracle).counterexample(run, index)

        runs = run_suites(suites, solution, self._oracle, before_hidden=reproduce_now)
        return [
            self._judge_exercise(solution, run) for run in self._without_harmful_help(solution, runs)
        ], runs

    def _judge_exercise(self, solution: Solution, run: SuiteRun) -> ExerciseResult:
        try:
            if run.is_unloadable:
                raise Unloadable
            verdict = Verdict(run, solution, self._oracle, self._config.language, self._reveal)
            result = verdict.reach(self._assignment.names)
        except Unloadable:
            return self._unearned(run.suite, "error", Note("unloadable"))
        return (
            self._explored(result, run.suite, solution)
            if self._explore and result.status == "passed"
            else result
        )

    def _without_harmful_help(self, solution: Solution, runs: list[SuiteRun]) -> list[SuiteRun]:
        """Forgiving never turns a pass into a fail, so a failure that may be our doing is tried without."""
        doubtful = [run.suite for run in runs if run.was_forgiven and not run.is_unloadable and _fails(run)]
        strictly = run_suites(doubtful, solution, self._oracle, strict=True)
        passed = {run.suite.id: run for run in strictly if not _fails(run)}
        return [passed.get(run.suite.id, run) for run in runs]

    def _explored(self, result: ExerciseResult, suite: Suite, solution: Solution) -> ExerciseResult:
        from grader.exercise.load import load_exercise
        from grader.suite.search import Search

        exercise = load_exercise(self._assignment.files[self._assignment.suites.index(suite)])
        search = Search(
            exercise, suite, self._sandbox, self._config.limits, _EXPLORED_INPUTS, os.urandom(8).hex()
        )
        example = None
        if found := search.find(solution):
            reproducer = evidence.Reproducer(suite, solution, self._oracle)
            replayed = reproducer.replay([found.check], found.rules, suite.main_group.seconds)
            example = replayed or reproducer.unfinished(*found)
        return structs.replace(result, explored=search.size, exploration=example)

    def _defective(self, suite: Suite, defect: Defect, name: str) -> ExerciseResult:
        return self._unearned(suite, "missing" if defect == "empty" else "error", Note(defect, name))

    def _unearned(self, suite: Suite, status: Status, problem: Note) -> ExerciseResult:
        return unearned(suite, self._config.language, status, problem)


def _needs_what_was_too_slow(run: SuiteRun, solution: Solution) -> bool:
    """Whether a call trips over a name that a statement which ran out of time was to set."""
    slow = [each.statement for each in solution.skipped(run.suite.setting) if each.reason == "timeout"]
    names = {place.text.partition("=")[0].strip() for span in slow if (place := places.place(solution, span))}
    errors = [run.outcomes[index].raised for index in run.failures] if slow else []
    return any(
        error and error.name == "NameError" and f"'{name}'" in error.message
        for error in errors
        for name in names
    )


def _fails(run: SuiteRun) -> bool:
    return run.is_unloadable or run.lacks_everything or bool(lost_tests(run))


def add_up(result: Result) -> Result:
    """With the score and grade that its exercises give."""
    points = score.total(exercise.score for exercise in result.exercises)
    grade, passed = score.grade(points, result.max_score, result.grading)
    return structs.replace(result, score=points, grade=grade, passed=passed)


def _file(solution: Solution, runs: list[SuiteRun], results: Sequence[ExerciseResult]) -> File:
    """Its notes leave out what is said with an exercise."""
    runs = [run for run in runs if run.suite.setting.kind != "program"]
    skipped = list(dict.fromkeys(each for run in runs for each in solution.skipped(run.suite.setting)))
    told = [problem.error for result in results for problem in result.problems]
    errors = [places.error(solution, raised) for raised in _load_errors(runs, skipped)]
    notes = [Note(each.reason, place=places.place(solution, each.statement)) for each in skipped]
    notes += [Note("error", error=error) for error in errors if error not in told]
    return File(solution.main.name, _cells(solution.main), notes[:_MAX_NOTES])


def _cells(source: Source) -> list[tuple[int | None, str]]:
    numbers = source.cell_numbers or (None,) * len(source.cells)
    return [(number, text) for number, (_, text) in zip(numbers, source.cells, strict=True)]


def _load_errors(runs: list[SuiteRun], skipped: list[Skipped]) -> list[Raised]:
    """Those that arose in the setting of every exercise, less the likely consequences of an earlier slip."""
    # Without a shown call there were no files, although the top level may count on those of a hidden one.
    loads = [run.loaded for run in runs if run.suite.main_group.shown.end or not run.suite.setting.uses_files]
    errors: list[Raised] = []
    for error in loads[0].errors[: _MAX_NOTES * 2] if loads else ():
        is_everywhere = all(error.spans in [other.spans for other in load.errors] for load in loads[1:])
        follows_a_skip = any(error.spans[:1] > (each.statement,) for each in skipped)
        # The loader has left out each NameError that follows from a slip.
        is_a_consequence = follows_a_skip and not {"SyntaxError", "NameError"} & set(error.classes)
        if is_everywhere and not is_a_consequence:
            errors.append(error)
    return errors
