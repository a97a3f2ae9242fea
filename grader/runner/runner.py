"""Answers the driver's requests: `start` once, then `inspect`, or `load` and `call` for each run.

For a student's own tests, `converse` follows `start`.
"""

import builtins
import gc
import json
import os
import sys
import time
from collections.abc import Callable, Sequence
from importlib import import_module
from types import FrameType, ModuleType
from typing import Any, NoReturn

from grader.outcome.model import Outcome, Outcomes
from grader.runner import hang, wire
from grader.runner.calls import Caller, Surroundings, unpack
from grader.runner.clock import Clock
from grader.runner.draws import FixedDraws
from grader.runner.errors import Describer
from grader.runner.figures import Figures, close_all
from grader.runner.hooks import ImportHooks
from grader.runner.isolation import reach_of
from grader.runner.loading import Loader
from grader.runner.modules import Modules, import_name, run_plainly
from grader.runner.observer import Observer
from grader.runner.plots import PlotFinder
from grader.runner.program import Program
from grader.runner.refusals import watch_for_refusals
from grader.runner.seeds import Seeds
from grader.runner.sources import SourceFile
from grader.runner.streams import Streams
from grader.runner.student_tests.link import Link
from grader.runner.threads import Threads
from grader.runner.uses import inspect
from grader.runner.written import Files

_RECURSION_LIMIT = 1000 + 30  # Python's own, on top of the frames that lead to a call
_exit = os._exit


