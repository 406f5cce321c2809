"""A call's record: what is reserved for it, what it took, and what its bill teaches about the server."""

from dataclasses import dataclass

from ledger.records.usage import ModelCall
from worker.calls.shared import Json
from worker.models.chat.errors import ModelError
from worker.models.chat.prices import price, price_of
from worker.models.chat.prompts import Request, tokens
from worker.models.chat.replies import Completion, without_thoughts
from worker.models.chat.server import Server

THINKING_MARGIN = 2
"""Thinking that no cap holds is taken, at worst, to be this many times the longest that was seen."""


@dataclass(frozen=True)
class Billing:
    server: Server
    request: Request

    @property
    def reply_cap(self) -> int:
        return self.server.dialect.reply_cap(self.request, self.server.window)

    def reservation(self, key: str, share: float = 1) -> ModelCall:
        """At that share of the price."""
        request, written = self.request, self.reply_cap + self.server.dialect.extra_tokens
        return ModelCall(
            key=key,
            purpose=request.purpose,
            model=self.server.choice.name,
            prompt_tokens=request.prompt_tokens,
            completion_tokens=written,
            cost=share * self._dearest(request.prompt_tokens, written),
            **self._worst_case(request.most_prompt_tokens, share),
        )

    def ended(self, call: ModelCall, made: Completion, failure: ModelError | None) -> ModelCall:
        return call.model_copy(
            update={
                "status": "failed" if failure else "done",
                "prompt": self.request.text,
                "reply": made.text,
                "error": failure.described if failure else "",
                "final_cause": failure.final_cause if failure else "",
                "prompt_tokens": made.prompt_tokens,
                "completion_tokens": made.completion_tokens,
                "cost": price_of(made, self.server.choice, self.server.settings),
                **({} if failure else self._worst_case(made.prompt_tokens)),
            }
        )

    def learn_from(self, made: Completion) -> None:
        server = self.server
        extra = max(made.hidden_tokens, made.completion_tokens - self.reply_cap)
        listed = price(server.choice, server.settings, made.prompt_tokens, made.completion_tokens)
        markup = price_of(made, server.choice, server.settings) / listed if listed else 1
        if extra > server.dialect.extra_tokens or markup > server.dialect.markup:
            server.recall()
            known = server.dialect
            server.learn(extra_tokens=max(extra, known.extra_tokens), markup=max(markup, known.markup))
        if made.cut_off and 2 * tokens(without_thoughts(made.text)) < self.request.reply_tokens:
            server.learn(thinks=True)

    def _worst_case(self, prompt_tokens: int, share: float = 1) -> Json:
        written = self.reply_cap + THINKING_MARGIN * self.server.dialect.extra_tokens
        return {"most_tokens": prompt_tokens + written, "most_cost": share * self._dearest(prompt_tokens, written)}

    def _dearest(self, prompt_tokens: int, completion_tokens: int) -> float:
        listed = price(self.server.choice, self.server.settings, prompt_tokens, completion_tokens)
        return self.server.dialect.markup * (listed or 0)
