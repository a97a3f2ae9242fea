"""Writes exercise files whose cases are the calls that a pytest or unittest file makes."""

import ast
import re
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import yaml

from grader.authoring.new import NARROWINGS, Definition, Draft, build_problem, entry, write_exercises
from grader.authoring.record import read_python, record
from grader.authoring.recorder.model import Case, Run, Tolerance
from grader.errors import InputError
from grader.outcome.rules import DEFAULT_TOLERANCE
from grader.sandbox.linux.sandbox import Sandbox

Progress = Callable[[str], object]


class Test(NamedTuple):
    """One test function, with the cases of all its parameters."""

    id: str
    title: str
    cases: list[Case]
    imports: set[str]
    tolerance: Tolerance | None
    is_partial: bool
    notes: list[str]


def from_tests(solution: Path, test_file: Path, folder: Path, progress: Progress) -> list[Path]:
    source, tree = read_python(solution)
    defined = {s.name: s for s in tree.body if isinstance(s, Definition)}
    if not defined:
        raise InputError(f"{solution} defines no functions or classes")
    texts, carried = {}, []
    with Sandbox() as sandbox:
        runs = record(solution, test_file, sandbox)
        for run in runs:
            if run.reason:
                progress(f"Left out: {run.id}: {run.reason}")
        for name, tests in _by_exercise(_tests(runs), defined, progress).items():
            writer = _Writer(name, defined, tree.body, source, sandbox)
            if kept := writer.that_build(tests, progress):
                texts[name] = writer.complete(kept, progress)
                carried += kept
    for test in carried:
        for note in test.notes:
            progress(f"Changed: {test.id}: {note}")
    if not carried:
        raise InputError(f"no test of {test_file} could be carried over; try without --tests")
    used = {name for test in carried for name in _names(test, defined)}
    if unused := [name for name in defined if name not in used and name != "main" and name[0] != "_"]:
        progress(f"No exercise for {', '.join(unused)}, which no carried test calls.")
    paths = write_exercises(folder, texts)
    progress(f"Carried over {len(carried)} of {len({_function(run) for run in runs})} tests.")
    return paths


def _function(run: Run) -> str:
    return run.id.partition("[")[0]


def _tests(runs: list[Run]) -> list[Test]:
    by_function: dict[str, list[Run]] = {}
    for run in runs:
        if not run.reason:
            by_function.setdefault(_function(run), []).append(run)
    return [_test(id, own) for id, own in by_function.items()]


def _test(id: str, runs: list[Run]) -> Test:
    notes = [note for run in runs for note in run.notes]
    if any(len(set(run.cases)) < len(run.cases) for run in runs):
        notes.append("a call that it repeats is made only once")
    tolerances = [tolerance for run in runs for tolerance in run.tolerances]
    widest = None
    if any(map(any, tolerances)):
        widest = Tolerance(max(t.absolute for t in tolerances), max(t.relative for t in tolerances))
        for own in tolerances:
            if any(wide > 2 * part + DEFAULT_TOLERANCE for wide, part in zip(widest, own, strict=True)):
                notes.append("a test has one tolerance, so all its numbers get the widest")
    return Test(
        id=id,
        title=runs[0].title,
        cases=list(dict.fromkeys(case for run in runs for case in run.cases)),
        imports={line for run in runs for line in run.imports},
        tolerance=widest,
        is_partial=any(run.is_partial for run in runs),
        notes=list(dict.fromkeys(notes)),
    )


def _names(test: Test, defined: dict[str, Definition]) -> Counter[str]:
    """How often its cases use each function or class of the solution."""
    nodes = [node for case in test.cases for node in ast.walk(ast.parse(case.call))]
    return Counter(node.id for node in nodes if isinstance(node, ast.Name) and node.id in defined)


def _by_exercise(
    tests: list[Test], defined: dict[str, Definition], progress: Progress
) -> dict[str, list[Test]]:
    """A test goes to the function or class that it is named after, or else to the one that it uses most."""
    exercises: dict[str, list[Test]] = {}
    for test in tests:
        counts = _names(test, defined)
        ranks = {
            name: (not _is_exception(defined[name]), name.lower() in test.id.lower(), count)
            for name, count in counts.items()
        }
        if ranks:
            exercises.setdefault(max(ranks, key=ranks.__getitem__), []).append(test)
        else:
            progress(f"Left out: {test.id}: it calls no function or class that the solution itself defines")
    return exercises


