"""Score a dimension's pages against its brief: the blocks that answer each ask, then the sentences that bear on it."""

import math
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from ledger.records.briefs import Brief, Passage
from worker.language.asking import Ask
from worker.pipeline.select.origins import Origin

if TYPE_CHECKING:
    from worker.pipeline.select.readers import Readers
    from worker.pipeline.select.selection import Selection

ON_TOPIC = 2.5
"""A block within this much of answering keeps its pages from being called off the topic, whatever their words."""
NEAR_BEST = 7.0
"""By how much a block's rank may fall short of the best for its ask."""
CLUES = 4


def score(
    brief: Brief,
    asks: list[Ask],
    origins: Mapping[int, Origin],
    *,
    warn: Callable[[str], None] = lambda _: None,
    mock: bool = False,
) -> list[Passage]:
    """The best passages of the pages, which are keyed by source id, best first; none if all are off the topic.

    A `mock` run loads no model, and takes its sample pages' nearest passages however far off they are.
    """
    # These bring in numpy, which only the processes that score should pay for.
    from worker.pipeline.select.index import SentenceIndex
    from worker.pipeline.select.readers import Readers
    from worker.pipeline.select.relevance import Rater
    from worker.pipeline.select.selection import Selection

    origins = {source: each for source, each in origins.items() if not each.is_an_index} or origins
    index, readers = (
        SentenceIndex({source: each.page for source, each in origins.items()}, brief.language),
        Readers(warn, mock=mock),
    )
    if not len(index):
        return []
    selection = Selection(
        Rater(brief, index, readers.embedder() if brief.language == "en" else None), origins, lenient=mock
    )
    answers = _answers(brief, asks, selection, readers)
    least = min((ask.least_fit for ask in asks), default=0) - ON_TOPIC
    if not (
        selection.is_on_topic or any(x.fit >= least and x.is_on_subject for each in answers for x in each.bearings)
    ):
        return []
    return _joined(answers, selection.passages())


def _answers(brief: Brief, asks: list[Ask], selection: "Selection", readers: "Readers") -> list[Passage]:
    from worker.pipeline.select.answering import Answerer
    from worker.pipeline.select.blocks import BlockIndex

    if not (questions := [ask for ask in asks if ask.shape != "topic"]):
        return []
    blocks, found = BlockIndex(selection.index, dict(selection.origins)), []
    for ask in questions:
        own = Answerer(ask, brief.question, blocks, readers, brief.scope).passages(selection.best(CLUES))
        best = max((each.bearings[0].rank for each in own), default=0)
        found += [each for each in own if each.bearings[0].value or each.bearings[0].rank >= best - NEAR_BEST]
    return found


def _joined(answers: list[Passage], sentences: list[Passage]) -> list[Passage]:
    """Each span once. A sentence that an answer holds passes its score and its leads on to that."""
    kept: dict[tuple[int, int, int], Passage] = {}
    for passage in answers:
        passage.score = round(0.8 / (1 + math.exp(1 - passage.bearings[0].fit / 3)), 4)
        if (same := kept.setdefault((passage.source, passage.start, passage.end), passage)) is not passage:
            same.bearings, same.score = [*same.bearings, *passage.bearings], max(same.score, passage.score)
    rest = []
    for sentence in sentences:
        holders = [
            x
            for x in kept.values()
            if x.source == sentence.source and x.start < sentence.end and sentence.start < x.end
        ]
        for holder in holders:
            holder.score, holder.leads = max(holder.score, sentence.score), [*holder.leads, *sentence.leads]
        if not any(each.end >= sentence.end and each.start <= sentence.start for each in holders):
            rest += [sentence] if all(each.form == "prose" for each in holders) else []
    return sorted([*kept.values(), *rest], key=lambda passage: -passage.score)
