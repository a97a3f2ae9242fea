"""The server: forks one child at a time, and cleans up after each."""

import _socket
import gc
import mmap
import os
import signal
import sys
from contextlib import suppress

from . import imports, wire
from .child import Child
from .confine import Confinement

CONTROL = 0
_CHILDREN_BEFORE_PRELOADING = 10  # more than one submission takes


def serve(temporary_folder: str) -> None:
    scratch = os.path.join(temporary_folder, f"grader-{os.urandom(8).hex()}")
    with suppress(EOFError, ConnectionError):  # the parent is gone
        try:
            os.mkdir(scratch, 0o700)
            child = _set_up(scratch, **wire.receive(CONTROL))
        except (OSError, ImportError) as error:
            _tell({"fault": f"{type(error).__name__}: {error}"})
        else:
            _tell({"scratch": scratch})
            control = _socket.socket(fileno=CONTROL)
            children = 0
            while descriptors := control.recvmsg(1, _socket.CMSG_SPACE(4))[1]:
                _tell(_run_child(int.from_bytes(descriptors[0][2], sys.byteorder), child, scratch))
                if (children := children + 1) == _CHILDREN_BEFORE_PRELOADING:
                    imports.preload_favourites()
                    gc.freeze()
    with suppress(OSError):
        os.rmdir(scratch)
    os._exit(0)


def _set_up(
    scratch: str, seccomp_filter: bytes | None, packages: list[str], package_paths: list[str]
) -> Child:
    importable = imports.standard_library() + package_paths
    confinement = Confinement(importable, scratch, seccomp_filter) if seccomp_filter else None
    imports.allow_only(importable, packages)
    os.environ.clear()
    os.chdir(scratch)
    child = Child(confinement)
    gc.set_threshold(20_000)  # thousands of outcomes would set off a collection many times
    gc.freeze()  # so that a child's collections do not copy the server's pages
    return child


def _run_child(channel: int, child: Child, scratch: str) -> tuple[int, int, int]:
    """Lets a child live until the parent says stop. Gives its exit status and how far it came."""
    progress = memoryview(mmap.mmap(-1, 16)).cast("q")
    if (pid := os.fork()) == 0:
        try:
            child.serve(channel, progress)
        finally:
            os._exit(1)
    os.close(channel)
    try:
        _tell(pid)
        os.read(CONTROL, 1)
    finally:
        os.kill(pid, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        _empty(scratch)
    return status, progress[wire.STEP], progress[wire.LINE]


def _empty(scratch: str) -> None:
    for entry in os.scandir(scratch):
        if entry.is_dir(follow_symlinks=False):  # only unconfined code can make one
            import shutil

            shutil.rmtree(entry)
        else:
            os.unlink(entry)
    os.utime(scratch, (0, 0))  # leave the next child nothing to read


def _tell(message: object) -> None:
    wire.write(CONTROL, wire.pack(message))
