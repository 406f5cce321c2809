"""Ask the model: each question once, within the run's budget, and with every call recorded."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import partial
from typing import Generic, Literal, Protocol

from ledger.records.base import fingerprint
from ledger.records.usage import ModelCall, Usage
from queue_specs.errors import InputError, NightdeskError
from queue_specs.plan import Plan
from worker.calls.outages import MemoryOutages, OutageSettings
from worker.calls.pace import MemoryPace
from worker.calls.shared import Calls, Json, MemoryCalls
from worker.calls.waiting import sleep_through_waits
from worker.models.chat import transport
from worker.models.chat.billing import Billing
from worker.models.chat.budget import Budget, MemoryBudget
from worker.models.chat.concurrency import OneCaller
from worker.models.chat.direct import DirectCall
from worker.models.chat.errors import LimitError, ModelError, OutageError, TooLongError, UnavailableError
from worker.models.chat.notes import MemoryNotes
from worker.models.chat.prices import BATCH_SHARE, price
from worker.models.chat.prompts import Prompt, Request, S, readiness, schema_of
from worker.models.chat.replies import Completion, parse, usable
from worker.models.chat.server import Server
from worker.models.chat.settings import HOW_TO_CONFIGURE, ModelChoice, ModelSettings, configured_models

KIND = "model"
Outcome = Literal["answered", "failed", "away"]
_SHRINKS = 4
_AT_ONCE = 16
_CHECK_SECONDS = 90


@dataclass(frozen=True)
class ParsedReply(Generic[S]):
    value: S
    shown: tuple[int, ...]
    """The positions of the prompt's items that the model saw."""


class Batches(Protocol):
    def answer(self, call: ModelCall, body: Json) -> Completion | None:
        """Reserves the call and raises `Wait` until a batch has settled it. None if it is to be made directly."""
        ...

    def judged(self, key: str, error: ModelError | None) -> ModelCall:
        """The answered call's record, marked as failed if there is an `error`."""
        ...


