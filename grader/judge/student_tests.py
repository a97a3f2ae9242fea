"""Grades a student's own tests: they must pass on the reference, and each mistake that they catch is a point.

The tests' process may lie about how they went. So a mistake counts only if this process has also seen it
answer the tests' requests in another way than the reference does. Without `reveal`, no text from a run on a
mistake reaches the Result.
"""

from typing import NamedTuple

from msgspec import structs

from grader.config import Language
from grader.exercise.model import in_language
from grader.judge import places
from grader.judge.result import (
    Cause,
    ExerciseResult,
    FailedTest,
    Note,
    OwnTests,
    Status,
    TestResult,
    TriedMistake,
)
from grader.judge.verdict import unearned
from grader.runner.wire import Failure
from grader.sandbox.job import Unloadable
from grader.sandbox.linux.sandbox import Sandbox
from grader.sandbox.relay import Relay, Trial, Versions, module_packages, pytest_packages
from grader.sandbox.solution import Solution
from grader.submission.model import Source, Submission
from grader.submission.own_tests import ready_for_pytest
from grader.suite.model import StudentTests, Suite, WrongVersion

_FAILURES_SHOWN = 10
_NAME_LENGTH = 200
_LEAST_MISTAKE_SECONDS, _TIMES_THE_REFERENCE = 1, 20
_FAILED_CHECKS = ("AssertionError", "Failed")  # The latter is pytest's, as from `raises`.


class _Finding(NamedTuple):
    caught: bool
    reached: bool  # Some request of the tests brings the mistake out.
    test: str = ""  # the one that failed on it


class StudentTestsJudge:
    def __init__(
        self, suite: Suite, task: StudentTests, sandbox: Sandbox, submission: Submission, source: Source
    ) -> None:
        self._suite, self._task = suite, task
        self._seconds = suite.main_group.seconds
        sandbox.prepare(pytest_packages(suite.setting))
        sandbox.beside.prepare(module_packages(suite.setting))
        submission, source = ready_for_pytest(submission, source, task.module)
        self._solution = Solution(sandbox, suite.limits, submission, source)  # It only finds lines here.
        self._versions = Versions(sandbox.beside, suite.limits, suite.setting, task.module, task.interface)
        self._relay = Relay(sandbox, self._versions, submission, source, self._seconds)

    def judge(self, language: Language, reveal: bool) -> ExerciseResult:
        try:
            right = self._on_the_reference()
            if refusal := self._refusal(right, language):
                return refusal
            findings = [self._try(mistake, right) for mistake in self._task.mistakes]
            # Tests that fail by the clock, or by their place in the queue, would seem to catch mistakes.
            if any(each.caught for each in findings) and self._refusal(self._on_the_reference(), language):
                return self._unearned(language, "failed", Note("unsteady_tests"))
        except Unloadable:
            return unearned(self._suite, language, "error", Note("unloadable"))
        return self._scored(right, findings, language, reveal)

    def _on_the_reference(self) -> Trial:
        return self._relay.run(self._task.reference, self._seconds, stop_early=False)

    def _refusal(self, trial: Trial, language: Language) -> ExerciseResult | None:
        """The result, if this run on the reference means that nothing is earned."""
        if not (run := trial.run):
            place = trial.span and places.place(self._solution, trial.span)
            status: Status = "timeout" if trial.reason in ("timeout", "input") else "error"
            return self._unearned(language, status, Note(trial.reason, place=place))
        if run.unreadable:
            error = places.error(self._solution, run.unreadable)
            return self._unearned(language, "error", Note("error", error=error))
        if run.failures:
            failed = [self._failed_test(failure) for failure in run.failures[:_FAILURES_SHOWN]]
            result = unearned(self._suite, language, "failed")
            own = OwnTests(self._task.module, failed=failed)
            return structs.replace(result, student_tests=own, behaviour="fails-on-the-reference")
        if not run.finished:
            return self._unearned(language, "error", Note("died"))
        if run.passed <= 0:
            return self._unearned(language, "missing", Note("all_skipped" if run.skipped else "no_tests"))
        if not trial.exchanges:
            return self._unearned(language, "failed", Note("module_unused"))
        return None

    def _try(self, mistake: WrongVersion, right: Trial) -> _Finding:
        layers = (*self._task.reference, mistake.code)
        seconds = max(_LEAST_MISTAKE_SECONDS, _TIMES_THE_REFERENCE * right.module_seconds)
        seconds = min(seconds, 2 * self._seconds)
        # Until an answer differs, the tests go as they went on the reference. So pytest is not needed yet.
        difference = self._versions.first_difference(layers, right.exchanges, seconds)
        if not difference or difference.reply is None:
            return _Finding(caught=bool(difference), reached=bool(difference))
        trial = self._relay.run(layers, seconds, stop_early=True)
        if trial.run:
            objects = bool(trial.run.failures or trial.run.unreadable)
        else:  # Tests that end their own process have not said that anything is wrong.
            objects = trial.module_stopped or trial.reason != "died"
        if not (objects and self._behaved_differently(trial, right)):
            return _Finding(caught=False, reached=True)
        return _Finding(True, True, trial.run.failures[0].name if trial.run and trial.run.failures else "")

    def _behaved_differently(self, trial: Trial, right: Trial) -> bool:
        for own, known in zip(trial.exchanges, right.exchanges, strict=False):
            if own.request != known.request:
                break
            if own.reply != known.reply:
                return True
        # These tests ask other things in each run, so the reference has yet to answer this run's requests.
        return bool(self._versions.first_difference(self._task.reference, trial.exchanges, self._seconds))

    def _scored(
        self, right: Trial, findings: list[_Finding], language: Language, reveal: bool
    ) -> ExerciseResult:
        tried, tests, causes = [], [], []
        for number, (mistake, found) in enumerate(zip(self._task.mistakes, findings, strict=True), 1):
            hint = "" if found.caught else in_language(mistake.hint, language)
            revealed = (mistake.id, found.test[:_NAME_LENGTH]) if reveal else ("", "")
            tried.append(TriedMistake(number, found.caught, found.reached, hint, *revealed))
            tests.append(TestResult(f"#{number}", found.caught, 1, ""))
            if not found.caught:
                causes.append(Cause(f"missed-{number}", hint))
        return structs.replace(
            unearned(self._suite, language, "failed" if causes else "passed"),
            score=len(findings) - len(causes),
            checks=right.run.passed if right.run else 0,
            tests=tests,
            causes=causes,
            mistakes=[cause.id for cause in causes],
            behaviour=" ".join(cause.id for cause in causes),
            student_tests=OwnTests(self._task.module, mistakes=tried),
        )

    def _failed_test(self, failure: Failure) -> FailedTest:
        error = places.error(self._solution, failure.raised)
        is_a_check = any(name in failure.raised.classes for name in _FAILED_CHECKS)
        return FailedTest(failure.name[:_NAME_LENGTH], error, is_a_check)

    def _unearned(self, language: Language, status: Status, problem: Note) -> ExerciseResult:
        result = unearned(self._suite, language, status, problem)
        return structs.replace(result, student_tests=OwnTests(self._task.module))
