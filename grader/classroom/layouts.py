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


def _moodle(path: str) -> Slot | None:
    found = re.fullmatch(
        _WRAPPER + r"([^/]*?)(?:_(\d+))?_assignsubmission_(?:file|onlinetext)(?:_?/|_)(.+)", path, re.S
    )
    if not found:
        return None
    name, id, file = found.groups()
    # The trailing underscore suits old and new versions, and the name must have none.
    return Slot(id or name, name, file, f"{name.replace('_', ' ')}_{id}_assignsubmission_file_" if id else "")


def _canvas(path: str) -> Slot | None:
    # A group's name may end in a small number, as in `groep_2_5518_90823_main.py`.
    name = r"\w*?(?:_\d\d?(?=_\d{3,}_(?:\d{3,}_|(?:text|link)\.html$)))?"
    anonymous = r"(?:(late)_)?anon_(\w+?)_\d+_([^/]+)"
    pattern = rf"{anonymous}|({name})(?:_(late))?_(\d+)_(?:\d+_([^/]+)|((?:text|link)\.html))"
    if not (found := re.fullmatch(rf"(?:[^/]+/)?(?:{pattern})", path, re.I)):
        return None
    if found[2]:
        return Slot(found[2], f"anon {found[2]}", found[3], late=bool(found[1]))
    return Slot(found[6], found[4], found[7] or found[8], late=bool(found[5]))


def _brightspace(path: str) -> Slot | None:
    date = r"(?:\w+\.? \d{1,2}|\d{1,2} \w+\.?),? \d{4}[^/]*?|[^/]*?\d{4}[^/]*?"
    if not (
        found := re.fullmatch(_WRAPPER + rf"((\d+)-\d+ - ([^/]+?) ?- ({date}))(?:/| - )(.+)", path, re.S)
    ):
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


def recognise(paths: list[str], zip_name: str) -> Layout:
    """The first LMS whose names most files have."""
    sample = [path for path in paths[:: len(paths) // 200 + 1] if path.rpartition("/")[2] != "index.html"]
    for layout, parse in PARSERS.items():
        slots = [slot for path in sample if (slot := parse(path))]
        # `week_1_2_noor.py` fits Canvas's pattern too, but then everyone would be one student.
        one_owner = layout == "Canvas" and len(slots) > 2 and len({slot.id for slot in slots}) == 1
        named_by_canvas = re.search(r"submissions[ ()\d]*\.zip$", zip_name)
        if 2 * len(slots) > len(sample) and (named_by_canvas or not one_owner):
            return layout
    return "plain"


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
