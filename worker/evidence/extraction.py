"""Findings without a model: the claim is the quote."""

from ledger.records.briefs import Brief, Passage
from ledger.records.findings import Evidence, Finding

MOST = 12


def extract(brief: Brief, passages: list[Passage]) -> list[Finding]:
    return [
        Finding(claim=passage.text, dimension=brief.dimension, relevance=passage.score, evidence=[Evidence.of(passage)])
        for passage in passages[:MOST]
    ]
