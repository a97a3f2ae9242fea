"""A file name for each student's report, which no other student has on any file system."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from grader.judge.result import Student

_MAX_BYTES = 200


class ReportNames:
    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(taken)
        self._uses: Counter[str] = Counter()

    def new(self, student: Student) -> str:
        stem = _stem(student)
        while True:
            self._uses[stem] += 1
            # No stem has two hyphens in a row, so `jan--2` cannot pass for the report of `jan-2`.
            suffix = f"--{self._uses[stem]}" if self._uses[stem] > 1 else ""
            name = f"reports/{stem}{suffix}.html"
            if name not in self._taken:
                self._taken.add(name)
                return name


def _stem(student: Student) -> str:
    """In ASCII, unless nothing of the student would be left in it."""
    label = " ".join(dict.fromkeys((student.name[:60], student.id[:60])))
    in_ascii = unicodedata.normalize("NFKD", label).encode("ascii", "ignore").decode()
    words = re.findall(r"\w+", in_ascii.lower())
    words = words or re.findall(r"\w+", unicodedata.normalize("NFKC", label).casefold())
    return "-".join(words).encode()[:_MAX_BYTES].decode(errors="ignore") or "student"
