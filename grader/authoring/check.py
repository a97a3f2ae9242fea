"""Tests the tests: is the reference sound, do right solutions pass, and which slips get through?"""

import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain
from random import Random

from msgspec import Struct, structs

from grader.api import Grader
from grader.authoring import chance, mutants, texts
from grader.authoring.budget import Budget
from grader.authoring.check_student_tests import review_student_tests
from grader.errors import AuthoringError, Problem
from grader.exercise.load import load_exercise
from grader.exercise.model import Exercise, Test
from grader.exercise.signature import definitions
from grader.judge.judge import Judge
from grader.judge.result import ExerciseResult
from grader.judge.suite_run import SuiteRun, run_suites
from grader.sandbox.job import Job, Stopped, Unloadable
from grader.sandbox.solution import Solution
from grader.snippet import Code
from grader.submission.model import Submission
from grader.suite.calls import arguments, describe
from grader.suite.model import Check, Suite
from grader.suite.oracle import Oracle
from grader.suite.search import Search

_SEARCH_INPUTS = 1000
_MAX_MUTANTS = 400
_FIRST_CHECKS = 8
_LEAST_MUTANT_SECONDS = 0.2
_SEARCH_SECONDS = 2
_SEEDS, _SHARE_FOR_SEEDS = 200, 0.25
_TOO_OFTEN = 0.05  # for chance to fail a right answer


class Report(Struct):
    id: str
    summary: str = ""
    faults: list[Problem] = []
    warnings: list[Problem] = []
    notes: list[Problem] = []

    def __str__(self) -> str:
        lines = [f"{self.id}: {'FAULTS' if self.faults else 'ok'}, {self.summary}"]
        for label, problems in (("fault", self.faults), ("warning", self.warnings), ("note", self.notes)):
            lines += [f"  {p.file}:{p.line}: {label}: {p.message}" for p in dict.fromkeys(problems)]
        return "\n".join(lines)


def review(grader: Grader) -> Iterator[Report]:
    for file, suite in zip(grader.assignment.files, grader.assignment.suites, strict=True):
        exercise = load_exercise(file)
        if exercise.student_tests:
            summary, faults, warnings = review_student_tests(grader, exercise, suite)
            yield Report(suite.id, summary, faults, [*warnings, *texts.untranslated(exercise)])
        else:
            yield _Review(grader, exercise, suite).run()


