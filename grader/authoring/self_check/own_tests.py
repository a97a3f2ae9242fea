"""Runs a student's tests on their own module, since the versions that grading uses stay with the teacher."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

_NO_TESTS_COLLECTED = 5
_PATIENCE = 5  # This clock is the one on the wall, and pytest has to start first.


def run_own_tests(tests: Path, module: str, seconds: float, words: dict[str, str]) -> tuple[bool, str]:
    """Whether they pass, and what to say. pytest itself tells which tests fail."""
    file = f"{module}.py"
    if not find_spec("pytest"):
        return False, words["no_pytest"]
    folder = next((each for each in tests.parents[:2] if (each / file).is_file()), None)
    if not folder:
        return False, words["no_module"].format(file)
    # The folder joins the path once pytest is there, so that a `random.py` in it does no harm.
    options = ["-o", "pythonpath=.", "-q", "--tb=short", "--no-header", "-p", "no:cacheprovider"]
    try:
        status = subprocess.run(
            [sys.executable, "-B", "-P", "-m", "pytest", *options, os.path.relpath(tests, folder)],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            timeout=seconds * _PATIENCE,
        ).returncode
    except subprocess.TimeoutExpired:
        return False, f"{tests.name}: {words['too_slow']}"
    if status == _NO_TESTS_COLLECTED:
        return False, words["no_tests"].format(tests.name)
    return not status, words["own_tests_fail" if status else "own_tests_pass"].format(file)
