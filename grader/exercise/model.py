"""The exercise language. These types drive the loader and the JSON Schema alike."""

from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct

from grader.config import Language, Seconds
from grader.exercise.signature import definitions
from grader.outcome.rules import FigurePart, Output
from grader.snippet import Code, Expression, Snippet, Typed, Verbatim

Text = str | dict[Language, str]
Tolerance = Annotated[float, Meta(ge=0, le=1e100)]
MAX_INPUTS = 10_000
CHECK_NAMES = (
    "result",
    "expected",
    "printed",
    "stdin",
    "figures",
)  # what `check` can ask for, besides the arguments


def _doc(description: str) -> Meta:
    return Meta(description=description)


class Case(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """One input. An outcome that is left out comes from the reference."""

    call: Annotated[Code | None, _doc("A Python call, or a short script. A program has none.")] = None
    stdin: Annotated[Typed | None, _doc("What the user types.")] = None
    argv: Annotated[tuple[Snippet, ...], _doc("Command-line arguments.")] = ()
    files: Annotated[dict[str, Typed], _doc("Files that exist beforehand: name and text.")] = {}
    data: Annotated[dict[str, Snippet], _doc("Data files to replace: name, and the file to put there.")] = {}
    random: Annotated[tuple[Snippet, ...], _doc("What `randint`, `randrange` or `choice` give next.")] = ()
    matches: Annotated[Snippet | None, _doc("A pattern to find on the screen, instead of comparing.")] = None
    exits: Annotated[int, Meta(ge=0, le=255, description="The exact exit status.")] | None = None
    waits: Annotated[bool, _doc("The code must ask for more input, and is stopped there.")] = False
    returns: Annotated[Verbatim | None, _doc("The result, as Python.")] = None
    raises: Annotated[Snippet | None, _doc("The name of the exception.")] = None
    prints: Annotated[Snippet | None, _doc("The printed text, without prompts.")] = None
    writes: Annotated[dict[str, Snippet], _doc("Files that exist afterwards: name and text.")] = {}

    def __post_init__(self) -> None:
        if self.returns and self.raises:
            raise ValueError("a case cannot have both `returns` and `raises`; remove one")
        if self.matches and self.prints:
            raise ValueError("a case cannot have both `matches` and `prints`; remove one")


class Test(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Inputs that earn their points together. Without `cases` or `given`, the type hints supply them."""

    name: Annotated[Text | None, _doc("Shown to students.")] = None
    points: Annotated[float, Meta(ge=0, le=1e6, description="With 0, a failure is only a tip.")] = 1
    hint: Annotated[Text | None, _doc("Shown when this test fails and no known mistake explains it.")] = None
    cases: Annotated[tuple[Case, ...], _doc("Hidden inputs.")] = ()
    given: Annotated[dict[str, Expression], _doc("A hypothesis strategy for each name.")] = {}
    where: Annotated[Expression | None, _doc("A condition on the drawn names.")] = None
    call: Annotated[Code | None, _doc("What to do with the drawn names, if not a plain call.")] = None
    inputs: Annotated[int, Meta(ge=1, le=MAX_INPUTS, description="How many to draw.")] | None = None
    tolerance: Annotated[Tolerance | None, _doc("As for the exercise, for this test alone.")] = None
    relative_tolerance: Annotated[Tolerance | None, _doc("As for the exercise, for this test alone.")] = None
    time_limit: Annotated[Seconds | None, _doc("Seconds for this test; too slow costs it alone.")] = None

    @property
    def is_drawn(self) -> bool:
        return bool(self.given or self.where or self.call or self.inputs or not self.cases)


class Mistake(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A wrong solution. A submission that behaves like it gets the hint."""

    hint: Text
    code: Code

    def __post_init__(self) -> None:
        if not all(in_language(self.hint, language) for language in get_args(Language)):
            raise ValueError("`hint` is empty; write what the student should look at")


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What the exercises of an assignment can share."""

    file: Annotated[str | None, _doc("The student's file, where a submission has several.")] = None
    prelude: Annotated[Code | None, _doc("Runs before the reference and before the student's file.")] = None
    packages: Annotated[tuple[Snippet, ...] | None, _doc("Importable besides the standard library.")] = None
    data: Annotated[tuple[Snippet, ...] | None, _doc("Files beside this one, for the student's folder.")] = (
        None
    )
    forbid: Annotated[tuple[Snippet, ...] | None, _doc("Builtins, methods, modules or constructs.")] = None
    require: Annotated[tuple[Snippet, ...] | None, _doc("Builtins, methods, modules or constructs.")] = None
    tolerance: Annotated[Tolerance | None, _doc("The absolute difference allowed between numbers.")] = None
    relative_tolerance: Annotated[Tolerance | None, _doc("The relative difference allowed.")] = None
    time_limit: Annotated[Seconds | None, _doc("CPU seconds for all inputs together.")] = None
    list_for_tuple: Annotated[Literal["wrong", "tip"] | None, _doc("A list where a tuple is due.")] = None
    result_order: Annotated[Literal["fixed", "any"] | None, _doc("Of the result's items or lines.")] = None
    arguments: Annotated[Literal["free", "unchanged", "changed"] | None, _doc("After a call.")] = None
    output: Annotated[Output | None, _doc("How printed and written text compares.")] = None
    prints: Annotated[Literal["any"] | None, _doc("If what is printed does not matter.")] = None
    exits: Annotated[Literal["any"] | None, _doc("If the exit status does not matter.")] = None
    figure: Annotated[tuple[FigurePart, ...] | None, _doc("The parts of a plot that must match.")] = None


class Exercise(Settings, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """One exercise. The name of its file is its id."""

    title: Text | None = None
    signature: Annotated[Snippet | None, _doc("Functions, classes or variables. A program has none.")] = None
    description: Annotated[Text | None, _doc("The statement, in Markdown.")] = None
    reference: Annotated[Code, _doc("The model solution.")]
    check: Annotated[Code | None, _doc("`def check(result, ...)`, where several results are right.")] = None
    examples: Annotated[tuple[Case, ...], _doc("Shown to students, and checked.")] = ()
    tests: tuple[Test, ...] = ()
    student_tests: Annotated[Snippet | None, _doc("The module for which students hand in tests.")] = None
    mistakes: Annotated[dict[str, Mistake], _doc("Known mistakes by id.")] = {}
    accepted: Annotated[tuple[Code, ...], _doc("Other right solutions, which must all pass.")] = ()

    def __post_init__(self) -> None:
        if not (self.tests or self.student_tests):
            raise ValueError("`tests` is missing or empty; add a test")

    @property
    def kind(self) -> Literal["functions", "variables", "program"]:
        if not self.signature:
            return "program"
        return "variables" if all(each.is_variable for each in definitions(self.signature)) else "functions"

    def anchor(self, test: Test) -> Snippet:
        """Where to report what is wrong with a test's drawn inputs."""
        return test.call or next(iter(test.given.values()), None) or self.signature or self.reference

    @property
    def cases(self) -> list[Case]:
        return [*self.examples, *(case for test in self.tests for case in test.cases)]


class AssignmentFile(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The optional `assignment.yaml` of a folder of exercises."""

    name: Annotated[str | None, _doc("The assignment's id; the folder's name by default.")] = None
    title: Text | None = None
    order: Annotated[tuple[Snippet, ...], _doc("Exercise ids. Others follow by name.")] = ()
    shared: Annotated[Settings, _doc("For each exercise that does not set them itself.")] = Settings()


def in_language(text: Text | None, language: Language) -> str:
    if isinstance(text, dict):
        text = text.get(language) or next(iter(text.values()), "")
    return (text or "").strip()
