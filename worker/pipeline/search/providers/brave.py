"""Brave Search."""

from collections.abc import Mapping
from dataclasses import replace

from ledger.records.sources import Hit
from worker.calls.shared import Json
from worker.pipeline.search.provider import Ask, Service, ThrottledError
from worker.pipeline.search.results import dig, hits_from, json_of

_NO_CREDIT = ("QUOTA_LIMITED", "USAGE_LIMIT_EXCEEDED", "CREDIT_EXHAUSTED")
_LANGUAGES = {"ja": "jp", "zh": "zh-hans", "pt": "pt-br"} | {
    code: code for code in "ar da de en es fi fr it ko nl pl ru sv tr".split()
}


class Brave(Service):
    covers = "web"
    key_name = "BRAVE_API_KEY"
    needs_key = True
    default_endpoint = "https://api.search.brave.com"
    interval = 0.05
    page_size = 20
    most_pages = 3

    def __init__(self, name: str, environment: Mapping[str, str]) -> None:
        super().__init__(name, environment)
        self.may_store = environment.get("NIGHTDESK_BRAVE_STORAGE_RIGHTS", "").lower() in ("1", "true", "yes", "on")

    def request(self, ask: Ask) -> Json:
        # At most 50 words, operators included.
        words = replace(ask, text=" ".join(ask.text.split()[:35])).with_sites(400)
        request: Json = {"q": words, "count": self.page_size, "offset": ask.page, "text_decorations": "false"}
        if language := _LANGUAGES.get(ask.language):
            request["search_lang"] = language
        if ask.since or ask.until:
            request["freshness"] = f"{ask.since or '1990-01-01'}to{ask.until or '2099-12-31'}"
        return request

    def find(self, request: Json, seconds: float) -> list[Hit]:
        url, headers = f"{self.endpoint}/res/v1/web/search", {"X-Subscription-Token": self.key}
        reply = self.send(url, seconds, params=request, headers=headers)
        code = dig(json_of(reply), "error", "code")
        if code == "SUBSCRIPTION_TOKEN_INVALID":
            raise self.bad_key(reply.status_line)
        if code in _NO_CREDIT:
            raise self.no_credit(code)
        # These headers give the second's figure, then the month's.
        if (each_second := reply.headers.get("x-ratelimit-limit", "").partition(",")[0]).isdecimal():
            self.interval = max(Brave.interval, 1.05 / max(1, int(each_second)))
        if reply.status == 429 and (reset := reply.headers.get("x-ratelimit-reset", "").partition(",")[0]).isdecimal():
            raise ThrottledError(f"too many requests: {reply.status_line}", reply.retry_after or int(reset))
        data = self.checked(reply, dig(json_of(reply), "error", "detail"))
        return hits_from(dig(data, "web", "results"), url="url", snippet="description", published="page_age")
