"""A provider's Batch API: files of requests in, files of results out."""

import json
from collections.abc import Awaitable, Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from worker.calls.shared import Json
from worker.models.chat import transport
from worker.models.chat.errors import ModelError, RejectedError, RetryableError
from worker.models.chat.replies import Response, field, is_transient, json_or_none
from worker.models.chat.settings import ModelChoice

if TYPE_CHECKING:
    from openai import AsyncOpenAI

CHAT = "/v1/chat/completions"
FINAL = ("completed", "failed", "expired", "cancelled")
ASK_SECONDS, TRANSFER_SECONDS = 20, 120
_PAGES = 50


class KeyRefusedError(RejectedError):
    """The key may yet be put right, so a batch that is already out is not lost."""


@dataclass(frozen=True)
class Remote:
    """A batch as the provider has it."""

    id: str
    status: str
    output_file: str | None
    error_file: str | None
    errors: str
    carried_out: int
    """Lines, by the provider's own count; 0 if it gives none."""

    @classmethod
    def of(cls, body: Json) -> "Remote":
        output, failed = (str(body[name]) if body.get(name) else None for name in ("output_file_id", "error_file_id"))
        errors, count = json.dumps(body.get("errors") or "")[:1000], field(body.get("request_counts"), "completed")
        return cls(body["id"], str(body.get("status"))[:40], output, failed, errors, count if type(count) is int else 0)

    @property
    def overfilled_queue(self) -> bool:
        return self.status == "failed" and "token_limit_exceeded" in self.errors


@dataclass(frozen=True)
class BatchApi:
    """Raises `RejectedError` where the server surely did nothing and never will, else another `ModelError`."""

    choice: ModelChoice

    def upload(self, name: str, bodies: Mapping[str, str]) -> str:
        lines = (
            json.dumps({"custom_id": key, "method": "POST", "url": CHAT, "body": json.loads(body)}) + "\n"
            for key, body in bodies.items()
        )
        file = f"{name}.jsonl", "".join(lines).encode(), "application/jsonl"

        async def post(client: "AsyncOpenAI") -> str:
            return (await client.files.with_raw_response.create(file=file, purpose="batch")).text

        return str(_identified(self._ask(post, TRANSFER_SECONDS))["id"])

    def create(self, name: str, file_id: str) -> Remote:
        body = {"input_file_id": file_id, "endpoint": CHAT, "completion_window": "24h", "metadata": {"name": name}}
        headers = {"Idempotency-Key": name}
        text = self._ask(lambda client: client.post("/batches", body=body, cast_to=str, options={"headers": headers}))
        try:
            return Remote.of(_identified(text))
        except RejectedError as error:  # the server took the request, so there may be a batch
            raise RetryableError(str(error), error.detail) from None

    def find(self, file_id: str, since: datetime) -> Remote | None:
        """The batch that was made from the file, if any. The list begins with the newest."""
        query: dict[str, Any] = {"limit": 100}
        for _ in range(_PAGES):
            page = json_or_none(
                self._ask(lambda client: client.get("/batches", cast_to=str, options={"params": query}))
            )
            if not isinstance(listed := field(page, "data"), list):
                raise RejectedError("its reply was not a list of batches")
            for each in listed:
                if field(each, "input_file_id") == file_id and isinstance(field(each, "id"), str):
                    return Remote.of(each)
            last = listed[-1] if listed else None
            made = field(last, "created_at")
            is_older = isinstance(made, int | float) and made < (since - timedelta(days=1)).timestamp()
            if is_older or not (field(page, "has_more") and field(last, "id")):
                return None
            query["after"] = field(last, "id")
        raise RejectedError("its list of batches has no end")

    def retrieve(self, batch_id: str) -> Remote:
        path = f"/batches/{quote(batch_id, safe='')}"
        return Remote.of(_identified(self._ask(lambda client: client.get(path, cast_to=str))))

    def cancel(self, batch_id: str) -> None:
        with suppress(RejectedError):  # it is just ending by itself
            self._ask(lambda client: client.post(f"/batches/{quote(batch_id, safe='')}/cancel", cast_to=str))

    def results(self, batch: Remote, keys: Collection[str]) -> tuple[dict[str, Response], bool]:
        """By key, what a direct call would have got, and whether that is all. Lines not carried out are left out."""
        output, failed = self._lines(batch.output_file), []
        with suppress(ModelError):  # nothing in it was paid for, so it must not hold back what was
            failed = self._lines(batch.error_file)
        found: dict[str, Response] = {}
        unheard = set(keys)
        for line in output + failed:
            key, response = field(line, "custom_id"), field(line, "response")
            if not isinstance(key, str):
                continue
            unheard.discard(key)
            status, is_answered = field(response, "status_code"), key in found and found[key].status == 200
            if isinstance(status, int) and not field(line, "error") and not is_answered:
                found[key] = Response(status, json.dumps(field(response, "body")))
        is_short = batch.status == "completed" or None in output or len(output) < batch.carried_out
        return found, not (unheard and is_short)

    def delete(self, *file_ids: str | None) -> None:
        """They hold prompts, and the provider would keep them for a month."""
        for path in (f"/files/{quote(file_id, safe='')}" for file_id in file_ids if file_id):
            with suppress(ModelError):
                self._ask(lambda client, path=path: client.delete(path, cast_to=str))  # type: ignore[misc]

    def _lines(self, file_id: str | None) -> list[Any]:
        """None stands for a line that is not JSON."""
        if not file_id:
            return []
        path = f"/files/{quote(file_id, safe='')}/content"
        text = self._ask(lambda client: client.get(path, cast_to=str), TRANSFER_SECONDS)
        # Not `splitlines`, which also splits at characters that JSON strings may hold.
        return [json_or_none(line) for line in text.split("\n") if line.strip()]

    def _ask(self, request: Callable[["AsyncOpenAI"], Awaitable[str]], seconds: float = ASK_SECONDS) -> str:
        response = transport.exchange(self.choice, request, seconds)
        status, detail = response.status, " ".join(response.text[:300].split())
        if status < 300:
            return response.text
        if status in (401, 403):
            raise KeyRefusedError(f"it answered HTTP {status}")  # with no detail: servers echo parts of the key
        if is_transient(status):
            raise RetryableError(f"it answered HTTP {status}", detail, response.retry_after, throttled=status == 429)
        raise RejectedError(f"it answered HTTP {status}", detail)


def _identified(text: str) -> Json:
    body: Json = json_or_none(text)
    if not (isinstance(field(body, "id"), str) and body["id"]) or "choices" in body:
        raise RejectedError("its reply named no file or batch", text[:300])
    return body
