"""What students get: the statement, starter files and `controleer.py`. Nothing hidden goes in."""

import re
from pathlib import Path

import msgspec

from grader.authoring.self_check.main import Exercise, Handout, Step
from grader.authoring.statement import file_of, statement_page
from grader.config import Config, Language
from grader.exercise.model import in_language
from grader.output import OutputFolder
from grader.report.pages import Writer
from grader.sandbox.backend import RunLimits
from grader.suite.assignment import Assignment
from grader.suite.model import Suite

# The judge's own way of loading, calling and comparing.
_EMBEDDED = (
    *("errors.py", "outcome/*.py", "runner/*.py", "sandbox/*.py"),
    *("submission/choice.py", "submission/model.py", "submission/notebook.py", "authoring/self_check/*.py"),
)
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
    contents = {
        say.handout_name: statement_page(assignment, language),
        **{name: _starter(suites, language, say.starter_todo) for name, suites in by_file.items()},
        "controleer.py": _self_check(assignment, config, say.self_check | say.labels),
    }
    output = OutputFolder(folder)
    output.claim(*contents)
    return [output.write(name, content) for name, content in contents.items()]


def _starter(suites: list[Suite], language: Language, todo: str) -> str:
    blocks = list(dict.fromkeys(suite.setting.prelude for suite in suites if suite.setting.prelude))
    for suite in suites:
        title = " ".join(in_language(suite.title, language).split())
        stubs = [f"{header}\n    pass  # {todo}" for header in re.split(r"\n(?=\w)", suite.header) if header]
        blocks.append(f"# {title}\n" + ("\n\n\n".join(stubs) or f"# {todo}"))
    if any(re.search(r"->|\w: ", suite.header) for suite in suites):  # a hint may name what is not imported
        blocks.insert(0, "from __future__ import annotations")
    return "\n\n\n".join(blocks) + "\n"


def _self_check(assignment: Assignment, config: Config, words: dict[str, str]) -> str:
    exercises = [
        Exercise(
            title=in_language(suite.title, config.language),
            file=file_of(suite, assignment),
            wanted=suite.wanted,
            setting=suite.setting,
            forbid=suite.forbid,
            require=tuple(suite.require),
            has_several_answers=suite.checker is not None,
            seconds=suite.main_group.seconds,
            examples=[
                [
                    Step(suite.calls[index], suite.expected[index], suite.checks[index].under(suite.rules))
                    for index in steps
                ]
                for steps in suite.examples
            ],
        )
        for suite in assignment.suites
    ]
    handout = msgspec.json.encode(Handout(words, RunLimits.of(config.limits), exercises)).decode()
    package = Path(__file__).parents[1]
    modules = ""
    for path in sorted(path for pattern in _EMBEDDED for path in package.glob(pattern)):
        name = ".".join(("grader", *path.relative_to(package).with_suffix("").parts))
        modules += f"    {name!r}: {path.read_text('utf-8')!r},\n" if path.stem != "__init__" else ""
    return _START.format(
        usage=words["usage"], old_python=words["old_python"], handout=handout, modules=modules
    )
