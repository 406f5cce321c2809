"""Runs the method's stages over pages in memory, with a word-overlap search."""

from ledger.records.analysis import Analysis
from ledger.records.briefs import Brief
from ledger.records.dossier import Dossier
from ledger.records.findings import Check
from ledger.records.snapshots import Heading, Snapshot
from ledger.records.sources import Source
from queue_specs.plan import Plan
from tests.support import tides
from worker.language.asking import asks_in
from worker.language.detection import detect
from worker.language.terms import index_terms
from worker.pipeline.analyse.analyst import analyse
from worker.pipeline.plan.outline import outline
from worker.pipeline.plan.reflection import reflect
from worker.pipeline.select.briefing import asks_for
from worker.pipeline.select.extraction import extract
from worker.pipeline.select.origins import Origin
from worker.pipeline.select.scoring import score
from worker.tasks.stages.evidence import briefs_of, sources_of
from worker.tasks.stages.fetch import choose_sources


def page(title, *paragraphs):
    text = "\n\n".join([title, *paragraphs])
    return Snapshot(text=text, title=title, headings=[Heading(start=0, end=len(title), level=1)])


TIDES = [page(title, *text) for title, text in tides.PAGES.items()]


def scored(brief, *pages, **options):
    origins = {number: Origin(each) for number, each in enumerate(pages, 1)}
    return score(brief, asks_in(brief.question, brief.language), origins, **options)


def passages(question, *pages, **fields):
    return scored(Brief(question=question, dimension="Overview", language=detect(question), **fields), *pages)


def begin(question, **fields):
    dossier = Dossier(plan=Plan(question=question, **fields), analysis=Analysis())
    planned = outline(dossier.plan)
    dossier.language, dossier.briefs = planned.language, planned.briefs
    dossier.add_queries(planned.queries)
    return dossier


def cycle(dossier, pages, *, local=False, passes=True):
    """One cycle, up to and including its reflection."""
    for query in [query for query in dossier.queries if query.cycle == dossier.cycle]:
        shared = [len(set(index_terms(query.text)) & set(index_terms(each.text))) for each in pages]
        hits = sorted((number for number, count in enumerate(shared) if count), key=lambda number: -shared[number])
        for rank, number in enumerate(hits, 1):
            if not any(source.url == str(number) for source in dossier.sources):
                known = {"url": str(number), "site": f"site{number}", "snapshot": pages[number].sha256, "local": local}
                dossier.sources.append(Source(id=len(dossier.sources) + 1, **known))
            next(source for source in dossier.sources if source.url == str(number)).ranks[query.id] = rank
    choose_sources(dossier)
    for brief in briefs_of(dossier):
        origins = {source.id: Origin(pages[int(source.url)]) for source in sources_of(dossier, brief)}
        found = dossier.passages[brief.dimension] = score(
            brief, asks_for(brief, dossier.plan, dossier.outline), origins
        )
        checks = {"quote": Check(result="passed" if passes else "failed", reason="as arranged")}
        dossier.checked += [
            finding.model_copy(update={"cycle": dossier.cycle, "checks": checks}) for finding in extract(brief, found)
        ]
    snapshots = {each.sha256: each for each in pages}
    dossier.analysis = analyse(dossier.checked, dossier.plan, dossier.outline, dossier.sources_by_id, snapshots)
    dossier.reflections.append(reflect(dossier.plan, dossier.outline, dossier.progress, dossier.stop_reason))
    return dossier.reflections[-1]


def research(question, pages, *, local=False, **fields):
    dossier = begin(question, **fields)
    while (reflection := cycle(dossier, pages, local=local)).decision == "continue":
        dossier.cycle += 1
        dossier.add_queries(reflection.queries)
    return dossier
