"""The files that a run has made or changed."""

import os

from grader.runner import wire

MAX_WRITTEN_FILES = 100


def written_files(folder: str, limit: int) -> dict[str, str]:
    """By their path in the folder, each cut off at `limit` bytes."""
    written: dict[str, str] = {}
    pending = [""]
    while pending and len(written) < MAX_WRITTEN_FILES:
        path = pending.pop()
        full_path = os.path.join(folder, path)
        try:
            if os.path.isdir(full_path):
                pending += [f"{path}/{name}".lstrip("/") for name in sorted(os.listdir(full_path))]
            elif os.stat(full_path).st_mtime != wire.LAID_OUT:
                with open(full_path, "rb") as file:
                    written[path] = file.read(limit).decode(errors="replace").replace("\r\n", "\n")
        except OSError:
            continue
    return written
