"""What a comparison takes from each of its two runs."""

from dataclasses import dataclass
from datetime import datetime

from ledger.records.analysis import Analysis
from ledger.records.changes import Recheck
from ledger.records.findings import Evidence
from ledger.records.report import ComparedRun, DatedQuote
from ledger.records.sources import Source, SourcesById
from queue_specs.plan import Plan
from worker.pipeline.search.urls import canonical, is_allowed, with_scheme
from worker.render.links import quote_link, source_url

SAME_COPY = "the later run used the same stored copy; with a max_age of 0 it would have fetched the page"
GONE = (404, 410)


@dataclass(frozen=True)
class Side:
    """One of the two runs: what it read, and what it cites."""

    run: ComparedRun
    sources: SourcesById
    analysis: Analysis
    recheck: Recheck | None


@dataclass(frozen=True)
class Visit:
    """A source as one run met it."""

    source: Source
    at: datetime | None

    @property
    def is_gone(self) -> bool:
        fetch = self.source.fetch
        return fetch.status in GONE if fetch else self.source.absent

    def quote(self, evidence: Evidence, finding: int | None = None) -> DatedQuote:
        source = self.source
        return DatedQuote(
            **evidence.model_dump(exclude={"source"}),
            url=source_url(source),
            link=quote_link(source, evidence),
            title=source.title,
            local=source.local,
            fetched_at=self.at,
            finding=finding,
        )


def place(of: Source | DatedQuote) -> str:
    """The same for every spelling of an address."""
    return f"file:{of.url}" if of.local else canonical(of.url)


def visit(side: Side, source: Source) -> Visit:
    return Visit(source, source.fetch.fetched_at if source.fetch else side.run.started_at)


def visits(side: Side) -> dict[str, Visit]:
    """By place. Of two tries, the one that was read; for a page that has moved, the one that research made."""
    revisited = side.recheck.revisited if side.recheck else []
    tried = [source for source in side.sources.values() if source.state != "candidate" or source.snapshot]
    sources = sorted([*tried, *revisited], key=lambda source: bool(source.snapshot))
    moved = {_landing(source): visit(side, source) for source in sources if source.snapshot}
    found = moved | {place(source): visit(side, source) for source in sources}
    read = [source for source in tried if source.snapshot and source.state == "read"]
    researched = {where(source): visit(side, source) for where in (_landing, place) for source in read}
    for source in revisited:
        if source.snapshot and place(source) not in map(place, read) and _landing(source) in researched:
            found[place(source)] = researched[_landing(source)]
    return found


def _landing(source: Source) -> str:
    return canonical(source.fetch.final_url) if source.fetch and source.fetch.final_url else place(source)


def own_visit(side: Side, met: Visit, quote: DatedQuote) -> Visit:
    """A run without a schedule may work from a stored copy. Then only its review has seen the page as it is now."""
    source, began = met.source, side.run.started_at
    if side.recheck or not (source.fetch and began and source.fetch.fetched_at < began):
        return met
    if not (again := source.refetch):
        is_same_copy = met.at == quote.fetched_at
        return Visit(source.model_copy(update={"snapshot": None, "reason": SAME_COPY}), met.at) if is_same_copy else met
    snapshot = source.snapshot if again.blob == source.fetch.blob else source.refetch_snapshot
    seen = {"fetch": again, "snapshot": snapshot, "reason": again.error or "the page could no longer be read"}
    return Visit(source.model_copy(update=seen), again.fetched_at)


def quote_of(side: Side, evidence: Evidence, finding: int | None) -> DatedQuote:
    return visit(side, side.sources[evidence.source]).quote(evidence, finding)


def cited_quotes(side: Side) -> list[DatedQuote]:
    """Most useful first."""
    cited: list[tuple[Evidence, int | None]] = [(each, f.id) for f in side.analysis.findings for each in f.evidence]
    cited += [(each.evidence, each.finding) for each in side.analysis.verified_statistics]
    return distinct([quote_of(side, *each) for each in cited])


def watched_quotes(baseline: Side, plan: Plan) -> list[DatedQuote]:
    """What the baseline cites or has taken over, less the domains that `plan` has ruled out since."""
    quotes = cited_quotes(baseline) + (baseline.recheck.watch.quotes if baseline.recheck else [])
    named = {canonical(with_scheme(url)) for url in plan.published().urls}
    allowed = [each for each in distinct(quotes) if each.local or place(each) in named or is_allowed(each.url, plan)]
    # An abstract was never on the page that it is cited by, so a visit there would find it gone.
    abstracts = {source.url for source in baseline.sources.values() if source.abstract_only}
    return [each for each in allowed if each.url not in abstracts]


def researched_pages(side: Side) -> dict[str, str]:
    """By place, the snapshot in which the run, or else one before it, last looked for findings."""
    own = {
        place(source): source.snapshot for source in side.sources.values() if source.snapshot and source.state == "read"
    }
    return own | (side.recheck.watch.pages if side.recheck else {}) | own


def distinct(quotes: list[DatedQuote]) -> list[DatedQuote]:
    """Less those that lie within an earlier one."""
    kept: list[DatedQuote] = []
    for quote in quotes:
        peers = (each for each in kept if each.snapshot == quote.snapshot and place(each) == place(quote))
        if not any(each.start <= quote.start and quote.end <= each.end for each in peers):
            kept.append(quote)
    return kept
