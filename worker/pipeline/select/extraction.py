"""Findings without a model: the claim is the quote."""

from ledger.records.briefs import Brief, Passage
from ledger.records.findings import Evidence, Finding
from worker.pipeline.select.figures import has_figure

MOST = {"quick": 10, "comprehensive": 14, "deep": 18}


def extract(brief: Brief, passages: list[Passage]) -> list[Finding]:
    """The best passages, and beyond them those with figures while statistics are wanted."""
    most = MOST[brief.scope]
    figures = [passage for passage in passages[most:] if has_figure(passage.text)][: 2 * brief.statistics]
    return [
        Finding(claim=passage.text, dimension=brief.dimension, relevance=passage.score, evidence=[Evidence.of(passage)])
        for passage in passages[:most] + figures
    ]
