"""Each stage of a run alone, over plain values. `nightdesk.stages` is their public face."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from ledger.records import briefs
from ledger.records.dossier import Dossier
from ledger.records.lifecycle import Setup
from ledger.records.snapshots import Snapshot
from ledger.records.sources import Hit
from nightdesk.service import checking, reading, searching
from nightdesk.service.results import Result, result_of
from nightdesk.service.stage_values import Analysis, Judgement, Page, Passage, Query, Reflection
from queue_specs.errors import InputError
from queue_specs.plan import EngineName, OutputFormat, Plan, Scope
from queue_specs.reader import make_plan
from queue_specs.slugs import slugify
from worker.language.detection import detect
from worker.language.sentences import sentence_spans
from worker.models.chat.allowance import for_reading
from worker.models.chat.budget import MemoryBudget
from worker.models.chat.prompts import tokens
from worker.pipeline.analyse import analyst
from worker.pipeline.engine import Engine
from worker.pipeline.plan.outline import outline
from worker.pipeline.search.candidates import local_source, web_source
from worker.pipeline.search.sites import Sites
from worker.pipeline.select.briefing import asks_for, briefings
from worker.pipeline.select.extraction import extract
from worker.pipeline.select.origins import Origin
from worker.pipeline.select.scoring import score
from worker.pipeline.verify.findings import verify
from worker.render.files import report_files
from worker.render.final import final_report
from worker.tasks.writing import write_and_review

Dimensions = Sequence[str | Mapping[str, Any]]


def queries(
    question: str, *, dimensions: Dimensions | None = None, scope: Scope = "comprehensive", engine: EngineName = "auto"
) -> list[Query]:
    """The searches with which a run would begin."""
    plan = _plan(question, dimensions, scope=scope, engine=engine)
    return _queries(Engine.alone(plan).outline(plan).queries)


def search(query: str | Query, *, providers: Sequence[str] | None = None, limit: int = 10) -> list[Hit]:
    """The merged results of the configured providers. Raises `NightdeskError` for an outage: none means no match."""
    text = query.text if isinstance(query, Query) else query
    return [each.hit for each in searching.search(text, {"providers": providers}, limit=limit, warn=warnings.warn)]


def read(source: str | os.PathLike[str] | Hit) -> Page:
    """The text of a web page or a file. Raises `NightdeskError` with the reason if it has none."""
    name = source.url if isinstance(source, Hit) else os.fspath(source)
    snapshot = reading.read(name).snapshot()
    url = name.partition("#")[0] if "://" in name else name
    return Page(snapshot.text, url, snapshot.title, snapshot.published, _layout=snapshot)


def select(question: str, pages: Iterable[Page | str], *, dimensions: Dimensions | None = None) -> list[Passage]:
    """The passages that bear on the question, best first; none if the pages are about something else."""
    return passages_for(_plan(question, dimensions), pages)


def passages_for(plan: Plan, pages: Iterable[Page | str]) -> list[Passage]:
    given = [pages] if isinstance(pages, Page | str) else pages
    unique = list(dict.fromkeys(Page(page) if isinstance(page, str) else page for page in given))
    dossier = _dossier(plan)
    origins = {
        number: Origin(_snapshot(page), "" if "://" in page.url else page.url) for number, page in enumerate(unique, 1)
    }
    found = [
        Passage(unique[passage.source - 1], passage.start, passage.end, passage.score, brief.dimension, _scored=passage)
        for brief in briefings(dossier.plan, dossier.outline)
        for passage in score(brief, asks_for(brief, dossier.plan, dossier.outline), origins, warn=warnings.warn)
    ]
    return sorted(found, key=lambda passage: -passage.score)


def expand(passage: Passage, *, sentences: int = 1) -> Passage:
    """The passage with up to this many more sentences on each side."""
    if sentences < 0:
        raise InputError(f"'sentences': {sentences} is negative. Give 0 or more.")
    spans = sentence_spans(passage.page.text, detect(passage.text))
    before = [start for start, end in spans if end <= passage.start][::-1][:sentences]
    after = [end for start, end in spans if start >= passage.end][:sentences]
    cut = [edge for start, end in spans if start < passage.end and passage.start < end for edge in (start, end)]
    edges = [passage.start, passage.end, *cut, *before, *after]
    return replace(passage, start=min(edges), end=max(edges))


def analyse(
    question: str,
    passages: Iterable[Passage],
    *,
    dimensions: Dimensions | None = None,
    min_statistics: int | None = None,
    engine: EngineName = "auto",
) -> Analysis:
    """Draw findings from passages, check them, merge them and compare them.

    Name the `dimensions` that `select` was given, so that `reflect` can miss one for which nothing was found.
    """
    ranked = sorted(passages, key=lambda passage: -passage.score)
    dossier = _dossier(_plan(question, dimensions, min_statistics=min_statistics, engine=engine))
    _add_passages(dossier, ranked)
    snapshots, chosen = _snapshots(ranked), _engine(dossier)
    sources = dossier.sources_by_id
    origins = {number: Origin.of(source, snapshots[source.snapshot or ""]) for number, source in sources.items()}
    found = [
        finding
        for brief in briefings(dossier.plan, dossier.outline)
        for finding in extract(brief, dossier.passages.get(brief.dimension, []))
    ]
    dossier.excerpts = _as_excerpts(dossier) if chosen.model else []
    found += chosen.read(dossier.outline, dossier.excerpts, origins, sources)
    dossier.checked = verify(found, snapshots, warnings.warn)
    _account(dossier, chosen)
    dossier.analysis = analyst.analyse(
        dossier.checked,
        dossier.plan,
        dossier.outline,
        dossier.sources_by_id,
        snapshots,
    )
    report, themes = final_report(dossier), {theme.title: theme.findings for theme in dossier.analysis.themes}
    return Analysis(
        report.findings, themes, report.contradictions, report.statistics, _dossier=dossier, _snapshots=snapshots
    )


def reflect(analysis: Analysis) -> Reflection:
    """How well the findings cover the question, and what a further cycle would search for."""
    dossier = analysis._dossier.model_copy(deep=True)
    judged = _engine(dossier).reflect(dossier.plan, dossier.outline, dossier.progress)
    gaps = [gap.text for gap in judged.gaps]
    return Reflection(
        judged.coverage, judged.coverage_by_dimension, gaps, judged.decision, judged.reason, _queries(judged.queries)
    )


def write(analysis: Analysis, *, output_format: OutputFormat = "report") -> Result:
    """A cited report, reviewed as a run's is, except that no page is fetched again."""
    dossier = analysis._dossier.model_copy(deep=True)
    dossier.plan = make_plan({**dossier.plan.model_dump(), "output_format": output_format, "max_cycles": 1}, "write()")
    dossier.reflections.append(Engine().reflect(dossier.plan, dossier.outline, dossier.progress))
    if dossier.findings:
        chosen = _engine(dossier)
        write_and_review(dossier, chosen)
        _account(dossier, chosen)
    dossier.finished_at = datetime.now(UTC)
    return result_of(report_files(dossier, analysis._snapshots), output_format, analysis._snapshots)