class Runner:
    """Making one prepares this interpreter. A back end may do that once, and `serve` in each fork."""

    def __init__(self, packages: Sequence[str]) -> None:
        hooks = ImportHooks()
        self._clock, self._threads, self._seeds = Clock(hooks), Threads(hooks), Seeds()
        self._draws, self._figures = FixedDraws(), Figures(hooks)
        self._files: dict[str, SourceFile] = {}  # by filename
        sys.meta_path.insert(0, PlotFinder(packages, self._files))
        self._packages = {name: import_module(name) for name in packages}
        if "numpy" in sys.modules:
            import_module("numpy.random")  # now, so that it can be seeded
        sys.dont_write_bytecode = True
        vars(builtins).update(exit=sys.exit, quit=sys.exit, help=lambda *topic: None)
        self._observer: Observer | None = None

    def serve(self, requests: int, replies: int, progress: memoryview, confined: bool) -> NoReturn:
        """Descriptors 0, 1 and 2 must be empty files that can be read and written."""
        self._replies, self._progress, self._confined = replies, progress, confined
        self._requests = requests
        self._streams = Streams(self._give_up_on_input)
        try:
            while True:
                request, arguments = wire.receive(requests)
                self._reply(getattr(self, request)(**arguments))
        except MemoryError as error:
            progress[wire.REASON] = wire.OUT_OF_MEMORY
            for frame in self._describer.own_frames(error)[-1:]:
                hang.note_line(frame.tb_frame, frame.tb_lineno, self._files, progress)
        finally:
            _exit(1)

    def interrupt(self, frame: FrameType | None) -> None:
        """Time is up. This notes where the solution hangs; it raises nothing, so no `except` can notice."""
        self._streams.flush()
        hang.trace_loop(frame, self._files, self._progress)

    def start(
        self,
        folder: str,
        current_folder: str,
        sources: list[tuple[str, wire.Cells, bool]],
        given: list[str],
        data: list[str],
        prelude: str,
        seed: int,
        threads: int,
        depth: int,
    ) -> wire.Ready:
        """All that can go wrong through no fault of the solution. The first source is the main one.

        `given` are the paths of the case's files, and `data` those of the exercise's.
        """
        files = [
            SourceFile(n, path, folder, cells, is_notebook)
            for n, (path, cells, is_notebook) in enumerate(sources)
        ]
        self._files |= {file.filename: file for file in files}
        self._by_path = {file.path: file for file in files}
        self._main, self._seed, self._depth, self._threads.limit = files[0], seed, depth, threads
        self._describer = Describer(self._files, folder)
        self._modules = Modules(self._files, self._streams)
        for path in (*given, *data):
            self._modules.read_from_disk(os.path.join(folder, path))
        self._modules.open_folders(self._main)
        self._folder, self._given = folder, given
        self._disk = Files(folder, os.path.join(folder, current_folder))
        os.chdir(os.path.join(folder, current_folder))
        self._prelude = SourceFile(-1, "<prelude>", "", [(1, prelude)], False)
        self._progress[wire.STEP] = wire.READING
        self._reach = reach_of([*self._prelude.body, *self._main.body])
        self._progress[wire.STEP] = 0
        if self._confined and not self._reach.self_contained:
            watch_for_refusals(self._describer)
        self._has_run = False
        gc.freeze()  # The syntax trees stay, so no collection needs to look at them.
        try:
            self._next_module: ModuleType | None = self._run_prelude()
        except BaseException as error:
            return wire.Ready(prelude_fault=repr(error))
        # pytest runs more than the main file, and its fixtures can write.
        return wire.Ready(self._reach.self_contained and "pytest" not in self._packages)

    def converse(self, side: str, **arguments: Any) -> object:
        """Hands this process to a `side` in `student_tests`, which must be among its packages."""

        def exchange(reply: object) -> str:
            self._reply(reply)
            _, received = wire.receive(self._requests)
            return str(received["text"])

        self._reseed()
        sys.setrecursionlimit(_RECURSION_LIMIT)
        return self._packages[side].run(Link(exchange, self._describer, self._folder), **arguments)

    def inspect(
        self, homes: dict[str, str], shadowed: list[str], undefined: list[tuple[str, int]]
    ) -> wire.Inspected:
        return inspect(self._main, self._by_path, homes, shadowed, undefined)

    def load(
        self,
        homes: dict[str, str],
        variables: list[str],
        as_script: bool,
        reads_on: bool,
        has_figures: bool,
        argv: list[str],
        draws: list[tuple[str, int, int]],
        suspects: list[tuple[str, int]],
        words: list[str],
        uses_files: bool,
        **forgiveness: Any,
    ) -> wire.Loaded:
        """`homes` has the file of each name to define, and is empty for a program.

        `as_script` makes the top level the work itself. `reads_on` takes other names from the last load.
        """
        if reads_on:
            return self._find(homes, variables, as_script)
        self._figures.are_wanted = has_figures
        self._progress[wire.STEP] = 0
        self._observer = Observer(suspects, words, self._files, self._folder) if suspects or words else None
        self._caller: Caller | None = None
        if self._has_run:
            self._forget_the_last_run()
        self._has_run = True
        self._modules.magics.shows_values = not homes
        if not homes:
            try:
                self._program = Program(self._main, self._files, self._streams, self._describer)
            except SyntaxError as error:
                return wire.Loaded(
                    (wire.WHOLE_PROGRAM,), {wire.WHOLE_PROGRAM: self._describer.describe(error)}
                )
            return wire.Loaded()
        self._module = self._begin("__main__" if self._main.is_notebook or as_script else "submission", argv)
        # Calls see the prelude and the packages, whatever the solution redefines.
        self._scope = self._packages | vars(self._module)
        self._loader = Loader(
            self._modules, self._streams, self._describer, self._progress, close_all, **forgiveness
        )
        tidies = uses_files and not (forgiveness["strict"] or self._reach.self_contained)
        if tidies:
            self._disk.remember(self._given)
        self._draws.fix(draws if as_script else [])
        self._top_level: Outcome | None = None
        loaded = self._find(homes, variables, as_script)
        return loaded._replace(forgave=True) if tidies and self._disk.undo_trial_code() else loaded

    def _find(self, homes: dict[str, str], variables: list[str], as_script: bool) -> wire.Loaded:
        files = {name: self._by_path[path] for name, path in homes.items()}
        found, loaded = self._loader.load(self._main, self._module, files, variables)
        self._streams.mute(False)
        self._streams.take()
        self._describer.refused = ""
        self._top_level = self._top_level or Outcome(plots=self._figures.take(), draws=self._draws.take())
        self._caller = Caller(
            {name: value for name, value in self._scope.items() if name not in homes} | found,
            list(homes),
            Surroundings(self._streams, self._describer, self._draws, self._figures),
            self._reseed if self._reach.can_draw else None,
            self._reach.self_contained,
            self._depth,
            self._top_level if as_script else None,
        )
        return loaded

    def call(
        self, chunks: list[bytes], detail: bool, pauses: list[tuple[str, int]], keep_files: bool, waits: bool
    ) -> wire.Answered:
        """`keep_files` adds the files that were written to the first outcome. For `waits`, see `Call`."""
        started, observer = time.process_time(), self._observer
        if observer:
            observer.is_loading = False

        def answer(outcomes: Outcomes) -> wire.Answered:
            if keep_files:
                (*_, screen_limit) = next(unpack(chunks))
                outcomes.eventful[0] = outcomes.at(0)._replace(written=self._disk.written(screen_limit))
                outcomes.values[0] = None
            if observer:
                observer.stop()
            return wire.Answered(outcomes, time.process_time() - started, observer.seen if observer else {})

        def stop_where_it_waits() -> None:
            if self._caller or not self._program.pause_at(self._streams.asking):
                waited = Outcome(None, None, *self._streams.take(), waited=True)
                self._reply(answer(Outcomes.of([self._with_its_effects(waited)])))
                _exit(0)

        self._streams.at_the_end = stop_where_it_waits if waits else None
        if self._caller:
            return answer(self._caller.call(chunks, detail, self._progress))
        return answer(self._run_program(chunks, detail, pauses, answer))

    def _run_program(
        self,
        chunks: list[bytes],
        detail: bool,
        pauses: list[tuple[str, int]],
        answer: Callable[[Outcomes], wire.Answered],
    ) -> Outcomes:
        outcomes: list[Outcome] = []

        def exit_at_once(status: int) -> NoReturn:
            last = self._with_its_effects(self._program.outcome(None, status))
            self._reply(answer(Outcomes.of([*outcomes, last])))
            _exit(0)

        vars(os)["_exit"] = exit_at_once
        for position, (_, _, stdin, argv, draws, _, _, screen_limit) in enumerate(unpack(chunks)):
            self._progress[wire.STEP] = position
            self._begin("__main__", argv)
            self._streams.screen.limit = screen_limit
            self._streams.type(stdin)
            self._streams.pauses = {
                (self._by_path[path].filename, n) for path, n in pauses if path in self._by_path
            }
            self._draws.fix(draws)
            outcome = self._program.run(detail, self._reach.self_contained)
            outcomes.append(self._with_its_effects(outcome))
            gc.freeze()  # This keeps the collection after each run short.
        return Outcomes.of(outcomes)

    def _with_its_effects(self, outcome: Outcome) -> Outcome:
        return outcome._replace(plots=self._figures.take(), draws=self._draws.take())

    def _begin(self, name: str, argv: Sequence[str]) -> ModuleType:
        """The main module of a new run, with only the prelude in it."""
        module, self._next_module = self._next_module or self._run_prelude(), None
        sys.argv = [os.path.basename(self._main.path), *argv]
        sys.modules["__main__"] = ModuleType("__main__")
        sys.setrecursionlimit(_RECURSION_LIMIT)
        return self._modules.create(name, self._main, module)

    def _run_prelude(self) -> ModuleType:
        self._clock.skipped = 0
        self._streams.renew()
        self._streams.screen.limit = 0
        if self._reach.can_draw:
            self._reseed()
        module = sys.modules["submission"] = ModuleType("submission")
        if body := self._prelude.body:
            exec(self._prelude.compile(*body), vars(module))
        del sys.modules["submission"]
        return module

    def _forget_the_last_run(self) -> None:
        """Only a self-contained solution comes here, and all that it keeps is in its own module."""
        for name in ("__main__", "submission", import_name(self._main) or ""):
            sys.modules.pop(name, None)
        self._modules.run_helper = run_plainly
        gc.collect()
        self._streams.take()

    def _reseed(self) -> None:
        self._seeds.restart(self._seed)

    def _give_up_on_input(self) -> NoReturn:
        self._progress[wire.REASON] = wire.OUT_OF_INPUT
        for frame in hang.own_stack(sys._getframe(), self._files)[:1]:
            hang.note_line(frame, frame.f_lineno, self._files, self._progress)
        _exit(1)

    def _reply(self, message: object) -> None:
        text = json.dumps(message, ensure_ascii=False, check_circular=False, separators=(",", ":"))
        wire.write(self._replies, text.encode(errors="replace") + b"\n")
