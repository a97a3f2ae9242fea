"""One read-only copy of each of the teacher's data files, which every run's folder links to."""

import os
import shutil
from hashlib import file_digest, sha256

from grader.errors import InputError
from grader.outcome.model import DataFile
from grader.runner.wire import laid_out_at

_KEPT_BYTES = 1 << 30


class DataCopies:
    """`root` is out of a child's reach. A child cannot change a file's mode, so it cannot write to a link."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._sizes: dict[str, int] = {}

    def of(self, data: dict[str, DataFile]) -> dict[str, str]:
        """For each path in the folder, the copy to link to."""
        # A file's time tells its path, so two paths never share a copy.
        copies = {
            path: os.path.join(self._root, f"data-{sha256(repr((path, file.digest)).encode()).hexdigest()}")
            for path, file in data.items()
        }
        if sum(self._sizes.values()) > _KEPT_BYTES:
            for unused in self._sizes.keys() - copies.values():
                os.unlink(unused)
                del self._sizes[unused]
        for path, copy in copies.items():
            # Without the sandbox, a run may have written to it.
            if copy not in self._sizes or os.stat(copy).st_mtime != laid_out_at(path):
                self._make(copy, data[path])
                os.utime(copy, (laid_out_at(path),) * 2)
        return copies

    def _make(self, copy: str, file: DataFile) -> None:
        changed = InputError(f"{file.source} has changed or gone since the suite was built; start again")
        if not os.path.isfile(file.source):
            raise changed
        draft = os.path.join(self._root, "data-draft")
        shutil.copyfile(file.source, draft)
        with open(draft, "rb") as content:
            if file_digest(content, "sha256").hexdigest() != file.digest:
                raise changed
        os.chmod(draft, 0o400)
        os.replace(draft, copy)
        self._sizes[copy] = os.path.getsize(copy)
