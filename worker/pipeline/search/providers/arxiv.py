"""arXiv's preprints."""

from xml.etree import ElementTree

from ledger.records.dois import doi_of
from ledger.records.report import Reference, ReferenceAuthor
from ledger.records.sources import Hit
from worker.calls.shared import Json
from worker.pipeline.search.provider import Ask, ProviderError, Service, ThrottledError, TransientError
from worker.pipeline.search.results import date_of, plain_text


class Arxiv(Service):
    covers = "papers"
    default_endpoint = "https://export.arxiv.org"
    interval = 3.0
    matches_all_words = True
    most_at_once = 1
    usual_pause = 30

    def request(self, ask: Ask) -> Json:
        words = (" OR " if ask.loose else " AND ").join(f"all:{word}" for word in ask.keywords(6))
        if ask.since or ask.until:
            first = f"{ask.since:%Y%m%d}" if ask.since else "19910101"
            last = f"{ask.until:%Y%m%d}" if ask.until else "20991231"
            words = f"({words}) AND submittedDate:[{first}0000 TO {last}2359]"
        return {"search_query": words, "start": 0, "max_results": ask.limit, "sortBy": "relevance"}

    def find(self, request: Json, seconds: float) -> list[Hit]:
        headers = {"Accept": "application/atom+xml"}
        reply = self.send(f"{self.endpoint}/api/query", seconds, params=request, headers=headers)
        if reply.status == 406:  # its other way to throttle
            raise ThrottledError(f"too many requests: {reply.status_line}", reply.retry_after)
        self.check_status(reply)
        try:
            feed = ElementTree.fromstring(reply.content)
        except ElementTree.ParseError:
            raise TransientError("its reply is not a feed") from None
        if not feed.tag.endswith("}feed"):
            raise TransientError("its reply is not a feed")
        hits = [self._hit(entry) for entry in feed.iterfind("{*}entry")]
        if not hits and feed.findtext("{*}totalResults", "0").strip() != "0":
            raise TransientError("it counted results but sent none")
        return hits

    def _hit(self, entry: ElementTree.Element) -> Hit:
        address, summary = entry.findtext("{*}id", "").strip(), plain_text(entry.findtext("{*}summary"))
        if "/api/errors" in address:
            raise ProviderError(self.quoted(summary))
        names = (plain_text(author.findtext("{*}name")) for author in entry.iterfind("{*}author"))
        return Hit(
            # The abstract's page holds too little to cite.
            url=address.replace("http://arxiv.org/", "https://arxiv.org/").replace("/abs/", "/pdf/"),
            title=plain_text(entry.findtext("{*}title")),
            snippet=summary,
            published=date_of(entry.findtext("{*}published")),
            type="paper",
            reference=Reference(
                title=plain_text(entry.findtext("{*}title")),
                authors=[ReferenceAuthor(name=name, is_person=True) for name in names if name],
                doi=doi_of(entry.findtext("{*}doi", "")),
            ),
        )
