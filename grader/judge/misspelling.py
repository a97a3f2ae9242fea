"""Finds the name that a student wrote in place of one that is missing."""

import re

from grader.runner.wire import Loaded
from grader.submission.model import Submission

_DEFINITION = r"(?m)^[ \t]*+(?:def|class) ++(\w++)"
_BASES = r"\bclass ++\w++ *+\(([^():]*+)"


def misspellings(loaded: Loaded, submission: Submission, names_in_use: set[str]) -> dict[str, str]:
    """By missing name. `names_in_use` are those of all exercises, which cannot be a misspelling."""
    if not (absent := [name for name in loaded.missing if name not in loaded.broken]):
        return {}
    # The text also shows the definitions that did not load.
    text = "\n".join(source.text for source in submission.sources)
    written = set(re.findall(_DEFINITION, text))
    taken = names_in_use | set(re.findall(r"\w+", " ".join(re.findall(_BASES, text))))
    others = [other[:100] for other in loaded.functions[:1000] if other not in taken]
    found = {}
    for name in absent:
        near = None if name in written else _near_miss(name, others)
        # A name that resembles several, as `Trigger` does, is a misspelling of none.
        if near and not any(_near_miss(each, [near]) for each in loaded.missing if each != name):
            found[name] = near
    return found


def _near_miss(name: str, others: list[str]) -> str | None:
    from difflib import get_close_matches

    spellings = {other.lower(): other for other in others}
    near = get_close_matches(name.lower(), spellings, 1, 0.65)
    near += [spelling for spelling in spellings if name.lower() in spelling.split("_")]
    return spellings[near[0]] if near else None
