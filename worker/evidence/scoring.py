"""Score every sentence of a dimension's pages against its brief."""

import math
from collections import Counter
from collections.abc import Mapping

from ledger.records.briefs import Brief, Passage
from ledger.records.snapshots import Snapshot
from worker.text.sentences import sentence_spans
from worker.text.terms import index_terms

KEPT = 24


def score(brief: Brief, pages: Mapping[int, Snapshot]) -> list[Passage]:
    """The best passages of `pages`, which are keyed by source id, best first."""
    passages = [
        Passage(
            source=source,
            snapshot=page.sha256,
            start=start,
            end=end,
            text=page.text[start:end],
            heading=page.heading_at(start),
        )
        for source, page in pages.items()
        for start, end in sentence_spans(page.text, brief.language)
        if end - start > 30
    ]
    terms = [set(index_terms(f"{passage.heading} {passage.text}")) for passage in passages]
    spread = Counter(term for each in terms for term in each)
    weights = {term: math.log(1 + len(terms) / (1 + spread[term])) for term in index_terms(brief.question)}
    for passage, held in zip(passages, terms, strict=True):
        passage.score = sum(weight for term, weight in weights.items() if term in held) / (sum(weights.values()) or 1)
    return sorted((passage for passage in passages if passage.score), key=lambda passage: -passage.score)[:KEPT]
