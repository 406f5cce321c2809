"""Put to the pages that a follow-up took over those of the cycle's queries that do not go to the web."""

from ledger import texts
from ledger.records.briefs import Query
from ledger.records.dossier import Dossier
from ledger.records.sources import Source
from ledger.runs import Run
from ledger.units import NewUnit
from worker.pipeline.search.shelf import Shelved, terms_to_store
from worker.tasks.settings import COMPUTE
from worker.tasks.stage import Job, LockedRun, Stage, UnitResult, only_value
from worker.tasks.stages.fetch import choose_sources

STORED_PAGES = "stored pages"
MOST_CITED = 5
"""So many of the sources behind the earlier answer are read again, whatever the new queries find."""


class Recall(Stage):
    name = "recall"
    deadline = 600
    reaches_out = True

    def queue(self, run: Run) -> str:
        return COMPUTE

    def units(self, locked: LockedRun) -> list[NewUnit]:
        return super().units(locked) if _pages(locked.dossier) and _queries(locked.dossier) else []

    def work(self, job: Job) -> dict[int, list[int]]:
        """For each query, the ids of its pages, best first."""
        from worker.pipeline.search.consulting import consult
        from worker.pipeline.select.readers import Readers

        dossier = job.dossier()
        pages = {source.url: source for source in _pages(dossier)}
        snapshots = texts.snapshots(job.db, {source.snapshot for source in pages.values() if source.snapshot})
        shelf = []
        for url, source in pages.items():
            if page := snapshots.get(source.snapshot or ""):
                terms = terms_to_store(page)
                shelf.append(Shelved(url, page.sha256, source.title, source.published, "", terms.total(), terms))
        found = consult(
            _queries(dossier),
            dossier.language,
            lambda _: shelf,
            lambda digests: {digest: snapshots[digest] for digest in digests},
            Readers(job.warn),
        )
        return {query: [pages[each.path].id for each in hits] for query, hits in found.items()}

    def gather(self, locked: LockedRun, outcomes: list[UnitResult]) -> None:
        dossier = locked.dossier
        found = only_value(self, outcomes) if outcomes and not outcomes[0].abandoned else {}
        for search in (each for each in dossier.searches if str(each.query) in found):
            search.providers.append(STORED_PAGES)
            search.hits += len(found[str(search.query)])
            for rank, source_id in enumerate(found[str(search.query)], 1):
                dossier.source(source_id).ranks[search.query] = rank
        if dossier.earlier and dossier.reads_only_what_is_stored:
            choose_sources(dossier)  # first, so that the cited ones take none of its places
            for source in map(dossier.source, dossier.earlier.cited[:MOST_CITED]):
                source.state, source.chosen_for = "read", source.chosen_for or {dossier.briefs[0].dimension: 1}


def _pages(dossier: Dossier) -> list[Source]:
    return [source for source in dossier.sources if source.inherited and not source.local]


def _queries(dossier: Dossier) -> list[Query]:
    is_offline = dossier.reads_only_what_is_stored or not dossier.setup.providers
    return [query for query in dossier.queries if query.cycle == dossier.cycle and (is_offline or query.private)]
