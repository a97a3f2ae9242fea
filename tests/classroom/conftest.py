import pytest
from classroom.batch_runs import Run, zipped


@pytest.fixture
def batch(write, tmp_path):
    def batch(entries, *options, name="download.zip"):
        return Run(write(name, zipped(entries)), tmp_path / "out", *options)

    return batch
