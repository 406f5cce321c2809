"""What a comparison takes from each of its two runs."""

from dataclasses import dataclass
from datetime import datetime

from ledger.records.dossier import Dossier
from ledger.records.findings import Evidence
from ledger.records.report import ComparedRun, DatedQuote
from ledger.records.sources import Source
from queue_specs.plan import Plan
from worker.pipeline.search.urls import canonical, in_domains
from worker.render.final import statistics
from worker.render.links import quote_link, source_url

ABSENT = "the file is no longer among the plan's documents"
SAME_COPY = "the later run used the same stored copy; with a max_age of 0 it would have fetched the page"
GONE = (404, 410)


@dataclass(frozen=True)
class Visit:
    """A source as one run met it."""

    source: Source
    at: datetime | None

    @property
    def is_gone(self) -> bool:
        fetch = self.source.fetch
        return fetch.status in GONE if fetch else self.source.reason == ABSENT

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


def compared_run(dossier: Dossier) -> ComparedRun:
    named = dossier.model_dump(include={"run_id", "slug", "started_at"})
    return ComparedRun(**named, question=dossier.plan.question, status=dossier.status, mock=dossier.setup.mock)


def visit(dossier: Dossier, source: Source) -> Visit:
    return Visit(source, source.fetch.fetched_at if source.fetch else dossier.started_at)


def visits(dossier: Dossier) -> dict[str, Visit]:
    """By place. Of two tries, the one that was read; for a page that has moved, the one that research made."""
    revisited = dossier.follow_up.revisited if dossier.follow_up else []
    tried = [source for source in dossier.sources if source.state != "candidate" or source.snapshot]
    sources = sorted([*tried, *revisited], key=lambda source: bool(source.snapshot))
    moved = {_landing(source): visit(dossier, source) for source in sources if source.snapshot}
    found = moved | {place(source): visit(dossier, source) for source in sources}
    read = [source for source in tried if source.snapshot and source.state == "read"]
    researched = {where(source): visit(dossier, source) for where in (_landing, place) for source in read}
    for source in revisited:
        if source.snapshot and place(source) not in map(place, read) and _landing(source) in researched:
            found[place(source)] = researched[_landing(source)]
    return found


def _landing(source: Source) -> str:
    return canonical(source.fetch.final_url) if source.fetch and source.fetch.final_url else place(source)


def own_visit(dossier: Dossier, met: Visit, quote: DatedQuote) -> Visit:
    """A run without a schedule may work from a stored copy. Then only its review has seen the page as it is now."""
    source, began = met.source, dossier.started_at
    if dossier.follow_up or not (source.fetch and began and source.fetch.fetched_at < began):
        return met
    if not (again := source.refetch):
        is_same_copy = met.at == quote.fetched_at
        return Visit(source.model_copy(update={"snapshot": None, "reason": SAME_COPY}), met.at) if is_same_copy else met
    snapshot = source.snapshot if again.blob == source.fetch.blob else source.refetch_snapshot
    seen = {"fetch": again, "snapshot": snapshot, "reason": again.error or "the page could no longer be read"}
    return Visit(source.model_copy(update=seen), again.fetched_at)


def quote_of(dossier: Dossier, evidence: Evidence, finding: int | None) -> DatedQuote:
    return visit(dossier, dossier.source(evidence.source)).quote(evidence, finding)


def cited_quotes(dossier: Dossier) -> list[DatedQuote]:
    """Most useful first."""
    cited: list[tuple[Evidence, int | None]] = [(each, f.id) for f in dossier.findings for each in f.evidence]
    cited += [(each.evidence, each.finding) for each in statistics(dossier)]
    return distinct([quote_of(dossier, *each) for each in cited])


def watched_quotes(baseline: Dossier, plan: Plan) -> list[DatedQuote]:
    """What the baseline cites or has taken over, less the domains that `plan` has ruled out since."""
    quotes = cited_quotes(baseline) + (baseline.follow_up.watch.quotes if baseline.follow_up else [])
    named = {canonical(url if "://" in url else f"https://{url}") for url in plan.urls}

    def is_allowed(url: str) -> bool:
        included = not plan.include_domains or in_domains(url, plan.include_domains)
        return canonical(url) in named or (included and not in_domains(url, plan.exclude_domains))

    return [quote for quote in distinct(quotes) if quote.local or is_allowed(quote.url)]


def researched_pages(dossier: Dossier) -> dict[str, str]:
    """By place, the snapshot in which the run, or else one before it, last looked for findings."""
    own = {place(source): source.snapshot for source in dossier.sources if source.snapshot and source.state == "read"}
    return own | (dossier.follow_up.watch.pages if dossier.follow_up else {}) | own


def distinct(quotes: list[DatedQuote]) -> list[DatedQuote]:
    """Less those that lie within an earlier one."""
    kept: list[DatedQuote] = []
    for quote in quotes:
        peers = (each for each in kept if each.snapshot == quote.snapshot and place(each) == place(quote))
        if not any(each.start <= quote.start and quote.end <= each.end for each in peers):
            kept.append(quote)
    return kept
