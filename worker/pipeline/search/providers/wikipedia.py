"""Wikipedia, in the question's language."""

import re
from collections.abc import Mapping
from urllib.parse import quote

from ledger.records.sources import Hit
from worker.calls.shared import Json
from worker.pipeline.search.provider import Ask, ProviderError, RefusedError, Service, ThrottledError
from worker.pipeline.search.results import dig, plain_text

_NAME_A_CONTACT = "set NIGHTDESK_CONTACT to an email address or URL"
_BUSY = ("maxlag", "ratelimited", "cirrussearch-too-busy-error")


class Wikipedia(Service):
    default_endpoint = "https://{language}.wikipedia.org"
    interval = 0.35
    matches_all_words = True
    most_at_once = 3

    def __init__(self, name: str, environment: Mapping[str, str]) -> None:
        super().__init__(name, environment)
        if not self.contact.strip():
            self.interval, self.most_a_minute = 0, 10
            self.handicap = f"it allows ten requests a minute to those who name no contact; {_NAME_A_CONTACT}"

    def request(self, ask: Ask) -> Json:
        language = ask.language if re.fullmatch("[a-z]{2,3}", ask.language) else "en"
        words = (" OR " if ask.loose else " ").join(ask.keywords(10))
        return {"language": language, "srsearch": words[:300], "srlimit": ask.limit}

    def find(self, request: Json, seconds: float) -> list[Hit]:
        site = self.endpoint.replace("{language}", request["language"])
        params = {"action": "query", "list": "search", "format": "json"}
        params |= {name: request[name] for name in ("srsearch", "srlimit")}
        reply = self.send(f"{site}/w/api.php", seconds, params=params)
        if reply.status == 403:
            raise RefusedError(f"{reply.status_line}; {_NAME_A_CONTACT}")
        if reply.status == 429 and self.handicap:
            raise ThrottledError(f"too many requests: {self.handicap}", reply.retry_after)
        data = self.checked(reply)
        if code := dig(data, "error", "code"):
            cause = self.quoted(code)
            raise ThrottledError(cause, reply.retry_after) if code in _BUSY else ProviderError(cause)
        # A row's timestamp is its last edit, which is no date of publication.
        return [
            Hit(
                url=f"{site}/wiki/{quote(row['title'].replace(' ', '_'), safe='/:(),')}",
                title=plain_text(row["title"]),
                snippet=plain_text(row.get("snippet")),
            )
            for row in data["query"]["search"]
        ]
