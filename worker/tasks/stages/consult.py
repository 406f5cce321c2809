"""Ask the cycle's queries of the run's own documents. It may need a learned model, so it is no part of `search`."""

from functools import partial
from typing import Any

from ledger import documents, texts
from ledger.records.sources import Source
from ledger.runs import Run
from ledger.units import NewUnit
from worker.language.terms import INDEX_VERSION
from worker.pipeline.search.candidates import LEAST_HITS, SPARE, add_found, local_source, outside_dates
from worker.pipeline.search.shelf import Shelved
from worker.tasks.settings import COMPUTE
from worker.tasks.stage import Job, LockedRun, Stage, UnitResult, only_value

DOCUMENTS = "documents"


def shelved(job: Job, terms: list[str]) -> list[Shelved]:
    """The run's documents that lie within the plan's dates, with their counts of these terms."""
    rows = (Shelved(**row._asdict()) for row in documents.shelved(job.db, job.run.id, INDEX_VERSION, terms))
    return [each for each in rows if not outside_dates(job.run.plan, each.published, each.dated)]


class ConsultDocuments(Stage):
    name = "consult"
    deadline = 600
    reaches_out = True

    def queue(self, run: Run) -> str:
        return COMPUTE

    def units(self, locked: LockedRun) -> list[NewUnit]:
        return super().units(locked) if locked.run.has_documents else []

    def work(self, job: Job) -> dict[int, list[dict[str, Any]]]:
        from worker.pipeline.search.consulting import consult
        from worker.pipeline.select.readers import Readers

        dossier, mock = job.dossier(), job.run.setup.mock
        queries = [query for query in dossier.queries if query.cycle == dossier.cycle]
        most = SPARE * max(LEAST_HITS, *(brief.max_sources for brief in dossier.briefs))
        found = consult(
            queries,
            dossier.language,
            partial(shelved, job),
            partial(texts.snapshots, job.db),
            Readers(job.warn, mock=mock),
        )
        # A mock run is offered all its samples if none matches, so that it has findings to show for any question.
        return {
            query: [
                local_source(each.path, each.snapshot, each.title, each.published).model_dump(
                    mode="json", exclude_defaults=True
                )
                | {"ranks": {query: rank}}
                for rank, each in enumerate((hits or (shelved(job, []) if mock else []))[:most], 1)
            ]
            for query, hits in found.items()
        }

    def gather(self, locked: LockedRun, outcomes: list[UnitResult]) -> None:
        if not outcomes or outcomes[0].abandoned:
            return
        dossier, value = locked.dossier, only_value(self, outcomes)
        found = {int(query): list(map(Source.model_validate, hits)) for query, hits in value.items()}
        for search in (each for each in dossier.searches if each.query in found):
            search.providers.append(DOCUMENTS)
            search.hits += len(found[search.query])
        add_found(dossier.sources, found, dossier.plan, dossier.outline)
