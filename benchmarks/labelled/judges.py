"""For each labelled set, how its cases are put to the product."""

from collections.abc import Mapping, Sequence
from typing import Any

from benchmarks.labelled.runner import Judge
from ledger.records.analysis import Analysis
from ledger.records.briefs import Outline
from ledger.records.findings import Check, Evidence, Finding
from ledger.records.report import ComparedRun
from ledger.records.snapshots import Snapshot
from ledger.records.sources import Source
from queue_specs.plan import Plan
from worker.language.detection import detect
from worker.language.questions import questions
from worker.language.sentences import sentence_spans
from worker.language.terms import index_terms, terms
from worker.pipeline.analyse.analyst import analyse
from worker.pipeline.analyse.merging import merge
from worker.pipeline.compare.comparison import compare
from worker.pipeline.compare.sides import Side
from worker.pipeline.matrix.queries import subject_of
from worker.pipeline.matrix.reading import RowReader
from worker.pipeline.read import read
from worker.pipeline.select.origins import Origin
from worker.pipeline.select.readers import Readers
from worker.pipeline.verify.support import OWN, Case, Quoted, assess
from worker.render.changes import tally

Details = Sequence[Mapping[str, Any]]
"""For each quote, further fields of its source, such as a title."""
ANY_QUESTION = "What holds now?"
CHANGES = {"changed", "withdrawn", "gone", "new", "contradictions", "unchecked"}


def is_supported(claim: str, quotes: list[str], context: Sequence[str] = ()) -> bool:
    return assess(Case(claim, tuple(Quoted(each, tuple(context)) for each in quotes), bar=OWN)).passed


def cell(
    pages: Mapping[str, str], page: str, row: str, column: object, holds: str = "", question: str = "Facts"
) -> str:
    plan, text = Plan(question=question, rows=[row], columns=[column]), read(pages[page].encode(), name="page.md")
    reader = RowReader(subject_of(plan, row), {1: Origin(text)}, {1: _source(1, text)}, "en", Readers(print))
    (found,) = reader.cells(plan.columns).values()
    if not found.values:
        return "empty"
    return "right" if holds and found.state == "found" and holds in found.values[0].text else "wrong"


def is_refuted(claim: str, quotes: list[str]) -> bool:
    return assess(Case(claim, tuple(map(Quoted, quotes)))).verdict == "contradicted"


def contradict(quotes: list[str], question: str = "", language: str = "en", sources: Details = ()) -> bool:
    trials = [(question, quotes)] if question else [(quotes[0], quotes), (quotes[1], quotes[::-1])]
    return any(_analysed(said, Plan(question=asked), language, sources).contradictions for asked, said in trials)


def are_merged(quotes: list[str], sources: Details = ()) -> bool:
    return len(merge(*_each_on_its_own_page(quotes, sources), "en")) == 1


def statistics_in(quote: str, fields: list[str]) -> list[list[object]]:
    found = _analysed([quote], Plan(question=ANY_QUESTION, min_statistics=2)).statistics
    return [[getattr(statistic, field) for field in fields] for statistic in found]


def changes_after(pages: Mapping[str, str], page: str, edits: list[tuple[str, str]]) -> dict[str, int]:
    edited = pages[page]
    for old, new in edits:
        if old not in edited:
            raise ValueError(f"The page {page!r} does not hold {old!r}. Mend the case.")
        edited = edited.replace(old, new, 1)
    versions = [read(text.encode(), content_type="text/markdown", name="page.md") for text in (pages[page], edited)]
    earlier, later = (_citing_all(snapshot, str(number)) for number, snapshot in enumerate(versions))
    changes, _ = compare(
        earlier, later, Plan(question=ANY_QUESTION), lambda _: {each.sha256: each for each in versions}
    )
    return tally(changes).model_dump(include=CHANGES, exclude_defaults=True)


def holds_the_words(query: str, document: str, language: str = "") -> bool:
    wanted, held = (set(terms(text, language) if language else index_terms(text)) for text in (query, document))
    return set() < wanted <= held


JUDGES: dict[str, Judge] = {
    "changes": changes_after,
    "contradictions": contradict,
    "languages": lambda text: detect(text),
    "merging": are_merged,
    "questions": lambda text: len(questions(text, "en")),
    "refutation": is_refuted,
    "statistics": statistics_in,
    "cells": cell,
    "support": is_supported,
    "word_forms": holds_the_words,
}


def _analysed(quotes: list[str], plan: Plan, language: str = "en", details: Details = ()) -> Analysis:
    findings, sources = _each_on_its_own_page(quotes, details)
    return analyse(findings, plan, Outline(language=language), sources, {})


def _each_on_its_own_page(quotes: list[str], details: Details) -> tuple[list[Finding], dict[int, Source]]:
    pages = {number: Snapshot(text=f"{quote}\nPage {number} ends here.") for number, quote in enumerate(quotes, 1)}
    findings = [_finding(number, number, page, 0, len(quotes[number - 1])) for number, page in pages.items()]
    return findings, {n: _source(n, page, **(details[n - 1] if details else {})) for n, page in pages.items()}


def _citing_all(page: Snapshot, run_id: str) -> Side:
    spans = sentence_spans(page.text, detect(page.text))
    body = [(start, end) for start, end in spans if not any(h.start <= start < h.end for h in page.headings)]
    findings = [_finding(number, 1, page, *span) for number, span in enumerate(body, 1)]
    run = ComparedRun(run_id=run_id, slug="page", started_at=None, question=ANY_QUESTION, status="complete", mock=False)
    return Side(run, {1: _source(1, page)}, Analysis(findings=findings), None)


def _source(number: int, page: Snapshot, **fields: Any) -> Source:
    site = f"site{number}.example"
    return Source(id=number, url=f"https://{site}/", site=site, state="read", snapshot=page.sha256, **fields)


def _finding(number: int, source: int, page: Snapshot, start: int, end: int) -> Finding:
    evidence = Evidence(source=source, snapshot=page.sha256, start=start, end=end, quote=page.text[start:end])
    checks = {"quote": Check(result="passed", reason="it was cut from the page")}
    return Finding(id=number, claim=evidence.quote, relevance=0.8, evidence=[evidence], checks=checks)
