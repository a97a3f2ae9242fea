"""Delivers results to callbacks and gradebooks, and keeps trying while that can still succeed."""

import hmac
import logging
import threading
import time
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import Row

from grader.config import Config
from grader.judge.score import scale
from grader.service.deliveries import Callback, GradebookCell, History, State, destination_of, history_of
from grader.service.grading import describe
from grader.service.keys import Keys
from grader.service.platforms import Http, NoToken, Platforms, Score, is_refusal, status_of
from grader.service.store import Store, counting, result_of

_POLL_SECONDS = 0.25
_LONGEST_WAIT = 30
_LONGEST_WAIT_IF_REFUSED = 3600
_TRIES_IF_REFUSED = 3  # Canvas also refuses a score while its clock is ahead of ours.
_ROUNDING = 5e-5  # of the highest grade. Moodle stores five decimals, and a teacher may add 0.01%.
_log = logging.getLogger("grader")


class Courier:
    """One thread for each receiver, so that one that is down delays no other."""

    def __init__(self, store: Store, config: Config, platforms: Platforms, keys: Keys) -> None:
        self._store = store
        self._outbox = store.outbox
        self._platforms = platforms
        self._keys = keys
        self._callbacks = config.service.callbacks
        self._served: set[str] = set()

    def start(self) -> None:
        """Called again, it takes on the LMSs that were connected since."""
        for receiver in {*self._callbacks, *self._platforms.by_name} - self._served:
            self._served.add(receiver)
            threading.Thread(target=self._run, args=(receiver,), daemon=True).start()

    def _run(self, receiver: str) -> None:
        while True:
            try:
                while delivery := self._outbox.take(receiver):
                    self._attempt(delivery)
            except Exception as error:
                _log.error("cannot deliver: %s", describe(error))
            time.sleep(_POLL_SECONDS)

    def _attempt(self, delivery: Row[Any]) -> None:
        try:
            state = self._send(delivery)
        except Exception as error:
            status = status_of(error)
            _log.warning("%s has not arrived: %s", delivery.submission, status or type(error).__name__)
            # Only an LMS's no to the score itself is final. Without a token, an admin has yet to act.
            is_of_score = delivery.receiver not in self._callbacks and not isinstance(error, NoToken)
            if is_refusal(error) and is_of_score and delivery.failures + 1 >= _TRIES_IF_REFUSED:
                self._outbox.settle(delivery, "refused", status, None)
            else:
                longest = _LONGEST_WAIT_IF_REFUSED if is_refusal(error) else _LONGEST_WAIT
                wait = min(2 ** min(delivery.failures, 20), longest)
                self._outbox.settle(delivery, "failing", status, time.time() + wait)
        else:
            self._outbox.settle(delivery, state, None, None)

    def _send(self, delivery: Row[Any]) -> State:
        submission = self._store.get(delivery.submission)
        if not (submission and submission.destination):
            return "waiting"  # It was erased, or its link now leads to another assignment.
        destination = destination_of(submission)
        if isinstance(destination, Callback):
            self._call_back(destination, submission)
            return "delivered"
        score = self._score_that_counts(submission)
        # The last result of a regrade makes this delivery due again.
        return self._fill_in(destination, score, delivery) if score else "waiting"

    def _call_back(self, callback: Callback, submission: Row[Any]) -> None:
        result = msgspec.Raw(submission.result)
        body = msgspec.json.encode({"id": submission.id, "state": "done", "result": result})
        now = int(time.time())
        digest = hmac.new(self._keys.callback.encode(), b"%d.%s" % (now, body), "sha256").hexdigest()
        headers = {"Content-Type": "application/json", "X-Grader-Signature": f"t={now},v1={digest}"}
        with Http() as http:
            http.post(callback.url, data=body, headers=headers).raise_for_status()

    def _score_that_counts(self, submission: Row[Any]) -> Score | None:
        attempts = self._store.attempts(submission.assignment, submission.link, submission.student)
        attempt = counting(attempts, self._store.links.rules(submission.assignment, submission.link))
        if not (attempt and (row := self._store.get(attempt.id))):
            return None
        result = result_of(row)
        newest = max(each.created for each in attempts if each.grade is not None)
        return Score(result.grade, float(scale(result.grading)[2]), attempt.created, newest)

    def _fill_in(self, cell: GradebookCell, score: Score, delivery: Row[Any]) -> State:
        """Reads the cell first, since a score would replace a grade that a teacher has set there."""
        history, share = history_of(delivery), score.grade / score.maximum
        held, may_read = self._platforms.read_score(cell)
        if held is not None and not _is_among(held, share, history.arrived, *history.tried):
            self._outbox.remember(delivery, replace(history, theirs=held))
            return "kept"
        is_reported = score.newest_attempt <= history.reported
        # Sending a grade again blindly could only undo what a teacher has done since.
        if (
            _is_among(share, history.arrived)
            and not history.tried
            and (not may_read or (is_reported and _is_among(held, share)))
        ):
            return "delivered"
        # A try may have arrived although its answer did not, and must not count as two attempts.
        has_arrived = _is_among(held, share) and not _is_among(held, history.arrived)
        self._outbox.remember(delivery, replace(history, tried=list({*history.tried, share})))
        self._platforms.send_score(cell, score, is_new=not (is_reported or has_arrived))
        self._outbox.remember(delivery, History(share, [], score.newest_attempt))
        # Moodle accepts a score for a cell that was set or emptied by hand, and then ignores it.
        is_there = not may_read or _is_among(self._platforms.read_score(cell).share, share)
        return "delivered" if is_there else "ignored"


def _is_among(share: float | None, *others: float | None) -> bool:
    return share is not None and any(other is not None and abs(share - other) < _ROUNDING for other in others)
