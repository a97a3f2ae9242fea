"""What a teacher wants to know of a class: what to check by hand, and what to explain again."""

import ast
import textwrap
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

from grader.classroom.hand_ins import Remark
from grader.classroom.names import labels
from grader.classroom.sheet import for_excel
from grader.config import Config
from grader.excerpt import defines, lines_of, needed
from grader.exercise.model import in_language
from grader.judge import score
from grader.judge.result import Cause, ExerciseResult, Result, Student
from grader.report.pages import Writer
from grader.suite.assignment import Assignment

_JUST_UNDER = 0.05  # of the highest grade
_NEARLY_EVERYONE = 0.9
_GROUPS_PER_EXERCISE = 8
_COMMON_MISTAKES = 12
_BARS = 10  # from zero to the highest grade


class GradedStudent(NamedTuple):
    result: Result
    link: str
    remarks: list[Remark]


class Row(NamedTuple):
    student: Student
    link: str
    grade: float
    passed: bool
    score: float
    scores: dict[str, float]  # by exercise id
    remarks: list[Remark]


class Bar(NamedTuple):
    """The students with a grade from `start` up to `end`. The last bar includes its end."""

    start: float
    end: float
    failed: int
    passed: int

    @property
    def students(self) -> int:
        return self.failed + self.passed


class TestKey(NamedTuple):
    name: str
    occurrence: int  # tells an exercise's tests with one name apart


