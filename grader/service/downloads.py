"""An assignment's handout as one zip, made once for each version."""

import shutil
import tempfile
import threading
from pathlib import Path

from grader import cache
from grader.authoring.handout import write_handout
from grader.config import Config
from grader.suite.assignment import Assignment

_making = threading.Lock()


def handout_zip(assignment: Assignment, config: Config) -> Path:
    texts = [file.data for file in assignment.files]
    version = cache.key(
        "handout",
        assignment.name,
        assignment.title,
        assignment.fingerprint,
        assignment.fragments,
        texts,
        config,
    )
    path = cache.folder() / f"{version}.zip"
    with _making:
        if not path.exists():
            with tempfile.TemporaryDirectory(dir=path.parent) as temporary:
                write_handout(assignment, config, folder := Path(temporary, "handout"))
                for ledger in folder.glob(".grader*"):
                    ledger.unlink()
                Path(shutil.make_archive(str(folder), "zip", folder)).replace(path)
    return path
