"""The server: forks one child at a time, and cleans up at its end."""

import _socket
import gc
import json
import mmap
import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn

from grader.runner import preloading, wire
from grader.runner.runner import Runner
from grader.sandbox.folder import Folder, remove
from grader.sandbox.linux.inside import CHANNEL, imports
from grader.sandbox.linux.inside.confine import Confinement
from grader.sandbox.linux.inside.file_calls import make_up_for_refused_calls
from grader.sandbox.linux.inside.plotting import MatplotlibFolder, forget_system_fonts

CONTROL = 0
_CHILDREN_BEFORE_PRELOADING = 10  # more than a small submission takes
_LAST_PRINTED_BYTES = 4000
_exit = os._exit


def serve(temporary_folder: str) -> None:
    root = os.path.join(temporary_folder, f"grader-{os.urandom(8).hex()}")
    with suppress(EOFError, ConnectionError):  # The parent is gone.
        setup = wire.receive(CONTROL)
        try:
            os.mkdir(root, 0o700)
            os.mkdir(Folder(root).path, 0o700)
        except OSError as error:
            _tell({"no_room": f"{temporary_folder}: {error.strerror}"})
        else:
            _serve_in(root, **setup)
    with suppress(OSError):
        for name in os.listdir(root):
            remove(os.path.join(root, name), root)
        os.rmdir(root)
    _exit(0)


def _serve_in(
    root: str,
    seccomp_filter: bytes | None,
    packages: list[str],
    package_paths: list[str],
    font_lists: dict[str, bytes],
) -> None:
    folder, importable = Folder(root).path, imports.standard_library() + package_paths
    try:
        confinement = Confinement(importable, folder, seccomp_filter) if seccomp_filter else None
    except OSError as error:
        return _tell({"fault": f"{type(error).__name__}: {error}"})
    imports.allow_only(importable)
    os.environ["HOME"] = folder
    gc.disable()  # Importing makes many objects and little garbage.
    try:
        matplotlib_folder = MatplotlibFolder(root, font_lists) if packages else None
        runner = _prepare_runner(packages)
    except Exception as error:  # A package may raise anything.
        return _tell({"import_fault": f"{type(error).__name__}: {error}"})
    gc.enable()
    if confinement:
        make_up_for_refused_calls(folder)
    os.environ.clear()
    os.environ["HOME"] = folder
    signal.signal(signal.SIGUSR1, lambda number, frame: runner.interrupt(frame))
    gc.set_threshold(20_000)  # Thousands of outcomes would set off a collection many times.
    gc.freeze()  # This keeps a child's collections from copying the server's pages.
    _tell({"root": root, "font_lists": matplotlib_folder.font_lists() if matplotlib_folder else {}})
    control = _socket.socket(fileno=CONTROL)
    children = 0
    while descriptors := control.recvmsg(1, _socket.CMSG_SPACE(4))[1]:
        _run_child(int.from_bytes(descriptors[0][2], sys.byteorder), root, runner, confinement)
        if (children := children + 1) == _CHILDREN_BEFORE_PRELOADING:
            imports.preload_favourites()
            gc.freeze()
    return None


def _prepare_runner(packages: list[str]) -> Runner:
    runner = Runner(packages)
    preloading.preload()
    if preloading.is_loaded("matplotlib"):
        forget_system_fonts()
    if threading := sys.modules.get("threading"):
        # matplotlib lists its fonts under a timer. A fork must not catch that thread while it ends.
        for thread in threading.enumerate():
            if isinstance(thread, threading.Timer) and thread.finished.is_set():
                thread.join()
    return runner


def _run_child(channel: int, root: str, runner: Runner, confinement: Confinement | None) -> None:
    """Lets a child live until the parent says stop, and then tells what is left of it."""
    progress = memoryview(mmap.mmap(-1, wire.PROGRESS_BYTES)).cast("q")
    streams = [_nameless_file(root) for _ in range(3)]
    if (pid := os.fork()) == 0:
        try:
            _be_the_child(channel, streams, progress, runner, confinement)
        finally:
            _exit(1)
    os.close(channel)
    try:
        _tell(pid)
        while os.read(CONTROL, 1) == b"p":
            _tell(progress.tolist())
    finally:
        os.kill(pid, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    printed = os.pread(streams[1], _LAST_PRINTED_BYTES, 0).decode(errors="replace")
    for stream in streams:
        os.close(stream)
    _tell((status, progress.tolist(), printed))


def _be_the_child(
    channel: int, streams: list[int], progress: memoryview, runner: Runner, confinement: Confinement | None
) -> NoReturn:
    os.dup2(channel, CHANNEL)
    os.close(channel)
    for standard, stream in enumerate(streams):
        os.dup2(stream, standard)
    limits = wire.receive(CHANNEL)
    try:
        if confinement:
            confinement.enter(**limits)
    except OSError as error:
        wire.receive(CHANNEL)
        wire.write(CHANNEL, json.dumps(wire.Ready(sandbox_fault=str(error))).encode() + b"\n")
        _exit(1)
    runner.serve(CHANNEL, CHANNEL, progress, confinement is not None)


def _nameless_file(root: str) -> int:
    if hasattr(os, "memfd_create"):
        return os.memfd_create("stream")
    descriptor = os.open(path := os.path.join(root, "stream"), os.O_RDWR | os.O_CREAT, 0o600)
    os.unlink(path)
    return descriptor


def _tell(message: object) -> None:
    wire.write(CONTROL, wire.pack(message))
