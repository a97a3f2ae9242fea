"""The back end as the rest of the grader sees it."""

import os
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Self

from grader.errors import SandboxError
from grader.sandbox.linux.server import WHAT_TO_DO, Server

if TYPE_CHECKING:
    from grader.sandbox.backend import Contents, Process, RunLimits


class Sandbox:
    """One server for each set of allowed packages. The plain one starts now, while the caller goes on."""

    def __init__(self, confined: bool = True, *, starts_now: bool = True) -> None:
        if os.name != "posix":
            raise SandboxError("grader does not run on Windows itself. Run it inside WSL2 (see the README).")
        if confined and sys.platform != "linux":
            raise SandboxError(f"the sandbox needs Linux. {WHAT_TO_DO}")
        self.confined = confined
        self._servers: dict[tuple[str, ...], Server] = {(): Server(confined, ())} if starts_now else {}
        self._child: Process | None = None
        self._beside: Sandbox | None = None

    @property
    def beside(self) -> "Sandbox":
        """A second sandbox, for a process that must live at the same time as this one's."""
        self._beside = self._beside or Sandbox(self.confined, starts_now=False)
        return self._beside

    def prepare(self, packages: tuple[str, ...]) -> None:
        """Lets the server for these packages start, while the caller goes on."""
        self._server(packages)

    def start(
        self, limits: "RunLimits", packages: tuple[str, ...], contents: "Contents", largest_input: int
    ) -> "Process":
        from grader.sandbox.linux.process import Child

        self._close_child()
        self._child = Child(self._server(packages), limits, contents, largest_input)
        return self._child

    def verify(self) -> None:
        """Raises SandboxError now if this machine has no sandbox."""
        self._server(()).folder()

    def close(self) -> None:
        """It starts again on its next use."""
        with suppress(SandboxError):  # The server may be gone already.
            self._close_child()
        while self._servers:
            self._servers.popitem()[1].close()
        if self._beside:
            self._beside.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _server(self, packages: tuple[str, ...]) -> Server:
        if packages not in self._servers:
            self._servers[packages] = Server(self.confined, packages)
        return self._servers[packages]

    def _close_child(self) -> None:
        if self._child:
            child, self._child = self._child, None
            child.close()
