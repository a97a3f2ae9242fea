"""Delivers results to callbacks and gradebooks, and keeps trying until they arrive."""

import hmac
import logging
import threading
import time
from typing import Any

import msgspec
from sqlalchemy import Row, select, update

from grader.config import Config
from grader.judge.score import scale
from grader.service.grading import describe
from grader.service.keys import Keys
from grader.service.platforms import Http, Platforms
from grader.service.store import Callback, Store, destination_of, result_of
from grader.service.tables import deliveries

_POLL_SECONDS = 0.25
_BETWEEN_SCORES = 1.1  # Moodle refuses a score unless it is a whole second later than the last
_LEASE_SECONDS = 30
_LONGEST_WAIT = 30
_LONGEST_WAIT_IF_REFUSED = 3600
_log = logging.getLogger("grader")


class Courier:
    """One thread for each receiver in the config, so that one that is down delays no other."""

    def __init__(self, store: Store, config: Config, platforms: Platforms, keys: Keys) -> None:
        self._store = store
        self._platforms = platforms
        self._keys = keys
        self._receivers = [*config.service.callbacks, *config.service.platforms]

    def start(self) -> None:
        for receiver in self._receivers:
            threading.Thread(target=self._run, args=(receiver,), daemon=True).start()

    def _run(self, receiver: str) -> None:
        while True:
            try:
                while delivery := self._take(receiver):
                    self._attempt(delivery)
            except Exception as error:
                _log.error("cannot deliver: %s", describe(error))
            time.sleep(_POLL_SECONDS)

    def _take(self, receiver: str) -> Row[Any] | None:
        now, c = time.time(), deliveries.c
        ready = (c.receiver == receiver, c.due <= now, c.last_tried <= now - _BETWEEN_SCORES)
        for delivery in self._store.database.read(select(deliveries).where(*ready).order_by(c.due).limit(1)):
            with self._store.database.write() as connection:
                lease = (
                    update(deliveries).where(c.key == delivery.key, *ready).values(due=now + _LEASE_SECONDS)
                )
                return connection.execute(lease.returning(deliveries)).first()
        return None

    def _attempt(self, delivery: Row[Any]) -> None:
        due = None
        try:
            self._send(delivery.submission, is_first=not delivery.last_tried)
        except Exception as error:
            status = getattr(getattr(error, "response", None), "status_code", 0)
            longest = _LONGEST_WAIT_IF_REFUSED if status in (400, 403, 404, 422) else _LONGEST_WAIT
            due = time.time() + min(2 ** min(delivery.failures, 20), longest)
            _log.warning("%s has not arrived: %s", delivery.submission, status or type(error).__name__)
        this = update(deliveries).where(deliveries.c.key == delivery.key)
        with self._store.database.write() as connection:
            connection.execute(this.values(last_tried=time.time()))
            # If a newer result came in meanwhile, that stays due.
            unchanged = this.where(deliveries.c.version == delivery.version)
            connection.execute(unchanged.values(due=due, failures=delivery.failures + 1))

    def _send(self, id: str, is_first: bool) -> None:
        if not (submission := self._store.get(id)):  # erased
            return
        destination = destination_of(submission)
        if isinstance(destination, Callback):
            body = msgspec.json.encode({"id": id, "state": "done", "result": msgspec.Raw(submission.result)})
            now = int(time.time())
            digest = hmac.new(self._keys.callback.encode(), b"%d.%s" % (now, body), "sha256").hexdigest()
            headers = {"Content-Type": "application/json", "X-Grader-Signature": f"t={now},v1={digest}"}
            with Http() as http:
                http.post(destination.url, data=body, headers=headers).raise_for_status()
        else:
            attempts = self._store.attempts(submission.assignment, submission.link, submission.student)
            (counting,) = self._store.counting(attempts)
            maximum = float(scale(result_of(submission).grading)[2])
            is_new = is_first or submission.generation == 0
            self._platforms.send_score(destination, counting.grade, maximum, counting.created, is_new)
