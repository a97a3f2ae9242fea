"""Arguments in, exit status out. Each command imports what it needs when it runs."""

import os
import sys
from collections.abc import Sequence

from grader.cli import commands
from grader.cli.arguments import parser
from grader.errors import AuthoringError, InputError, SandboxError

GRADER_FAILED, BAD_INPUT = 1, 2


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    options = parser().parse_args(arguments)
    try:
        status: int = getattr(commands, options.command)(options)
        sys.stdout.flush()
    except AuthoringError as error:
        commands.progress(str(error))
        return BAD_INPUT
    except (InputError, SandboxError) as error:
        commands.progress(f"grader: {error}")
        return BAD_INPUT if isinstance(error, InputError) else GRADER_FAILED
    except BrokenPipeError:  # the reader has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
    if options.command == "grade":  # all is written and closed, and taking the interpreter apart is slow
        os._exit(status)
    return status
