"""Classes of any size from the model-labelled answers, packed as each LMS packs them. Tests use these too."""

import random
import re
import zipfile
from pathlib import Path
from typing import NamedTuple

DATA = Path(__file__).parents[1] / "tests" / "data"
EXERCISES = ("mae", "kwadraatscores", "r2")
# The path of a student's file, by number and name.
LAYOUTS = {
    "Moodle": "{name}_{id}_assignsubmission_file/main.py",
    "Canvas": "{squeezed}_{id}_9{id}_main.py",
    "Brightspace": "{id}-8852 - {name} - Oct 5, 2026 203 PM/main.py",
    "Blackboard": "Week_1_{id}_attempt_2026-10-05-14-03-22_main.py",
}


class Answer(NamedTuple):
    exercise: str
    right: bool
    name: str
    code: str


class Pupil(NamedTuple):
    id: str
    source: str
    verdicts: dict[str, bool]


def read_answers(name="answers"):
    text = (DATA / f"{name}.txt").read_text("utf-8")
    blocks = re.findall(r"^#: (\S+) (\S+) (\S+)\n(.*?)(?=^#: |\Z)", text, re.M | re.S)
    return [Answer(exercise, verdict == "right", name, code) for exercise, verdict, name, code in blocks]


def make_class(size, seed=0):
    """Half have everything right, and the others one to three functions wrong. No two files are equal."""
    rng, answers = random.Random(seed), read_answers()
    for number in range(size):
        wrong = rng.sample(EXERCISES, rng.choice((0, 0, 0, 1, 2, 3)))
        chosen = [
            rng.choice([a for a in answers if a.exercise == e and a.right != (e in wrong)]) for e in EXERCISES
        ]
        source = f"NUMMER = {number}\n\n" + "\n".join(answer.code for answer in chosen)
        yield Pupil(str(1000 + number), source, {answer.exercise: answer.right for answer in chosen})


def write_folder(pupils, folder):
    folder.mkdir(parents=True)
    for pupil in pupils:
        (folder / f"{pupil.id}.py").write_text(pupil.source, "utf-8")
    return folder


def write_zip(pupils, path, layout):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for pupil in pupils:
            name = f"Student {pupil.id}"
            archive.writestr(LAYOUTS[layout].format(id=pupil.id, name=name, squeezed="student"), pupil.source)
    return path
