"""One file on one exercise."""

from hashlib import sha256

from msgspec import structs

from grader.config import Language
from grader.exercise.model import in_language
from grader.judge import evidence, score
from grader.judge.attempt import Attempt, attempt_scored, is_ended
from grader.judge.causes import diagnose
from grader.judge.result import Cause, ExerciseResult, Note, Status, TestResult, Tip
from grader.outcome.compare import same
from grader.outcome.values import parts, show
from grader.sandbox.program import Program, Unloadable
from grader.sandbox.protocol import Loaded, Outcome, Spot, Tagged
from grader.submission import Source
from grader.suite.model import Check, Suite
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


class Verdict:
    def __init__(
        self, suite: Suite, source: Source, program: Program, oracle: Oracle, language: Language, reveal: bool
    ) -> None:
        self._suite = suite
        self._source = source
        self._program = program
        self._oracle = oracle
        self._language: Language = language
        self._reveal = reveal
        self.witness = evidence.Witness(suite, source, program, oracle)
        self.loaded: Loaded | None = None

    def reach(self, names_in_use: set[str]) -> ExerciseResult:
        """`names_in_use` are those of all exercises, which cannot be a misspelling of this one's."""
        try:
            attempt = attempt_scored(self._suite, self._program, self._oracle)
            self.loaded = attempt.loaded
            if attempt.loaded and attempt.loaded.missing:
                return self._absent(attempt.loaded, names_in_use)
            if is_ended(self._suite, attempt):
                return self._stopped(attempt, self._unearned("error"))
            if violations := self._violations():
                return structs.replace(self._unearned("failed", *violations), checks=len(attempt.outcomes))
            return self._scored(attempt)
        except Unloadable:
            return self._unearned("error", Note("unloadable"))

    def _unearned(self, status: Status, *problems: Note) -> ExerciseResult:
        return unearned(self._suite, self._language, status, *problems)

    def _absent(self, loaded: Loaded, names_in_use: set[str]) -> ExerciseResult:
        from difflib import get_close_matches

        name = loaded.missing[0] if loaded.missing[0] in self._suite.setting.names else ""
        if broken := loaded.broken.get(loaded.missing[0]):
            return self._unearned("error", Note("error", name, error=evidence.error(self._source, broken)))
        result = self._unearned("missing", Note("missing", name))
        spellings = {other.lower(): other for other in loaded.functions if other not in names_in_use}
        near = get_close_matches(name.lower(), spellings, 1, 0.65) or [
            s for s in spellings if name.lower() in s.split("_")
        ]
        causes = [Cause("wrong-name", details={"found": spellings[near[0]], "wanted": name})] if near else []
        return structs.replace(result, causes=causes, mistakes=[cause.id for cause in causes])

    def _violations(self) -> list[Note]:
        if not (self._suite.forbid or self._suite.require):
            return []
        uses = self._program.inspect(self._suite.setting).uses
        forbidden = [word for word in self._suite.forbid if word in uses]
        return [
            Note("forbidden", word, evidence.place(self._source, Spot(uses[word]))) for word in forbidden
        ] + [Note("required", word) for word in self._suite.require if word not in uses]

    def _stopped(self, attempt: Attempt, result: ExerciseResult) -> ExerciseResult:
        stop = attempt.stops[-1]
        note, counterexample = self.witness.stopped(stop, self._reveal)
        tests = result.tests
        if not counterexample:
            culprit = self._suite.checks[stop.check].tests[0]
            tests = tests or [self._test(culprit, passed=False, first=True)]
        return structs.replace(
            result,
            status="timeout" if note.kind == "timeout" else "error",
            checks=0,
            problems=[note],
            counterexample=counterexample,
            tests=tests,
            behaviour=note.kind,
        )

    def _scored(self, attempt: Attempt) -> ExerciseResult:
        suite = self._suite
        lost = score.lost_tests(suite, attempt)
        shown = [index for index in attempt.failures if not suite.is_hidden(index)]
        first = min(shown, key=lambda index: _rank(suite.checks[index]), default=None)
        failing = [*attempt.failures, *(stop.check for stop in attempt.stops)]
        focus = suite.checks[failing[0] if first is None else first].tests[:1] if failing else ()
        scored = [number for number, test in enumerate(suite.tests) if test.points]
        result = structs.replace(
            self._unearned("failed" if lost else "passed"),
            score=score.total(suite.tests[number].points for number in scored if number not in lost),
            checks=len(attempt.outcomes),
            tests=[self._test(number, number not in lost, number in focus) for number in scored],
            tips=self._tips(attempt, thorough=not lost),
        )
        if attempt.failures:
            return self._diagnosed(attempt, result, shown, first)
        return self._stopped(attempt, result) if attempt.stops else result

    def _diagnosed(
        self, attempt: Attempt, result: ExerciseResult, shown: list[int], first: int | None
    ) -> ExerciseResult:
        counterexample = None if first is None else self.witness.counterexample(attempt, first)
        causes = diagnose(self._suite, self._program, attempt, first, counterexample, self._language)
        hidden = [index for index in attempt.failures if self._reveal and self._suite.is_hidden(index)]
        manner = (shown, [_gist(attempt.outcomes[index]) for index in shown[:40]])
        return structs.replace(
            result,
            counterexample=counterexample,
            causes=causes,
            mistakes=[cause.id for cause in causes],
            revealed=[self.witness.counterexample(attempt, index) for index in hidden[:_REVEALED]],
            behaviour=sha256(repr(manner).encode()).hexdigest()[:12],
        )

    def _test(self, number: int, passed: bool, first: bool) -> TestResult:
        test = self._suite.tests[number]
        name = in_language(test.name, self._language) or f"Test {number + 1}"
        return TestResult(
            name, passed, score.total([test.points]), in_language(test.hint, self._language) if first else ""
        )

    def _tips(self, attempt: Attempt, thorough: bool) -> list[Tip]:
        suite, tips = self._suite, []
        rules = suite.groups[0].rules
        right = [
            (suite.checks[index].expected, outcome)
            for index, outcome in attempt.outcomes.items()
            if outcome != suite.checks[index].expected
            and index not in attempt.failures
            and not suite.is_hidden(index)
        ]
        strict = rules._replace(list_for_tuple=False)
        if rules.list_for_tuple and any(
            same(e.value, a.value, rules) and not same(e.value, a.value, strict) for e, a in right[:50]
        ):
            tips.append(Tip(Cause("list-accepted")))
        if any(actual.changed and not expected.changed for expected, actual in right):
            tips.append(Tip(Cause("changes-arguments")))
        for group in suite.groups if thorough else ():
            if not group.scored:
                extra = Attempt()
                extra.run(suite, group, self._program, self._oracle)
                for number, index in {
                    t: i for i in reversed(extra.failures) for t in suite.checks[i].tests
                }.items():
                    test = self._test(number, passed=False, first=True)
                    example = None if suite.is_hidden(index) else self.witness.counterexample(extra, index)
                    tips.append(Tip(Cause("unscored-test", test.hint, {"name": test.name}), example))
        return tips


def _rank(check: Check) -> tuple[bool, int, bool]:
    """A wrong result before a missing exception, then the smallest, then one whose answer is not just 0."""
    size = len(check.source) + (len(repr(check.call[2])) if check.call[2] else 0)
    return (
        bool(check.expected.raised),
        size,
        not any(isinstance(part, int | float | str) and part for part in parts(check.expected.value)),
    )


def _gist(outcome: Outcome) -> object:
    """An outcome without what varies between equal solutions: messages and the last digits."""
    if outcome.raised:
        return outcome.raised.name
    return [
        f"{part + 0.0:.6g}"
        if isinstance(part, int | float) and abs(part) < 1e15
        else part.kind
        if isinstance(part, Tagged) and part.kind != "bool"
        else show(part, 50)
        for part, _ in zip(parts(outcome.value), range(50), strict=False)
    ]
