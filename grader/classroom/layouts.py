"""Reads from a path in a download whose file it is, for each LMS and for a plain folder."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import Literal, NamedTuple

Layout = Literal["Moodle", "Canvas", "Brightspace", "Blackboard", "plain"]

_MONTHS = ["jan", "feb", "mar|mrt|maa", "apr", "may|mei", "jun", "jul", "aug", "sep", "oct|okt", "nov", "dec"]
_WRAPPER = r"(?:[^/]+/)*?"


class Slot(NamedTuple):
    id: str
    name: str
    file: str  # within the hand-in; empty for Blackboard's side file
    attempt: str = ""  # also the prefix of a feedback file, where the LMS takes those
    time: datetime | None = None
    late: bool = False
    online_text: bool = False  # typed into Moodle's editor
    anonymous: bool = False  # in Canvas, where the id is then no user's
    file_number: str = ""  # Canvas's attachment id
    id_uncertain: bool = False  # another number in the file name could be the id

    def feedback_folder(self, layout: Layout) -> str:
        """Where its report goes in a feedback zip, if the LMS takes one."""
        return self.attempt if layout in ("Moodle", "Brightspace") else ""


def _moodle(path: str) -> Slot | None:
    found = re.fullmatch(
        _WRAPPER + r"([^/]*?)(?:_(\d+))?_assignsubmission_(file|onlinetext)(?:_?/|_)(.+)", path, re.S
    )
    if not found:
        return None
    name, id, plugin, file = found.groups()
    # The trailing underscore suits old and new versions, and the name must have none.
    folder = f"{name.replace('_', ' ')}_{id}_assignsubmission_file_" if id else ""
    online_text = plugin == "onlinetext" and file == "onlinetext.html"
    return Slot(id or name, name, file, folder, online_text=online_text)


def _canvas(path: str) -> Slot | None:
    if path.count("/") > 1:
        return None
    base = path.rpartition("/")[2]
    if found := re.fullmatch(r"(?:(late)_)?anon_([a-z\d]+)_(\d+)_(.+)", base, re.I):
        late, id, file_number, file = found.groups()
        return Slot(id, f"anon {id}", file, late=bool(late), anonymous=True, file_number=file_number)
    # A group's name may end in small numbers, as in `groep_2_5518_90823_main.py`, so long ones go first.
    # Two numbers and a word are the ids and the start of the student's own file name, so never in the name.
    owner = r"(?:(?!_\d+_\d+_(?!late_)\D)\w)*?"
    for number in (r"[1-9]\d{2,}", r"(?:0|[1-9]\d*)"):
        pattern = rf"({owner})(?:_(late))?_({number})_(?:({number})_(.+)|((?:text|link)\.html))"
        if found := re.fullmatch(pattern, base, re.I):
            name, late, id, file_number, file, page = found.groups(default="")
            uncertain = bool(re.search(r"_\d+$", name) or re.match(r"\d+_", file))
            return Slot(
                id, name, file or page, late=bool(late), file_number=file_number, id_uncertain=uncertain
            )
    return None


def _brightspace(path: str) -> Slot | None:
    # A name may hold ` - ` too, so a date in a known form is looked for first.
    for date in (r"(?:\w+\.? \d{1,2}|\d{1,2} \w+\.?),? \d{4}[^/]*?", r"[^/]*?\d{4}[^/]*?"):
        pattern = _WRAPPER + rf"((\d+)-\d+ - ([^/]+?) ?- ({date}))(?:/| - )(.+)"
        if found := re.fullmatch(pattern, path, re.S):
            break
    if not found:
        return None
    name = found[3]
    if re.search("[─-╿]", name):  # UTF-8 that Brightspace misread
        with suppress(UnicodeError):
            name = name.encode("cp866").decode()
    return Slot(found[2], name, found[5], found[1], _written_time(found[4]))


def _blackboard(path: str) -> Slot | None:
    pattern = _WRAPPER + r"([^/]+?_[^/]+?)_(?:attempt|poging)_(\d{4}(?:-\d\d){5})(?:\.txt|_(.+))"
    if not (found := re.fullmatch(pattern, path, re.I | re.S)):
        return None
    time = None
    with suppress(ValueError):
        time = datetime.strptime(found[2], "%Y-%m-%d-%H-%M-%S")
    return Slot(found[1], "", found[3] or "", found[2], time)  # `hand_ins` takes the title off the id


def _plain(path: str) -> Slot:
    owner, _, file = path.partition("/")
    name = owner if file else re.sub(r"(?i)(\.py)?\.\w+$", "", owner)
    return Slot(name, name, file or owner)


PARSERS: dict[Layout, Callable[[str], Slot | None]] = {
    "Moodle": _moodle,
    "Blackboard": _blackboard,
    "Brightspace": _brightspace,
    "Canvas": _canvas,
    "plain": _plain,
}


def _written_time(text: str) -> datetime | None:
    """`Oct 5, 2026 203 PM`, `5 oktober 2026 1403` or `5 okt. 2026 14:03`."""
    pattern = r"(?:(\d{1,2}) )?([a-z]+)\.? (?:(\d{1,2}),? )?(\d{4}),? (\d{1,2})[:._]?(\d\d)\s?([ap]m)?"
    if not (found := re.fullmatch(pattern, text.strip().lower())):
        return None
    month = [number for number, names in enumerate(_MONTHS, 1) if re.match(names, found[2])]
    hour = int(found[5]) % 12 + 12 * (found[7] == "pm") if found[7] else int(found[5])
    with suppress(ValueError, IndexError, TypeError):
        return datetime(int(found[4]), month[0], int(found[1] or found[3]), hour, int(found[6]))
    return None
