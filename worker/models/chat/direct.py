"""Make one call directly: try again after passing trouble, and tell an outage from a fault of the request."""

import time
from dataclasses import dataclass, replace
from uuid import uuid4

from ledger.records.usage import ModelCall
from worker.calls.waiting import LONGEST_SLEEP, sleep_through_waits
from worker.models.chat.billing import Billing
from worker.models.chat.budget import CLOSING, Budget
from worker.models.chat.errors import (
    LimitError,
    ModelError,
    RetryableError,
    TimedOutError,
    UnavailableError,
)
from worker.models.chat.prompts import Request, readiness
from worker.models.chat.replies import Completion, usable
from worker.models.chat.server import Server

SHORTEST_CALL = 0.5
TRIES, FIRST_PAUSE = 3, 0.5
TELLING_SILENCE = 30
"""Seconds. A call that its plan gave less time than this, and less than the timeout, says nothing about the server."""
_NOTHING = Completion("", 0, 0)


@dataclass(frozen=True)
class DirectCall:
    server: Server
    budget: Budget
    key: str
    request: Request

    def make(self) -> ModelCall:
        """A failure is returned if asking in other words may mend it, and otherwise raised."""
        self._seconds()
        is_probe = self.server.enter()
        with self.server.slot() as crowd:
            self.server.await_turn()
            try:
                return self._make(crowd, is_probe)
            except RetryableError as error:
                raise self.server.wait_out(error) from None

    def _make(self, crowd: int, is_probe: bool) -> ModelCall:
        """Raises `RetryableError` if the server is away."""
        if is_probe and self.server.failures_are_costly():
            self._trial()
        try:
            call = self._persist(crowd, 1 if is_probe else TRIES)
        except RetryableError as error:
            if error.throttled:
                raise
            self._trial()
            return self._last_try(crowd)
        if is_probe:
            self.server.is_back()
        return call

    def _persist(self, crowd: int, tries: int) -> ModelCall:
        pause = FIRST_PAUSE
        while True:
            try:
                return self._try(crowd)
            except RetryableError as error:
                self.server.make_room(error, crowd)
                tries -= _weight(error)
                pause = pause if error.retry_after is None else error.retry_after
                if tries <= 0 or pause > LONGEST_SLEEP:
                    raise
            self.server.hold_back(pause)
            sleep_through_waits(self.server.await_turn)
            self.server.enter()  # another call may have found it away by now
            pause *= 2.5

    def _trial(self) -> None:
        """The smallest of requests. Whatever answers it, a server is there."""
        request = replace(readiness().fit(self.server.window), purpose=self.request.purpose)
        try:
            replace(self, key=f"{self.key}:trial {uuid4().hex}", request=request)._try(None)
        except (RetryableError, UnavailableError, LimitError):
            raise
        except ModelError:
            pass
        self.server.is_back()

    def _last_try(self, crowd: int) -> ModelCall:
        """The server answers others, so if this fails too, the fault lies with the request."""
        try:
            return self._try(crowd)
        except RetryableError as error:
            if error.throttled:
                raise
            self._record(self._billing.reservation(self.key), _NOTHING, error)
            raise ModelError(str(error), error.detail) from None

    def _try(self, crowd: int | None) -> ModelCall:
        """Each try is reserved anew, since the one before may have been billed."""
        self.server.recall()
        call, timeout = self._billing.reservation(self.key), self.server.settings.model_timeout
        if earlier := self.budget.reserve(call):
            if earlier.final_cause:
                raise ModelError(earlier.final_cause)
            return earlier
        completion, sent_at = _NOTHING, time.monotonic()
        failure: ModelError | None = None
        try:
            completion = self.server.complete(self.request, self._billing.reply_cap, self._seconds)
            seconds = time.monotonic() - sent_at
            usable(completion, self.request)
        except ModelError as error:
            failure = error
            if error.may_be_billed:
                self.budget.write_off(self.key)
            if isinstance(error, TimedOutError) and time.monotonic() - sent_at < min(TELLING_SILENCE, 0.9 * timeout):
                failure = ModelError(str(error), error.detail)
            elif isinstance(error, RetryableError | LimitError):
                self.budget.release(self.key)
                raise
        except BaseException:
            self.budget.release(self.key)
            raise
        # Before the reply is shared: whatever dies from here on, the run has its cost and need not pay again.
        call = self._record(call, completion, failure)
        self._billing.learn_from(completion)
        if crowd and completion is not _NOTHING:
            self.server.concurrency.answered(crowd, seconds, timeout)
        if failure and failure.final_cause:
            raise failure
        return call

    def _record(self, call: ModelCall, made: Completion, failure: ModelError | None) -> ModelCall:
        self.budget.settle(ended := self._billing.ended(call, made, failure))
        return ended

    @property
    def _billing(self) -> Billing:
        return Billing(self.server, self.request)

    def _seconds(self) -> float:
        """A call gets only part of the time left, so that a model that hangs leaves time to do without it."""
        seconds = self.budget.seconds(1 / 2 if self.request.purpose in CLOSING else 1 / 3)
        if seconds < SHORTEST_CALL:
            raise LimitError("the time limit left no room for more calls", "time_limit")
        return seconds


def _weight(error: RetryableError) -> int:
    """A failure that costs money or minutes gets fewer tries."""
    return TRIES if isinstance(error, TimedOutError) else 2 if error.may_be_billed else 1
