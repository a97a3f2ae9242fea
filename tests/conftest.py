import itertools
import os
import shutil
from contextlib import ExitStack

import hypothesis
import pytest
from helpers import SourceGrader, require
from playwright.sync_api import sync_playwright

hypothesis.settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=150
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    base = tmp_path_factory.getbasetemp()
    os.environ["XDG_CACHE_HOME"] = str(
        (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache"
    )


@pytest.fixture(scope="session")
def bundled(private_cache):
    with SourceGrader() as grader:
        yield grader


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def grader_for(write):
    """A grader for one exercise in YAML, or for several by id. `config` is YAML too."""
    numbers = itertools.count()
    with ExitStack() as graders:

        def grader_for(exercises=None, config="", **options):
            number = next(numbers)
            named = {"opgave": exercises} if isinstance(exercises, str) else exercises or {}
            folders = [write(f"week{number}/{id}.yaml", text).parent for id, text in named.items()]
            config = write(f"config{number}.yaml", config)
            return graders.enter_context(SourceGrader(*folders[:1], config=config, **options))

        yield grader_for


@pytest.fixture
def browser():
    executable = require(shutil.which("chromium") or shutil.which("google-chrome"), "chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)
