"""Gather hits into a run's sources."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date

from ledger.records.briefs import Outline
from ledger.records.sources import Hit, Source
from queue_specs.plan import Plan
from worker.pipeline.search.choosing import TOP_HITS, relevance, wanted_types
from worker.pipeline.search.sites import LOCAL, RETRACTED, Sites
from worker.pipeline.search.urls import canonical, clean_url, with_scheme

LEAST_HITS = 10
SPARE = 3
"""A dimension keeps this many times the pages that it reads, for failures and later cycles."""


def web_source(hit: Hit, sites: Sites) -> Source:
    source = Source(id=0, url=hit.url, title=hit.title, published=hit.published, retracted=hit.retracted)
    source.fallback, source.reference = hit.fallback, hit.reference
    sites.describe(source, hit.url, hit.type)
    return source


def local_source(path: str, snapshot: str, title: str, published: date | None) -> Source:
    return Source(
        id=0,
        url=path,
        site=path,
        title=title,
        type="pdf" if path.lower().endswith(".pdf") else "documentation",
        reliability=LOCAL,
        published=published,
        snapshot=snapshot,
        local=True,
    )


def outside_dates(plan: Plan, published: date | None, dated: str = "") -> str:
    """Why a source is not wanted; empty if it is. `dated` is what it states, which may be only a month or a year."""
    stated = dated or str(published or "")
    if stated and plan.since and stated < str(plan.since)[: len(stated)]:
        return f"published on {stated}, before the plan's 'since'"
    if stated and plan.until and stated > str(plan.until)[: len(stated)]:
        return f"published on {stated}, after the plan's 'until'"
    return ""


def add_required(sources: list[Source], urls: Sequence[str], sites: Sites) -> list[str]:
    """Add the plan's own `urls`, which are read whatever its domains and dates say. Returns warnings."""
    known, warnings = {_identity(source): source for source in sources}, []
    for given in urls:
        if url := clean_url(with_scheme(given)):
            _join(sources, known, web_source(Hit(url=url), sites)).required = True
        else:
            shown = given.rpartition("@")[2][:200]
            warnings.append(f"{shown} was not read: 'urls' takes http and https addresses without a password.")
    return warnings


def address_to_fetch(plan: Plan, url: str) -> str:
    """A source's address, with the secrets that the plan gave for it."""
    pairs = zip(plan.published().urls, plan.urls, strict=True)
    return next((clean_url(given) for shown, given in pairs if shown != given and clean_url(shown) == url), url)


def add_found(sources: list[Source], found: Mapping[int, Sequence[Source]], plan: Plan, outline: Outline) -> None:
    """`found` has each query's sources, with their ranks. Those that could never be chosen are not kept."""
    known = {_identity(source): source for source in sources}
    keyed = {query: [(_identity(source), source) for source in hits] for query, hits in found.items()}
    dimension_of = {query.id: query.dimension for query in outline.queries}
    room = {brief.dimension: brief.max_sources for brief in outline.briefs}
    types = wanted_types(plan)
    scores: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    kept = set(known)
    for query, hits in keyed.items():
        new = [(key, source) for key, source in hits if key not in known or not known[key].chosen_for]
        kept.update(key for key, _ in new[:TOP_HITS])
        kept.update(key for key, source in new if source.type in types)
        for key, source in new:
            scores[dimension_of[query]][key] += relevance(source.ranks[query])
    for dimension, score in scores.items():
        best_first = sorted(score, key=score.__getitem__, reverse=True)
        kept.update(best_first[: SPARE * room.get(dimension, plan.max_sources)])
    for query, hits in keyed.items():
        for key, source in hits:
            if key in kept:
                _join(sources, known, source, key).ranks.setdefault(query, source.ranks[query])


def _identity(source: Source) -> str:
    return source.url if source.local else canonical(source.url)


def _join(sources: list[Source], known: dict[str, Source], new: Source, key: str = "") -> Source:
    source = known.setdefault(key or _identity(new), new)
    if source is new:
        new.id = len(sources) + 1
        sources.append(new)
        return new
    source.title, source.published = source.title or new.title, source.published or new.published
    if new.type == "paper" and source.type != "paper":
        source.type, source.reliability = new.type, new.reliability
    source.fallback, source.reference = source.fallback or new.fallback, source.reference or new.reference
    source.retracted = source.retracted or new.retracted
    if source.retracted:
        source.reliability = RETRACTED
    return source
