"""GitHub's repositories. Their front pages hold their READMEs."""

import re
import time
from collections.abc import Mapping

from ledger.records.sources import Hit
from worker.calls.shared import Json
from worker.pipeline.search.provider import Ask, Service, ThrottledError, TransientError
from worker.pipeline.search.results import json_of, plain_text

_SOFTWARE = re.compile(
    r"\b(github|repos?|repositor(y|ies)|open[- ]source|source code|software|sdks?|apis?|cli|toolkits?|compilers?"
    r"|python|javascript|typescript|golang)\b",
    re.I,
)


class GitHub(Service):
    key_name = "GITHUB_TOKEN"
    default_endpoint = "https://api.github.com"
    matches_all_words = True

    def __init__(self, name: str, environment: Mapping[str, str]) -> None:
        super().__init__(name, environment)
        self.interval = 2.0 if self.key else 6.0

    def suits(self, ask: Ask) -> bool:
        return bool(_SOFTWARE.search(ask.text))

    def request(self, ask: Ask) -> Json:
        words = (" OR " if ask.loose else " ").join(word[:40] for word in ask.keywords(5))
        return {"q": words + (f" pushed:>={ask.since}" if ask.since else ""), "per_page": min(ask.limit, 100)}

    def find(self, request: Json, seconds: float) -> list[Hit]:
        headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
        if self.key:
            headers["Authorization"] = f"Bearer {self.key}"
        reply = self.send(f"{self.endpoint}/search/repositories", seconds, params=request, headers=headers)
        message = str(json_of(reply).get("message", ""))
        spent, reset = reply.headers.get("x-ratelimit-remaining") == "0", reply.headers.get("x-ratelimit-reset", "")
        limited = spent or reply.retry_after is not None or "rate limit" in message.lower()
        if reply.status == 429 or (reply.status == 403 and limited):
            pause = max(1, int(reset) - time.time()) if spent and reset.isdecimal() else 60
            cause = f"too many requests: {reply.status_line}"
            raise ThrottledError(cause, pause if reply.retry_after is None else reply.retry_after)
        data = self.checked(reply, message)
        if data.get("incomplete_results") and not data["items"]:
            raise TransientError("its search timed out")
        return [
            Hit(
                url=row["html_url"],
                title=plain_text(row.get("full_name")),
                snippet=plain_text(row.get("description")),
                type="documentation",
            )
            for row in data["items"]
        ]
