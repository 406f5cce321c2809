"""Servers differ in what they accept. Build a request's body, and step down when one is refused."""

import re
from typing import Literal
from urllib.parse import urlsplit

from ledger.records.base import Record
from worker.calls.shared import Json
from worker.models.chat.prompts import Request, schema_of

THINKING_TOKENS = 3000
_FORMAT_WORDS = re.compile(r"response.?format|json.?schema|json.?object|json mode|grammar|structured output", re.I)
_BOUNDS = ("minimum", "maximum", "maxItems")


class Dialect(Record):
    """What is known of one model at one endpoint."""

    format: Literal["json_schema", "json_object", "text"] = "json_schema"
    cap: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    schema_bounds: bool = True
    """Its strict schemas may bound a number or a list. The prompt states the bounds in any case."""
    system_role: bool = True
    switch_thinking_off: bool = False
    thinks: bool = False
    """Its reasoning counts against the cap on the reply, which must leave room for it."""
    extra_tokens: int = 0
    """The most that it has been seen to think in one call where the cap on the reply may not hold it."""
    markup: float = 1
    """The most that it has billed, as a multiple of the listed price."""
    window: int | None = None

    @classmethod
    def expected_at(cls, endpoint: str) -> "Dialect":
        host = urlsplit(endpoint).hostname or ""
        if host.endswith(("api.openai.com", ".openai.azure.com")):
            return cls(cap="max_completion_tokens")
        if host == "api.anthropic.com":
            return cls(schema_bounds=False)
        if host.endswith("api.x.ai"):
            return cls(extra_tokens=THINKING_TOKENS)
        return cls(switch_thinking_off=host in ("api.z.ai", "api.deepseek.com"))

    def reply_cap(self, request: Request, window: int) -> int:
        spare = max(0, window - request.prompt_tokens - request.reply_tokens)
        return request.reply_tokens + (min(THINKING_TOKENS, spare) if self.thinks else 0)

    def body(self, model: str, request: Request, reply_cap: int) -> Json:
        messages = [{"role": "system", "content": request.system}, {"role": "user", "content": request.user}]
        if not self.system_role:
            messages = [{"role": "user", "content": request.text}]
        body: Json = {"model": model, "messages": messages, self.cap: reply_cap}
        if self.format == "json_schema":
            form = schema_of(request.shape) if self.schema_bounds else _unbounded(schema_of(request.shape))
            schema = {"name": request.shape.__name__, "strict": True, "schema": form}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif self.format == "json_object":
            body["response_format"] = {"type": "json_object"}
        if self.switch_thinking_off:
            body["thinking"] = {"type": "disabled"}
        return body

    def without(self, complaint: str) -> "Dialect | None":
        """The dialect that avoids what the complaint names, if it names something that was sent."""
        if self.cap in complaint:
            other = "max_completion_tokens" if self.cap == "max_tokens" else "max_tokens"
            return self.model_copy(update={"cap": other})
        if self.switch_thinking_off and "thinking" in complaint.lower():
            return self.model_copy(update={"switch_thinking_off": False, "thinks": True})
        if self.system_role and re.search(r"system.{0,3}(role|message|prompt)|role.{0,40}system", complaint, re.I):
            return self.model_copy(update={"system_role": False})
        if self.format == "json_schema" and self.schema_bounds and any(word in complaint for word in _BOUNDS):
            return self.model_copy(update={"schema_bounds": False})
        return self.plainer() if _FORMAT_WORDS.search(complaint) else None

    def plainer(self) -> "Dialect | None":
        following = {"json_schema": "json_object", "json_object": "text"}.get(self.format)
        return self.model_copy(update={"format": following}) if following else None


def _unbounded(schema: Json) -> Json:
    kept = {keyword: value for keyword, value in schema.items() if keyword not in _BOUNDS}
    if "items" in kept:
        kept["items"] = _unbounded(kept["items"])
    if "properties" in kept:
        kept["properties"] = {name: _unbounded(part) for name, part in kept["properties"].items()}
    return kept
