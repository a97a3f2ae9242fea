"""The Result: all that a report says, as data. `docs/result.md` describes its JSON form."""

from typing import Literal

from msgspec import Struct

from grader.config import Grading, Language
from grader.outcome.compare import Aspect
from grader.outcome.model import MarkKind, Refusal
from grader.outcome.plots import Part
from grader.outcome.rules import Output
from grader.sandbox.backend import Reason
from grader.submission.model import Defect

Status = Literal["passed", "failed", "missing", "error", "timeout"]
_Lack = Literal["error", "missing", "unfilled", "missing_file", "unloadable"]
_OfOwnTests = Literal["no_tests", "all_skipped", "module_unused", "unsteady_tests"]


class Place(Struct, frozen=True):
    """A line of the submission, with `text[start:end]` marked."""

    line: int
    text: str
    cell: int | None = None
    start: int = 0
    end: int = 0
    file: str | None = None  # if it is another than the one that was graded


class Error(Struct, frozen=True):
    name: str
    message: str
    places: list[Place]  # innermost last
    variables: dict[str, str]
    refused: Refusal = ""  # It arose because the sandbox refused this.


class Note(Struct, frozen=True):
    """Something that went wrong other than a wrong answer."""

    kind: Defect | Reason | _Lack | _OfOwnTests | Literal["forbidden", "required", "never_recurses"]
    subject: str = ""  # the name, file or hidden test that it is about
    place: Place | None = None
    error: Error | None = None


class Table(Struct, frozen=True):
    """A part of a DataFrame, Series or array. The first row and column are its labels, and gaps are `...`."""

    rows: list[list[str]]
    marked: list[tuple[int, int]]  # the row and column here of each cell that differs
    height: int  # of the whole
    width: int
    has_names: bool  # An array's labels are only positions.


class DrawnMark(Struct, frozen=True):
    kind: MarkKind
    points: list[tuple[float | str | None, ...]]  # evenly thinned out
    count: int


class Drawing(Struct, frozen=True):
    marks: list[DrawnMark]
    legend: list[str]
    x_label: str
    y_label: str
    title: str


class Figures(Struct, frozen=True):
    expected: Drawing
    actual: Drawing | None
    part: Part  # the one that differs
    count: int  # of the plots that are asked for


class Counterexample(Struct, frozen=True, kw_only=True):
    call: str
    expected: str
    actual: str | None  # None if the call did not finish
    aspect: Aspect = "value"  # what `expected` and `actual` are of
    expects_exception: bool = False
    one_of_several: bool = False  # other answers than `expected` count too
    error: Error | None = None
    printed: str = ""
    stdin: str = ""
    argv: tuple[str, ...] = ()
    files: dict[str, str] = {}
    written_file: str | None = None
    differing: tuple[Place, Place] | None = None  # the first line where two texts differ: expected, actual
    after: str | None = None  # the earlier call without which it goes right; "" if no one call was found
    refused: Refusal = ""  # what the sandbox refused during the call
    numbers_only: bool = False  # the words of `expected` are free
    output: Output = "exact"
    words: tuple[str, str] | None = (
        None  # under `words` and `contains`: the first one that lacks, and its stand-in
    )
    of_variables: bool = False
    data: dict[str, str] = {}  # the data files that were replaced, and by which
    random: tuple[str, ...] = ()
    cannot_draw: str = ""  # the first of those that was not among the solution's options
    waits: bool = False  # It should ask for more input, and is stopped there.
    session: list[tuple[bool, str]] = []  # the screen in pieces, each with whether it was typed
    tables: tuple[Table, Table] | None = None  # expected, actual
    figures: Figures | None = None


class Cause(Struct, frozen=True):
    """Why it goes wrong. Only the teacher's have a `hint`; the templates word the others by id."""

    id: str
    hint: str = ""
    details: dict[str, str] = {}


class Tip(Struct, frozen=True):
    """Advice that costs no points."""

    cause: Cause
    counterexample: Counterexample | None = None


class TestResult(Struct, frozen=True):
    name: str
    passed: bool
    points: float
    hint: str  # only for the test to look at first


class FailedTest(Struct, frozen=True):
    """One of a student's own tests that fails on the reference."""

    name: str
    error: Error
    is_a_check: bool  # An assertion failed, as opposed to an exception that the test did not expect.


class TriedMistake(Struct, frozen=True):
    """How a student's own tests did on one mistake."""

    number: int
    caught: bool
    reached: bool  # On some call of theirs, it behaves in another way than the reference.
    hint: str  # only if it was missed
    id: str = ""  # only with `reveal`, as is the test that caught it
    caught_by: str = ""


class OwnTests(Struct, frozen=True):
    module: str
    failed: list[FailedTest] = []
    mistakes: list[TriedMistake] = []  # They are tried only if the tests pass on the reference.


class ExerciseResult(Struct, frozen=True, kw_only=True):
    id: str
    title: str
    status: Status
    score: float = 0
    max_score: float
    checks: int = 0
    mistakes: list[str] = []
    counterexample: Counterexample | None = None
    causes: list[Cause] = []
    problems: list[Note] = []
    tests: list[TestResult] = []
    tips: list[Tip] = []
    revealed: list[Counterexample] = []
    explored: int = 0
    exploration: Counterexample | None = None
    behaviour: str = ""  # the same for submissions that fail in the same way
    override: str | None = None  # the teacher's reason for setting the score by hand
    file: str | None = None
    other_files: list[str] = []  # those that could have been meant as well
    student_tests: OwnTests | None = None
    header: str


class File(Struct, frozen=True):
    name: str
    cells: list[tuple[int | None, str]]  # a notebook's cell number, and the text
    notes: list[Note]


class Student(Struct, frozen=True):
    id: str
    name: str


class Result(Struct, frozen=True, kw_only=True):
    format: int = 1
    submission: str
    student: Student | None = None  # known in a batch and in the service
    assignment: str
    title: str
    score: float
    max_score: float
    grade: float
    passed: bool
    grading: Grading
    language: Language
    sandboxed: bool
    suite_fingerprint: str
    source_fingerprint: str
    exercises: list[ExerciseResult]
    files: list[File]
