"""Make sense of whatever a server sent back: first the HTTP reply, then the JSON in the model's words."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from worker.calls.shared import Json
from worker.models.chat.errors import (
    BadReplyError,
    BrokenOffError,
    CacheFullError,
    ModelError,
    RejectedError,
    RetryableError,
    TooLongError,
    UnavailableError,
)
from worker.models.chat.prompts import Request, S, schema_of, tokens
from worker.models.chat.settings import ModelChoice

_NO_CREDIT = re.compile(
    r"insufficient.(quota|balance|credit)|credit.balance|(usage|spend)_limit_exceeded|no resource package"
    r'|"code": "?(1113|130[89]|131[013-9]|132[01])\b',
    re.I,
)
_WRONG_KEY = re.compile(
    r"invalid.api.key|api.key.(is.)?(not.valid|invalid)|incorrect api key|authentication_error", re.I
)
_TOO_LONG = re.compile(
    r'context.(length|size|window)|prompt is too long|input is too long|too many tokens|"code": "?1261\b', re.I
)
_OVER_THE_RATE = re.compile(r"request too large", re.I)
_CACHE_FULL = re.compile(r"context size has been exceeded", re.I)
_CAP_SPENT = re.compile(r"could not finish the message because max_tokens", re.I)
_WINDOW = re.compile(r'(?:"n_ctx": |: Limit |maximum context length is |context length of only |tokens > )(\d{3,8})\b')
_FILTERED = re.compile(r'content.(filter|policy|management)|moderation|flagged|"code": "?1301\b', re.I)
_NO_SUCH_MODEL = re.compile(
    r"model.not.(found|exist)|(unknown|invalid|not a valid) model|model.{0,80}does not exist", re.I
)
_DECLINED = "it declined to answer"
_GATEWAY_TIMEOUTS = (504, 524)
_LONGEST_TEXT = 100_000
_MOST_TOKENS = 10_000_000


@dataclass(frozen=True)
class Response:
    status: int
    text: str
    retry_after: float | None = None


@dataclass(frozen=True)
class Completion:
    """A reply that was paid for, usable or not."""

    text: str
    prompt_tokens: int
    completion_tokens: int
    cost: float | None = None
    cut_off: bool = False
    declined: bool = False
    hidden_tokens: int = 0
    """Of `completion_tokens`, the thinking that the server counted apart."""


def interpret(response: Response, prompt_tokens: int, reply_cap: int, choice: ModelChoice) -> Completion:
    """Raises the `ModelError` that says what to do next. The numbers stand in if the server counts no tokens."""
    body = json_or_none(response.text)
    first = _first(field(body, "choices"))
    error = field(_first(body), "error") or field(first, "error")
    finish, message = field(first, "finish_reason"), field(first, "message")
    if response.status == 400 and _CAP_SPENT.search(response.text):  # it thought until the cap was reached
        return Completion("", prompt_tokens, reply_cap, cut_off=True)
    if error or not 200 <= response.status < 300:
        failure = _failure(response, error or body or response.text, choice)
        # Beside a choice, the model had begun to answer. A gateway that gives up leaves it at work.
        failure.may_be_billed = bool(first) or response.status in _GATEWAY_TIMEOUTS
        raise failure
    if finish in ("error", "network_error") or (body is None and response.text.lstrip()[:1] in ("", "{")):
        raise BrokenOffError(response.text[:500])
    if not isinstance(message, dict):
        raise RetryableError("its reply was not a chat completion", response.text[:500])
    if finish == "model_context_window_exceeded":
        raise TooLongError
    content, usage = message.get("content"), body.get("usage")
    if isinstance(content, list):
        content = "".join(part for each in content if isinstance(part := field(each, "text"), str))
    text = (content if isinstance(content, str) else "")[:_LONGEST_TEXT].encode(errors="replace").decode()
    thoughts = str(message.get("reasoning_content") or message.get("reasoning") or "")
    read = int(_amount(usage, "prompt_tokens") or prompt_tokens)
    written = int(_amount(usage, "completion_tokens") or tokens(text + thoughts))
    # Gemini and xAI bill thinking that shows only in the total.
    hidden = max(0, int(_amount(usage, "total_tokens") or 0) - read - written)
    return Completion(
        text=text,
        prompt_tokens=read,
        completion_tokens=written + hidden,
        hidden_tokens=hidden,
        cost=_billed(usage),
        cut_off=finish == "length",
        declined=bool(message.get("refusal")) or finish in ("content_filter", "sensitive"),
    )


def _billed(usage: Any) -> float | None:
    """With the user's own provider key, OpenRouter's `cost` is only its fee, and the provider bills the rest."""
    cost = _amount(usage, "cost")
    if not field(usage, "is_byok"):
        return cost
    upstream = _amount(field(usage, "cost_details"), "upstream_inference_cost")
    return upstream + (cost or 0) if upstream else None


def usable(completion: Completion, request: Request) -> None:
    """Raises unless the completion answers the request."""
    if completion.declined:
        raise ModelError(_DECLINED)
    # Ollama cuts an oversize prompt to about half its window and answers as if nothing had happened.
    if 1000 <= completion.prompt_tokens < 0.6 * len(request.text) / 4:
        raise TooLongError("the server read only part of the prompt", 2 * completion.prompt_tokens)
    parse(completion.text, request.shape)


def without_thoughts(text: str) -> str:
    """Some templates open the tag in the prompt, and a reply that is cut off never closes it."""
    after = re.split(r"</think(?:ing)?>", text, flags=re.I)[-1]
    return re.split(r"<think(?:ing)?>", after, flags=re.I)[0].strip()


def parse(text: str, shape: type[S]) -> S:
    """Items that are malformed or cut off are dropped; the others count."""
    if not (text := without_thoughts(text)):
        raise BadReplyError("its reply was empty")
    schema = schema_of(shape)
    lists = [name for name, part in schema["properties"].items() if part["type"] == "array"]
    for value in _json_values(text):
        if isinstance(value, list) and len(lists) == 1 and value:
            value = {lists[0]: value}
        if isinstance(value, dict) and (found := _validated(_tidy(value, schema), shape)):
            return found
    raise BadReplyError("its reply was not the JSON that was asked for")


def _json_values(text: str) -> list[Any]:
    """Whole JSON values in the text; after the first that is broken, that one repaired."""
    values, decoder, position = [], json.JSONDecoder(strict=False), 0
    opening = re.compile(r"\{|\[\s*\{")
    with suppress(RecursionError):
        while start := opening.search(text, position):
            try:
                value, position = decoder.raw_decode(text, start.start())
            except ValueError:
                values += _repaired(text[start.start() :])
                break
            values.append(value)
    return values


def _repaired(text: str) -> list[Any]:
    import json_repair

    # Repair would close a string that was cut off, and "rose by 45%" would become "rose by 4".
    marks = re.finditer(r'"(?:\\.|[^"\\])*"?|\}', text)
    whole = text[: max((mark.end() for mark in marks if mark[0] == "}"), default=0)]
    with suppress(ValueError):
        value = json_repair.loads(whole, skip_json_loads=True)
        return [value, *value] if isinstance(value, list) else [value]
    return []


def _tidy(value: Any, schema: Json) -> Any:
    """Forgive what does not change the meaning: letter case, a lone item for a list, too many items, nulls."""
    if schema["type"] == "array":
        items = value if isinstance(value, list) else [value]
        return [_tidy(item, schema["items"]) for item in items[: schema.get("maxItems")]]
    if schema["type"] == "object" and isinstance(value, dict):
        parts = schema["properties"]
        return {name: _tidy(value[name], parts[name]) for name in parts if value.get(name) is not None}
    if isinstance(value, str) and ("enum" in schema or schema["type"] == "integer"):
        return value.strip(" []").lower()
    return value


def _validated(value: Json, shape: type[S]) -> S | None:
    try:
        return shape.model_validate(value)
    except ValidationError as error:
        bad = {fault["loc"][:2] for fault in error.errors()}
    for name, items in value.items():
        if isinstance(items, list) and items:
            value[name] = [item for position, item in enumerate(items) if (name, position) not in bad]
            if not value[name]:
                return None
    with suppress(ValidationError):
        return shape.model_validate(value)
    return None


def _failure(response: Response, error: Any, choice: ModelChoice) -> ModelError:
    detail, status, names = json.dumps(error, ensure_ascii=False)[:1000], response.status, choice.variables
    if status < 300:
        code = str(field(error, "code"))
        status = int(code) if re.fullmatch(r"[45]\d\d", code) else 429 if "rate_limit" in detail else 502
    if "in_flight_budget_exhausted" in detail:
        status = 429
    if status == 402 or _NO_CREDIT.search(detail):
        return UnavailableError(f"the account behind {names.key} has no credit left. Add credit", detail)
    if _FILTERED.search(detail):
        return ModelError(_DECLINED, detail)
    if status == 401 or (status == 403 and not _NO_SUCH_MODEL.search(detail)) or _WRONG_KEY.search(detail):
        # With no detail: servers echo parts of the key.
        cause = "refused the key" if choice.key else "needs a key"
        return UnavailableError(f"{choice.endpoint} {cause} (HTTP {status}). Check {names.key}")
    if status >= 500 and _CACHE_FULL.search(detail):
        return CacheFullError(detail)
    # A request that is larger than a whole minute's allowance would never pass, however long it waited.
    if status == 413 or (_OVER_THE_RATE if status == 429 else _TOO_LONG).search(detail):
        window = _WINDOW.search(detail)
        return TooLongError(detail, int(window[1]) if window else None)
    if status in (404, 405) or status < 400 or _NO_SUCH_MODEL.search(detail):
        remedy = f"Check {names.endpoints[0]} and {names.model}"
        return UnavailableError(f"{choice.endpoint} does not serve {choice.name} (HTTP {status}). {remedy}", detail)
    if is_transient(status):
        return RetryableError(f"it answered HTTP {status}", detail, response.retry_after, throttled=status == 429)
    return RejectedError(f"it refused the request with HTTP {status}", detail)


def is_transient(status: int) -> bool:
    return status in (408, 409, 429) or (status >= 500 and status != 501)


def json_or_none(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return None


def field(value: Any, name: str) -> Any:
    return value.get(name) if isinstance(value, dict) else None


def _first(value: Any) -> Any:
    return value[0] if isinstance(value, list) and value else value


def _amount(usage: Any, name: str) -> float | None:
    value = field(usage, name)
    return value if isinstance(value, int | float) and 0 <= value < _MOST_TOKENS else None
