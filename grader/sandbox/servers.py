"""The parent's handle on its servers."""

import os
import socket
import subprocess
import sys
from contextlib import suppress
from typing import Any, Self

from grader import cache
from grader.errors import SandboxError
from grader.sandbox.inside import wire

_START = (
    "import sys; sys.path.append(sys.argv[1]); from inside import server; "
    "sys.path.pop(); server.serve(sys.argv[2])"
)
# The server clears these before it forks. NumPy gets one thread, because a fork keeps only one.
_ENVIRONMENT = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
_WHAT_TO_DO = (
    "Grade on Linux 5.13 or later with Landlock and libseccomp: on Windows inside WSL2, on macOS in a stock "
    "Python container (see the README). For code you trust, such as your own, there is --no-sandbox."
)


class Sandbox:
    """One server for each set of allowed packages. The plain one starts now, while the caller goes on."""

    def __init__(self, confined: bool = True) -> None:
        if os.name != "posix":
            raise SandboxError("grader does not run on Windows itself. Run it inside WSL2 (see the README).")
        if confined and sys.platform != "linux":
            raise SandboxError(f"the sandbox needs Linux. {_WHAT_TO_DO}")
        self.confined = confined
        self._servers: dict[tuple[str, ...], Server] = {}
        self.server(())

    def server(self, packages: tuple[str, ...]) -> "Server":
        if packages not in self._servers:
            self._servers[packages] = Server(self.confined, packages)
        return self._servers[packages]

    def verify(self) -> None:
        """Raises SandboxError now if this machine has no sandbox."""
        self.server(()).fork()[1].close()
        self.server(()).reap()

    def close(self) -> None:
        """It starts again on its next use."""
        while self._servers:
            self._servers.popitem()[1].close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


class Server:
    """Has one child at a time: `fork` and `reap` alternate."""

    def __init__(self, confined: bool, packages: tuple[str, ...]) -> None:
        setup = {
            "seccomp_filter": cache.remember(cache.key("seccomp", os.uname().machine), _filter)
            if confined
            else None,
            "packages": list(packages),
            "package_paths": _package_paths(packages),
        }
        self.confined = confined
        self.scratch = ""
        self._control, theirs = socket.socketpair()
        temporary = os.path.abspath(os.environ.get("TMPDIR") or "/tmp")
        loader = {name: os.environ[name] for name in ["LD_LIBRARY_PATH"] if name in os.environ}
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-S", "-s", "-P", "-c", _START, os.path.dirname(__file__), temporary],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                env=_ENVIRONMENT | loader,
                start_new_session=True,
            )
        self._control.sendall(wire.pack(setup))

    def fork(self) -> tuple[int, socket.socket]:
        """A new child's process id and channel."""
        if not self.scratch:
            greeting = self._receive()
            if "fault" in greeting:
                raise SandboxError(f"the sandbox cannot start: {greeting['fault']}. {_WHAT_TO_DO}")
            self.scratch = greeting["scratch"]
        ours, theirs = socket.socketpair()
        with theirs, suppress(ConnectionError):
            socket.send_fds(self._control, [b"f"], [theirs.fileno()])
        try:
            return self._receive(), ours
        except SandboxError:
            ours.close()
            raise

    def reap(self) -> tuple[int, int, int]:
        """Kills the child. Gives its exit status, and the step and line that it had reached."""
        with suppress(ConnectionError):
            self._control.sendall(b"r")
        status, step, line = self._receive()
        return status, step, line

    def close(self) -> None:
        self._control.close()
        self._process.wait()

    def _receive(self) -> Any:
        try:
            return wire.receive(self._control.fileno())
        except (EOFError, ConnectionError):
            raise SandboxError("the sandbox's server stopped unexpectedly") from None


def _filter() -> bytes:
    from grader.sandbox.syscalls import compile_filter

    try:
        return compile_filter()
    except (OSError, RuntimeError) as error:  # pyseccomp raises the latter without libseccomp
        raise SandboxError(f"the sandbox cannot start: {error}. {_WHAT_TO_DO}") from None


def _package_paths(packages: tuple[str, ...]) -> list[str]:
    if not packages:
        return []
    from grader.sandbox.packages import locate

    return locate(packages)
