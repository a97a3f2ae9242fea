"""The whole flow: load, build, run, judge, render."""

from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import BinaryIO, Self

from msgspec import structs

from grader import files
from grader.config import Language, load_config
from grader.judge.judge import Judge
from grader.judge.result import Result
from grader.report import Format, render
from grader.sandbox.linux.sandbox import Sandbox
from grader.submission.read import read_submission
from grader.suite.assignment import load_assignment

StrPath = str | PathLike[str]


class Grader:
    """One assignment, ready to grade any number of submissions, one at a time. Use it in a `with`.

    `exercises` is a folder of YAML files, and `only` picks ids from it. Without `exercises` the config
    decides, and without `config` the bundled one does. `sandbox=False` is for code that you trust.
    """

    def __init__(
        self,
        exercises: StrPath | None = None,
        *,
        only: Sequence[str] = (),
        config: StrPath | None = None,
        language: Language | None = None,
        sandbox: bool | Sandbox = True,
        progress: Callable[[str], object] = lambda message: None,
    ) -> None:
        self.sandbox = sandbox if isinstance(sandbox, Sandbox) else Sandbox(confined=sandbox)
        try:
            settings = load_config(None if config is None else Path(config))
            self.config = structs.replace(settings, language=language or settings.language)
            folder = Path(exercises or settings.exercises or files.BUNDLED / "exercises")
            self.assignment = load_assignment(folder, only, self.config, self.sandbox, progress)
        except BaseException:
            self.sandbox.close()
            raise

    def grade(self, path: StrPath | BinaryIO, *, reveal: bool = False, explore: bool = False) -> Result:
        """Whatever is wrong with the file is in the Result. Raises InputError if it cannot be read."""
        submission = read_submission(
            Path(path) if isinstance(path, str | PathLike) else path, self.config.limits
        )
        return Judge(self.assignment, self.config, self.sandbox, reveal, explore).judge(submission)

    def render(self, result: Result, format: Format = "text", *, colour: bool = False) -> str:
        return render(result, format, self.assignment, colour=colour)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.sandbox.close()


def grade(
    path: StrPath,
    exercises: StrPath | None = None,
    *,
    only: Sequence[str] = (),
    config: StrPath | None = None,
    language: Language | None = None,
    sandbox: bool = True,
    reveal: bool = False,
    explore: bool = False,
) -> Result:
    """Grades one submission. `Grader` explains the arguments, and is quicker for several."""
    with Grader(exercises, only=only, config=config, language=language, sandbox=sandbox) as grader:
        return grader.grade(path, reveal=reveal, explore=explore)
