"""Grading past one machine, on Procrastinate.

Its jobs are rows in the same PostgreSQL, so an upload and its job are stored in one transaction, and
there is no second server whose loss could lose work.
"""

import asyncio
import logging
import time
from hashlib import sha256
from pathlib import Path

import procrastinate
from procrastinate.schema import SchemaManager
from sqlalchemy import Connection, insert, select, text

from grader.errors import InputError
from grader.service.database import Database
from grader.service.grading import RETRY_SECONDS, UploadGrader, describe
from grader.service.store import Store
from grader.service.tables import queue_migrations

_TASK = "grade"
_HEARTBEAT_SECONDS = 2
_DEAD_AFTER_SECONDS = 10
_POLL_SECONDS = 0.1
_LAST_UNRECORDED_MIGRATION = "03.04.00_50_post_add_retry_failed_job_procedure.sql"
_ALIVE = text("SELECT 1 FROM procrastinate_workers WHERE last_heartbeat > now() - :age * interval '1 s'")
_log = logging.getLogger("grader")


class Queue:
    def __init__(self, database: Database) -> None:
        if not database.is_postgresql:
            raise InputError("the queue needs PostgreSQL; pass --database or set GRADER_DATABASE_URL")
        self._database = database
        self._address = database.engine.url.set(drivername="postgresql").render_as_string(hide_password=False)
        self._sender = procrastinate.App(connector=procrastinate.SyncPsycopgConnector(conninfo=self._address))
        _migrate(database)

    def enqueue(self, connection: Connection, id: str, student: str, turn: int) -> None:
        """Jobs with one lock run one at a time, so no student holds more than one worker."""
        lock = sha256(student.encode()).hexdigest()
        self._sender.configure_task(
            _TASK, lock=lock, priority=-turn, connection=connection.connection.driver_connection
        ).defer(id=id)

    def start(self) -> None:
        """Workers are started apart."""

    def wake(self) -> None:
        """PostgreSQL notifies the workers."""

    def wait(self, id: str, seconds: float) -> None:
        time.sleep(min(seconds, _POLL_SECONDS))

    def is_healthy(self) -> bool:
        return bool(self._database.read(_ALIVE, age=_DEAD_AFTER_SECONDS))

    def work(self, store: Store, upload_grader: UploadGrader, count: int) -> None:
        """Until it is stopped. It outlasts a restart of the database."""

        def grade(id: str) -> None:
            if (started := store.start(id)) and not upload_grader.grade(started):
                raise RuntimeError("no grade yet")

        while True:
            app = procrastinate.App(connector=procrastinate.PsycopgConnector(conninfo=self._address))
            app.task(name=_TASK, retry=procrastinate.RetryStrategy(wait=RETRY_SECONDS))(grade)
            try:
                asyncio.run(_work(app, count))
            except Exception as error:
                _log.error("lost the queue: %s", describe(error))
            time.sleep(1)


def _migrate(database: Database) -> None:
    """Creates Procrastinate's tables, or runs the migrations that an upgrade of it has brought."""
    migrations = sorted(Path(SchemaManager.get_migrations_path()).glob("*.sql"))
    names = [migration.name for migration in migrations]
    recorded = select(queue_migrations.c.name)
    with database.write(lock="schema") as connection:
        included = []
        if connection.scalar(text("SELECT to_regclass('procrastinate_jobs')")) is None:
            connection.exec_driver_sql(SchemaManager.get_schema().replace("%", "%%"))
            connection.execute(queue_migrations.delete())
            included = names
        elif not connection.execute(recorded).first():  # Database revision 0001 came with these.
            included = [name for name in names if name <= _LAST_UNRECORDED_MIGRATION]
        for name in included:
            connection.execute(insert(queue_migrations), {"name": name})
    for migration in migrations:
        with database.write(lock="schema") as connection:
            if migration.name not in connection.scalars(recorded).all():
                connection.exec_driver_sql(migration.read_text("utf-8").replace("%", "%%"))
                connection.execute(insert(queue_migrations), {"name": migration.name})


async def _work(app: procrastinate.App, count: int) -> None:
    async with app.open_async(), asyncio.TaskGroup() as tasks:
        rescue = tasks.create_task(_rescue_jobs_of_dead_workers(app))
        await app.run_worker_async(
            concurrency=count,
            delete_jobs="successful",
            install_signal_handlers=False,
            fetch_job_polling_interval=0.5,
            update_heartbeat_interval=_HEARTBEAT_SECONDS,
        )
        rescue.cancel()


async def _rescue_jobs_of_dead_workers(app: procrastinate.App) -> None:
    while True:
        for job in await app.job_manager.get_stalled_jobs(seconds_since_heartbeat=_DEAD_AFTER_SECONDS):
            await app.job_manager.retry_job(job)
        await asyncio.sleep(_HEARTBEAT_SECONDS)
