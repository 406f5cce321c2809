"""SerpAPI: Google's results."""

from ledger.records.sources import Hit
from worker.calls.shared import Json
from worker.pipeline.search.provider import Ask, Service, TransientError, google_dates
from worker.pipeline.search.results import dig, hits_from, json_of


class SerpApi(Service):
    covers = "web"
    key_name = "SERPAPI_API_KEY"
    needs_key = True
    default_endpoint = "https://serpapi.com"
    interval = 0.1
    most_pages = 5
    usual_pause = 90  # its cap is by the hour

    def request(self, ask: Ask) -> Json:
        paging = {"start": ask.page * self.page_size}
        language = "zh-cn" if ask.language == "zh" else ask.language
        return {"engine": "google", "q": ask.with_sites(), "hl": language} | paging | google_dates(ask)

    def find(self, request: Json, seconds: float) -> list[Hit]:
        reply = self.send(f"{self.endpoint}/search.json", seconds, params=request | {"api_key": self.key})
        error = str(json_of(reply).get("error", ""))
        if "run out of searches" in error.lower():
            raise self.no_credit(error)
        if reply.status == 400 and request.get("hl", "en") != "en":  # it takes only the languages on its own list
            return self.find({name: value for name, value in request.items() if name != "hl"}, seconds)
        data = self.checked(reply, error)
        # An empty result is a success that carries an `error` too.
        if error and dig(data, "search_metadata", "status") != "Success":
            raise TransientError(self.quoted(error))
        return hits_from(data.get("organic_results"), url="link", snippet="snippet", published="date")
