"""From how a solution did on one suite to that exercise's result."""

from hashlib import sha256
from itertools import islice

from msgspec import structs

from grader.config import Language
from grader.exercise.model import in_language
from grader.judge import evidence, places, rules, score
from grader.judge.causes import diagnose
from grader.judge.misspelling import misspellings
from grader.judge.result import Cause, Counterexample, ExerciseResult, Note, Status, TestResult, Tip
from grader.judge.suite_run import SuiteRun
from grader.outcome import screen
from grader.outcome.compare import same
from grader.outcome.model import Outcome, Tagged
from grader.outcome.values import kind, parts, show
from grader.runner.wire import WHOLE_PROGRAM
from grader.sandbox.solution import Solution
from grader.suite.model import Suite
from grader.suite.oracle import Oracle

_REVEALED = 5


def unearned(suite: Suite, language: Language, status: Status, *problems: Note) -> ExerciseResult:
    return ExerciseResult(
        id=suite.id,
        title=in_language(suite.title, language),
        status=status,
        max_score=score.total(test.points for test in suite.tests),
        problems=list(problems),
        behaviour=" ".join(problem.error.name if problem.error else problem.kind for problem in problems),
        header=suite.header,
    )


def lost_tests(run: SuiteRun) -> set[int]:
    return score.lost_tests(run.suite, run.outcomes, run.failures.keys() | run.stops.keys() | run.impossible)


