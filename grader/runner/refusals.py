"""Notices when a solution tries what a sandbox refuses, so that the report can say so in plain words."""

import sys
from typing import Any

from grader.outcome.model import Refusal
from grader.runner.errors import Describer

_EVENTS: dict[str, Refusal] = {
    **dict.fromkeys(("subprocess.Popen", "os.system", "os.exec", "os.fork", "os.posix_spawn"), "process"),
    **dict.fromkeys(("socket.getaddrinfo", "socket.gethostbyname", "socket.__new__"), "network"),
}
_NEEDS_PROCESSES = ("multiprocessing.synchronize", "multiprocessing.heap")  # These fail before they fork.
_TIDIES_THE_TERMINAL = (b"cls", b"clear", b"pause")
_LOCAL_SOCKET = 1  # asyncio makes a pair of these, which is allowed.


def watch_for_refusals(describer: Describer) -> None:
    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "import" and arguments[0] in _NEEDS_PROCESSES:
            describer.refused = "process"
        elif event in _EVENTS and not _is_harmless(event, arguments):
            describer.refused = _EVENTS[event]

    for name in _NEEDS_PROCESSES:  # joblib has imported one already, and then there would be no event.
        sys.modules.pop(name, None)
    sys.addaudithook(audit)


def _is_harmless(event: str, arguments: tuple[Any, ...]) -> bool:
    if event == "os.system":
        return arguments[0].lower() in _TIDIES_THE_TERMINAL
    return event == "socket.__new__" and arguments[1] == _LOCAL_SOCKET