def _is_exception(definition: Definition) -> bool:
    bases = definition.bases if isinstance(definition, ast.ClassDef) else []
    return any(ast.unparse(base).endswith(("Error", "Exception")) for base in bases)


class _Writer:
    """Writes one exercise, and tries each draft as `grader build` would."""

    def __init__(
        self, name: str, defined: dict[str, Definition], body: list[ast.stmt], source: str, sandbox: Sandbox
    ) -> None:
        self._name = name
        self._defined = defined
        self._body = body
        self._source = source
        self._sandbox = sandbox
        self._with_examples = True

    def that_build(self, tests: list[Test], progress: Progress) -> list[Test]:
        if not (problem := self._problem(tests)):
            return tests
        self._with_examples = False
        if not self._problem(tests):
            progress(f"Left out: the doctests of {self._name}: {problem}")
            return tests
        self._with_examples = True
        kept: list[Test] = []
        for test in tests:
            if problem := self._problem([*kept, test]):
                progress(f"Left out: {test.id}: its calls go otherwise outside pytest: {problem}")
            else:
                kept.append(test)
        return kept

    def complete(self, tests: list[Test], progress: Progress) -> str:
        """With drawn inputs, unless the tests allow other results than the solution's."""
        draft, text = self._draft(tests), self._text(tests)
        cases = [case for test in tests for case in test.cases]
        only_prints = draft.prints() and not any(case.returns for case in cases)
        if only_prints or any(case.prints is not None for case in cases):
            progress(
                f"Changed: {self._name}: printed text now counts in all its tests, but for trailing space"
            )
        is_function = isinstance(self._defined[self._name], ast.FunctionDef)
        if is_function and not any(test.is_partial or test.tolerance for test in tests):
            for drawn in dict.fromkeys("\n".join(draft.drawn_test(each)) + "\n" for each in NARROWINGS):
                if draft.has_inputs_to_draw() and not build_problem(text + drawn, self._sandbox):
                    progress(f"Added: {self._name}: a last test with drawn inputs; remove it if unwanted")
                    return text + drawn
        return text

    def _problem(self, tests: list[Test]) -> str:
        return build_problem(self._text(tests), self._sandbox, seconds=None).partition("; correct")[0]

    def _draft(self, tests: list[Test]) -> Draft:
        used = {name for test in tests for name in _names(test, self._defined)} - {self._name}
        others = [definition for name, definition in self._defined.items() if name in used]
        return Draft(self._defined[self._name], self._body, self._source, others, self._with_examples)

    def _text(self, tests: list[Test]) -> str:
        imports = sorted({line for test in tests for line in test.imports})
        packages = {re.split(r"[ .]", line)[1] for line in imports} - sys.stdlib_module_names
        lines = self._draft(tests).heading("\n".join(imports), packages)
        lines.append("tests:")
        for test in tests:
            lines.append("  - " + _text_entry("name", test.title, 4).lstrip())
            if test.tolerance:
                lines.append(f"    tolerance: {_number(test.tolerance.absolute)}")
                if test.tolerance.relative:
                    lines.append(f"    relative_tolerance: {_number(test.tolerance.relative)}")
            lines.append("    cases:")
            for case in test.cases:
                lines += _case_lines(case)
        return "\n".join(lines) + "\n"


def _case_lines(case: Case) -> list[str]:
    lines = ["      - " + entry("call", case.call, 8).lstrip()]
    if case.stdin is not None:
        lines.append(_text_entry("stdin", case.stdin, 8))
    if case.returns is not None:
        lines.append(entry("returns", case.returns, 8))
    if case.raises is not None:
        lines.append(entry("raises", case.raises, 8))
    if case.prints is not None:
        lines.append(_text_entry("prints", case.prints, 8))
    return lines


def _text_entry(key: str, text: str, indent: int) -> str:
    """For text in which every space counts."""
    style = '"' if "\n" in text else None
    scalar = yaml.safe_dump(text, default_style=style, allow_unicode=True, width=sys.maxsize)
    return f"{' ' * indent}{key}: {scalar.splitlines()[0]}"


def _number(number: float) -> str:
    return yaml.safe_dump(number).splitlines()[0]
