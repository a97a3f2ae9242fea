"""otter-grader's quickest way through a class: imported once, without containers, on every core."""

import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from otter.execute import grade_notebook


def points(notebook):
    tests = [str(path) for path in sorted(Path(sys.argv[2]).glob("*.py"))]
    return grade_notebook(str(notebook), tests_glob=tests, test_dir=sys.argv[2]).total


if __name__ == "__main__":
    with ProcessPoolExecutor() as pool:
        print(
            "points:", *(f"{each:g}" for each in pool.map(points, sorted(Path(sys.argv[1]).glob("*.ipynb"))))
        )
