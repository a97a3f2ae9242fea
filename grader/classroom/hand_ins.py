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
from grader.classroom.layouts import PARSERS, Layout, Slot
from grader.judge.result import Student
from grader.submission.archive import Archive, Entry, Unreadable
from grader.submission.unpack import Unused


class Remark(NamedTuple):
    kind: str  # a key of `remarks` in the wording
    detail: str = ""


class HandIn(Struct):
    student: Student
    files: list[tuple[str, Entry]]  # by the names that the student gave them
    remarks: list[Remark]
    feedback_folder: str  # in the LMS's feedback zip
    online_text: Entry | None = None
    id_uncertain: bool = False  # so a gradebook must confirm the name too

    @property
    def paths(self) -> list[str]:
        entries = [entry for _, entry in self.files] + ([self.online_text] if self.online_text else [])
        return [entry.path for entry in entries]


class Download(NamedTuple):
    layout: Layout
    hand_ins: list[HandIn]
    unused: list[Unused]
    name: str  # of the zip or folder


_Attempt = list[tuple[Slot, Entry]]


def sort_out(
    archive: Archive, entries: list[Entry], layout: Layout, zip_name: str, deadline: datetime | None
) -> Download:
    unused = [Unused(entry.path, entry.objection) for entry in entries if entry.objection]
    entries = [entry for entry in entries if not entry.objection]
    wrapper = _wrapper(entries) if archive.is_zip and layout == "plain" else ""
    slotted = []
    for entry in entries:
        if slot := PARSERS[layout](entry.path.removeprefix(wrapper)):
            slotted.append((slot, entry))
        else:
            unused.append(Unused(entry.path, "no-student"))
    if layout == "Blackboard":
        slotted = _without_title(slotted, zip_name)

    # Files go together only if both the id and the owner agree. `noor.py` and `noor.ipynb` may be two people.
    attempts: dict[tuple[str, str], dict[str, _Attempt]] = {}
    for (slot, entry), owner in zip(slotted, _owners(slotted, layout, wrapper), strict=True):
        attempts.setdefault((slot.id, owner), {}).setdefault(slot.attempt, []).append((slot, entry))
    hand_ins = []
    for own in attempts.values():
        chosen, remarks = _choose(list(own.values()), deadline, timed=layout in ("Brightspace", "Blackboard"))
        unused += [
            Unused(e.path, "other-attempt") for other in own.values() if other is not chosen for _, e in other
        ]
        if layout == "Blackboard":
            chosen = _with_side_file(archive, chosen)
        hand_ins.append(_hand_in(chosen, remarks, layout))
    _tell_apart(hand_ins, [owner for _, owner in attempts], layout)
    hand_ins.sort(key=lambda hand_in: alphabetically(hand_in.student))
    return Download(layout, hand_ins, unused, zip_name)


def alphabetically(student: Student) -> tuple[str, str]:
    return student.name.casefold(), student.id


def _owners(slotted: _Attempt, layout: Layout, wrapper: str) -> list[str]:
    if layout == "plain":
        return [entry.path.removeprefix(wrapper).partition("/")[0] for _, entry in slotted]
    if layout == "Canvas":
        return _canvas_owners([slot for slot, _ in slotted])
    return [slot.name for slot, _ in slotted]


def _canvas_owners(slots: list[Slot]) -> list[str]:
    """In `klas_2026_101_5518_90823_a.py` the ids may be the last two numbers, and `klas_2026` no one.

    Canvas numbers each file once, so that is ruled out by a file without such a number, or one that recurs.
    """
    last_numbers = [
        found[1] if (found := re.match(r"(?:\d+_)*(\d{3,})_", slot.file)) else "" for slot in slots
    ]
    uses = Counter(last_numbers)
    numbered = list(zip(slots, last_numbers, strict=True))
    certain = {slot.id for slot, number in numbered if not number or uses[number] > 1}
    return [slot.name if slot.id in certain else f"{slot.name} {number}" for slot, number in numbered]


def _hand_in(attempt: _Attempt, remarks: list[Remark], layout: Layout) -> HandIn:
    first = attempt[0][0]
    hand_in = HandIn(Student(first.id, first.name or first.id), [], remarks, first.feedback_folder(layout))
    hand_in.id_uncertain = first.anonymous or all(slot.id_uncertain for slot, _ in attempt)
    for slot, entry in attempt:
        if slot.online_text and not hand_in.online_text:
            hand_in.online_text = entry
        elif slot.file:
            hand_in.files.append((slot.file, entry))
    return hand_in


def _tell_apart(hand_ins: list[HandIn], owners: list[str], layout: Layout) -> None:
    """Gives hand-ins that share an id each their own."""
    uses = Counter(hand_in.student.id for hand_in in hand_ins)
    taken = {id for id, count in uses.items() if count == 1}
    for hand_in, owner in zip(hand_ins, owners, strict=True):
        student = hand_in.student
        if uses[student.id] == 1:
            continue
        if layout == "plain":
            label = name = owner
        else:
            label, name = f"{student.id} {student.name}", student.name
            hand_in.remarks.append(Remark("same-id", student.id))
            hand_in.feedback_folder = ""  # The LMS would deliver it by that id.
        id, number = label, 1
        while id in taken:
            number += 1
            id = f"{label} ({number})"
        taken.add(id)
        hand_in.student = Student(id, name)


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
