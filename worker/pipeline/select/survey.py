"""Choose the sections that a language model is to read in a cycle, and pack them into calls."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest

import numpy as np
from numpy.typing import NDArray

from ledger.records.briefs import Brief, Excerpt, Passage, Query, QuoteForm
from ledger.records.progress import Progress
from ledger.records.snapshots import Snapshot
from ledger.records.sources import SourcesById
from worker.models.chat.allowance import READING_CALL
from worker.models.chat.prompts import tokens
from worker.models.chat.settings import ModelSettings
from worker.pipeline.select.blocks import BlockIndex
from worker.pipeline.select.index import Scores, SentenceIndex
from worker.pipeline.select.origins import Origin
from worker.pipeline.select.shortlist import word_match
from worker.pipeline.select.showing import excerpt_text

USUAL, LONGEST = 1200, 2400
"""Characters after which a section goes on in another piece: where that cuts nothing in two, and anywhere."""
MARK = 10
"""What a block's number adds."""
LONGEST_CODE = 8000
"""Characters. A longer listing is passed over, since half of a program would mislead."""
WEAKEST = 0.4
"""The share of the best piece's score below which none is read, unless everything fits."""
OWN_BEST, FOR_OWN_BEST = 2, 0.25
QUERIES = 0.9
"""What a match with one of the cycle's queries counts for, against 1 for the question."""
PASSAGES, SECTION, PAGE = 0.35, 0.3, 0.25
"""The weights of the best local passage in a piece, of the best piece of its section, and of that of its page."""
LARGEST_CALL, TEXT_SHARE = 8000, 0.7
"""The most text in one call: in tokens, since attention thins over more, and as a share of the window."""
POINTED = ("angle", "gap", "lead", "contradiction")
Span = tuple[int, int, QuoteForm]


