"""Draws an exercise's inputs in a clean process, so that the same seed always gives the same ones."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import msgspec

from grader.errors import AuthoringError, Problem, SandboxError
from grader.exercise.model import Exercise
from grader.outcome.model import Call

_DEFAULT_INPUTS, _DEFAULT_PLOTS, _DEFAULT_DATA_SETS = 200, 10, 4
_FEWEST_DRAWS = 24  # most draws are tiny, and those must not be a small test's only ones
_WALL_CLOCK_FACTOR = 30
_Job = tuple[Exercise, int, float]
_Drawn = tuple[list[Call], list[Problem]]
_START = "import sys; sys.path[:] = sys.argv[1:]; from grader.suite.worker import serve; serve()"


def draw_inputs(exercise: Exercise, seed: int, seconds: float, folder: Path) -> list[list[Call]]:
    """For each test. `seconds` is the most CPU time that one input may take."""
    if not any(test.is_drawn for test in exercise.tests):
        return [[] for _ in exercise.tests]
    kept = {name: os.environ[name] for name in ("LD_LIBRARY_PATH", "TMPDIR") if name in os.environ}
    # The first path is the folder of the caller's script or the current one, where a submission may lie.
    paths = [
        *sys.path[0 if sys.flags.safe_path else 1 :],
        os.path.dirname(os.path.dirname(os.path.dirname(__file__))),
    ]
    worker = subprocess.run(
        [sys.executable, "-P", "-s", "-c", _START, *filter(None, paths)],
        input=msgspec.json.encode((exercise, seed, seconds)),
        capture_output=True,
        env={"MPLBACKEND": "agg", "PYTHONHASHSEED": "0", "PYTHONUTF8": "1", **kept},
        cwd=folder if exercise.data else "/",
    )
    drawn = [msgspec.json.decode(line, type=_Drawn) for line in worker.stdout.splitlines()]
    problems = [problem for _, found in drawn for problem in found]
    if worker.returncode == -signal.SIGALRM:
        raise SandboxError(
            "drawing inputs stood still: this machine is too busy, or the prelude waits for ever"
        )
    if worker.returncode == -signal.SIGPROF:
        message = (
            f"drawing one input took over {seconds:g} s; look for an endless loop here or in the prelude"
        )
        problems.append(exercise.anchor(exercise.tests[len(drawn)]).problem(message))
    elif worker.returncode:
        raise SandboxError(f"drawing inputs failed:\n{worker.stderr.decode(errors='replace')}")
    if problems:
        raise AuthoringError(problems)
    return [inputs for inputs, _ in drawn]


def serve() -> None:
    from grader.suite.drawing import Drawer

    exercise, seed, seconds = msgspec.json.decode(sys.stdin.buffer.read(), type=_Job)

    if exercise.data:  # The prelude and the reference may import the teacher's modules.
        sys.path.append(os.getcwd())
        sys.dont_write_bytecode = True

    def restart_timer() -> None:
        signal.setitimer(signal.ITIMER_PROF, seconds)  # CPU time, so a busy machine is no endless loop
        signal.setitimer(signal.ITIMER_REAL, seconds * _WALL_CLOCK_FACTOR)

    for test in exercise.tests:
        restart_timer()
        drawn: _Drawn = [], []
        try:
            if test.is_drawn:
                drawer = Drawer(exercise, test, restart_timer)
                count = test.inputs or default_inputs(exercise)
                inputs = _spread(drawer.sample(max(count, _FEWEST_DRAWS), f"{seed} {drawer.identity}"), count)
                drawn = [call for each in inputs for call in drawer.calls_for(each)], []
        except AuthoringError as error:
            drawn = [], error.problems
        sys.stdout.buffer.write(msgspec.json.encode(drawn) + b"\n")
        sys.stdout.buffer.flush()


def default_inputs(exercise: Exercise) -> int:
    """A plot takes far longer than a call, and each data set is a run of a whole notebook."""
    if exercise.kind == "variables":
        return _DEFAULT_DATA_SETS
    return _DEFAULT_PLOTS if exercise.figure else _DEFAULT_INPUTS


def _spread(inputs: list[Call], count: int) -> list[Call]:
    """Evenly by size, from the largest down."""
    by_size = sorted(inputs, key=lambda drawn: (drawn.size, drawn), reverse=True)
    return by_size[:: max(len(by_size) // count, 1)][:count]
