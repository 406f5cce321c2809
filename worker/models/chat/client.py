"""Ask the model: each question once, within the run's budget, and with every call recorded."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Generic, Protocol

from ledger.records.base import fingerprint
from ledger.records.usage import ModelCall, Usage
from queue_specs.errors import InputError, NightdeskError
from queue_specs.plan import Plan
from worker.calls.pace import MemoryPace
from worker.calls.shared import Calls, Json, MemoryCalls
from worker.calls.waiting import Wait, sleep_through_waits
from worker.models.chat import transport
from worker.models.chat.budget import CLOSING, Budget, MemoryBudget
from worker.models.chat.errors import (
    BadReplyError,
    LimitError,
    ModelError,
    RetryableError,
    TooLongError,
    UnavailableError,
)
from worker.models.chat.prices import BATCH_SHARE, price, price_of
from worker.models.chat.prompts import Prompt, Request, S, Shape, schema_of, tokens
from worker.models.chat.replies import Completion, parse, usable, without_thoughts
from worker.models.chat.server import MemoryNotes, Server
from worker.models.chat.settings import HOW_TO_CONFIGURE, ModelChoice, ModelSettings, configured_models

KIND = "model"
SHORTEST_CALL = 0.5
THINKING_MARGIN = 2
"""Thinking that no cap holds is taken, at worst, to be this many times the longest that was seen."""
_SHRINKS = 4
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

    def judged(self, key: str, error: str) -> ModelCall:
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
    parks: bool = True
    """Long waits raise `Wait`; otherwise they are slept through."""

    @classmethod
    def alone(cls, plan: Plan, choice: ModelChoice, warn: Callable[[str], None]) -> "Model":
        """With no ledger: its cache, pace and budget last as long as it does."""
        settings = ModelSettings.load()
        server = Server(choice, settings, MemoryPace(), MemoryNotes())
        return cls(plan, settings, server, MemoryCalls(), MemoryBudget(plan), warn, parks=False)

    @property
    def name(self) -> str:
        return self.server.choice.name

    def ask(self, prompt: Prompt[S]) -> ParsedReply[S] | None:
        """None if the step falls to the local engine; a warning then says why."""
        try:
            return self.answer(prompt)
        except LimitError as error:
            # Stopping before the first search would leave nothing to deliver; the next call meets the limit again.
            if error.reason and prompt.purpose != "planning":
                self.budget.stop(error.reason)
            self.warn(f"The local engine took over from the model: {error}.")
        except UnavailableError as error:
            self.warn(f"The local engine took over from the model: {error}.")
        except ModelError as error:
            self.warn(f"The model failed at {prompt.purpose} ({error}), so the local engine took that step.")
        return None

    def answer(self, prompt: Prompt[S]) -> ParsedReply[S]:
        """Raises `ModelError`."""
        return self._within_window(prompt) if self.parks else sleep_through_waits(lambda: self._within_window(prompt))

    def _within_window(self, prompt: Prompt[S]) -> ParsedReply[S]:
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
        reply, reused = self.calls.once(KIND, identity, lambda: self._make(key, request))
        if reused:
            # It is admitted like a paid call, so that a run from the cache takes the same course.
            wanted = self._reservation(key, request).model_copy(update={"cost": 0, "most_cost": 0, "cached": True})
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
        return self._in_a_batch(key, request) or self._directly(key, request)

    def _in_a_batch(self, key: str, request: Request) -> ModelCall | None:
        if not self.batches:
            return None
        call = self._reservation(key, request, BATCH_SHARE).model_copy(update={"prompt": request.text, "batched": True})
        body = self.server.dialect.body(self.name, request, self._reply_cap(request))
        if not (completion := self.batches.answer(call, body)):
            return None
        failure: ModelError | None = None
        try:
            usable(completion, request)
        except ModelError as error:
            failure = error
        call = self.batches.judged(key, _described(failure))
        self._learn_from(request, completion, failure)
        return call

    def _directly(self, key: str, request: Request) -> ModelCall:
        """Each try is reserved anew, since the one before may have been billed."""
        while True:
            try:
                return self._try(key, request)
            except RetryableError as error:
                self.server.back_off(key, error)

    def _try(self, key: str, request: Request) -> ModelCall:
        self._seconds(request)
        self.server.await_turn()
        call, cap = self._reservation(key, request), self._reply_cap(request)
        if earlier := self.budget.reserve(call):
            if earlier.status == "failed" and earlier.error not in (BadReplyError.EMPTY, BadReplyError.MALFORMED):
                raise ModelError(earlier.error.partition(": ")[0])
            return earlier
        completion = Completion("", 0, 0)
        failure: ModelError | None = None
        try:
            completion = self.server.complete(request, cap, lambda: self._seconds(request))
            usable(completion, request)
        except ModelError as error:
            failure = error
            if error.may_be_billed:
                self.budget.write_off(key)
            if isinstance(error, RetryableError | LimitError):
                self.budget.release(key)
                raise
        except BaseException:
            self.budget.release(key)
            raise
        # Before the reply is shared: whatever dies from here on, the run has its cost and need not pay again.
        call = self._ended(call, request, completion, failure)
        self.budget.settle(call)
        self._learn_from(request, completion, failure)
        return call

    def _learn_from(self, request: Request, made: Completion, failure: ModelError | None) -> None:
        dialect, choice = self.server.dialect, self.server.choice
        extra = max(made.hidden_tokens, made.completion_tokens - self._reply_cap(request))
        listed = price(choice, self.settings, made.prompt_tokens, made.completion_tokens)
        markup = price_of(made, choice, self.settings) / listed if listed else 1
        if extra > dialect.extra_tokens or markup > dialect.markup:
            self.server.recall()
            dialect = self.server.dialect
            self.server.learn(extra_tokens=max(extra, dialect.extra_tokens), markup=max(markup, dialect.markup))
        if failure and not isinstance(failure, BadReplyError):
            raise failure
        if made.cut_off and 2 * tokens(without_thoughts(made.text)) < request.reply_tokens:
            self.server.learn(thinks=True)

    def _reply_cap(self, request: Request) -> int:
        return self.server.dialect.reply_cap(request, self.server.window)

    def _reservation(self, key: str, request: Request, share: float = 1) -> ModelCall:
        """At that share of the price."""
        if self.plan.cost_limit is not None and price(self.server.choice, self.settings, 1, 1) is None:
            self.warn(
                f"The price of {self.name} is not known, so the cost limit could not be applied. "
                "Set NIGHTDESK_MODEL_INPUT_PRICE and NIGHTDESK_MODEL_OUTPUT_PRICE."
            )
        written = self._reply_cap(request) + self.server.dialect.extra_tokens
        return ModelCall(
            key=key,
            purpose=request.purpose,
            model=self.name,
            prompt_tokens=request.prompt_tokens,
            completion_tokens=written,
            cost=share * self._price(request.prompt_tokens, written),
            **self._worst_case(request, request.most_prompt_tokens, share),
        )

    def _worst_case(self, request: Request, prompt_tokens: int, share: float = 1) -> Json:
        written = self._reply_cap(request) + THINKING_MARGIN * self.server.dialect.extra_tokens
        return {"most_tokens": prompt_tokens + written, "most_cost": share * self._price(prompt_tokens, written)}

    def _price(self, prompt_tokens: int, completion_tokens: int) -> float:
        listed = price(self.server.choice, self.settings, prompt_tokens, completion_tokens)
        return self.server.dialect.markup * (listed or 0)

    def _ended(self, call: ModelCall, request: Request, made: Completion, failure: ModelError | None) -> ModelCall:
        return call.model_copy(
            update={
                "status": "failed" if failure else "done",
                "prompt": request.text,
                "reply": made.text,
                "error": _described(failure),
                "prompt_tokens": made.prompt_tokens,
                "completion_tokens": made.completion_tokens,
                "cost": price_of(made, self.server.choice, self.settings),
                **({} if failure else self._worst_case(request, made.prompt_tokens)),
            }
        )

    def _seconds(self, request: Request) -> float:
        """A call gets only part of the time left, so that a model that hangs leaves time to do without it."""
        seconds = self.budget.seconds(1 / 2 if request.purpose in CLOSING else 1 / 3)
        if seconds < SHORTEST_CALL:
            raise LimitError("the time limit left no room for more calls", "time_limit")
        return seconds


def _described(failure: ModelError | None) -> str:
    return ": ".join(filter(None, [str(failure), failure.detail])) if failure else ""


def warm_up() -> None:
    """Import the SDK and make the client, if a model is configured, so that the first call need not."""
    with suppress(InputError):
        for choice in configured_models()[:1]:
            transport.connect(choice)


class Readiness(Shape):
    ready: bool


def check_model() -> str:
    """Make one small call and say how it went. Raises `NightdeskError`, with the remedy, if it fails."""
    if not (choices := configured_models()):
        return f"none, so the local engine works alone. To use one: {HOW_TO_CONFIGURE}."
    choice, plan = choices[0], Plan(question="Is the model ready?", time_limit=_CHECK_SECONDS)
    model = Model.alone(plan, choice, lambda _: None)
    prompt = Prompt("the check", "Say that you are ready.", plan.question, Readiness, reply_tokens=50)
    try:
        replace(model, parks=True).answer(prompt)
    except Wait as wait:
        return f"{choice.name} at {choice.endpoint} is busy, and asks for a pause of {wait.seconds:.0f} s"
    except ModelError as error:
        remedy = "" if isinstance(error, UnavailableError) else f". Check the server and {choice.variables.model}"
        said = f" ({error.detail[:300]})" if error.detail else ""
        raise NightdeskError(f"The model {choice.name} cannot be used: {error}{remedy}.{said}") from None
    priced = "" if price(choice, model.settings, 1, 1) is not None else "; its price is not known"
    return f"{choice.name} at {choice.endpoint} answers ({model.server.dialect.format}{priced})"
