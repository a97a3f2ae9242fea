"""Where an allowed package lies, with all that it needs."""

from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from packaging.requirements import Requirement

from grader.errors import InputError

# pandas calls these optional, but `df.style` needs the first, and time zones may need the second.
_ALSO_IF_INSTALLED = {"pandas": ("jinja2", "tzdata")}

_DISTRIBUTION_NAMES = {"sklearn": "scikit-learn"}


def locate(packages: tuple[str, ...]) -> list[str]:
    """The entries of site-packages that these importable names and their dependencies own."""
    paths: set[str] = set()
    seen: set[str] = set()
    pending = [name for package in packages for name in _distributions(package)]
    while pending:
        distribution = metadata.distribution(pending.pop())
        if distribution.name in seen:
            continue
        seen.add(distribution.name)
        entries = {file.parts[0] for file in distribution.files or ()} - {"..", "__pycache__"}
        paths |= {str(distribution.locate_file(entry)) for entry in entries}
        requirements = map(Requirement, distribution.requires or ())
        pending += [
            need.name for need in requirements if not need.marker or need.marker.evaluate({"extra": ""})
        ]
        pending += [name for name in _ALSO_IF_INSTALLED.get(distribution.name, ()) if find_spec(name)]
    return sorted(path for path in paths if Path(path) != Path(__file__).parents[2])


def _distributions(package: str) -> list[str]:
    if find_spec(package) is None:
        raise InputError(
            f"an exercise allows the package {package!r}, which is not installed: "
            "install it with pip in the environment that grader runs in"
        )
    try:
        return [metadata.distribution(_DISTRIBUTION_NAMES.get(package, package)).name]
    except metadata.PackageNotFoundError:  # imported under another name, which is slow to look up
        return metadata.packages_distributions().get(package, [])
