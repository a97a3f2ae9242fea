"""Starts the service or a worker."""

import fcntl
import logging
import os
import re
import signal
from argparse import Namespace
from base64 import b64encode
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from waitress.server import create_server

from grader import files
from grader.classroom.workers import default_workers
from grader.config import Config, load_config
from grader.errors import InputError
from grader.sandbox.linux.sandbox import Sandbox
from grader.service.catalogue import Catalogue
from grader.service.core import MAX_WAITERS, Service
from grader.service.database import Database
from grader.service.grading import Threads, UploadGrader
from grader.service.queue import Queue
from grader.service.registration import invite
from grader.service.store import Store
from grader.service.tables import members
from grader.service.tickets import Tickets
from grader.service.web import create_app
from grader.service.web.common import origin

_log = logging.getLogger("grader")


def serve(options: Namespace) -> None:
    config = load_config(options.config)
    database = _start(options)
    _lock(options.data)
    queue = Queue(database) if options.queue else None
    store = Store(database, config, queue.enqueue) if queue else Store(database, config)
    catalogue = _catalogue(options, database, config)
    graders = queue or Threads(
        store, UploadGrader(store, catalogue, config), options.workers or default_workers()
    )
    service = Service(config, store, catalogue, graders, options.data)
    try:
        server = create_server(
            create_app(service),
            host=options.host,
            port=options.port,
            threads=MAX_WAITERS + 16,
            connection_limit=900,
            asyncore_use_poll=True,
            # Far enough above the limit that a file which is merely too large gets a proper message.
            max_request_body_size=10 * config.service.upload_mb << 20,
            ident="grader",
        )
    except (OSError, ValueError, OverflowError) as error:
        raise InputError(f"cannot listen on {options.host}:{options.port}: {error}") from None
    store.resume()
    graders.start()
    service.courier.start()
    token = "GRADER_TOKEN" if os.environ.get("GRADER_TOKEN") else options.data / "token"
    port = getattr(server, "effective_port", options.port)
    _log.info(
        "serving %s on http://%s:%s; the API's token is in %s",
        ", ".join(catalogue.offered()),
        options.host,
        port,
        token,
    )
    server.run()


def work(options: Namespace) -> None:
    config = load_config(options.config)
    database = _start(options)
    queue, store = Queue(database), Store(database, config)
    _log.info("waiting for submissions")
    queue.work(
        store,
        UploadGrader(store, Catalogue(database, config, []), config),
        options.workers or default_workers(),
    )


def connect(options: Namespace) -> str:
    """Gives the address that an LMS's admin pastes."""
    settings = load_config(options.config).service
    if not settings.url:
        raise InputError(
            "the LMS needs this service's address; put `service.url` in the config, and pass --config"
        )
    if not re.fullmatch(r"[\w.-]{1,50}", options.name):
        raise InputError("the name becomes part of each student's id; use letters, digits and dashes")
    if options.name in settings.platforms:
        raise InputError(f"{options.name!r} is in the config already")
    if any(not origin(frame) for frame in options.frame):
        raise InputError("write --frame like https://canvas.example.org")
    code = invite(Tickets(_existing_database(options)), options.name, options.frame)
    return f"{settings.url.rstrip('/')}/lti/register/{code}"


def export_or_erase(options: Namespace) -> str:
    store = Store(_existing_database(options), Config())
    if options.action == "erase":
        count = store.erase(options.id)
        advice = "" if count else " An LTI student's id is PLATFORM:USER, as in the teacher's CSV."
        return f"Erased {count} submissions of {options.id!r}.{advice}"
    submissions = [
        row._asdict()
        | {
            "created": datetime.fromtimestamp(row.created, UTC),
            "result": row.result and msgspec.Raw(row.result),
            "content": b64encode(row.content).decode(),
        }
        for row in store.export(options.id)
    ]
    courses = store.database.read(members.select().where(members.c.student == options.id))
    stored = {
        "student": options.id,
        "submissions": submissions,
        "courses": [row._asdict() for row in courses],
    }
    return msgspec.json.format(msgspec.json.encode(stored)).decode()


def _existing_database(options: Namespace) -> Database:
    url = options.database or os.environ.get("GRADER_DATABASE_URL")
    if not url and not (options.data / "grader.sqlite").exists():
        raise InputError(f"{options.data} holds no database; pass the service's --data or --database")
    return Database(url, options.data)


def _start(options: Namespace) -> Database:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    _log.setLevel(logging.INFO)
    logging.getLogger("procrastinate").setLevel(
        logging.CRITICAL
    )  # we log its failures, without their contents
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # ending at any moment is safe, and quicker than tidying up
    os.umask(0o077)
    with Sandbox() as sandbox:
        sandbox.verify()
    url = options.database or os.environ.get("GRADER_DATABASE_URL")
    if options.command == "serve":
        try:
            options.data.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot create {options.data}: {error.strerror}") from None
    elif not url:
        raise InputError("a worker needs the server's PostgreSQL; pass --database or set GRADER_DATABASE_URL")
    return Database(url, options.data)


def _lock(folder: Path) -> None:
    """Held until this process ends."""
    try:
        fcntl.flock(os.open(folder / "lock", os.O_CREAT | os.O_RDWR), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise InputError(f"another `grader serve` is using {folder}") from None


def _catalogue(options: Namespace, database: Database, config: Config) -> Catalogue:
    folder = (
        options.exercises
        or config.exercises
        or (None if options.assignments else files.BUNDLED / "exercises")
    )
    parent = options.assignments and options.assignments.resolve()
    catalogue = Catalogue(database, config, [Path(folder).resolve()] if folder else [], parent)
    if not catalogue.up_to_date():
        raise InputError(
            "no assignment can be served" + ("" if catalogue.errors else f"; {parent} holds no folders")
        )
    return catalogue
