import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from grader import Grader

ROOT = Path(__file__).parents[1]
COMMAND = str(Path(sys.executable).with_name("grader"))
GUARD = """    if len(ys) == 0 or len(ys) != len(pred):
        raise ValueError("ongeldige lengte")
"""
MAE = f"def mae(ys, pred):\n{GUARD}    return sum(abs(y - p) for y, p in zip(ys, pred)) / len(ys)\n"
KWADRAATSCORES = f"""def kwadraatscores(ys, pred):
{GUARD}    mse = sum((y - p) ** 2 for y, p in zip(ys, pred)) / len(ys)
    return mse, mse**0.5
"""
R2 = f"""def r2(ys, pred):
{GUARD}    if len(set(ys)) == 1:
        return None
    sst = sum((y - sum(ys) / len(ys)) ** 2 for y in ys)
    return 1 - sum((y - p) ** 2 for y, p in zip(ys, pred)) / sst
"""
RIGHT = MAE + KWADRAATSCORES + R2
DOUBLE = """
signature: f(x)
reference: |
  def f(x):
      return 2 * x
examples:
  - call: f(1)
tests:
  - name: Geheim
    hint: Denk aan grote getallen.
    cases:
      - call: f(424242)
"""


class SourceGrader(Grader):
    def source(self, text, **options):
        return self.grade(io.BytesIO(text.encode() if isinstance(text, str) else text), **options)

    def first(self, text, **options):
        return self.source(text, **options).exercises[0]


def notebook(*cells, **options):
    listed = [{"cell_type": "markdown", "source": ["# Eén"]}]
    listed += [{"cell_type": "code", "source": cell.splitlines(True), "outputs": []} for cell in cells]
    return json.dumps({"cells": listed, "nbformat": 4}, **options)


def cli(*arguments, **options):
    options.setdefault("encoding", "utf-8")
    return subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, **options)


def statuses(result):
    return [exercise.status for exercise in result.exercises]


def require(found, what):
    """`.ci/run` installs everything, so there nothing may be skipped."""
    if not found:
        (pytest.fail if os.environ.get("GRADER_TEST_ALL") else pytest.skip)(f"needs {what}")
    return found
