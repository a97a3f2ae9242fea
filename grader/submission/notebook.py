"""A Jupyter notebook's code cells. `controleer.py` embeds this, so it uses the standard library alone."""

import json
import re
from collections.abc import Iterator
from typing import Any

from grader.submission.model import Source


def is_notebook(text: str) -> bool:
    return bool(re.match(r'\s*+\{\s*+"\w+"\s*+:', text))


def read_notebook(name: str, path: str, text: str) -> Source:
    try:
        found = list(_code_cells(json.loads(text, strict=False)))  # Like Jupyter, `json` accepts NaN.
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return Source(name, path, defect="bad_notebook")
    cells, line = [], 1
    for _, code in found:
        cells.append((line, code))
        line += code.count("\n") + 1
    return Source(name, path, tuple(cells), tuple(number for number, _ in found))


def _code_cells(notebook: Any) -> Iterator[tuple[int, str]]:
    # Version 3 of the format has worksheets, and calls a cell's source its input.
    sheets = notebook.get("worksheets", [notebook])
    for number, cell in enumerate((cell for sheet in sheets for cell in sheet["cells"]), 1):
        if cell["cell_type"] == "code":
            code = re.sub(r"\r\n?", "\n", "".join(cell.get("source") or cell.get("input") or ""))
            if code.strip():
                yield number, _unindented(code.encode(errors="replace").decode())


def _unindented(code: str) -> str:
    """IPython takes the indent of a cell's first line off every line that has it."""
    lines = code.split("\n")
    first = next(line for line in lines if line.strip())
    indent = first[: len(first) - len(first.lstrip(" \t"))]
    return "\n".join(line.removeprefix(indent) for line in lines)
