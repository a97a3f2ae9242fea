"""Makes up for file calls that the sandbox cannot allow in one folder alone. None of this grants anything."""

import errno
import os
from collections.abc import Callable
from functools import partial
from typing import Any


def make_up_for_refused_calls(folder: str) -> None:
    for name in ("rename", "replace"):
        setattr(os, name, partial(_move, getattr(os, name)))
    for name in ("chmod", "utime"):  # `shutil.copy` ends with these.
        setattr(os, name, partial(_ignore_inside, folder, getattr(os, name)))
    os.access = partial(os.access, effective_ids=True)  # `confine.py` changes root's real user.


def _move(rename: Callable[..., None], src: Any, dst: Any, **options: Any) -> None:
    """Landlock's first ABI treats every folder as another disk."""
    try:
        rename(src, dst, **options)
    except OSError as error:
        if error.errno != errno.EXDEV or options:
            raise
        import shutil

        if os.path.isdir(src):
            if os.path.isdir(dst):
                os.rmdir(dst)
            shutil.copytree(src, dst)
            shutil.rmtree(src)
        else:
            shutil.copyfile(src, dst)
            os.unlink(src)


def _ignore_inside(
    folder: str, change: Callable[..., None], path: Any, *arguments: Any, **options: Any
) -> None:
    if isinstance(path, int) or not f"{os.path.abspath(os.fsdecode(path))}/".startswith(f"{folder}/"):
        return change(path, *arguments, **options)
    os.stat(path)  # A file that is not there is still an error.
    return None
