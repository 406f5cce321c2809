"""Findings without a model: the claim is the quote."""

from ledger.records.briefs import Brief, Passage
from ledger.records.findings import Evidence, Finding
from worker.pipeline.select.figures import has_figure

MOST = {"quick": 10, "comprehensive": 14, "deep": 18}


def extract(brief: Brief, passages: list[Passage]) -> list[Finding]:
    """The best passages and all that may answer, and beyond them those with figures while statistics are wanted."""
    most = MOST[brief.scope]
    answers = [passage for passage in passages[most:] if passage.bearings]
    figures = [each for each in passages[most:] if not each.bearings and has_figure(each.text)][: 2 * brief.statistics]
    return [
        Finding(
            claim=each.text,
            dimension=brief.dimension,
            relevance=each.score,
            evidence=[Evidence.of(each)],
            bearings=each.bearings,
        )
        for each in passages[:most] + answers + figures
    ]