def check(claim: str, evidence: str | Passage, *, engine: EngineName = "auto") -> Judgement:
    """Whether a quote bears out a claim. A language model can only refuse what the local checks let through."""
    if isinstance(evidence, Passage):
        pair = claim, evidence.text, " / ".join(_snapshot(evidence.page).context_at(evidence.start))
    else:
        pair = claim, evidence, ""
    judged = checking.check_pairs([pair], engine=engine, warn=warnings.warn)[0]
    return Judgement(judged.verdict, judged.reason, judged.judge)


def _plan(question: str, dimensions: Dimensions | None, **fields: Any) -> Plan:
    named = [dimensions] if isinstance(dimensions, str) else list(dimensions or ())
    return make_plan({"question": question, "dimensions": named, "refetch": False, **fields}, "the arguments")


def _queries(found: list[briefs.Query]) -> list[Query]:
    return [Query(query.text, query.dimension, query.private) for query in found]


def _dossier(plan: Plan) -> Dossier:
    """Without dimensions the question is taken whole, as in a quick run."""
    planned = outline(plan if plan.dimensions else plan.model_copy(update={"scope": "quick"}))
    return Dossier(
        slug=slugify(plan.question),
        plan=plan,
        language=planned.language,
        briefs=planned.briefs,
        started_at=datetime.now(UTC),
    )


