"""What `grader check` asks of an exercise with `student_tests`."""

from typing import NamedTuple

from msgspec import structs

from grader.api import Grader
from grader.errors import Problem
from grader.exercise.model import Exercise
from grader.judge.judge import Judge
from grader.judge.result import ExerciseResult
from grader.submission.model import Submission
from grader.suite.model import Suite


class Findings(NamedTuple):
    summary: str
    faults: list[Problem]
    warnings: list[Problem]


def review_student_tests(grader: Grader, exercise: Exercise, suite: Suite) -> Findings:
    """Building the suite has already shown that the reference and each mistake load."""
    assignment = structs.replace(grader.assignment, suites=[suite])
    judge = Judge(assignment, grader.config, grader.sandbox, reveal=True)
    faults, warnings = [], []
    for code in exercise.accepted:
        result = judge.judge(Submission.of_text(code.text)).exercises[0]
        if result.status != "passed":
            why, line = _why(result)
            faults.append(code.problem(f"these accepted tests do not earn full marks: {why}", line))
    if not exercise.accepted:
        message = "nothing shows that every mistake can be caught; add a test file to `accepted`"
        warnings.append((exercise.student_tests or exercise.reference).problem(message))
    return Findings(f"{len(exercise.accepted)} accepted, {len(exercise.mistakes)} mistakes", faults, warnings)


def _why(result: ExerciseResult) -> tuple[str, int]:
    """With the line of the test file that it is about."""
    for note in result.problems:
        places = note.error.places if note.error else [note.place] if note.place else []
        what = f"{note.error.name}: {note.error.message}" if note.error else note.kind.replace("_", " ")
        return f"{what}; correct them", places[-1].line if places else 1
    own = result.student_tests
    for test in own.failed if own else ():
        line = test.error.places[-1].line if test.error.places else 1
        return f"`{test.name}` fails on the reference; correct one of the two", line
    missed = ", ".join(f"`{each.id}`" for each in (own.mistakes if own else ()) if not each.caught)
    return f"they miss {missed}; add a test, or remove the mistake", 1
