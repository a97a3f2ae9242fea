"""What students get: the statement, starter files and `controleer.py`. Nothing hidden goes in."""

import re
from pathlib import Path

import msgspec

from grader.authoring.statement import file_of, statement_page
from grader.config import Language
from grader.exercise.model import in_language
from grader.output import OutputFolder
from grader.report.pages import Writer
from grader.suite.assignment import Assignment
from grader.suite.model import Suite

# The judge's own way of loading, calling and comparing, in the order of their imports.
_EMBEDDED = {
    "grader.sandbox.protocol": "authoring/plain_protocol.py",
    **{
        f"grader.{path.replace('/', '.')}": f"{path}.py"
        for path in (
            *(
                f"sandbox/inside/{name}"
                for name in ("wire", "values", "raised", "console", "calls", "parse", "load", "uses")
            ),
            *("outcome/values", "outcome/compare", "suite/calls", "authoring/self_check"),
        )
    },
}
_START = '''"""{usage}"""

import sys
import types

if sys.version_info < (3, 11):
    sys.exit({old_python!r})

JOB = {job!r}

MODULES = {{
{modules}}}

for name, source in MODULES.items():
    module = sys.modules[name] = types.ModuleType(name)
    module.__package__ = package = name.rpartition(".")[0]
    sys.modules.setdefault(package, types.ModuleType(package))
    exec(compile(source, name, "exec"), vars(module))

sys.exit(module.main(JOB, __file__))
'''


def write_handout(assignment: Assignment, language: Language, folder: Path) -> list[Path]:
    say = Writer(language, "text").say
    by_file: dict[str, list[Suite]] = {}
    for suite in assignment.suites:
        by_file.setdefault(file_of(suite, assignment), []).append(suite)
    contents = {
        say.handout_name: statement_page(assignment, language),
        **{name: _starter(suites, language, say.starter_todo) for name, suites in by_file.items()},
        "controleer.py": _self_check(assignment, language, say.self_check | say.labels),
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


def _self_check(assignment: Assignment, language: Language, words: dict[str, str]) -> str:
    exercises = [
        {
            "title": in_language(suite.title, language),
            "file": file_of(suite, assignment),
            **msgspec.structs.asdict(suite.setting),
            "forbid": suite.forbid,
            "require": suite.require,
            "several": suite.checker is not None,  # `check` itself may give the solution away
            "rules": suite.groups[0].rules,
            "examples": [
                [
                    (c.source, c.call[1], c.call[2], c.expected, c.any_value)
                    for c in map(suite.checks.__getitem__, steps)
                ]
                for steps in suite.examples
            ],
        }
        for suite in assignment.suites
    ]
    package = Path(__file__).parents[1]
    modules = "".join(
        f"    {name!r}: {(package / path).read_text('utf-8')!r},\n" for name, path in _EMBEDDED.items()
    )
    job = msgspec.json.encode({"words": words, "exercises": exercises}).decode()
    return _START.format(usage=words["usage"], old_python=words["old_python"], job=job, modules=modules)
