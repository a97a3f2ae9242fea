"""The file that a student starts from: a script, or a notebook."""

import json
import re

from grader.config import Language
from grader.exercise.model import in_language
from grader.suite.model import Suite

_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def starter(name: str, suites: list[Suite], language: Language, todo: str) -> str:
    opening = list(dict.fromkeys(suite.setting.prelude for suite in suites if suite.setting.prelude))
    if any(re.search(r"->|\w: ", suite.header) for suite in suites):  # A hint may name what is not imported.
        opening.insert(0, "from __future__ import annotations")
    titles = [" ".join(in_language(suite.title, language).split()) for suite in suites]
    if not name.lower().endswith(".ipynb"):
        blocks = [
            f"# {title}\n" + "\n\n\n".join(_stubs(suite, todo))
            for title, suite in zip(titles, suites, strict=True)
        ]
        return "\n\n\n".join(opening + blocks) + "\n"
    cells = [("code", text) for text in opening]
    for title, suite in zip(titles, suites, strict=True):
        cells.append(("markdown", f"## {title}\n\n{in_language(suite.description, language)}".strip()))
        cells += [("code", stub) for stub in _stubs(suite, todo)]
    return _notebook(cells)


def _stubs(suite: Suite, todo: str) -> list[str]:
    if task := suite.student_tests:
        names = [member.name for member in task.interface if member.name != "main"] or ["main"]
        first = next((m.name for m in task.interface if m.name in names and m.kind != "exception"), names[0])
        return [
            f"from {task.module} import {', '.join(names)}",
            f"def test_{first.lower()}():\n    pass  # {todo}",
        ]
    headers = filter(None, re.split(r"\n(?=\w)", suite.header))
    stubs = [
        f"{header}  # {todo}" if header.endswith("= ...") else f"{header}\n    pass  # {todo}"
        for header in headers
    ]
    return stubs or [f"# {todo}"]


def _notebook(cells: list[tuple[str, str]]) -> str:
    written: list[dict[str, object]] = [
        {
            "cell_type": kind,
            "id": f"cell-{number}",
            "metadata": {},
            "source": text.rstrip().splitlines(keepends=True),
        }
        | ({"execution_count": None, "outputs": []} if kind == "code" else {})
        for number, (kind, text) in enumerate(cells, 1)
    ]
    notebook = {"cells": written, "metadata": {"kernelspec": _KERNEL}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"
