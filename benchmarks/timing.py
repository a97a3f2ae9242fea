"""Times commands side by side, and checks their verdicts as it goes."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
GRADER = str(Path(sys.executable).with_name("grader"))


class Time(NamedTuple):
    wall: float
    cpu: float
    peak_mb: float  # of the largest single process

    def __str__(self):
        scale, unit = (1000, "ms") if self.wall < 1 else (1, "s")
        return f"{self.wall * scale:.3g} {unit} (CPU {self.cpu * scale:.3g}, {self.peak_mb:.0f} MB)"


class Command(NamedTuple):
    arguments: list
    says: str = ""  # in its output, if its verdict is right
    status: int = 0


def once(command, **options):
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command.arguments)), stdout=output, stderr=output, **options)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read().decode()
    if process.returncode != command.status or command.says not in text:
        raise SystemExit(f"wrong verdict from {command.arguments}:\n{text[-2000:]}")
    return Time(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def side_by_side(*commands, runs):
    """Medians. The commands take turns, so that a slow moment hits them all."""
    rounds = [[once(command) for command in commands] for _ in range(runs + (runs > 1))][-runs:]
    return [Time(*map(median, zip(*times, strict=True))) for times in zip(*rounds, strict=True)]


def row(work, ours, peer=None, name="Pedal"):
    beside = f"{name}: {peer} | {peer.wall / ours.wall:.2f}x" if peer else " | "
    print(f"| {work} | {ours} | {beside} |", flush=True)


def peer(name, script="grade"):
    return ROOT / "benchmarks/peers" / name / script