@dataclass(frozen=True)
class Model:
    """One run's use of a model."""

    plan: Plan
    settings: ModelSettings
    server: Server
    calls: Calls
    budget: Budget
    warn: Callable[[str], None]
    batches: Batches | None = None
    tell: Callable[[Outcome], None] = lambda _: None
    """Hears how each question went, unless a limit kept it from being asked."""
    parks: bool = True
    """Long waits raise `Wait`; otherwise they are slept through."""
    today: date = field(default_factory=lambda: datetime.now().astimezone().date())

    @classmethod
    def alone(cls, plan: Plan, choice: ModelChoice, warn: Callable[[str], None], *, waits: bool = True) -> "Model":
        """With no ledger: its cache, pace and budget last as long as it does. It `waits` a short while in an outage."""
        settings, wait = ModelSettings.load(), OutageSettings.load().wait(foreground=True) if waits else timedelta()
        server = Server(choice, settings, MemoryPace(), MemoryNotes(), MemoryOutages(wait), OneCaller())
        return cls(plan, settings, server, MemoryCalls(), MemoryBudget(plan), warn, parks=False)

    @property
    def name(self) -> str:
        return self.server.choice.name

    def ask(self, prompt: Prompt[S]) -> ParsedReply[S] | None:
        """None if the step falls to the local engine; a warning then says why."""
        try:
            reply = self.answer(prompt)
        except LimitError as error:
            # Stopping before the first search would leave nothing to deliver; the next call meets the limit again.
            if error.reason and prompt.purpose != "planning":
                self.budget.stop(error.reason)
            self.warn(f"The local engine took over from the model: {error}.")
        except (UnavailableError, OutageError) as error:
            self.tell("away" if isinstance(error, OutageError) else "failed")
            self.warn(f"The local engine took over from the model: {error}.")
        except ModelError as error:
            self.tell("failed")
            self.warn(f"The model failed at {prompt.purpose} ({error}), so the local engine took that step.")
        else:
            self.tell("answered")
            return reply
        return None

    def ask_together(self, prompts: Sequence[Prompt[S]]) -> list[ParsedReply[S] | None]:
        """Side by side, so that they also share one round of the Batch API."""
        with ThreadPoolExecutor(_AT_ONCE if self.plan.parallel or self.batches else 1) as pool:
            asked = [pool.submit(copy_context().run, partial(self.ask, prompt)) for prompt in prompts]
            return [each.result() for each in asked]

    def room(self, prompt: Prompt[S]) -> int:
        """The tokens that the window leaves for a prompt's items."""
        self.server.recall()
        return prompt.free(self.server.window)

    def answer(self, prompt: Prompt[S]) -> ParsedReply[S]:
        """Raises `ModelError`."""
        return self._within_window(prompt) if self.parks else sleep_through_waits(lambda: self._within_window(prompt))

    def _within_window(self, prompt: Prompt[S]) -> ParsedReply[S]:
        if self.plan.cost_limit is not None and price(self.server.choice, self.settings, 1, 1) is None:
            self.warn(
                f"The price of {self.name} is not known, so the cost limit could not be applied. "
                "Set NIGHTDESK_MODEL_INPUT_PRICE and NIGHTDESK_MODEL_OUTPUT_PRICE."
            )
        self.server.recall()
        for _ in range(_SHRINKS):
            window = self.server.window
            request = prompt.fit(window)
            try:
                return ParsedReply(parse(self._reply(request), prompt.shape), request.shown)
            except TooLongError as error:
                size = request.prompt_tokens + request.reply_tokens
                smaller = error.window if error.window and error.window < size else int(0.7 * size)
                self.server.recall()
                self.server.learn(window=min(smaller, self.server.window))
        raise TooLongError

    def _reply(self, request: Request) -> str:
        choice = self.server.choice
        identity = {
            "at": choice.endpoint,
            "model": choice.name,
            "prompt": request.text,
            "form": schema_of(request.shape),
        }
        key = fingerprint([KIND, identity])  # the shared call's own key, whose lease keeps the reservation alive
        request = request.on(self.today)  # after the key: a run that goes on past midnight must not pay again
        reply, reused = self.calls.once(KIND, identity, lambda: self._make(key, request))
        if reused:
            # It is admitted like a paid call, so that a run from the cache takes the same course.
            wanted = Billing(self.server, request).reservation(key, share=0).model_copy(update={"cached": True})
            if not self.budget.reserve(wanted):
                taken = {name: reply[name] for name in ("reply", "prompt_tokens", "completion_tokens")}
                ended = {"status": "done", "prompt": request.text, **taken}
                self.budget.settle(wanted.model_copy(update=ended))
        return str(reply["reply"])

    def _make(self, key: str, request: Request) -> Json:
        """A second attempt is shared under the first one's key, so that a repeated run pays for neither."""
        attempts = [self._attempt(key, request)]
        if attempts[0].status == "failed":
            attempts.append(self._attempt(f"{key}:2", request.again()))
        if attempts[-1].status == "failed":
            raise ModelError(attempts[-1].error)
        return {
            "reply": attempts[-1].reply,
            **Usage.of(attempts).model_dump(include={"prompt_tokens", "completion_tokens"}),
        }

    def _attempt(self, key: str, request: Request) -> ModelCall:
        """A failure is returned if asking again may mend it, and otherwise raised."""
        return self._in_a_batch(key, request) or DirectCall(self.server, self.budget, key, request).make()

    def _in_a_batch(self, key: str, request: Request) -> ModelCall | None:
        if not self.batches:
            return None
        billing = Billing(self.server, request)
        call = billing.reservation(key, BATCH_SHARE).model_copy(update={"prompt": request.text, "batched": True})
        if not (
            completion := self.batches.answer(call, self.server.dialect.body(self.name, request, billing.reply_cap))
        ):
            return None
        billing.learn_from(completion)
        try:
            usable(completion, request)
        except ModelError as error:
            call = self.batches.judged(key, error)
            if error.final_cause:
                raise
            return call
        return self.batches.judged(key, None)


def warm_up() -> None:
    """Import the SDK and make the client, if a model is configured, so that the first call need not."""
    with suppress(InputError):
        for choice in configured_models()[:1]:
            transport.connect(choice)


def check_model() -> str:
    """Make one small call and say how it went. Raises `NightdeskError`, with the remedy, if it fails."""
    if not (choices := configured_models()):
        return f"none, so the local engine works alone. To use one: {HOW_TO_CONFIGURE}."
    choice, plan = choices[0], Plan(question="Is the model ready?", time_limit=_CHECK_SECONDS)
    model = Model.alone(plan, choice, lambda _: None, waits=False)
    try:
        model.answer(readiness())
    except ModelError as error:
        if isinstance(error, OutageError) and error.throttled:
            return f"{choice.name} at {choice.endpoint} is busy, and asks for a pause"
        remedy = "" if isinstance(error, UnavailableError) else f". Check the server and {choice.variables.model}"
        said = f" ({error.detail[:300]})" if error.detail else ""
        raise NightdeskError(f"The model {choice.name} cannot be used: {error}{remedy}.{said}") from None
    priced = "" if price(choice, model.settings, 1, 1) is not None else "; its price is not known"
    return f"{choice.name} at {choice.endpoint} answers ({model.server.dialect.format}{priced})"
