"""An auto-grader for Python exercises.

>>> import grader
>>> grader.grade("examples/student.py").max_score
10
"""

from importlib import import_module

from grader.errors import AuthoringError, InputError, SandboxError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from grader.api import Grader, grade
    from grader.judge.result import Result

__all__ = ["AuthoringError", "Grader", "InputError", "Result", "SandboxError", "grade"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Imports on first use, so that the command line can start its sandbox first."""
        if name not in __all__:
            raise AttributeError(f"module 'grader' has no attribute {name!r}")
        return getattr(import_module("grader.api"), name)