def _snapshot(page: Page) -> Snapshot:
    layout = page._layout if page._layout and page._layout.text == page.text else Snapshot(text=page.text)
    return layout.model_copy(update={"title": page.title, "published": page.published})


def _snapshots(passages: list[Passage]) -> dict[str, Snapshot]:
    return {snapshot.sha256: snapshot for snapshot in map(_snapshot, dict.fromkeys(each.page for each in passages))}


def _add_passages(dossier: Dossier, passages: list[Passage]) -> None:
    names, sites = [brief.dimension for brief in dossier.briefs], Sites.load()
    for number, page in enumerate(dict.fromkeys(passage.page for passage in passages), 1):
        snapshot = _snapshot(page)
        if page.url.lower().startswith(("http://", "https://")):
            source = web_source(Hit(url=page.url, title=page.title, published=page.published), sites)
        else:
            source = local_source(page.url or f"text {number}", snapshot.sha256, page.title, page.published)
        source.id, source.state, source.snapshot = number, "read", snapshot.sha256
        dossier.sources.append(source)
        for passage in (each for each in passages if each.page == page):
            if not (0 <= passage.start < passage.end <= len(page.text) and 0 <= passage.score <= 1):
                raise InputError(f"{passage} needs a span within its page's text, and a score from 0 to 1.")
            dimension = passage.dimension if passage.dimension in names else names[0]
            source.chosen_for[dimension] = 1
            record = Origin.of(source, snapshot).passage(number, passage.start, passage.end, score=passage.score)
            if (scored := passage._scored) and scored.start >= passage.start and scored.end <= passage.end:
                record.form = scored.form
                record.bearings = [each.model_copy(update={"source": number}) for each in scored.bearings]
            dossier.passages.setdefault(dimension, []).append(record)
    for own in dossier.passages.values():
        own.sort(key=lambda record: -record.score)


def _as_excerpts(dossier: Dossier) -> list[briefs.Excerpt]:
    """The model reads the passages that it is given, the best first, as far as the plan's tokens go."""
    excerpts, left = [], for_reading(dossier.plan, dossier.plan.max_cycles, [])
    for dimension, own in dossier.passages.items():
        for each in own:
            if (left := left - (size := tokens(f"{each.context} {each.text}"))) >= 0:
                place = {"source": each.source, "snapshot": each.snapshot, "dimension": dimension}
                excerpts.append(briefs.Excerpt(blocks=[(each.start, each.end, each.form)], tokens=size, **place))
    return excerpts


def _engine(dossier: Dossier) -> Engine:
    def warn(warning: str) -> None:
        dossier.warn(warning)
        warnings.warn(warning, stacklevel=2)

    return Engine.alone(dossier.plan, warn)


def _account(dossier: Dossier, engine: Engine) -> None:
    """So that the report names the model and what it took."""
    if engine.model and isinstance(engine.model.budget, MemoryBudget):
        choice, usage = engine.model.server.choice, dossier.usage
        dossier.setup = Setup(engine="model", model=choice.name, endpoint=choice.endpoint)
        for call in engine.model.budget.calls.values():
            usage.model_calls += 1
            usage.prompt_tokens += call.prompt_tokens
            usage.completion_tokens += call.completion_tokens
            usage.cost += call.cost
        usage.uncertain_cost += engine.model.budget.lost_cost
