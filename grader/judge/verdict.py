"""From how a program did on one suite to that exercise's result."""

from hashlib import sha256
from itertools import compress, islice
from operator import attrgetter

from msgspec import structs

from grader.config import Language
from grader.exercise.model import in_language
from grader.judge import evidence, score
from grader.judge.attempt import Attempt
from grader.judge.causes import diagnose
from grader.judge.result import Cause, ExerciseResult, Note, Status, TestResult, Tip
from grader.outcome.compare import same
from grader.outcome.values import kind, parts, show
from grader.sandbox.protocol import Loaded, Outcome, Spot, Tagged
from grader.suite.model import Check, Suite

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
    def __init__(self, attempt: Attempt, witness: evidence.Witness, language: Language, reveal: bool) -> None:
        self._attempt = attempt
        self._suite = attempt.suite
        self._witness = witness
        self._language: Language = language
        self._reveal = reveal

    def reach(self, names_in_use: set[str]) -> ExerciseResult:
        """`names_in_use` are those of all exercises, which cannot be a misspelling of this one's."""
        attempt = self._attempt
        if attempt.loaded and attempt.missing:
            return self._absent(attempt.missing[0], attempt.loaded, names_in_use)
        if attempt.is_ended:
            return self._stopped(self._unearned("error"))
        if violations := self._violations():
            return structs.replace(self._unearned("failed", *violations), checks=len(attempt.outcomes))
        return self._scored()

    def _unearned(self, status: Status, *problems: Note) -> ExerciseResult:
        return unearned(self._suite, self._language, status, *problems)

    def _absent(self, name: str, loaded: Loaded, names_in_use: set[str]) -> ExerciseResult:
        from difflib import get_close_matches

        if broken := loaded.broken.get(name):
            error = evidence.error(self._witness.source, broken)
            return self._unearned(
                "error", Note("error", name if self._suite.setting.names else "", error=error)
            )
        spellings = {other.lower(): other for other in loaded.functions if other not in names_in_use}
        near = get_close_matches(name.lower(), spellings, 1, 0.65)
        near += [spelling for spelling in spellings if name.lower() in spelling.split("_")]
        causes = [Cause("wrong-name", details={"found": spellings[near[0]], "wanted": name})] if near else []
        result = self._unearned("missing", Note("missing", name))
        return structs.replace(result, causes=causes, mistakes=[cause.id for cause in causes])

    def _violations(self) -> list[Note]:
        suite, source = self._suite, self._witness.source
        if not (suite.forbid or suite.require):
            return []
        uses = self._witness.program.inspect(suite.setting).uses
        notes = [
            Note("forbidden", w, evidence.place(source, Spot(uses[w]))) for w in suite.forbid if w in uses
        ]
        return notes + [Note("required", word) for word in suite.require if word not in uses]

    def _stopped(self, result: ExerciseResult) -> ExerciseResult:
        stop = self._attempt.stops[-1]
        note, counterexample = self._witness.stopped(stop, self._reveal)
        culprits = () if counterexample else self._suite.checks[stop.check].tests[:1]
        return structs.replace(
            result,
            status="timeout" if note.kind == "timeout" else "error",
            checks=0,
            problems=[note],
            counterexample=counterexample,
            tests=result.tests or [self._test(number, passed=False, first=True) for number in culprits],
            behaviour=note.kind,
        )

    def _scored(self) -> ExerciseResult:
        suite, attempt = self._suite, self._attempt
        lost = score.lost_tests(suite, attempt)
        shown = [index for index in attempt.failures if not suite.checks[index].hidden]
        smallest = shown[:20] + [index for index in shown if not suite.checks[index].expected.raised][:20]
        first = min(smallest, key=lambda index: _rank(suite.checks[index]), default=None)
        failing = [*attempt.failures, *(stop.check for stop in attempt.stops)]
        focus = suite.checks[failing[0] if first is None else first].tests[:1] if failing else ()
        scored = [number for number, test in enumerate(suite.tests) if test.points]
        result = structs.replace(
            self._unearned("failed" if lost else "passed"),
            score=score.total(suite.tests[number].points for number in scored if number not in lost),
            checks=len(attempt.outcomes),
            tests=[self._test(number, number not in lost, number in focus) for number in scored],
            tips=self._style_tips() + ([] if lost else self._unscored_tips()),
        )
        if attempt.failures:
            return self._diagnosed(result, shown, first)
        return self._stopped(result) if attempt.stops else result

    def _diagnosed(self, result: ExerciseResult, shown: list[int], first: int | None) -> ExerciseResult:
        attempt, witness = self._attempt, self._witness
        counterexample = None if first is None else witness.counterexample(attempt, first)
        causes = diagnose(self._suite, witness.program, attempt, first, counterexample, self._language)
        hidden = [index for index in attempt.failures if self._reveal and self._suite.checks[index].hidden]
        manner = (shown, [_gist(attempt.outcomes[index]) for index in shown[:20]])
        return structs.replace(
            result,
            counterexample=counterexample,
            causes=causes,
            mistakes=[cause.id for cause in causes],
            revealed=[witness.counterexample(attempt, index) for index in hidden[:_REVEALED]],
            behaviour=sha256(repr(manner).encode()).hexdigest()[:12],
        )

    def _test(self, number: int, passed: bool, first: bool) -> TestResult:
        test = self._suite.tests[number]
        name = in_language(test.name, self._language) or f"Test {number + 1}"
        hint = in_language(test.hint, self._language) if first else ""
        return TestResult(name, passed, score.total([test.points]), hint)

    def _style_tips(self) -> list[Tip]:
        suite, attempt, tips = self._suite, self._attempt, []
        group = suite.groups[0]

        def passing(indexes: list[int]) -> list[tuple[Outcome, Outcome]]:
            right = (i for i in indexes if i < group.first_hidden and i not in attempt.failures)
            return [(suite.checks[index].expected, attempt.outcomes[index]) for index in right]

        strict = group.rules._replace(list_for_tuple=False)
        sample = passing(list(islice(attempt.outcomes, 30))) if group.rules.list_for_tuple else []
        if any(same(e.value, a.value, group.rules) and not same(e.value, a.value, strict) for e, a in sample):
            tips.append(Tip(Cause("list-accepted")))
        changed = passing(
            list(compress(attempt.outcomes, map(attrgetter("changed"), attempt.outcomes.values())))
        )
        if any(not expected.changed for expected, _ in changed):
            tips.append(Tip(Cause("changes-arguments")))
        return tips

    def _unscored_tips(self) -> list[Tip]:
        suite, unscored, tips = self._suite, self._attempt.unscored, []
        for number, index in {n: i for i in reversed(unscored) for n in suite.checks[i].tests}.items():
            test = self._test(number, passed=False, first=True)
            example = self._witness.describe(
                suite.checks[index], *unscored[index], suite.group_of[index].rules
            )
            cause = Cause("unscored-test", test.hint, {"name": test.name})
            tips.append(Tip(cause, None if suite.checks[index].hidden else example))
        return tips


def _rank(check: Check) -> tuple[bool, int, bool]:
    """A wrong result before a missing exception, then the smallest, then one whose answer is not just 0."""
    size = len(check.source) + (len(repr(check.call[2])) if check.call[2] else 0)
    dull = not any(isinstance(part, int | float | str) and part for part in parts(check.expected.value))
    return bool(check.expected.raised), size, dull


def _gist(outcome: Outcome) -> object:
    """An outcome without what varies between equal solutions: messages and the last digits."""
    if outcome.raised:
        return outcome.raised.name
    gist = []
    for part in islice(parts(outcome.value), 50):
        if isinstance(part, int | float) and abs(part) < 1e15:
            gist.append(f"{part + 0.0:.6g}")
        else:
            gist.append(kind(part) if isinstance(part, Tagged) and part.items else show(part, 50))
    return gist