class _Review:
    def __init__(self, grader: Grader, exercise: Exercise, suite: Suite) -> None:
        self._grader = grader
        self._exercise = exercise
        self._suite = suite
        self._reference = exercise.reference
        self._oracle = Oracle(grader.sandbox, grader.config.limits)
        self._report = Report(suite.id)
        self._hurried = suite
        self._budget = Budget(suite.id)

    def run(self) -> Report:
        exercise, report = self._exercise, self._report
        report.summary = f"{len(self._suite.checks)} checks"
        report.faults += self._unsteady_reference()
        if not report.faults:  # nothing else means much beside an unsteady reference
            report.faults += [
                *self._failing_solutions(),
                *self._unclear_mistakes(),
                *texts.problems(self._grader.assignment, exercise, self._suite, self._grader.config.language),
            ]
            report.faults += self._untested_defaults()
            report.warnings += [*self._unannounced(), *texts.lookalikes(exercise, self._suite)]
            report.warnings += [*texts.untranslated(exercise), *self._ties()]
            report.summary += f", {len(exercise.accepted)} accepted, {len(exercise.mistakes)} known mistakes"
            self._mutate(self._unreached_lines())
        for kind, (count, total) in self._budget.left_out.items():
            if kind != "seeds":
                fix = "a quicker reference or fewer inputs would help"
                message = f"{count} of {total} {kind} were not tried, for lack of time; {fix}"
                report.warnings.append(self._reference.problem(message))
        return report

    def _unsteady_reference(self) -> Iterator[Problem]:
        # The first run starts the packages' server, which is not the reference's time.
        self._solution("").run(self._suite.setting, Job([], 1))
        self._budget = Budget(self._suite.id)
        started = time.monotonic()
        other = self._rerun(seed=1)
        self._budget.run_seconds = time.monotonic() - started
        # Many mutants hang, so they get less time than a student.
        groups = [
            structs.replace(group, seconds=max(_LEAST_MUTANT_SECONDS, 5 * seconds))
            for group, seconds in zip(self._suite.groups, other.seconds, strict=True)
        ]
        self._hurried = structs.replace(self._suite, groups=groups)
        allows_chance = self._suite.checker or not all(group.rules.exact_integers for group in groups)
        if allows_chance and not other.is_identical and not self._rerun(seed=0).wrong:
            yield from self._odds(other)
        elif other.wrong:
            yield self._reference.problem(
                f"the reference does not always give the same outcome for {_input(other.wrong[-1])}; remove "
                "what it keeps between calls, or meet chance with `random`, `tolerance` or `check`"
            )

    def _odds(self, first: chance.Rerun) -> Iterator[Problem]:
        seeds = chain([1], self._budget.steps("seeds", range(2, _SEEDS + 1), _SHARE_FOR_SEEDS))
        runs, failures, difference = chance.odds(
            lambda seed: first if seed == 1 else self._rerun(seed), seeds
        )
        message = f"chance fails a right answer in {failures} of {runs} runs ({failures / runs:.0%})"
        if not self._suite.checker:
            message += f"; the largest difference was {difference:.2g}"
        if not failures and runs < 1 / _TOO_OFTEN:
            self._report.warnings.append(
                self._reference.problem(f"{message}; there was no time for enough runs to tell")
            )
            return
        if not failures:
            self._report.notes.append(self._reference.problem(message))
            return
        fix = "loosen `check`" if self._suite.checker else f"try `tolerance: {1.5 * difference:.2g}`"
        problem = self._reference.problem(f"{message}; {fix}, or draw more often")
        if failures > _TOO_OFTEN * runs:
            yield problem
        else:
            self._report.warnings.append(problem)

    def _rerun(self, seed: int) -> chance.Rerun:
        seconds = self._grader.config.limits.author_seconds
        return chance.rerun(self._suite, self._solution(self._reference.text), self._oracle, seed, seconds)

    def _failing_solutions(self) -> Iterator[Problem]:
        solutions = [
            ("the reference", self._reference),
            *(("this accepted solution", c) for c in self._exercise.accepted),
        ]
        for role, code in self._budget.steps("right solutions", solutions):
            if (result := self._grade(code)).status != "passed":
                yield code.problem(f"{role} does not pass: {_why(result)}; correct it or the rules")

    def _unclear_mistakes(self) -> Iterator[Problem]:
        for id, mistake in self._budget.steps("known mistakes", list(self._exercise.mistakes.items())):
            result = self._grade(mistake.code)
            if result.status == "passed":
                found = self._search.find(self._solution(mistake.code.text))
                fix = (
                    f"add {_input(found.check)} to `cases`"
                    if found
                    else "add an input that shows it, or remove it"
                )
                yield mistake.code.problem(f"the mistake `{id}` passes every test; {fix}")
            elif result.mistakes != [id]:
                taken = (
                    f"is taken for `{'` and `'.join(result.mistakes)}`"
                    if result.mistakes
                    else "is not recognised"
                )
                yield mistake.code.problem(
                    f"the mistake `{id}` {taken} ({_why(result)}); "
                    "add an input that tells it apart, or remove it"
                )

    def _untested_defaults(self) -> Iterator[Problem]:
        signature, calls = (
            self._exercise.signature,
            [arguments(check.call.code) for check in self._suite.checks],
        )
        for main in definitions(signature)[:1]:
            fewest = min((0 if given is None else len(given) for given in calls), default=0)
            for name in [parameter.name for parameter in main.parameters[:fewest] if parameter.optional][:1]:
                yield (signature or self._reference).problem(
                    f"no input relies on the default of `{name}`; add a case that leaves it out"
                )

    def _unannounced(self) -> Iterator[Problem]:
        suite = self._suite
        examples = [suite.checks[index].expected for steps in suite.examples for index in steps]
        seen = {expected.raised.name for expected in examples if expected.raised}
        for check in suite.checks:
            if (raised := check.expected.raised) and raised.name not in seen:
                seen.add(raised.name)
                yield self._exercise.anchor(self._exercise.tests[check.tests[0]]).problem(
                    f"a test expects {raised.name}, which no example shows; add {_input(check)} to `examples`"
                )
        is_ignored = any(
            check.expected.printed and not check.under(suite.rules).printed for check in suite.checks
        )
        if is_ignored and not self._exercise.prints:
            yield self._reference.problem("what the reference prints is ignored, unless a case has `prints`")

    def _ties(self) -> Iterator[Problem]:
        told: set[int] = set()
        for variant in self._budget.steps("ties", list(mutants.tie_breaks(self._reference.text)), 0.2):
            run = None if variant.line in told else self._run(variant.code)
            others = [i for i in run.failures if not run.outcomes[i].raised] if run else []
            if others:
                told.add(variant.line)
                yield self._reference.problem(
                    f"a tie in order or rounding decides {_input(self._suite.checks[others[0]])}, "
                    "so right solutions may fail; say in the description how it is settled, "
                    "exclude ties with `where`, or use `result_order: any`, `tolerance` or `check`",
                    variant.line,
                )

    def _unreached_lines(self) -> set[int]:
        unreached: set[int] = set()
        for trap in self._budget.steps("lines", list(mutants.traps(self._reference.text)), 0.5):
            if self._survives(trap.code):
                if trap.line - 1 not in unreached:  # one fault for a block
                    solution = self._solution(trap.code)
                    found = self._search.find(solution) or (
                        self._by_type_hints and self._by_type_hints.find(solution)
                    )
                    fix = (
                        f"add {_input(found.check)} to `cases`"
                        if found
                        else "add one that does, or remove the line"
                    )
                    self._report.faults.append(
                        self._reference.problem(f"no input reaches `{trap.change}`; {fix}", trap.line)
                    )
                unreached.add(trap.line)
        return unreached

    def _mutate(self, unreached: set[int]) -> None:
        slips = [mutant for mutant in mutants.slips(self._reference.text) if mutant.line not in unreached]
        slips = slips[:: len(slips) // _MAX_MUTANTS + 1]
        # If time runs out, those that were tried are spread over the whole reference.
        Random(0).shuffle(slips)
        tried = caught = 0
        faults, notes = [], []
        for mutant in self._budget.steps("mutants", slips):
            tried += 1
            if not self._survives(mutant.code):
                caught += 1
            elif found := self._search.find(self._solution(mutant.code)):
                message = f"the slip {mutant.change} passes every test; add {_input(found.check)} to `cases`"
                faults.append(self._reference.problem(message, mutant.line))
            else:
                message = f"no input was found on which {mutant.change} matters"
                notes.append(self._reference.problem(message, mutant.line))
        self._report.faults += sorted(faults)
        self._report.notes += sorted(notes)
        self._report.summary += f", {caught} of {tried} mutants caught"

    @cached_property
    def _search(self) -> Search:
        """Inputs from type hints may break the preconditions, so they serve only if no test draws any."""
        drawn = any(test.is_drawn for test in self._exercise.tests)
        return (None if drawn else self._by_type_hints) or self._new_search(self._exercise, self._hurried)

    @cached_property
    def _by_type_hints(self) -> Search | None:
        main = next(iter(definitions(self._exercise.signature)), None)
        if (
            not main
            or main.is_class
            or main.is_variable
            or not all(p.type_hint or p.optional for p in main.parameters)
        ):
            return None
        suite = structs.replace(
            self._hurried, checks=[structs.replace(c, tests=(0,)) for c in self._suite.checks[:1]]
        )
        with suppress(AuthoringError):
            search = self._new_search(structs.replace(self._exercise, tests=(Test(),)), suite)
            return search if search.size else None
        return None

    def _new_search(self, exercise: Exercise, suite: Suite) -> Search:
        config = self._grader.config
        inputs_a_second = len(self._suite.checks) / max(self._budget.run_seconds, 1e-3)
        if exercise.kind == "variables":  # Each input is a run of its own, for all the variables.
            inputs_a_second /= len(self._suite.setting.variables)
        count = max(min(int(_SEARCH_SECONDS * inputs_a_second), _SEARCH_INPUTS), 1)
        return Search(exercise, suite, self._grader.sandbox, config.limits, count, f"check {config.seed}")

    def _survives(self, code: str) -> bool:
        if self._fails_at_once(code):
            return False
        run = self._run(code)
        return run is not None and not (run.failures or run.stops or run.loaded.missing)

    def _fails_at_once(self, code: str) -> bool:
        """Most mutants fail one of a few checks, and some exercises take a process for each."""
        suite, group = self._hurried, self._hurried.main_group
        checks = suite.checks[: group.hidden.end : max(group.hidden.end // _FIRST_CHECKS, 1)]
        checks = [check for check in checks if not check.is_void]
        try:
            done = self._solution(code).run(
                suite.setting, Job([check.call for check in checks], group.seconds)
            )
        except (Stopped, Unloadable):
            return True
        outcomes = done.outcomes.each()
        return len(outcomes) < len(checks) or bool(self._oracle.wrong(suite, checks, outcomes, group.rules))

    def _run(self, code: str) -> SuiteRun | None:
        """None if the code does not even load."""
        solution = self._solution(code)
        (run,) = run_suites([self._hurried], solution, self._oracle)
        return None if run.is_unloadable or run.loaded.errors or solution.skipped(run.suite.setting) else run

    def _solution(self, code: str) -> Solution:
        return Solution.of_text(self._grader.sandbox, self._suite.limits, code)

    def _grade(self, code: Code) -> ExerciseResult:
        grader = self._grader
        assignment = structs.replace(grader.assignment, suites=[self._suite])
        judge = Judge(assignment, grader.config, grader.sandbox, reveal=True)
        return judge.judge(Submission.of_text(code.text)).exercises[0]


def _input(check: Check) -> str:
    return describe(check.call)


def _why(result: ExerciseResult) -> str:
    for problem in result.problems:
        return f"{problem.kind} {problem.error.message if problem.error else problem.subject}".strip()
    example = result.counterexample or result.revealed[0]
    if example.figures:
        return f"its plot differs ({example.figures.part})"
    given = f"`{example.call[:200]}`" if example.call else f"stdin {example.stdin[:200]!r}"
    return f"{given} gives {example.actual!s:.200} instead of {example.expected:.200}".replace("\n", "\\n")
