"""What students get: the statement, starter files and `controleer.py`. Nothing hidden goes in."""

from pathlib import Path

import msgspec

from grader.authoring.self_check.main import Exercise, Handout, Step
from grader.authoring.starter import starter
from grader.authoring.statement import file_of, statement_page
from grader.config import Config
from grader.exercise.model import in_language
from grader.outcome import screen
from grader.outcome.words import keys, words_in
from grader.output import OutputFolder
from grader.report.pages import Writer
from grader.sandbox.backend import RunLimits
from grader.suite.assignment import Assignment
from grader.suite.model import Suite

# The judge's own way of loading, calling and comparing.
_EMBEDDED = (
    *("errors.py", "outcome/*.py", "runner/*.py", "runner/student_tests/link.py", "sandbox/*.py"),
    *("submission/choice.py", "submission/model.py", "submission/notebook.py", "submission/own_tests.py"),
    "authoring/self_check/*.py",
)
_SECONDS_TO_START = 120  # The first time, matplotlib looks through all the computer's fonts.
_START = '''"""{usage}"""

import sys

if sys.version_info < (3, 11):
    sys.exit({old_python!r})
if not sys.flags.safe_path:
    del sys.path[0]  # A file of yours called random.py must not hide Python's own.

from importlib.machinery import ModuleSpec

HANDOUT = {handout!r}

MODULES = {{
{modules}}}


class Embedded:
    def find_spec(self, name, path, target=None):
        return ModuleSpec(name, self, is_package=True) if name.partition(".")[0] == "grader" else None

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        exec(compile(MODULES.get(module.__name__, ""), module.__name__, "exec"), vars(module))


sys.meta_path.insert(0, Embedded())
from grader.authoring.self_check.main import main

sys.exit(main(HANDOUT, __file__))
'''


def write_handout(assignment: Assignment, config: Config, folder: Path) -> list[Path]:
    language = config.language
    say = Writer(language, "text").say
    by_file: dict[str, list[Suite]] = {}
    for suite in assignment.suites:
        by_file.setdefault(file_of(suite, assignment), []).append(suite)
    contents: dict[str, str | bytes] = {
        **_data(assignment),
        say.handout_name: statement_page(assignment, language),
        **{name: starter(name, suites, language, say.starter_todo) for name, suites in by_file.items()},
        "controleer.py": _self_check(
            assignment,
            config,
            say.self_check | say.labels | {f"figure_{part}": text for part, text in say.figure_parts.items()},
        ),
    }
    output = OutputFolder(folder)
    output.claim(*contents)
    return [output.write(name, content) for name, content in contents.items()]


def _data(assignment: Assignment) -> dict[str, bytes]:
    """The exercises' own files, and those of their examples."""
    found = {}
    for suite in assignment.suites:
        of_examples = [file for steps in suite.examples for file in suite.calls[steps[-1]].data]
        for file in (*suite.setting.data, *of_examples):
            found[file.source] = Path(suite.setting.data_folder, file.source).read_bytes()
    return found


def _step(suite: Suite, index: int) -> Step:
    rules = suite.checks[index].under(suite.group_of[index].rules)
    # The answers to other inputs are hidden, but those to the examples are not.
    shown = {keys(words_in(screen.required(suite.expected[steps[-1]]))) for steps in suite.examples}
    answers = tuple(answer for answer in rules.answers if answer in shown)
    return Step(suite.calls[index], suite.expected[index], rules._replace(answers=answers, replies=()))


def _self_check(assignment: Assignment, config: Config, words: dict[str, str]) -> str:
    exercises = [
        Exercise(
            title=in_language(suite.title, config.language),
            file=file_of(suite, assignment),
            wanted=suite.wanted,
            setting=suite.setting._replace(data_folder=""),
            forbid=suite.forbid,
            require=tuple(suite.require),
            has_several_answers=suite.checker is not None,
            seconds=suite.main_group.seconds,
            examples=[[_step(suite, index) for index in steps] for steps in suite.examples],
            tested_module=suite.student_tests.module if suite.student_tests else "",
        )
        for suite in assignment.suites
    ]
    limits = RunLimits.most(suite.limits for suite in assignment.suites)
    limits = limits._replace(author_seconds=_SECONDS_TO_START)
    handout = msgspec.json.encode(Handout(words, limits, exercises)).decode()
    package = Path(__file__).parents[1]
    modules = ""
    for path in sorted(path for pattern in _EMBEDDED for path in package.glob(pattern)):
        name = ".".join(("grader", *path.relative_to(package).with_suffix("").parts))
        modules += f"    {name!r}: {path.read_text('utf-8')!r},\n" if path.stem != "__init__" else ""
    return _START.format(
        usage=words["usage"], old_python=words["old_python"], handout=handout, modules=modules
    )
