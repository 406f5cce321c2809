"""Ask each of the cycle's queries, of the run's own documents and of its providers."""

from typing import Any

from ledger import documents
from ledger.records.briefs import Query
from ledger.records.sources import Hit, SearchResult
from ledger.units import NewUnit
from worker.search.candidates import add_document, add_hit
from worker.search.searching import search
from worker.tasks.stage import Course, Job, Outcome, Stage, StageError
from worker.text.terms import INDEX_VERSION, index_terms

DOCUMENTS = "documents"


class Search(Stage):
    name = "search"
    reaches_out = True

    def units(self, course: Course) -> list[NewUnit]:
        queries = [query for query in course.dossier.queries if query.cycle == course.dossier.cycle]
        return [NewUnit(str(query.id), query.text, query.model_dump(), query.dimension) for query in queries]

    def work(self, job: Job) -> dict[str, Any]:
        query, plan, setup = Query.model_validate(job.input), job.run.plan, job.run.setup
        hits, result = search(query, [] if query.private else setup.providers, job.calls)
        own = []
        if plan.documents or setup.mock:
            rows = documents.search(job.db, job.run.id, INDEX_VERSION, index_terms(query.text), plan.max_sources)
            own = [dict(row._mapping) for row in rows]
            result.providers.append(DOCUMENTS)
            result.hits += len(own)
        return {"result": result, "hits": hits, "documents": own}

    def gather(self, course: Course, outcomes: list[Outcome]) -> None:
        dossier = course.dossier
        dossier.fetch_rounds = 0
        for outcome in outcomes:
            query = int(outcome.key)
            if outcome.error:
                dossier.searches.append(SearchResult(query=query, error=outcome.error))
                continue
            dossier.searches.append(SearchResult.model_validate(outcome.value["result"]))
            for rank, hit in enumerate(outcome.value["hits"], 1):
                add_hit(dossier, Hit.model_validate(hit), query, rank)
            for rank, document in enumerate(outcome.value["documents"], 1):
                add_document(dossier, query, rank, **document)
        errors = [search.error for search in dossier.searches if search.error]
        if errors and not dossier.stop_reason:
            if not any(search.providers for search in dossier.searches):
                raise StageError(f"Nothing could be searched: {errors[0]}")
            dossier.outage = True
            dossier.warn(f"{len(errors)} searches failed: {errors[0]}")
