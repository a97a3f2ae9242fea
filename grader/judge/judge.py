"""One submission on a whole assignment."""

import os
from collections.abc import Sequence

from msgspec import structs

from grader.config import Config
from grader.exercise.model import in_language
from grader.judge import evidence, score
from grader.judge.result import ExerciseResult, File, Note, Result
from grader.judge.verdict import Verdict, unearned
from grader.sandbox.program import Program
from grader.sandbox.protocol import Loaded, Spot
from grader.sandbox.servers import Sandbox
from grader.submission import Source, Submission
from grader.suite.assignment import Assignment
from grader.suite.model import Suite
from grader.suite.oracle import Oracle

_MAX_NOTES = 10
_EXPLORED_INPUTS = 100


def judge(
    submission: Submission,
    assignment: Assignment,
    config: Config,
    sandbox: Sandbox,
    *,
    reveal: bool = False,
    explore: bool = False,
) -> Result:
    programs: dict[Source, Program] = {}
    loads: dict[Source, list[Loaded]] = {}
    exercises = []
    for suite in assignment.suites:
        source = next(iter(candidates(submission, suite, assignment)), None)
        if source is None:
            exercises.append(
                unearned(suite, config.language, "missing", Note("missing_file", suite.file or ""))
            )
            continue
        program = programs.setdefault(
            source, Program(sandbox, config.limits, source.cells, submission.helpers(source))
        )
        if source.defect:
            status = "missing" if source.defect == "empty" else "error"
            result = unearned(suite, config.language, status, Note(source.defect, source.name))  # type: ignore[arg-type]
        else:
            verdict = Verdict(
                suite, source, program, Oracle(suite, sandbox, config.limits), config.language, reveal
            )
            result = verdict.reach(assignment.names)
            if verdict.loaded and suite.setting.names:
                loads.setdefault(source, []).append(verdict.loaded)
            if explore and result.status == "passed":
                result = _explored(result, verdict, program, suite, assignment, config, sandbox)
        exercises.append(structs.replace(result, file=source.name))
    files = [_file(source, program, loads.get(source, []), exercises) for source, program in programs.items()]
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
            sandboxed=sandbox.confined,
            suite_fingerprint=assignment.fingerprint,
            source_fingerprint=submission.fingerprint,
            exercises=exercises,
            files=files,
        )
    )


def add_up(result: Result) -> Result:
    """With the score and grade that its exercises give."""
    points = score.total(exercise.score for exercise in result.exercises)
    grade, passed = score.grade(points, result.max_score, result.grading)
    return structs.replace(result, score=points, grade=grade, passed=passed)


def candidates(submission: Submission, suite: Suite, assignment: Assignment) -> list[Source]:
    return submission.candidates(suite.file, suite.setting.names, assignment.file_names)


def _file(source: Source, program: Program, loads: list[Loaded], exercises: Sequence[ExerciseResult]) -> File:
    """Notes only what went wrong under every exercise's prelude and packages, and is not said elsewhere."""
    common = [e for e in loads[0].errors if all(e in load.errors for load in loads)] if loads else []
    # After one slip, an unknown name is nearly always its consequence.
    errors = [evidence.error(source, e) for n, e in enumerate(common) if not n or e.name != "NameError"]
    told = [problem.error for exercise in exercises for problem in exercise.problems]
    notes = [Note(cut.reason, place=evidence.place(source, Spot(cut.step))) for cut in program.cuts]
    notes += [Note("error", error=error) for error in errors if error not in told]
    numbers = source.cell_numbers or (None,) * len(source.cells)
    return File(
        source.name,
        [(n, text) for n, (_, text) in zip(numbers, source.cells, strict=True)],
        notes[:_MAX_NOTES],
    )


def _explored(
    result: ExerciseResult,
    verdict: Verdict,
    program: Program,
    suite: Suite,
    assignment: Assignment,
    config: Config,
    sandbox: Sandbox,
) -> ExerciseResult:
    from grader.exercise.load import load_exercise
    from grader.suite.search import Search

    exercise = load_exercise(assignment.files[assignment.suites.index(suite)])
    search = Search(exercise, suite, sandbox, config.limits, _EXPLORED_INPUTS, os.urandom(8).hex())
    example = None
    if found := search.find(program):
        witness = verdict.witness
        example = witness.replay([found.check], found.rules, suite.groups[0].seconds) or witness.unfinished(
            *found
        )
    return structs.replace(result, explored=search.size, exploration=example)
