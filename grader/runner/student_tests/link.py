"""What the runner lends to either side."""

from collections.abc import Callable
from typing import NamedTuple

from grader.runner.errors import Describer


class Link(NamedTuple):
    exchange: Callable[[object], str]  # sends a reply to the driver, and gives the next message for us
    describer: Describer
    folder: str
