"""Opens SQLite or PostgreSQL, and brings it up to date."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy
from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, Executable, event, text
from sqlalchemy.exc import ArgumentError, DBAPIError

from grader.errors import InputError


class Database:
    def __init__(self, url: str | None, folder: Path) -> None:
        address = _address(url, folder)
        self.is_postgresql = address.get_backend_name() == "postgresql"
        # Parameters hold students' source, which must stay out of logged errors.
        self.engine = sqlalchemy.create_engine(
            address, hide_parameters=True, pool_pre_ping=self.is_postgresql, pool_size=8, max_overflow=24
        )
        self._writer = threading.Lock()  # SQLite has one, and waiting here is quicker than its polling
        if not self.is_postgresql:
            event.listen(self.engine, "connect", _configure_sqlite)
        try:
            self._migrate()
        except DBAPIError as error:
            raise InputError(f"cannot open the database: {error.orig}") from None
        except CommandError:
            raise InputError("a later release of grader wrote this database; upgrade grader") from None

    @contextmanager
    def write(self, lock: str | None = None) -> Iterator[Connection]:
        """A transaction that is durable once it ends. Those with the same `lock` take turns."""
        if self.is_postgresql:
            with self.engine.begin() as connection:
                if lock is not None:
                    connection.execute(text("SELECT pg_advisory_xact_lock(hashtext(:lock))"), {"lock": lock})
                yield connection
        else:
            with self._writer, self.engine.begin() as connection:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                yield connection

    def read(self, query: Executable, **parameters: Any) -> list[Any]:
        with self.engine.connect() as connection:
            return list(connection.execute(query, parameters))

    def scrub(self) -> None:
        """Takes deleted rows out of SQLite's log too."""
        if not self.is_postgresql:
            self.read(text("PRAGMA wal_checkpoint(TRUNCATE)"))

    def _migrate(self) -> None:
        config = Config()
        config.set_main_option(
            "script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%")
        )
        with self.write(lock="schema") as config.attributes["connection"]:
            command.upgrade(config, "head")


def _address(url: str | None, folder: Path) -> URL:
    if not url:
        if sqlite3.sqlite_version_info < (3, 35):  # It has no `RETURNING`.
            raise InputError("this Python's SQLite is older than 3.35; use a newer one, or `--database`")
        return URL.create("sqlite", database=str(folder / "grader.sqlite"))
    try:
        address = sqlalchemy.make_url(url)
    except (ArgumentError, ValueError):
        address = None
    if address is None or address.get_backend_name() not in ("postgresql", "postgres"):
        raise InputError("write the database's address like postgresql://user:password@host/name")
    return address.set(drivername="postgresql+psycopg")


def _configure_sqlite(connection: Any, record: object) -> None:
    connection.isolation_level = None  # `write` begins transactions itself
    for pragma in ("busy_timeout = 30000", "journal_mode = WAL", "synchronous = FULL", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")
