"""One model server: its turns, its dialect and its outages, all shared between workers and plans."""

import logging
import time
from collections.abc import Callable, Collection
from typing import Any, Protocol

from ledger.records.base import fingerprint
from worker.calls.pace import Pace, await_turn
from worker.models.chat import transport
from worker.models.chat.dialects import Dialect
from worker.models.chat.errors import RejectedError, RetryableError, TimedOutError, UnavailableError
from worker.models.chat.prompts import Request
from worker.models.chat.replies import Completion, interpret
from worker.models.chat.settings import ModelChoice, ModelSettings

log = logging.getLogger(__name__)
DIALECT_SECONDS = 86_400
DOWN_SECONDS = 60
LONGEST_RETRY_AFTER = 300
MOST_TRIES, MOST_TRIES_THROTTLED = 3, 8
HEAD_START, HEAD_START_EVERY = 0.7, 300
"""Now and then one call goes this far ahead of the rest, so that a wrong key is refused once, not once a plan."""


class Notes(Protocol):
    def read(self, keys: Collection[str]) -> dict[str, Any]: ...

    def write(self, key: str, value: Any, seconds: float) -> None: ...


class MemoryNotes:
    def __init__(self) -> None:
        self._notes: dict[str, tuple[Any, float]] = {}

    def read(self, keys: Collection[str]) -> dict[str, Any]:
        now = time.monotonic()
        return {key: self._notes[key][0] for key in keys if key in self._notes and self._notes[key][1] > now}

    def write(self, key: str, value: Any, seconds: float) -> None:
        self._notes[key] = value, time.monotonic() + seconds


class Server:
    def __init__(self, choice: ModelChoice, settings: ModelSettings, pace: Pace, notes: Notes) -> None:
        self.choice, self._settings, self._pace, self._notes = choice, settings, pace, notes
        self._dialect_note = fingerprint(["dialect", choice.endpoint, choice.name, settings.model_context])
        self._outage_note = fingerprint(["outage", choice.url, choice.name, choice.key])
        self._turn = f"the model {choice.name} at {choice.endpoint}"
        self.dialect = Dialect.expected_at(choice.endpoint)

    @property
    def window(self) -> int:
        return min(self._settings.model_context, self.dialect.window or self._settings.model_context)

    def recall(self) -> str | None:
        """Take up what others have learned. Returns the cause of an outage, if there is one."""
        notes = self._notes.read([self._dialect_note, self._outage_note])
        if self._dialect_note in notes:
            self.dialect = Dialect.model_validate(notes[self._dialect_note])
        outage: str | None = notes.get(self._outage_note)
        return outage

    def learn(self, **changes: Any) -> None:
        self.recall()
        self.dialect = self.dialect.model_copy(update=changes)
        self._notes.write(self._dialect_note, self.dialect.model_dump(), DIALECT_SECONDS)

    def await_turn(self) -> None:
        """Raises `UnavailableError` during an outage, and `Wait` if the turn is far off."""
        transport.connect(self.choice)
        if taken := self._pace.take(f"first call {self._outage_note}", HEAD_START_EVERY):
            time.sleep(max(0, HEAD_START - (HEAD_START_EVERY - taken)))
        if outage := self.recall():
            raise UnavailableError(outage)
        rate = self._settings.model_calls_per_minute
        await_turn(self._pace, self._turn, 60 / rate if rate else 0)

    def complete(self, request: Request, reply_cap: int, seconds: Callable[[], float]) -> Completion:
        """For a caller that has had its turn. Only a request that the server did not take is sent again."""
        try:
            return self._step_down(request, reply_cap, seconds)
        except UnavailableError as error:
            self._note_outage(error)
            raise

    def _note_outage(self, error: UnavailableError) -> None:
        if not self.recall():
            log.error("the model is unavailable: %s", error)
            self._notes.write(self._outage_note, str(error), error.seconds)

    def _step_down(self, request: Request, reply_cap: int, seconds: Callable[[], float]) -> Completion:
        tried = [self.dialect]
        while True:
            dialect = tried[-1]
            try:
                completion = self._send(dialect, request, reply_cap, seconds())
            except (RejectedError, RetryableError) as error:
                if error.may_be_billed:
                    raise
                following = dialect.without(error.detail)
                if isinstance(error, RejectedError) and (not following or following in tried):
                    following = dialect.plainer()
                if not following or following in tried or (isinstance(error, RetryableError) and error.throttled):
                    raise
                tried.append(following)
            else:
                # Only now: a request that fails in every dialect says nothing about the server.
                if dialect != tried[0]:
                    self.learn(**{name: value for name, value in dialect if value != getattr(tried[0], name)})
                return completion

    def _send(self, dialect: Dialect, request: Request, reply_cap: int, seconds: float) -> Completion:
        body, timeout = dialect.body(self.choice.name, request, reply_cap), self._settings.model_timeout
        try:
            response = transport.send(self.choice, body, min(seconds, timeout))
            return interpret(response, request.prompt_tokens, reply_cap, self.choice)
        except TimedOutError:
            if seconds >= 0.9 * timeout:  # else the plan was short of time, which says nothing about the server
                cause = f"{self.choice.endpoint} did not answer in {timeout:g} s. Check it, or raise"
                self._notes.write(self._outage_note, f"{cause} NIGHTDESK_MODEL_TIMEOUT", DOWN_SECONDS)
            raise

    def back_off(self, key: str, error: RetryableError) -> None:
        """The count is kept in a note, since a unit that parks starts again from the top."""
        note = fingerprint(["tries", key])
        tries = self._notes.read([note]).get(note, 0) + 1
        pause = error.retry_after if error.retry_after is not None else min(60, 0.5 * 2.5 ** (tries - 1))
        patient = error.throttled or error.retry_after is not None
        spent = tries >= (MOST_TRIES_THROTTLED if patient else MOST_TRIES) or pause > LONGEST_RETRY_AFTER
        self._notes.write(note, 0 if spent else tries, 2 * LONGEST_RETRY_AFTER)
        if spent:
            cause = f"{self.choice.endpoint} kept failing ({error}). Check the server and its limits"
            outage = UnavailableError(cause, error.detail, min(max(pause, DOWN_SECONDS), DIALECT_SECONDS))
            self._note_outage(outage)
            raise outage
        self._pace.hold(self._turn, pause)
