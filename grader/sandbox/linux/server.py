"""The parent's handle on a server."""

import marshal
import os
import socket
import subprocess
import sys
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader import cache
from grader.errors import SandboxError
from grader.runner import wire
from grader.sandbox.folder import Folder

if TYPE_CHECKING:
    from grader.sandbox.linux.data import DataCopies

_START = (
    "import sys; sys.path.append(sys.argv[1]); from grader.sandbox.linux.inside import server; "
    "sys.path.pop(); server.serve(sys.argv[2])"
)
# The server clears these before it forks. NumPy gets one thread, because a fork keeps only one. With one
# arena, a thread does not set aside 64 MB of the memory limit.
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",
}
WHAT_TO_DO = (
    "Grade on Linux 5.13 or later with Landlock and libseccomp: on Windows inside WSL2, on macOS in a stock "
    "Python container (see the README). For code you trust, such as your own, there is --no-sandbox."
)


class Server:
    """Has one child at a time: `fork` and `reap` alternate."""

    def __init__(self, confined: bool, packages: tuple[str, ...]) -> None:
        package_paths = _package_paths(packages)
        self._packages = packages
        self._fonts_key = _fonts_key(package_paths)
        self._font_lists = _cached_font_lists(self._fonts_key)
        setup = {
            "seccomp_filter": cache.remember(cache.key("seccomp", os.uname().machine), _filter)
            if confined
            else None,
            "packages": list(packages),
            "package_paths": package_paths,
            "font_lists": self._font_lists,
        }
        self.confined = confined
        self._folder: Folder | None = None
        self._control, theirs = socket.socketpair()
        temporary = os.path.realpath(os.environ.get("TMPDIR") or "/tmp")
        loader = {name: os.environ[name] for name in ["LD_LIBRARY_PATH"] if name in os.environ}
        with theirs:
            self._process = subprocess.Popen(
                [
                    sys.executable,
                    "-S",
                    "-s",
                    "-P",
                    "-c",
                    _START,
                    str(Path(__file__).parents[3]),
                    temporary,
                ],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                env=_ENVIRONMENT | loader,
                start_new_session=True,
            )
        self._control.sendall(wire.pack(setup))

    def folder(self) -> Folder:
        """Where its children run. This waits until the server is ready."""
        if not self._folder:
            greeting = self._receive()
            if "no_room" in greeting:
                raise SandboxError(f"cannot write to the temporary folder {greeting['no_room']}")
            if "fault" in greeting:
                raise SandboxError(f"the sandbox cannot start: {greeting['fault']}. {WHAT_TO_DO}")
            if "import_fault" in greeting:
                raise SandboxError(
                    f"the sandbox cannot import {', '.join(self._packages)}: {greeting['import_fault']}. "
                    "Install it again with pip, or add what it lacks to the exercise's `packages`."
                )
            if self._fonts_key and greeting["font_lists"] != self._font_lists:
                cache.store(self._fonts_key, marshal.dumps(greeting["font_lists"]))
            self._folder = Folder(greeting["root"])
        return self._folder

    @cached_property
    def data(self) -> "DataCopies":
        from grader.sandbox.linux.data import DataCopies

        return DataCopies(os.path.dirname(self.folder().path))

    @property
    def pid(self) -> int:
        return self._process.pid

    def fork(self) -> tuple[int, socket.socket]:
        """A new child's process id and channel."""
        ours, theirs = socket.socketpair()
        with theirs, suppress(ConnectionError):
            socket.send_fds(self._control, [b"f"], [theirs.fileno()])
        try:
            return self._receive(), ours
        except SandboxError:
            ours.close()
            raise

    def progress(self) -> list[int]:
        """How far the child says it has come."""
        return list(self._ask(b"p"))

    def reap(self) -> tuple[int, list[int], str]:
        """Kills the child. Gives its exit status, its progress, and what it left on the screen."""
        status, progress, printed = self._ask(b"r")
        return status, progress, printed

    def close(self) -> None:
        self._control.close()
        self._process.wait()

    def _ask(self, request: bytes) -> Any:
        with suppress(ConnectionError):
            self._control.sendall(request)
        return self._receive()

    def _receive(self) -> Any:
        try:
            return wire.receive(self._control.fileno())
        except (EOFError, ConnectionError):
            raise SandboxError("the sandbox's server stopped unexpectedly") from None


def _filter() -> bytes:
    from grader.sandbox.linux.syscalls import compile_filter

    try:
        return compile_filter()
    except (OSError, RuntimeError) as error:  # pyseccomp raises the latter without libseccomp
        raise SandboxError(f"the sandbox cannot start: {error}. {WHAT_TO_DO}") from None


def _fonts_key(package_paths: list[str]) -> str | None:
    """Where the cache keeps matplotlib's list of fonts. The name of its `dist-info` has its version."""
    own = [path for path in package_paths if os.path.basename(path).startswith("matplotlib")]
    return cache.key("fonts", own) if own else None


def _cached_font_lists(key: str | None) -> dict[str, bytes]:
    stored = cache.load(key) if key else None
    return marshal.loads(stored) if stored else {}


def _package_paths(packages: tuple[str, ...]) -> list[str]:
    # The server imports the grader's own modules before it forks, so a child needs no right to read them.
    packages = tuple(name for name in packages if not name.startswith("grader."))
    if not packages:
        return []
    from grader.sandbox.linux.packages import locate

    return locate(packages)
