"""Sorts a download into one hand-in for each student, and accounts for every file that is left."""

import re
from collections import Counter
from contextlib import suppress
from datetime import datetime
from os.path import commonprefix
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from grader import files
from grader.classroom.layouts import PARSERS, Layout, Slot, recognise
from grader.judge.result import Student
from grader.submission.archive import Archive, Entry, Unreadable


class Remark(NamedTuple):
    kind: str  # a key of `remarks` in the wording
    detail: str = ""


class Unused(NamedTuple):
    path: str
    reason: str  # a key of `remarks` in the wording


class HandIn(Struct):
    student: Student
    files: list[tuple[str, Entry]]  # by the names that the student gave them
    remarks: list[Remark]
    feedback_folder: str  # in the LMS's feedback zip


class Download(NamedTuple):
    layout: Layout
    hand_ins: list[HandIn]
    unused: list[Unused]


_Attempt = list[tuple[Slot, Entry]]


def sort_out(archive: Archive, entries: list[Entry], zip_name: str, deadline: datetime | None) -> Download:
    unused = [Unused(entry.path, entry.objection) for entry in entries if entry.objection]
    entries = [entry for entry in entries if not entry.objection]
    layout = recognise([entry.path for entry in entries], zip_name)
    wrapper = _wrapper(entries) if archive.is_zip and layout == "plain" else ""
    slotted = []
    for entry in entries:
        if slot := PARSERS[layout](entry.path.removeprefix(wrapper)):
            slotted.append((slot, entry))
        else:
            unused.append(Unused(entry.path, "no-student"))
    if layout == "Blackboard":
        slotted = _without_title(slotted, zip_name)
    if layout == "plain":
        slotted = _kept_apart(slotted, wrapper)

    attempts: dict[str, dict[str, _Attempt]] = {}
    for slot, entry in slotted:
        attempts.setdefault(slot.id, {}).setdefault(slot.attempt, []).append((slot, entry))
    hand_ins = []
    for own in attempts.values():
        chosen, remarks = _choose(list(own.values()), deadline, timed=layout in ("Brightspace", "Blackboard"))
        unused += [
            Unused(e.path, "other-attempt") for other in own.values() if other is not chosen for _, e in other
        ]
        if layout == "Blackboard":
            chosen = _with_side_file(archive, chosen)
        slot = chosen[0][0]
        feedback = slot.attempt if layout in ("Moodle", "Brightspace") else ""
        named = [(slot.file, entry) for slot, entry in chosen if slot.file]
        hand_ins.append(HandIn(Student(slot.id, slot.name or slot.id), named, remarks, feedback))
    hand_ins.sort(key=lambda hand_in: (hand_in.student.name.casefold(), hand_in.student.id))
    return Download(layout, hand_ins, unused)


def _choose(
    attempts: list[_Attempt], deadline: datetime | None, timed: bool
) -> tuple[_Attempt, list[Remark]]:
    def time(attempt: _Attempt) -> datetime:
        return attempt[0][0].time or datetime.min

    attempts.sort(key=time)
    on_time = [attempt for attempt in attempts if not deadline or time(attempt) <= deadline]
    chosen = (on_time or attempts)[-1]
    applies = {
        "late": not on_time or any(slot.late for slot, _ in chosen),
        "late-ignored": chosen is not attempts[-1],
        "no-time": timed and time(attempts[0]) == datetime.min and bool(deadline or attempts[1:]),
        "tie": time(chosen) != datetime.min
        and [time(attempt) for attempt in attempts].count(time(chosen)) > 1,
    }
    return chosen, [Remark(kind) for kind, true in applies.items() if true]


def _wrapper(entries: list[Entry]) -> str:
    """Zipping a class's folder puts that folder around everything."""
    return "".join(commonprefix([entry.path for entry in entries]).rpartition("/")[:2])


def _kept_apart(slotted: _Attempt, wrapper: str) -> _Attempt:
    """`noor.py` and `noor.ipynb` may be two students."""
    owners = {entry: entry.path.removeprefix(wrapper).partition("/")[0] for _, entry in slotted}
    uses = Counter(id for id, _ in {(slot.id, owners[entry]) for slot, entry in slotted})
    return [
        (slot._replace(id=owners[e], name=owners[e]) if uses[slot.id] > 1 else slot, e) for slot, e in slotted
    ]


def _without_title(slotted: _Attempt, zip_name: str) -> _Attempt:
    """Title and user name may both hold underscores, so the title is what the names share."""
    heads = sorted({slot.id for slot, _ in slotted})
    shared = commonprefix(heads)
    titles = [shared[: index + 1] for index, letter in enumerate(shared) if letter == "_"] or [""]
    in_zip_name = [title for title in titles if _letters(title) in _letters(Path(zip_name).stem)]
    title = (in_zip_name or titles)[-1]
    return [(slot._replace(id=slot.id.removeprefix(title)), entry) for slot, entry in slotted]


def _with_side_file(archive: Archive, attempt: _Attempt) -> _Attempt:
    """It holds the student's name, user name and the files' original names."""
    text = ""
    for entry in [entry for slot, entry in attempt if not slot.file]:
        with suppress(Unreadable):
            text = files.decode(archive.read(entry, 1 << 16)) or ""
    name = re.match(r"(?:Name|Naam): *(.+?) \(([^()]*)\)\s*$", text, re.M)
    id = attempt[0][0].id
    if name and name[2].endswith(f"_{id}"):  # what the user names share was taken for the title
        id = name[2]
    pairs = re.findall(r"(?:Original filename|Oorspronkelijke bestandsnaam): *(.+)\n\s*\w+: *(.+)", text)
    originals = {stored.strip(): original.strip() for original, stored in pairs}
    return [
        (
            slot._replace(
                id=id,
                name=name[1] if name else "",
                file=originals.get(entry.path.rpartition("/")[2], slot.file),
            ),
            entry,
        )
        for slot, entry in attempt
    ]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]|20", "", text.casefold())  # Blackboard writes a space as `20`
