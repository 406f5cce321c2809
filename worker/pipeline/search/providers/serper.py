"""Serper: Google's results."""

import re

from ledger.records.sources import Hit
from worker.calls.shared import Json
from worker.pipeline.search.provider import Ask, Service, google_dates
from worker.pipeline.search.results import hits_from, json_of


class Serper(Service):
    covers = "web"
    key_name = "SERPER_API_KEY"
    needs_key = True
    default_endpoint = "https://google.serper.dev"
    interval = 0.03
    most_pages = 5

    def request(self, ask: Ask) -> Json:
        return {"q": ask.with_sites(), "num": 10, "page": ask.page + 1, "hl": ask.language} | google_dates(ask)

    def find(self, request: Json, seconds: float) -> list[Hit]:
        reply = self.send(f"{self.endpoint}/search", seconds, body=request, headers={"X-API-KEY": self.key})
        message = str(json_of(reply).get("message", ""))
        if reply.status == 400 and "credits" in message.lower():
            raise self.no_credit(message)
        if reply.status == 400 and "pattern not allowed" in message.lower():
            # Free accounts may not use operators or quotes.
            plain = " ".join(re.sub(r'\S*site:\S+|\bOR\b|"', " ", request["q"]).split())
            if plain != request["q"]:
                return self.find(request | {"q": plain}, seconds)
        return hits_from(self.checked(reply, message).get("organic"), url="link", snippet="snippet", published="date")
