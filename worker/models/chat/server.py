"""One model server: its turns, its dialect and its outages, all shared between workers and plans."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from ledger.records.base import fingerprint
from ledger.records.outages import Trouble
from worker.calls.outages import AwayError, Outages
from worker.calls.pace import Pace, await_turn
from worker.models.chat import transport
from worker.models.chat.concurrency import Concurrency, Slots, wait_for_slot
from worker.models.chat.dialects import Dialect
from worker.models.chat.errors import (
    CacheFullError,
    OutageError,
    RejectedError,
    RetryableError,
    TimedOutError,
    UnavailableError,
)
from worker.models.chat.notes import DAY, Notes
from worker.models.chat.prompts import Request
from worker.models.chat.replies import Completion, interpret
from worker.models.chat.settings import ModelChoice, ModelSettings

REFUSAL_SECONDS = 300
HEAD_START, HEAD_START_EVERY = 0.7, 300
"""Now and then one call goes this far ahead of the rest, so that a wrong key is refused once, not once a plan."""
_COSTLY_SECONDS = 3600


class Server:
    def __init__(
        self, choice: ModelChoice, settings: ModelSettings, pace: Pace, notes: Notes, outages: Outages, slots: Slots
    ) -> None:
        self.choice, self.settings = choice, settings
        self._pace, self._notes, self._outages, self._slots = pace, notes, outages, slots
        self._dialect_note = fingerprint(["dialect", choice.endpoint, choice.name, settings.model_context])
        self._service = fingerprint(["outage", choice.url, choice.name, choice.key])
        self._name = f"the model {choice.name} at {choice.endpoint}"
        self.concurrency = Concurrency(f"calls to {self._name}", notes)
        self.dialect = Dialect.expected_at(choice.endpoint)

    @property
    def window(self) -> int:
        return min(self.settings.model_context, self.dialect.window or self.settings.model_context)

    def recall(self) -> None:
        """Take up what others have learned."""
        if known := self._notes.read([self._dialect_note]):
            self.dialect = Dialect.model_validate(known[self._dialect_note])

    def learn(self, **changes: Any) -> None:
        self.recall()
        self.dialect = self.dialect.model_copy(update=changes)
        self._notes.write(self._dialect_note, self.dialect.model_dump(), DAY)

    def enter(self) -> bool:
        """Whether the next call probes an outage. Raises `Wait` or `UnavailableError` if no call is to be made."""
        transport.connect(self.choice)
        if taken := self._pace.take(f"first call {self._service}", HEAD_START_EVERY):
            time.sleep(max(0, HEAD_START - (HEAD_START_EVERY - taken)))
        try:
            return self._outages.enter(self._service)
        except AwayError as away:
            if away.refused:
                raise UnavailableError(str(away)) from None
            self._outages.wait_for([self._service])
            raise OutageError(f"{self.choice.endpoint} kept failing ({away})") from None

    def slot(self) -> AbstractContextManager[int]:
        """Gives how many calls are open, with this one. Raises `Wait` if the server has enough to do."""
        return self._slots.hold(self.concurrency.pool, self.concurrency.limit())

    def await_turn(self) -> None:
        """Raises `Wait` if the turn is far off."""
        rate = self.settings.model_calls_per_minute
        await_turn(self._pace, self._name, 60 / rate if rate else 0)

    def hold_back(self, seconds: float) -> None:
        self._pace.hold(self._name, seconds)

    def make_room(self, error: RetryableError, crowd: int) -> None:
        """If other open calls may be the cause, lower the limit on them, and raise `Wait` for a slot under it."""
        if not (error.throttled or isinstance(error, CacheFullError | TimedOutError)):
            return
        if (crowd := max(crowd, self._slots.taken(self.concurrency.pool))) == 1:
            return
        if isinstance(error, TimedOutError):
            self.concurrency.timed_out(crowd, self.settings.model_timeout)
        else:
            self.concurrency.refused(crowd)
        if error.retry_after is None:
            raise wait_for_slot(self.concurrency.pool)

    def wait_out(self, error: RetryableError) -> OutageError:
        """Raises `Wait`. Once the run has waited long enough, returns the error to raise instead."""
        if error.may_be_billed:
            self._notes.write(f"costly {self._service}", True, _COSTLY_SECONDS)
        pause = min(error.retry_after or 0, DAY)
        self._outages.report(Trouble(service=self._service, name=self._name, cause=str(error), pause=pause))
        self._outages.wait_for([self._service])
        return OutageError(f"{self.choice.endpoint} kept failing ({error})", error.detail, throttled=error.throttled)

    def failures_are_costly(self) -> bool:
        return bool(self._notes.read([f"costly {self._service}"]))

    def is_back(self) -> None:
        self._outages.end(self._service)

    def complete(self, request: Request, reply_cap: int, seconds: Callable[[], float]) -> Completion:
        """For a caller that has had its turn. Only a request that the server did not take is sent again."""
        try:
            return self._step_down(request, reply_cap, seconds)
        except UnavailableError as error:
            refusal = {"cause": str(error), "pause": REFUSAL_SECONDS, "refused": True}
            self._outages.report(Trouble(service=self._service, name=self._name, **refusal))
            raise

    def _step_down(self, request: Request, reply_cap: int, seconds: Callable[[], float]) -> Completion:
        tried = [self.dialect]
        while True:
            dialect = tried[-1]
            body = dialect.body(self.choice.name, request, reply_cap)
            try:
                response = transport.send(self.choice, body, min(seconds(), self.settings.model_timeout))
                completion = interpret(response, request.prompt_tokens, reply_cap, self.choice)
            except (RejectedError, RetryableError) as error:
                if error.may_be_billed or (isinstance(error, RetryableError) and error.throttled):
                    raise
                following = dialect.without(error.detail)
                if isinstance(error, RejectedError) and (not following or following in tried):
                    following = dialect.plainer()
                if not following or following in tried:
                    raise
                tried.append(following)
            else:
                # Only now: a request that fails in every dialect says nothing about the server.
                if dialect != tried[0]:
                    self.learn(**{name: value for name, value in dialect if value != getattr(tried[0], name)})
                return completion
