"""Which file holds a student's own tests. `controleer.py` embeds this."""

import posixpath
import re
from collections.abc import Collection

from grader.submission.choice import Wanted, candidates
from grader.submission.model import Source, Submission


def files_with_tests(
    submission: Submission, module: str, wanted: Wanted, everything: Collection[Wanted]
) -> list[Source]:
    """The likeliest first. Under another name than the one asked for, a file must import the module."""
    others = (f"{module}.py", "conftest.py")
    sources = [each for each in submission.sources if posixpath.basename(each.path) not in others]
    if found := candidates(submission._replace(sources=sources), wanted, everything):
        return found
    imports = rf"(?m)^[ \t]*(from|import) .*\b{re.escape(module)}\b"
    return [each for each in sources if re.search(imports, each.text) and re.search(r"def test", each.text)]


def ready_for_pytest(submission: Submission, main: Source, module: str) -> tuple[Submission, Source]:
    """Gives the test file a name that can be imported, and leaves out the student's own module.

    An `__init__.py` above the test file goes too, since it would make pytest look outside the folder.
    """
    folder, name = posixpath.split(main.path)
    stem = re.sub(r"\W", "_", name.removesuffix(".py"))
    stem = stem if stem.startswith("test_") else f"test_{stem}"  # It must not be that of another module.
    renamed = main._replace(path=posixpath.join(folder, f"{stem}.py"))

    def stays(path: str) -> bool:
        above, base = posixpath.split(path)
        is_package = base == "__init__.py" and (not above or main.path.startswith(f"{above}/"))
        return not (is_package or base == f"{module}.py" or path in (main.path, renamed.path))

    files = {path: content for path, content in submission.files.items() if stays(path)}
    files[renamed.path] = main.text.encode(errors="replace")
    sources = [renamed, *(each for each in submission.sources if stays(each.path))]
    return submission._replace(sources=sources, files=files), renamed
