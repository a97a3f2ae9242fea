"""Decides which layout a download has. An LMS needs evidence that a folder of own files would not give."""

import re
from typing import NamedTuple

from grader.classroom.layouts import PARSERS, Layout, Slot
from grader.submission.model import is_code

_CANVAS_ZIP = r"submissions[ ()\d]*\.zip"
# A date in the place of Canvas's two numbers: `_15_10_2026`, `_2026_10_15` or `_20261015_`.
_DATE = r"_(\d\d?_\d\d?_20\d\d|20\d\d_\d\d?_\d\d?|20\d\d[01]\d[0-3]\d)(?!\d)"


class Recognised(NamedTuple):
    layout: Layout
    resembles: Layout | None = None  # the LMS whose names a plain folder has, without the evidence


def recognise(paths: list[str], source_name: str, gradebook_lms: Layout | None) -> Recognised:
    named_files = [path for path in paths if path.rpartition("/")[2] != "index.html"]
    resembles = None
    for layout, parse in PARSERS.items():
        slots = {path: slot for path in named_files if (slot := parse(path))}
        if layout == "plain" or 2 * len(slots) <= len(named_files):
            continue
        if layout == "Canvas":
            announced = gradebook_lms == "Canvas" or bool(re.fullmatch(_CANVAS_ZIP, source_name))
            proven = _could_be_canvas(slots, paths) and _speaks_for_canvas(list(slots.values()), announced)
        elif layout == "Brightspace":
            proven = len(named_files) < len(paths) or any(slot.time for slot in slots.values())
        else:
            proven = True  # Nobody types `_assignsubmission_` or `_attempt_` and a time by chance.
        if proven:
            return Recognised(layout)
        resembles = resembles or layout
    return Recognised("plain", resembles)


def _could_be_canvas(slots: dict[str, Slot], paths: list[str]) -> bool:
    """Canvas fills one folder, has one lower-case name for each user, and numbers each file once."""
    folders = {path.rpartition("/")[0] for path in paths if path in slots or is_code(path.rpartition("/")[2])}
    ids = {slot.id for slot in slots.values()}
    owners = {(slot.id, slot.name) for slot in slots.values()}
    file_numbers = [slot.file_number for slot in slots.values() if slot.file_number]
    if len(folders) > 1 or len(owners) > len(ids) or len(set(file_numbers)) < len(file_numbers):
        return False
    named = [slot for slot in slots.values() if not slot.anonymous]
    if any(re.search("[A-Z]", slot.name) for slot in named):
        return False
    return not all(re.match(_DATE, f"_{slot.id}_{slot.file_number}_{slot.file}") for slot in slots.values())


def _speaks_for_canvas(slots: list[Slot], announced: bool) -> bool:
    """One sign will do while every file stays on its own. To put files together takes two."""
    # Canvas counts the files of a whole school, whereas people count weeks and exercises.
    long_numbers = all(len(slot.file_number) >= 3 for slot in slots if slot.file_number)
    if len({slot.id for slot in slots}) == len(slots):
        return announced or long_numbers
    several_names = len({slot.name for slot in slots}) > 1  # unlike `week_1_2_noor.py` and `week_1_3_jan.py`
    return announced + long_numbers + several_names >= 2
