"""What each stage of a matrix does to one row."""

from collections.abc import Iterator
from functools import lru_cache

from ledger import comparisons, matrix_rows, texts
from ledger.database import Database
from ledger.records.matrix import MatrixRow
from ledger.records.snapshots import Snapshot
from ledger.records.sources import SearchResult, Source
from queue_specs.matrix import Column
from queue_specs.plan import Plan
from worker.language.detection import question_language
from worker.language.terms import index_terms
from worker.pipeline.matrix.queries import hits_to_read, queries_for, subject_of
from worker.pipeline.matrix.subjects import Subject
from worker.pipeline.search.candidates import LEAST_HITS, add_required, local_source
from worker.pipeline.search.shelf import Shelf, terms_to_fetch
from worker.pipeline.search.sites import process_sites
from worker.pipeline.search.urls import canonical, is_allowed
from worker.pipeline.select.origins import Origin, path_words
from worker.tasks.engines import engine_for
from worker.tasks.readings import read_once
from worker.tasks.stage import Job
from worker.tasks.stages.consult import DOCUMENTS, shelved
from worker.tasks.stages.fetch import judge_arrival, take_reading, to_read
from worker.tasks.stages.search import on_the_web, sources_among


def search(job: Job, row: MatrixRow) -> None:
    plan, subject = job.run.plan, subject_of(job.run.plan, row.name)
    row.queries, row.searches, hits = queries_for(plan, subject), [], dict[str, Source]()
    for query in row.queries:
        found = on_the_web(job, query, question_language(plan.question), LEAST_HITS)
        result = SearchResult(query=query.id, providers=found.answered, hits=len(found.hits), error=found.causes)
        row.searches.append(result)
        if found.failures and not found.hits:
            row.trouble = f"A search failed: {found.causes}."
        for rank, source in enumerate(sources_among(found), 1):
            hits.setdefault(canonical(source.url), source).ranks.setdefault(query.id, rank)
    chosen = [*hits_to_read(plan, subject, list(hits.values())), *_cited_before(job, row)]
    # Cells that are kept cite the sources that the row has.
    row.sources = [x if x.snapshot or x.local else x.model_copy(update={"state": "chosen"}) for x in row.sources]
    for source in chosen:
        if all(canonical(source.url) != canonical(each.url) for each in row.sources if not each.local):
            row.sources.append(source.model_copy(update={"id": len(row.sources) + 1, "state": "chosen"}))
    for warning in add_required(row.sources, plan.published().urls, process_sites()):
        job.warn(warning)
    for source in row.sources:
        source.state = "chosen" if source.state == "candidate" else source.state


def to_fetch(row: MatrixRow) -> list[Source]:
    return [source for source in row.sources if source.state == "chosen"]


def is_promising(source: Source, subject: Subject) -> bool:
    """Without such a page, it cannot be said that a cell has no value."""
    return source.required or not source.ranks or 1 in source.ranks.values() or subject.is_mentioned(source.title)


def take_fetch(plan: Plan, row: MatrixRow, source: Source, error: str) -> None:
    fetch = source.fetch
    if reason := (fetch.error or judge_arrival(plan, row.sources, source, fetch)) if fetch else error:
        source.state, source.reason = "failed", reason
        if (not fetch or fetch.outage) and is_promising(source, subject_of(plan, row.name)):
            row.trouble = f"{source.url} could not be read: {reason}."
    else:
        source.reason = ""


def read(job: Job, row: MatrixRow) -> None:
    from worker.pipeline.matrix.reading import RowReader
    from worker.pipeline.select.readers import Readers

    plan, subject = job.run.plan, subject_of(job.run.plan, row.name)
    for source in to_fetch(row):
        if source.fetch and (error := take_reading(plan, source, read_once(job, **to_read(source.fetch)))):
            source.state, source.reason = "failed", error
    known = {(source.url, source.snapshot) for source in row.sources if source.local}
    for source in _documents_on(job, row, subject) if job.run.has_documents else ():
        if (source.url, source.snapshot) not in known:
            row.sources.append(source.model_copy(update={"id": len(row.sources) + 1, "state": "read"}))
    sources = {source.id: source for source in row.sources if source.state == "read" and source.snapshot}
    origins = {n: Origin.of(each, _snapshot(job.db, each.snapshot)) for n, each in sources.items()}
    readers = Readers(job.warn)
    reader = RowReader(subject, origins, sources, question_language(plan.question), readers)
    row.cells |= reader.cells(_open_columns(plan, row))
    row.clues = reader.clues() if job.run.setup.engine == "model" else []


def ask(job: Job, row: MatrixRow) -> None:
    from worker.pipeline.matrix.model import propose

    model = engine_for(job).model
    proposals = propose(model, row, _open_columns(job.run.plan, row)) if model else None
    if proposals is None and not job.stop_reason:
        row.trouble = "The language model gave no reply."
    row.proposals = proposals or []


def check(job: Job, row: MatrixRow) -> None:
    from worker.pipeline.matrix.model import checked

    plan = job.run.plan
    row.cells |= checked(row, subject_of(plan, row.name), _open_columns(plan, row), question_language(plan.question))


def _open_columns(plan: Plan, row: MatrixRow) -> list[Column]:
    return [column for column in plan.columns if column.name not in row.kept]


def _cited_before(job: Job, row: MatrixRow) -> Iterator[Source]:
    """A standing matrix goes back to its pages, so that a search's whim does not pass for a change."""
    if job.run.plan.schedule and (baseline := comparisons.baseline(job.db, job.run.id)):
        for earlier in matrix_rows.named(job.db, baseline, [row.name]):
            for source in (each for each in earlier.cited_sources if not (each.local or each.required)):
                if is_allowed(source.url, job.run.plan):
                    yield Source(**source.model_dump(include={"id", "url", "title", "site", "type", "reliability"}))


def _documents_on(job: Job, row: MatrixRow, subject: Subject) -> Iterator[Source]:
    """Those with every word of the name in their text, their title or their path."""
    plan, wanted = job.run.plan, set(index_terms(" ".join(subject.key)))
    query = " ".join([subject.name, *(column.name for column in plan.columns)])
    terms = terms_to_fetch([query], question_language(plan.question))
    named = [
        each
        for each in shelved(job, terms)
        if wanted <= {*each.terms, *index_terms(" ".join([*path_words(each.path), each.title]))}
    ]
    hits = Shelf(named).find(query)
    row.searches[0].providers.append(DOCUMENTS)
    row.searches[0].hits += len(hits)
    for rank, each in enumerate(hits[: plan.max_sources], 1):
        yield local_source(each.path, each.snapshot, each.title, each.published).model_copy(update={"ranks": {1: rank}})


@lru_cache(maxsize=8)
def _snapshot(db: Database, digest: str) -> Snapshot:
    """One long table or page may serve every row."""
    return texts.snapshots(db, [digest])[digest]
