"""OpenAlex's index of scholarly works, which knows of retractions."""

from ledger.records.dois import doi_of
from ledger.records.report import Reference, ReferenceAuthor
from ledger.records.sources import Fallback, Hit
from worker.calls.shared import Json
from worker.pipeline.search.provider import Ask, RefusedError, Service
from worker.pipeline.search.results import date_of, dig, json_of, plain_text
from worker.pipeline.search.urls import clean_url, host_of

_FIELDS = (
    "id,doi,display_name,publication_date,is_retracted,open_access,best_oa_location,locations,abstract_inverted_index,"
    "authorships,primary_location,biblio"
)
MOST_COPIES = 2
LONGEST_ABSTRACT = 20_000


class OpenAlex(Service):
    covers = "papers"
    key_name = "OPENALEX_API_KEY"
    default_endpoint = "https://api.openalex.org"
    interval = 0.1
    matches_all_words = True

    def request(self, ask: Ask) -> Json:
        words = (" OR " if ask.loose else " ").join(ask.keywords(8))
        request: Json = {"search": words, "per_page": min(ask.limit, 100), "select": _FIELDS}
        ends = (("from_publication_date", ask.since), ("to_publication_date", ask.until))
        if dates := ",".join(f"{name}:{day}" for name, day in ends if day):
            request["filter"] = dates
        return request

    def find(self, request: Json, seconds: float) -> list[Hit]:
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        reply = self.send(f"{self.endpoint}/works", seconds, params=request, headers=headers)
        data = json_of(reply)
        if str(data.get("message")).startswith("Insufficient budget"):
            remedy = "" if self.key else "; a free OPENALEX_API_KEY gives ten times as much"
            raise RefusedError(f"out of credit until midnight UTC{remedy}")
        if data.get("error") == "Plan upgrade required":
            raise self.no_credit(data["error"])
        return [_hit(work) for work in self.checked(reply, data.get("message"))["results"]]


def _hit(work: Json) -> Hit:
    open_copy = dig(work, "best_oa_location", "pdf_url") or dig(work, "open_access", "oa_url")
    places = sorted((at, word) for word, ats in (work.get("abstract_inverted_index") or {}).items() for at in ats)
    url, abstract = open_copy or work.get("doi") or work["id"], " ".join(word for _, word in places)
    return Hit(
        url=url,
        title=plain_text(work.get("display_name")),
        snippet=plain_text(abstract),
        published=date_of(work.get("publication_date")),
        type="paper",
        retracted=bool(work.get("is_retracted")),
        fallback=Fallback(
            copies=_other_copies(work, url), abstract=plain_text(abstract, LONGEST_ABSTRACT), abstract_url=work["id"]
        ),
        reference=_reference(work),
    )


def _reference(work: Json) -> Reference:
    names = (plain_text(dig(each, "author", "display_name")) for each in work.get("authorships") or [])
    venue, published = dig(work, "primary_location", "source"), date_of(work.get("publication_date"))
    pages = (plain_text(dig(work, "biblio", end)) for end in ("first_page", "last_page"))
    return Reference(
        title=plain_text(work.get("display_name")),
        authors=[ReferenceAuthor(name=name, is_person=True) for name in names if name],
        year=published.year if published else None,
        doi=doi_of(plain_text(work.get("doi"))),
        journal=plain_text(dig(venue, "display_name")) if dig(venue, "type") == "journal" else "",
        volume=plain_text(dig(work, "biblio", "volume")),
        issue=plain_text(dig(work, "biblio", "issue")),
        pages="-".join(dict.fromkeys(filter(None, pages))),
    )


def _other_copies(work: Json, url: str) -> list[str]:
    """One for each other host that has an open copy: a publisher that refuses one address refuses the next."""
    by_host: dict[str, str] = {}
    for place in work.get("locations") or []:
        if dig(place, "is_oa") and (copy := clean_url(place.get("pdf_url") or place.get("landing_page_url") or "")):
            by_host.setdefault(host_of(copy), copy)
    # A DOI leads back to the publisher.
    return [copy for host, copy in by_host.items() if host not in (host_of(url), "doi.org")][:MOST_COPIES]