class Verdict:
    def __init__(
        self, run: SuiteRun, solution: Solution, oracle: Oracle, language: Language, reveal: bool
    ) -> None:
        self._run = run
        self._suite = run.suite
        self._solution = solution
        self._oracle = oracle
        self._reproducer = evidence.Reproducer(run.suite, solution, oracle)
        self._language: Language = language
        self._reveal = reveal

    def reach(self, names_in_use: set[str]) -> ExerciseResult:
        """`names_in_use` are those of all exercises, which cannot be a misspelling of this one's."""
        run = self._run
        if run.lacks_everything:
            setting = self._suite.setting
            names = [(*setting.names, WHOLE_PROGRAM)[0], *setting.variables, *self._broken()]
            return self._with_missing(self._unearned("missing"), names, names_in_use)
        result = self._scored()
        if violations := rules.violations(run, self._solution):
            broken = structs.replace(self._unearned("failed", *violations), checks=result.checks)
            # Code that crashes or hangs before it can recurse needs to hear that first.
            if not (result.counterexample and [note.kind for note in violations] == ["never_recurses"]):
                return broken
            return structs.replace(result, score=0, tests=[], problems=[*result.problems, *violations])
        needed = {name for index in run.impossible for name in self._suite.checks[index].needs}
        if result.status != "passed" and (
            missing := [n for n in self._suite.setting.names if n in needed and n in run.loaded.missing]
        ):
            return self._with_missing(result, missing, names_in_use)
        return result

    def _unearned(self, status: Status, *problems: Note) -> ExerciseResult:
        return unearned(self._suite, self._language, status, *problems)

    def _broken(self) -> list[str]:
        return [name for name in self._suite.setting.names if name in self._run.loaded.broken]

    def _with_missing(
        self, result: ExerciseResult, names: list[str], names_in_use: set[str]
    ) -> ExerciseResult:
        loaded, problems, causes = self._run.loaded, [], []
        misspelt = misspellings(loaded, self._solution.submission, names_in_use)
        for name in dict.fromkeys(names):
            if broken := loaded.broken.get(name):
                subject = "" if name == WHOLE_PROGRAM else name
                problems.append(Note("error", subject, error=places.error(self._solution, broken)))
                continue
            problems.append(Note("unfilled" if name in loaded.unfilled else "missing", name))
            if name not in loaded.unfilled and (found := misspelt.get(name)):
                causes.append(Cause("wrong-name", details={"found": found, "wanted": name}))
        lacking = self._unearned("error" if any(note.error for note in problems) else "missing", *problems)
        if not (self._run.failures or self._run.stops):
            result = structs.replace(result, status=lacking.status, behaviour=lacking.behaviour)
        causes += result.causes
        return structs.replace(
            result,
            problems=problems + result.problems,
            causes=causes,
            mistakes=[cause.id for cause in causes],
        )

    def _scored(self) -> ExerciseResult:
        suite, run = self._suite, self._run
        lost = lost_tests(run)
        shown = [index for index in run.failures if not suite.checks[index].hidden]
        first = evidence.failure_to_show(run)
        stop = min(run.stops, key=self._rank_of_stop, default=None)
        # An endless loop comes first, unless a wrong answer can be shown and it cannot, or is only slow.
        if stop is not None and run.failures and (first is not None or suite.checks[stop].hidden):
            stop = None if any(self._rank_of_stop(stop)[:2]) else stop
        about = next((index for index in (stop, first, *run.failures) if index is not None), None)
        focus = () if about is None else suite.checks[about].tests[:1]
        scored = [number for number, test in enumerate(suite.tests) if test.points]
        result = structs.replace(
            self._unearned("failed" if lost else "passed"),
            score=score.total(suite.tests[number].points for number in scored if number not in lost),
            checks=len(run.outcomes),
            tests=[self._test(number, number not in lost, number in focus) for number in scored],
            tips=self._style_tips() + ([] if lost else self._unscored_tips()),
        )
        if not lost:
            return result
        if self._reveal:
            result = structs.replace(result, revealed=self._revealed(lost, first if stop is None else stop))
        if stop is not None:
            return self._stopped(result, stop)
        return self._diagnosed(result, shown, first) if run.failures else result

    def _revealed(self, lost: set[int], told: int | None) -> list[Counterexample]:
        """A case for each lost test, and then more hidden ones. The report already has the check `told`."""
        run, checks = self._run, self._suite.checks
        hidden = evidence.first_failures(run, hidden=True)
        chosen = []
        uncovered = lost - set(() if told is None else checks[told].tests)
        for index in (*hidden, *run.stops, *evidence.first_failures(run, hidden=False), *run.failures):
            if uncovered.intersection(checks[index].tests):
                uncovered.difference_update(checks[index].tests)
                chosen.append(index)
        others = [index for index in hidden if index not in chosen]
        return [self._case(index) for index in sorted(chosen + others[: max(_REVEALED - len(chosen), 0)])]

    def _case(self, index: int) -> Counterexample:
        if index in self._run.failures:
            return self._reproducer.counterexample(self._run, index)
        check, rules = self._suite.checks[index], self._suite.group_of[index].rules
        return self._reproducer.unfinished(check, rules, self._run.stops[index].printed)

    def _rank_of_stop(self, index: int) -> tuple[bool, bool, int]:
        return self._suite.checks[index].hidden, self._suite.group_of[index].own_time_limit, index

    def _stopped(self, result: ExerciseResult, index: int) -> ExerciseResult:
        note, counterexample = self._reproducer.stopped(index, self._run.stops[index], self._reveal)
        return structs.replace(
            result,
            status="timeout" if note.kind in ("timeout", "input") else "error",
            problems=[note],
            counterexample=counterexample,
            behaviour=note.kind,
        )

    def _diagnosed(self, result: ExerciseResult, shown: list[int], first: int | None) -> ExerciseResult:
        run, reproducer = self._run, self._reproducer
        counterexample = None if first is None else reproducer.counterexample(run, first)
        causes = diagnose(run, self._solution, self._oracle, first, counterexample, self._language)
        manner = (shown, [_gist(run.outcomes[index]) for index in shown[:20]])
        return structs.replace(
            result,
            counterexample=counterexample,
            causes=causes,
            mistakes=[cause.id for cause in causes],
            behaviour=sha256(repr(manner).encode()).hexdigest()[:12],
        )

    def _test(self, number: int, passed: bool, first: bool) -> TestResult:
        test = self._suite.tests[number]
        name = in_language(test.name, self._language) or f"Test {number + 1}"
        hint = in_language(test.hint, self._language) if first else ""
        return TestResult(name, passed, score.total([test.points]), hint)

    def _style_tips(self) -> list[Tip]:
        suite, run, tips = self._suite, self._run, []
        shown = suite.main_group.shown.end
        right = [
            (suite.expected[index], outcome)
            for index, outcome in run.unexpected.items()
            if index < shown and index not in run.failures and index not in run.unscored
        ]
        strict = suite.rules._replace(list_for_tuple=False)
        sample = right[:30] if suite.rules.list_for_tuple else []
        if any(same(e.value, a.value, suite.rules) and not same(e.value, a.value, strict) for e, a in sample):
            tips.append(Tip(Cause("list-accepted")))
        if any(actual.changed and not expected.changed for expected, actual in right):
            tips.append(Tip(Cause("changes-arguments")))
        return tips

    def _unscored_tips(self) -> list[Tip]:
        suite, run, tips = self._suite, self._run, []
        for number, index in {n: i for i in reversed(run.unscored) for n in suite.checks[i].tests}.items():
            test, check = self._test(number, passed=False, first=True), suite.checks[index]
            example = self._reproducer.describe(
                check, run.unexpected[index], run.unscored[index], suite.group_of[index].rules
            )
            cause = Cause("unscored-test", test.hint, {"name": test.name})
            tips.append(Tip(cause, None if check.hidden else example))
        return tips


def _gist(outcome: Outcome) -> object:
    """An outcome without what varies between equal solutions: messages and the last digits."""
    if outcome.raised:
        return outcome.raised.name
    gist = [screen.without_prompts(outcome)[:200]] if outcome.value is None else []
    for part in islice(parts(outcome.value), 50):
        if isinstance(part, int | float) and abs(part) < 1e15:
            gist.append(f"{part + 0.0:.6g}")
        else:
            gist.append(kind(part) if isinstance(part, Tagged) and part.items else show(part, 50))
    return [*gist, *(repr(plot)[:500] for plot in outcome.plots[:5])]
