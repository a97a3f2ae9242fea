"""The Results of a class by student id. They stay on disk, since a large class would fill the memory."""

import os
from pathlib import Path
from typing import BinaryIO

import msgspec

from grader.errors import InputError
from grader.judge.result import Result, Student

RESULTS = "results.jsonl"


class Results:
    def __init__(self, scratch: BinaryIO) -> None:
        self._scratch = scratch
        self._offsets: dict[str, int] = {}
        self.earlier_grades: dict[Student, float] = {}

    def __contains__(self, id: str) -> bool:
        return id in self._offsets

    def __getitem__(self, id: str) -> Result:
        return msgspec.json.decode(self._line(id), type=Result)

    def load(self, path: Path) -> None:
        """Takes in the results of the earlier runs."""
        with path.open("rb") as lines:
            for number, line in enumerate(lines, 1):
                try:
                    result = msgspec.json.decode(line, type=Result)
                except msgspec.DecodeError as error:
                    raise InputError(
                        f"cannot read {path}:{number} ({error}); choose another --output"
                    ) from None
                if result.student:
                    self.earlier_grades[result.student] = result.grade
                    self.put(result.student.id, line.rstrip(b"\n"))

    def put(self, id: str, encoded: bytes) -> None:
        self._offsets[id] = self._scratch.seek(0, os.SEEK_END)
        self._scratch.write(encoded + b"\n")

    def save(self, ids: list[str], path: Path) -> None:
        with path.open("wb") as file:
            for id in ids:
                file.write(self._line(id))

    def _line(self, id: str) -> bytes:
        self._scratch.seek(self._offsets[id])
        return self._scratch.readline()
