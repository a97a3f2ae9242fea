"""Runs hypothesis, such that a seed alone decides what it draws."""

import tempfile
from collections.abc import Callable
from contextlib import suppress
from random import Random
from typing import TypeVar

import hypothesis
from hypothesis import Phase, configuration, errors
from hypothesis.internal.conjecture.providers import AVAILABLE_PROVIDERS, HypothesisProvider
from hypothesis.internal.constants_ast import Constants
from hypothesis.strategies import SearchStrategy

_Drawn = TypeVar("_Drawn")


class _Independent(HypothesisProvider):
    """The default backend makes most draws by varying the last one. Any other gets each one afresh."""

    # By default, those of whichever modules happen to be loaded from outside site-packages.
    _local_constants = Constants()


AVAILABLE_PROVIDERS["independent"] = _Independent


def draw_until(
    strategy: SearchStrategy[_Drawn], condition: Callable[[_Drawn], bool], most: int, seed: str, shrink: bool
) -> None:
    """With `shrink`, it goes on to offer ever smaller variants of the draw that met the condition."""
    settings = hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        backend="independent",
        max_examples=most,
        phases=[Phase.generate, Phase.shrink] if shrink else [Phase.generate],
        database=None,
        deadline=None,
        derandomize=False,
        verbosity=hypothesis.Verbosity.quiet,
    )
    with tempfile.TemporaryDirectory() as folder:
        configuration.set_hypothesis_home_dir(folder)  # or it writes `.hypothesis/` in the current one
        try:
            with suppress(errors.NoSuchExample, errors.Unsatisfiable, errors.Flaky):
                hypothesis.find(strategy, condition, settings=settings, random=Random(seed))
        finally:
            configuration.set_hypothesis_home_dir(None)
