"""When two spellings are one name, and how to tell two people with one name apart."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from grader.judge.result import Student


def as_in_file_name(name: str) -> str:
    """Without the signs that an LMS drops from a file name."""
    return re.sub(r"""[&<>"`|':\\/]""", "", name)


def group_key(name: str) -> str:
    """The words of a name, without case and accents."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c))
    return " ".join(re.findall(r"[^\W_]+", as_in_file_name(plain)))


def person_key(name: str) -> str:
    """The same whether the first name or the last name comes first."""
    return " ".join(sorted(group_key(name).split()))


def labels(students: Iterable[Student]) -> dict[Student, str]:
    """What to call each student in a list: the name, and for namesakes the id too."""
    distinct = set(students)
    uses = Counter(student.name for student in distinct)
    return {
        student: student.name if uses[student.name] == 1 else f"{student.name} [{student.id}]"
        for student in distinct
    }