class Overview:
    """Goes over the results twice, so that it need not hold them."""

    def __init__(
        self, assignment: Assignment, config: Config, students: Callable[[], Iterable[GradedStudent]]
    ) -> None:
        self._assignment = assignment
        self._config = config
        self._students = students
        self._writer = Writer(config.language, "html")
        self.rows: list[Row] = []
        self.passed = 0
        # A result of an earlier version may add an exercise that the assignment no longer has.
        self._titles = {suite.id: in_language(suite.title, config.language) for suite in assignment.suites}
        # Students know the mistakes that their own tests must catch by number, and the teacher by id.
        self._mistake_names = {
            (suite.id, f"#{number}"): f"#{number} `{mistake.id}`"
            for suite in assignment.suites
            for number, mistake in enumerate(suite.student_tests.mistakes if suite.student_tests else (), 1)
        }
        self._graded_on: Counter[str] = Counter()
        self._statuses: Counter[tuple[str, str]] = Counter()
        self._tests: dict[str, Counter[TestKey]] = {}
        self._mistakes: Counter[tuple[str, str]] = Counter()
        self._causes: dict[tuple[str, str], tuple[Cause, ExerciseResult]] = {}
        self._groups: dict[str, Counter[str]] = {}
        for graded in students():
            self._count(graded)

    @property
    def missed_by_all(self) -> list[str]:
        """The exercises that suggest that this is the wrong assignment."""
        enough = max(_NEARLY_EVERYONE * len(self.rows), 2)
        return [id for id in self._titles if self._statuses[id, "missing"] >= enough]

    def html(self, **extra: Any) -> str:
        others = [student for student, _ in extra.get("not_graded", ())]
        return self._writer.page(
            "overview/page.j2",
            title=in_language(self._assignment.title, self._config.language),
            rows=self.rows,
            labels=labels([row.student for row in self.rows] + others),
            passed=self.passed,
            decimals=self._config.grade.decimals,
            titles=self._titles,
            missed_by_all=self.missed_by_all,
            bars=self._bars(),
            right={id: self._statuses[id, "passed"] for id in self._titles},
            graded_on=self._graded_on,
            tests=self._tests,
            mistakes=[
                (count, *self._causes[key]) for key, count in self._mistakes.most_common(_COMMON_MISTAKES)
            ],
            groups=self._samples(),
            **{"actions": "", "not_graded": [], "unused": [], "changes": []} | extra,
        )

    def csv(self, not_graded: Iterable[tuple[Student, list[Remark]]] = ()) -> bytes:
        words, remarks = self._writer.say.overview, self._writer.say.remarks

        def worded(own: list[Remark]) -> str:
            return ", ".join(dict.fromkeys(remarks[remark.kind] for remark in own))

        header = [
            words["id"],
            words["student"],
            words["grade"],
            words["points"],
            *self._titles,
            words["remarks"],
        ]
        lines: list[Sequence[str | float]] = [header]
        for row in self.rows:
            scores: list[str | float] = [row.scores.get(id, "") for id in self._titles]
            lines.append(
                [row.student.id, row.student.name, row.grade, row.score, *scores, worded(row.remarks)]
            )
        blank = [""] * (2 + len(self._titles))
        for student, own in not_graded:
            lines.append([student.id, student.name, *blank, worded(own)])
        return for_excel(lines, self._config.language)

    def _count(self, graded: GradedStudent) -> None:
        result, remarks = graded.result, list(graded.remarks)
        for exercise in result.exercises:
            id = exercise.id
            self._titles.setdefault(id, exercise.title)
            self._graded_on[id] += 1
            self._statuses[id, exercise.status] += 1
            self._count_tests(exercise)
            for cause in exercise.causes:
                self._mistakes[id, cause.id] += 1
                self._causes.setdefault((id, cause.id), (cause, exercise))
            # A file of tests is no sample of a mistake.
            if exercise.status == "failed" and not exercise.problems and not exercise.student_tests:
                self._groups.setdefault(id, Counter())[exercise.behaviour] += 1
            remarks += [Remark(kind, id) for kind in _worth_a_look(exercise)]
        if all(exercise.status == "missing" and exercise.override is None for exercise in result.exercises):
            remarks.append(Remark("nothing-found"))
        _, passing, highest = score.scale(result.grading)
        if not result.passed and result.grade >= passing - _JUST_UNDER * highest:
            remarks.append(Remark("borderline"))
        self.passed += result.passed
        student = result.student or Student(result.submission, result.submission)
        scores = {exercise.id: exercise.score for exercise in result.exercises}
        self.rows.append(
            Row(student, graded.link, result.grade, result.passed, result.score, scores, remarks)
        )

    def _count_tests(self, exercise: ExerciseResult) -> None:
        passes = self._tests.setdefault(exercise.id, Counter())
        seen: Counter[str] = Counter()
        for test in exercise.tests:
            name = self._mistake_names.get((exercise.id, test.name), test.name)
            passes[TestKey(name, seen[test.name])] += test.passed
            seen[test.name] += 1

    def _bars(self) -> list[Bar]:
        """The edges are laid out from the lowest pass, so that no bar lies on both sides of it."""
        lowest, passing, highest = score.scale(self._config.grade)
        steps = [passing + number * highest / _BARS for number in range(-_BARS, _BARS + 1)]
        inner = [float(edge) for edge in steps if lowest < edge < highest]
        # A result that is kept from an earlier run may have passed or failed under other settings.
        counts = Counter((bisect_right(inner, row.grade), row.passed) for row in self.rows)
        return [
            Bar(start, end, failed=counts[index, False], passed=counts[index, True])
            for index, (start, end) in enumerate(pairwise([float(lowest), *inner, float(highest)]))
        ]

    def _samples(self) -> list[dict[str, Any]]:
        wanted = {
            (id, behaviour): count
            for id, groups in self._groups.items()
            for behaviour, count in groups.most_common(_GROUPS_PER_EXERCISE)
        }
        samples = []
        for result, link, _ in self._students() if wanted else ():
            for exercise in result.exercises:
                if count := wanted.pop((exercise.id, exercise.behaviour), 0):
                    known = any(cause.hint for cause in exercise.causes)
                    yaml = None if known else self._as_mistake(result, exercise)
                    samples.append({"count": count, "exercise": exercise, "link": link, "yaml": yaml})
            if not wanted:
                break
        return sorted(samples, key=lambda sample: -sample["count"])

    def _as_mistake(self, result: Result, exercise: ExerciseResult) -> str:
        source = "\n".join(
            text for file in result.files if file.name == exercise.file for _, text in file.cells
        )
        names = {
            name
            for suite in self._assignment.suites
            if suite.id == exercise.id
            for name in suite.setting.names
        }
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            body, lines = ast.parse(source).body, source.split("\n")
            if roots := [statement for statement in body if defines(statement) & names]:
                source = "\n".join(
                    lines[n - 1] for statement in needed(roots, body) for n in lines_of(statement)
                )
        hint = self._writer.say.overview["hint_todo"]
        code = textwrap.indent(source.strip("\n"), " " * 6)
        return f"  {exercise.id}-{exercise.behaviour[:6]}:\n    hint: {hint}\n    code: |\n{code}"


def _worth_a_look(exercise: ExerciseResult) -> list[str]:
    if exercise.override is not None:
        return ["override"]
    if exercise.status in ("error", "timeout"):
        return [exercise.status]
    if any(problem.kind in ("forbidden", "required") for problem in exercise.problems):
        return ["rule"]
    return ["wrong-name"] if "wrong-name" in exercise.mistakes else []
