"""Runs the shown examples on a student's own computer, and gives no grade."""

import json
import os
import sys
import tempfile
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from grader.authoring.self_check.local import HOST_FLAG, LocalBackend, host_the_runner
from grader.authoring.self_check.own_tests import run_own_tests
from grader.authoring.self_check.plain import from_plain
from grader.authoring.self_check.work import read_work
from grader.outcome import plots, screen
from grader.outcome.compare import Aspect, difference
from grader.outcome.model import Call, Outcome, Raised, Span
from grader.outcome.rules import Rules
from grader.outcome.values import show
from grader.sandbox.backend import RunLimits
from grader.sandbox.job import Job, Setting, Stopped, Unloadable
from grader.sandbox.solution import Solution
from grader.submission.choice import Wanted, candidates, without
from grader.submission.own_tests import files_with_tests


class Step(NamedTuple):
    call: Call
    expected: Outcome
    rules: Rules


class Exercise(NamedTuple):
    title: str
    file: str
    wanted: Wanted
    setting: Setting
    forbid: tuple[str, ...]
    require: tuple[str, ...]
    has_several_answers: bool  # `check` itself stays out, since it may give the solution away.
    seconds: float
    examples: list[list[Step]]
    tested_module: str  # if the student writes the tests


class Handout(NamedTuple):
    words: dict[str, str]
    limits: RunLimits
    exercises: list[Exercise]


def main(handout_json: str, script: str) -> int:
    if sys.argv[1:2] == [HOST_FLAG]:
        host_the_runner(sys.argv[2], sys.argv[3:])
    sys.stdout.reconfigure(errors="replace", line_buffering=True)  # type: ignore[union-attr]
    handout: Handout = from_plain(json.loads(handout_json), Handout)
    chosen = Path(sys.argv[1]).resolve() if sys.argv[1:] else None
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
        checker = _SelfCheck(handout, Path(script).resolve(), chosen, os.path.realpath(root))
        verdicts = [checker.check(exercise) for exercise in handout.exercises]
    if not all(exercise.tested_module for exercise in handout.exercises):  # Those have no examples.
        is_tried = any(exercise.examples or exercise.tested_module for exercise in handout.exercises)
        print(handout.words[("all_right" if is_tried else "nothing_tried") if all(verdicts) else "not_yet"])
    return 0 if all(verdicts) else 1


