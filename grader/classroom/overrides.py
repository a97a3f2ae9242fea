"""The teacher's own points, from `overrides.csv`."""

import unicodedata
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from grader.classroom.names import as_in_file_name
from grader.classroom.sheet import Sheet, read_number, without_guard
from grader.errors import AuthoringError, Problem
from grader.judge.judge import add_up
from grader.judge.result import Result, Student
from grader.judge.score import total
from grader.suite.assignment import Assignment

HEADER = ["student", "exercise", "points", "reason"]
_DUTCH = ["student", "opgave", "punten", "reden"]


class Override(NamedTuple):
    points: float
    reason: str


Overrides = dict[str, dict[str, Override]]  # by student id and exercise id


def read_overrides(
    path: Path, students: dict[Student, list[str]], assignment: Assignment
) -> tuple[Overrides, list[Problem]]:
    """`students` come with the paths of their files. Also gives the rows that are for none of them."""
    titles = list(zip(HEADER, _DUTCH, strict=True))
    sheet = Sheet(path, lambda header: all(set(pair) & set(header) for pair in titles[:3]), ", ".join(HEADER))
    columns = [sheet.column(*pair) for pair in titles]
    suites = {suite.id.casefold(): suite for suite in assignment.suites}
    exact_ids = {student.id for student in students}
    known: dict[str, set[str]] = {}
    for owner, paths in students.items():
        for label in (owner.id, owner.name, *paths):
            known.setdefault(_key(label), set()).add(owner.id)

    overrides: Overrides = {}
    problems, absent = [], []
    for row, line in zip(sheet.rows, sheet.line_numbers, strict=True):
        if not any(row):
            continue
        student, exercise, text, reason = ("" if column is None else row[column] for column in columns)
        student = student if student in exact_ids else without_guard(student)
        ids = {student} if student in exact_ids else known.get(_key(student), set())
        suite = suites.get(exercise.casefold())
        maximum = total(test.points for test in suite.tests) if suite else 0
        fault = None
        if not suite:
            fault = f"there is no exercise {exercise!r}; write one of: {', '.join(suites)}"
        elif (points := read_number(text)) is None or points > maximum:
            fault = f"{text!r} is no number of points from 0 to {maximum}; correct it"
        elif sheet.separator == "," and text.isdecimal() and reason.isdecimal():
            fault = f'a decimal comma splits the points in two; write "{text},{reason}" with the quotes'
        elif len(ids) > 1:
            fault = f"several students are called {student!r}; write an id: {', '.join(sorted(ids))}"
        elif not ids:
            absent.append(
                Problem(str(path), line, f"{student!r} is not in this download, so this row is not used")
            )
        elif suite.id in (own := overrides.setdefault(min(ids), {})):
            fault = f"an earlier row sets {suite.id} for {student!r} too; keep one"
        else:
            rest = row[len(sheet.header) :]  # a separator in the reason, typed without quotes
            own[suite.id] = Override(
                total([points]), f"{sheet.separator} ".join(filter(None, [reason, *rest]))
            )
        if fault:
            problems.append(Problem(str(path), line, fault))
    if problems:
        raise AuthoringError(problems)
    return overrides, absent


def apply(result: Result, overrides: dict[str, Override]) -> Result:
    exercises = [
        structs.replace(exercise, score=own.points, override=own.reason)
        if (own := overrides.get(exercise.id))
        else exercise
        for exercise in result.exercises
    ]
    return add_up(structs.replace(result, exercises=exercises)) if overrides else result


def applied_to(result: Result) -> dict[str, Override]:
    return {
        exercise.id: Override(exercise.score, exercise.override)
        for exercise in result.exercises
        if exercise.override is not None
    }


def _key(name: str) -> str:
    return " ".join(as_in_file_name(unicodedata.normalize("NFKC", name)).casefold().split())