def survey(
    briefs: Sequence[Brief],
    queries: Sequence[Query],
    origins: Mapping[int, Origin],
    progress: Progress,
    earlier: Sequence[Excerpt],
    allowance: int,
) -> list[Excerpt]:
    """The dimensions take turns, until the `allowance` of tokens is spent."""
    queries, sources = [query for query in queries if query.cycle == progress.cycle], progress.sources
    call, passages = min(LARGEST_CALL, int(TEXT_SHARE * ModelSettings.load().model_context)), progress.passages
    origins = {source: each for source, each in origins.items() if not each.is_an_index} or origins
    index = SentenceIndex({source: each.page for source, each in origins.items()}, briefs[0].language)
    if not len(index) or allowance <= READING_CALL:
        return []
    pieces = _Pieces(BlockIndex(index, dict(origins)))
    is_choosy = sum(tokens(each.page.text) for each in origins.values()) > 2 * allowance
    rankings = [
        [
            (brief, number)
            for number in pieces.ranked(brief, queries, passages.get(brief.dimension, ()), is_choosy=is_choosy)
        ]
        for brief in briefs
    ]
    seen = {(each.snapshot, each.blocks[0][0]) for each in earlier}
    chosen, taken, misfits = list[Excerpt](), Counter[str](), 0
    room = allowance - READING_CALL * -(-allowance // (call + READING_CALL))
    for brief, number in (turn for turns in zip_longest(*rankings) for turn in turns if turn):
        source, blocks = pieces.spans[number]
        excerpt = Excerpt(source=source, snapshot=origins[source].page.sha256, blocks=blocks, dimension=brief.dimension)
        if (place := (excerpt.snapshot, blocks[0][0])) in seen:
            continue
        excerpt.cycle = progress.cycle
        excerpt.tokens = tokens(excerpt_text(excerpt, sources[source], origins[source], 10))
        if excerpt.tokens <= min(room - taken.total(), (brief.context_limit or room) - taken[brief.dimension]):
            seen.add(place)
            taken[brief.dimension] += excerpt.tokens
            chosen.append(excerpt)
        elif (misfits := misfits + 1) > 4 * len(briefs) and (not brief.context_limit or misfits > 200):
            break
    return _in_sheaves(chosen, sources, call)


def _in_sheaves(chosen: list[Excerpt], sources: SourcesById, call: int) -> list[Excerpt]:
    """In reading order, in calls of about one size."""
    total, done = sum(each.tokens for each in chosen), 0
    calls = -(-total // call)
    ordered = sorted(chosen, key=lambda each: (sources[each.source].url, each.blocks[0][0]))
    for excerpt in ordered:
        excerpt.sheaf = (done + excerpt.tokens // 2) * calls // total
        done += excerpt.tokens
    return ordered


class _Pieces:
    """The pages' sections. A long one is in several pieces."""

    def __init__(self, blocks: BlockIndex) -> None:
        self._blocks = blocks
        self.spans: list[tuple[int, list[Span]]] = []
        sections: dict[tuple[int, int], int] = {}
        section_of = []
        for source, origin in blocks.origins.items():
            prose = [(each.start, each.end) for each in blocks.blocks if each.source == source]
            for section, piece in _pieces_of(origin.page, prose):
                self.spans.append((source, piece))
                section_of.append(sections.setdefault((source, section), len(sections)))
        numbers = {(source, start): n for n, (source, piece) in enumerate(self.spans) for start, _, _ in piece}
        self._piece_of = np.array([numbers[each.source, each.start] for each in blocks.blocks])
        self._section, self._page = np.array(section_of), np.array([source for source, _ in self.spans])

    def ranked(
        self, brief: Brief, queries: Sequence[Query], passages: Sequence[Passage], *, is_choosy: bool
    ) -> list[int]:
        pointed = [x for x in queries if x.dimension == brief.dimension and x.purpose in POINTED]
        asked = [QUERIES * self._match(query.text) for query in pointed]
        # What best matches the question itself has been read by the time that there are gaps.
        if all(query.purpose != "gap" for query in pointed):
            asked += [self._match(text) for text in brief.specific_questions or [brief.question]]
        own = np.max(asked, axis=0) + PASSAGES * self._holding(passages)
        scores = own + SECTION * _best_of(self._section, own) + PAGE * _best_of(self._page, own)
        # A pointed query's own best pieces come early, however well the look-alikes of another match.
        for match in asked:
            best = np.argsort(-(match + PAGE * _best_of(self._page, match)), kind="stable")[:OWN_BEST]
            scores[best] += FOR_OWN_BEST * (match[best] > 0)
        least = WEAKEST * np.median(np.sort(scores)[-5:]) if is_choosy else 0
        return [int(number) for number in np.argsort(-scores, kind="stable") if scores[number] >= least]

    def _match(self, text: str) -> Scores:
        """By its best block, and by how many others match well."""
        match, best = word_match(self._blocks, text), np.zeros(len(self.spans))
        np.maximum.at(best, self._piece_of, match)
        scores: Scores = (3 * best + np.minimum(1.5, np.bincount(self._piece_of, match**3, len(best)) ** (1 / 3))) / 4
        return scores / max(0.3, float(scores.max()))

    def _holding(self, passages: Sequence[Passage]) -> Scores:
        held, best = np.zeros(len(self.spans)), max((each.score for each in passages), default=0) or 1
        for passage in passages:
            for number in np.flatnonzero(self._page == passage.source):
                piece = self.spans[number][1]
                if piece[0][0] < passage.end and passage.start < piece[-1][1]:
                    held[number] = max(held[number], passage.score / best)
        return held


def _best_of(groups: NDArray[np.int_], scores: Scores) -> Scores:
    best = np.zeros(groups.max() + 1)
    np.maximum.at(best, groups, scores)
    return best[groups]


def _pieces_of(page: Snapshot, prose: list[tuple[int, int]]) -> Iterator[tuple[int, list[Span]]]:
    """Each with the start of its section."""
    spans: list[Span] = [(start, end, form_at(page, start)) for start, end in prose]
    spans += [
        (start, end, "code") for start, end in page.code if end - start <= LONGEST_CODE and page.text[start:end].strip()
    ]
    headings, piece, section, size = list(reversed(page.headings)), list[Span](), 0, 0
    for span in sorted(spans):
        passed = []
        while headings and headings[-1].start <= span[0]:
            passed.append(headings.pop())
        above = [each.start for each in passed if not each.until]
        is_at_a_seam = bool(passed) or (span[2] == "prose" and page.text[span[0] - 1] == "\n")
        if piece and (above or size > (USUAL if is_at_a_seam else LONGEST)):
            yield section, piece
            piece, size = [], 0
        section, size = above[-1] if above else section, size + min(USUAL, span[1] - span[0]) + MARK
        piece.append(span)
    if piece:
        yield section, piece


def form_at(page: Snapshot, offset: int) -> QuoteForm:
    if (table := page.table_at(offset)) and table.rows and offset >= table.rows[0].start:
        return "table"
    whole = page.block_at(offset)
    if whole and whole.items and offset >= whole.items[0].start:
        return "steps" if whole.kind == "steps" else "list"
    return "prose"
