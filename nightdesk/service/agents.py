"""Searching, drawing statistics from pages, and checking, each alone, for callers outside. They read only the web."""

import logging
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field

from nightdesk.service.reading import NotReadError
from nightdesk.service.stage_values import Page
from queue_specs import spellings
from queue_specs.credentials import without_login
from queue_specs.reader import make_plan

log = logging.getLogger(__name__)
WebAddress = Annotated[str, Field(max_length=2000), AfterValidator(spellings.url), AfterValidator(without_login)]
"""To the readers, any other text would be a path."""
PAGES_AT_ONCE = 8


class SearchResult(BaseModel):
    url: str
    title: str
    snippet: str
    domain: str


class SearchResults(BaseModel):
    results: list[SearchResult]
    warnings: list[str]


class Candidate(BaseModel):
    """A statistic, and where it is said to stand."""

    name: str = Field("", max_length=2000)
    value: float = Field(allow_inf_nan=False)
    unit: str = Field("", max_length=200)
    source_url: WebAddress
    excerpt: str = Field(min_length=1, max_length=20_000)


class Candidates(BaseModel):
    candidates: list[Candidate]
    warnings: list[str]


class Verification(BaseModel):
    verified: bool
    reason: str
    candidate: Candidate


class ClaimVerdict(BaseModel):
    verdict: Literal["supported", "contradicted", "unsupported"]
    reason: str
    judge: str


def research(topic: str, limit: int) -> SearchResults:
    from nightdesk.service.searching import search

    warnings: list[str] = []
    results = [
        SearchResult(url=each.hit.url, title=each.hit.title, snippet=each.hit.snippet, domain=each.site)
        for each in search(topic, {}, limit=limit, warn=warnings.append)
    ]
    return SearchResults(results=results, warnings=warnings)


def synthesize(topic: str, urls: Sequence[WebAddress], wanted: int) -> Candidates:
    from nightdesk.service.single_stages import analyse, passages_for

    read = _read_all(urls)
    plan = make_plan({"question": topic, "min_statistics": wanted}, "the arguments")
    passages = passages_for(plan, [page for page in read.values() if isinstance(page, Page)])
    found = analyse(topic, passages, min_statistics=wanted, engine="local").statistics if passages else []
    candidates = [
        Candidate(
            name=each.name, value=each.value, unit=each.unit, source_url=each.evidence.url, excerpt=each.evidence.quote
        )
        for each in found
    ]
    unread = [f"{url} was not read: {cause}" for url, cause in read.items() if isinstance(cause, str)]
    return Candidates(candidates=candidates, warnings=unread)


def verify(candidates: Sequence[Candidate]) -> list[Verification]:
    """In the candidates' order. Each page is fetched afresh, once."""
    from worker.pipeline.verify.figures import fault_of_figure

    read, results = _read_all(each.source_url for each in candidates), []
    for each in candidates:
        if isinstance(page := read[each.source_url], Page):
            fault = fault_of_figure(each.value, each.unit, each.excerpt, page.text)
        else:
            fault = f"source unreachable: {page}"
        reason = fault or "the page has the excerpt, and the excerpt has the value"
        results.append(Verification(verified=not fault, reason=reason, candidate=each))
    return results


def check(claim: str, evidence: str) -> ClaimVerdict:
    from nightdesk.service.checking import check_pairs

    [judgement] = check_pairs([(claim, evidence, "")], engine="local", warn=log.warning)
    return ClaimVerdict(**judgement.model_dump())


def _read_all(urls: Iterable[WebAddress]) -> dict[str, Page | str]:
    """Each page, or why it could not be read."""
    from nightdesk.service.single_stages import read

    def page_or_cause(url: str) -> Page | str:
        try:
            return read(url)
        except NotReadError as error:
            return error.cause

    distinct = list(dict.fromkeys(urls))
    with ThreadPoolExecutor(PAGES_AT_ONCE) as threads:
        return dict(zip(distinct, threads.map(page_or_cause, distinct), strict=True))