class _SelfCheck:
    def __init__(self, handout: Handout, script: Path, chosen: Path | None, root: str) -> None:
        self._handout = handout
        self._words = handout.words
        self._chosen = chosen
        self._folder = script.parent
        data = [file.name for exercise in handout.exercises for file in exercise.setting.data]
        self._work = without(read_work((chosen or script).parent, script, chosen), data)
        self._backend = LocalBackend(str(script), root)
        self._solutions: dict[str, Solution] = {}
        self._noted: set[str] = set()

    def check(self, exercise: Exercise) -> bool:
        print(exercise.title)
        if exercise.tested_module:
            return self._check_own_tests(exercise)
        exercise = exercise._replace(setting=exercise.setting._replace(data_folder=str(self._folder)))
        solution = self._solution(exercise)
        if isinstance(solution, str):
            _say(f"x  {solution}", 2)
            print()
            return False
        with closing(solution):
            try:
                problems = self._problems(exercise, solution)
                for problem in problems:
                    _say(f"x  {problem}", 2)
                verdicts = [
                    not problems and self._example(exercise, steps, solution) for steps in exercise.examples
                ]
                if not (problems or exercise.examples):
                    _say(f"-  {self._words['no_examples']}", 2)
            except Unloadable:
                _say(f"x  {self._words['unloadable']}", 2)
                problems, verdicts = [], [False]
        print()
        return all(verdicts) and not problems

    def _check_own_tests(self, exercise: Exercise) -> bool:
        module, everything = exercise.tested_module, [each.wanted for each in self._handout.exercises]
        sources = files_with_tests(self._work, module, exercise.wanted, everything)
        passed, text = False, self._words["no_file"].format(exercise.file)
        if sources:
            chosen = [source for source in sources if self._chosen and source.name == self._chosen.name]
            path = (self._chosen.parent if self._chosen else self._folder) / (chosen or sources)[0].path
            passed, text = run_own_tests(path, module, exercise.seconds, self._words)
        _say(f"{'ok' if passed else 'x':2} {text}", 2)
        print()
        return passed

    def _solution(self, exercise: Exercise) -> Solution | str:
        """Or why there is none."""
        if self._chosen:
            sources = [source for source in self._work.sources if source.name == self._chosen.name]
        else:
            sources = candidates(
                self._work, exercise.wanted, [each.wanted for each in self._handout.exercises]
            )
        if not sources:
            return self._words["no_file"].format(self._chosen.name if self._chosen else exercise.file)
        if (main := sources[0]).defect:
            return self._words["unreadable"].format(main.name)
        for package in exercise.setting.packages:
            if not find_spec(package):
                return self._words["no_package"].format(package)
        for file in (
            *exercise.setting.data,
            *(file for steps in exercise.examples for file in steps[-1].call.data),
        ):
            if not (self._folder / file.source).is_file():
                return self._words["no_file"].format(file.source)
        if main.name != exercise.file and not self._chosen:
            _say(f"({main.name})", 2)
        return self._solutions.setdefault(
            main.name, Solution(self._backend, self._handout.limits, self._work, main)
        )

    def _problems(self, exercise: Exercise, solution: Solution) -> list[str]:
        words, setting = self._words, exercise.setting
        first_call = [steps[0].call for steps in exercise.examples[:1] if setting.uses_files]
        try:
            loaded = solution.run(setting, Job(first_call, exercise.seconds)).loaded
        except Stopped as stop:
            loaded = stop.loaded
        for skipped in solution.skipped(setting):
            self._note(solution, skipped.statement, words["too_slow"])
        for error in (*loaded.errors, *loaded.broken.values()):
            self._note(solution, error.spans[-1] if error.spans else Span("", 0), self._error(error))
        if variables := [name for name in setting.variables if name in loaded.missing]:
            return [words["no_value"].format(name) for name in variables]
        if loaded.lacks_all(setting.names):
            return [words["missing"].format(name) for name in setting.names] or [words["unloadable"]]
        if not (exercise.forbid or exercise.require):
            return []
        inspected = solution.inspect(setting, loaded)
        return [
            *(words["forbidden"].format(word) for word in exercise.forbid if word in inspected.uses),
            *(words["required"].format(word) for word in exercise.require if not inspected.may_use(word)),
        ]

    def _example(self, exercise: Exercise, steps: list[Step], solution: Solution) -> bool:
        words = self._words
        for call, expected, rules in steps:
            label = call.code or repr(call.stdin or " ".join(call.argv))
            try:
                done = solution.run(exercise.setting, job := Job([call], exercise.seconds))
                (actual,) = done.outcomes.each()
                if done.loaded.forgave and difference(expected, actual, rules):
                    strictly = solution.run(exercise.setting, job._replace(strict=True)).outcomes.each()
                    actual = next(
                        (each for each in strictly if not difference(expected, each, rules)), actual
                    )
            except Stopped as stop:
                _say(f"x  {label}", 2)
                _say(words["too_slow" if stop.reason in ("timeout", "input") else "died"], 5)
                return False
            if aspect := difference(expected, actual, rules):
                break
        unsure = exercise.has_several_answers and aspect in ("value", "printed", "figure")
        _say(f"{'?' if unsure else 'x' if aspect else 'ok':2} {label}", 2)
        if aspect == "figure" and (found := plots.mismatch(expected.plots, actual.plots, rules)):
            _say(words[f"figure_{found.part}"], 5)
        elif aspect:
            _say(f"{words['expected']:12}{self._text(expected, aspect)}", 5)
            _say(f"{words['actual']:12}{self._text(actual, aspect)}", 5)
        if unsure:
            _say(words["several"], 5)
        return unsure or not aspect

    def _text(self, outcome: Outcome, aspect: Aspect) -> str:
        if outcome.raised and aspect == "raised":
            return self._error(outcome.raised)
        printed = screen.required(outcome)
        texts = {
            "exit": self._words["exit_status"].format(outcome.exit_status),
            "printed": printed,
            "waits": self._words["waits" if outcome.waited else "stops"],
            "written": "".join(outcome.written.values()),
            "arguments": show(outcome.arguments),
        }
        return texts.get(aspect, show(outcome.value) if outcome.value is not None else printed or "None")

    def _error(self, raised: Raised) -> str:
        return self._words["error"].format(f"{raised.name}: {raised.message}".removesuffix(": "))

    def _note(self, solution: Solution, span: Span, what: str) -> None:
        source = solution.submission.source_at(span.file)
        cell, line, _ = (source and source.locate(span.line)) or (None, span.line, "")
        where = self._words["cell"].format(cell, line) if cell else self._words["line"].format(line)
        if (text := f"!  {span.file}, {where}: {what}") not in self._noted:
            self._noted.add(text)
            _say(text, 2)


def _say(text: str, indent: int) -> None:
    print(" " * indent + text.rstrip("\n").replace("\n", "\n" + " " * (indent + 12)))
