"""The settings of `config.yaml`."""

from pathlib import Path
from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from grader import cache, files

Language = Literal["nl", "en"]
Seconds = Annotated[float, Meta(gt=0, le=3600)]
_Count = Annotated[int, Meta(gt=0, le=100_000_000)]
Settings = TypeVar("Settings", bound=Struct)


class Grading(Struct, frozen=True):
    scale: Literal["dutch", "flemish", "percent"] = "dutch"
    pass_mark: Annotated[float, Meta(gt=0, lt=100)] = 50
    decimals: Annotated[int, Meta(ge=0, le=4)] = 1


class Limits(Struct, frozen=True):
    file_mb: _Count = 20
    code_kb: _Count = 250
    hand_in_mb: _Count = 100
    data_mb: _Count = 200
    archive_entries: _Count = 200_000
    load_seconds: Seconds = 2
    seconds: Seconds = 2
    author_seconds: Seconds = 10
    memory_mb: Annotated[int, Meta(ge=32, le=1_000_000)] = 256
    scratch_mb: _Count = 5
    scratch_files: _Count = 100
    threads: Annotated[int, Meta(ge=1, le=500)] = 100
    output_kb: _Count = 1000
    value_size: _Count = 1_000_000
    value_depth: Annotated[int, Meta(ge=1, le=100)] = 50


class Platform(Struct, frozen=True, kw_only=True):
    """An LMS that may launch the service through LTI 1.3."""

    issuer: str
    client_id: str
    deployments: tuple[str, ...]
    auth_url: str
    token_url: str
    keys_url: str
    audience: str | None = None
    frames: tuple[str, ...] = ()


class ServiceSettings(Struct, frozen=True):
    url: str | None = None
    counts: Literal["best", "last"] = "best"
    upload_mb: _Count = 10
    attempts_per_hour: _Count = 200
    attempts: _Count | None = None
    callbacks: tuple[str, ...] = ()
    platforms: dict[str, Platform] = {}

    def __post_init__(self) -> None:
        if self.platforms and not self.url:
            raise ValueError("LTI needs the address at which browsers reach this service; add `url`")


class Config(Struct, frozen=True):
    language: Language = "nl"
    exercises: str | None = None
    seed: int = 0
    grade: Grading = Grading()
    limits: Limits = Limits()
    service: ServiceSettings = ServiceSettings()


def load_config(path: Path | None = None) -> Config:
    path = path or files.BUNDLED / "config.yaml"
    config = load_settings(path, Config)
    if config.exercises is None:
        return config
    return msgspec.structs.replace(config, exercises=str(path.parent / config.exercises))


def load_settings(path: Path, shape: type[Settings]) -> Settings:
    return parse_yaml(files.read_bytes(path, files.MAX_YAML_BYTES + 1), path, shape)


def parse_yaml(data: bytes, path: Path, shape: type[Settings]) -> Settings:
    """From the cache where possible, since PyYAML is slow to import and to run."""

    def parse() -> bytes:
        from grader import yamlfile

        return msgspec.json.encode(yamlfile.parse(data, str(path), shape))

    return msgspec.json.decode(cache.remember(cache.key(shape.__name__, str(path), data), parse), type=shape)
