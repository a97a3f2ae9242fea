"""Runs `grader batch` as a teacher does."""

import csv
import io
import json
import zipfile

from helpers import RIGHT, ROOT, cli

DATA = ROOT / "tests/classroom/data"
WRONG = RIGHT.replace("abs(y - p)", "abs(y - p) + (y > p)")


def zipped(entries):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return data.getvalue()


class Run:
    def __init__(self, source, output, *options):
        self.output = output
        self.process = cli("batch", source, "--output", output, *options)
        self.printed = self.process.stdout + self.process.stderr

    @property
    def results(self):
        assert self.process.returncode == 0, self.printed
        lines = (self.output / "results.jsonl").read_bytes().splitlines()
        return {result["student"]["id"]: result for result in map(json.loads, lines)}

    @property
    def scores(self):
        return {id: result["score"] for id, result in self.results.items()}

    def rows(self, name):
        assert self.process.returncode == 0, self.printed
        text = (self.output / name).read_text("utf-8-sig")
        return list(csv.DictReader(io.StringIO(text), delimiter=";" if name == "grades.csv" else ","))

    @property
    def uploaded(self):
        """The grades in Moodle's filled worksheet, by participant number."""
        if not (self.output / "gradebook-filled.csv").exists():
            return {}
        return {row["Identifier"].split()[-1]: row["Grade"] for row in self.rows("gradebook-filled.csv")}

    @property
    def feedback(self):
        with zipfile.ZipFile(self.output / "feedback.zip") as archive:
            return {name: archive.read(name).decode() for name in archive.namelist()}


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def worksheet(*rows):
    """Moodle's, from the number, name, status and grade of each row."""
    lines = [f"Participant {id},{name},{status},{grade},10.00,-,Oud\n" for id, name, status, grade in rows]
    return (
        "Identifier,Full name,Status,Grade,Maximum grade,Last modified (grade),Feedback comments\n"
        + "".join(lines)
    )
