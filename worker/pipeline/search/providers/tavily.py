"""Tavily."""

from datetime import timedelta

from ledger.records.sources import Hit
from worker.calls.shared import Json
from worker.pipeline.search.provider import Ask, Service
from worker.pipeline.search.results import dig, hits_from, json_of
from worker.pipeline.search.sites import is_suffix


class Tavily(Service):
    covers = "web"
    key_name = "TAVILY_API_KEY"
    needs_key = True
    default_endpoint = "https://api.tavily.com"
    interval = 0.6

    def request(self, ask: Ask) -> Json:
        # It refuses equal dates, and a list of suffixes alone. Hits are held to the plan's limits afterwards.
        until = ask.until + timedelta(days=1) if ask.until and ask.until == ask.since else ask.until
        only_suffixes = bool(ask.include_domains) and all(map(is_suffix, ask.include_domains))
        request = {
            "query": ask.with_sites(399) if only_suffixes else ask.text[:399],
            "max_results": 20 if only_suffixes else min(ask.limit, 20),
            "search_depth": "basic",
            "start_date": ask.since and ask.since.isoformat(),
            "end_date": until and until.isoformat(),
            "include_domains": [] if only_suffixes else list(ask.include_domains[:300]),
            "exclude_domains": [domain for domain in ask.exclude_domains if not is_suffix(domain)][:150],
        }
        return {name: value for name, value in request.items() if value}

    def find(self, request: Json, seconds: float) -> list[Hit]:
        headers = {"Authorization": f"Bearer {self.key}"}
        reply = self.send(f"{self.endpoint}/search", seconds, body=request, headers=headers)
        detail = dig(json_of(reply), "detail", "error")
        if reply.status in (432, 433):
            raise self.no_credit(detail or reply.status_line)
        rows = self.checked(reply, detail).get("results")
        return hits_from(rows, url="url", snippet="content", published="published_date")
