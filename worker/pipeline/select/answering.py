"""For one ask, find the blocks that answer it, and cut their quotes."""

import math
import re
from dataclasses import replace
from functools import cached_property

from ledger.records.briefs import Bearing, Passage
from ledger.records.snapshots import BlockSpan
from worker.language.agreement import alike
from worker.language.asking import Ask
from worker.language.quantities import Quantity, quantities
from worker.pipeline.select.blocks import Block, BlockIndex
from worker.pipeline.select.figures import LEAST_VALUE_MARGIN, sole_figure, whole_value
from worker.pipeline.select.fit import DEFINITION, LEAST_MARGIN, SHAPE, WORDS, Candidate, Fitter
from worker.pipeline.select.quoting import Cut, Cuts, cut, is_short, whole_list
from worker.pipeline.select.readers import Readers
from worker.pipeline.select.rows import needs_every_row
from worker.pipeline.select.shortlist import definition_gains, shortlist, tells
from worker.pipeline.select.tabular import TableAnswer, from_tables

READ, OTHER_DOCUMENTS, BEST_SECTIONS = 6, 5, 3
"""Quotes are cut from the best blocks, and from the best of further documents, which may disagree or be newer."""

SECTION = 0.35
"""How far a block moves to the mean of its section's best."""
OFF_TOPIC = -9.0
LEAD = 0.01
"""By how much a later edition's block goes ahead of the one whose place it takes."""
MOST_SEARCHED, OPENING = 150, 12
LONGEST_UNIT = 12


class Answerer:
    def __init__(self, ask: Ask, request: str, blocks: BlockIndex, readers: Readers, scope: str) -> None:
        self._ask, self._blocks, self._readers, self._scope = ask, blocks, readers, scope
        self._origins, self._language = blocks.origins, blocks.index.language
        self._fitter = Fitter(ask, request, blocks, readers)

    def passages(self, clues: list[int]) -> list[Passage]:
        """Best first. `clues` are sentences that are known to rate well."""
        blocks = self._blocks
        listed = shortlist(blocks, self._ask, self._fitter.question, self._fitter.words, self._readers, self._scope)
        listed = {n: float(self._fitter.words[n]) for n in map(blocks.holding, clues) if not self._ask.subject} | listed
        defining = definition_gains(blocks, self._ask)
        likeliest = sorted(defining, key=lambda n: -defining[n] - self._fitter.words[n])[:READ]
        openings = self._openings()
        listed = {n: float(self._fitter.words[n]) for n in (*likeliest, *openings)} | listed
        defining |= {n: 1 for n in openings if self._fitter.is_its_title(blocks.blocks[n].source)}
        candidates = self._with_sections(
            [self._fitter.reranked(blocks.blocks[n], words, defining.get(n, 0)) for n, words in listed.items()]
        )
        # With no candidate at all, the question would be judged as a topic, which its words alone can answer.
        read = [self._fitter.read(each) for each in candidates[:READ] if each.reranked > OFF_TOPIC] or candidates[:1]
        read = self._with_other_documents(read, candidates[READ:]) if self._ask.shape == "value" else read
        read = self._with_later_editions(read, candidates)
        tabular = from_tables(
            self._ask,
            self._fitter.question,
            self._language,
            self._origins,
            self._fitter.editions,
            [x.block for x in candidates],
        )
        found = self._of_table(tabular) if tabular else []
        return found + [passage for each in sorted(read, key=lambda each: -each.rank) for passage in self._quoted(each)]

    def _openings(self) -> list[int]:
        """The first blocks of each page that is named for something in the question."""
        firsts = {block.source: number for number, block in reversed(list(enumerate(self._blocks.blocks)))}
        return [
            number
            for source, first in firsts.items()
            for number in range(
                first, min(len(self._fitter.words), first + (OPENING if self._fitter.is_its_title(source) else 2))
            )
            if self._fitter.is_named(source) and tells(self._blocks, self._blocks.blocks[number])
        ]

    def _with_other_documents(self, read: list[Candidate], rest: list[Candidate]) -> list[Candidate]:
        """And the best block of further documents, since one may disagree or be newer, in quite other words."""
        best = max(read, key=lambda each: each.rank, default=None)
        if not (best and best.span):
            return read
        figure = self._figure_in_span(best)
        firsts = {each.block.source: each for each in reversed(rest)}
        if figure and figure.unit:
            order = sorted(range(len(self._fitter.words)), key=lambda n: -self._fitter.words[n])[:MOST_SEARCHED]
            stating = [n for n in order if _states_one_like(figure, self._blocks.text(self._blocks.blocks[n]))]
            rated = [
                self._fitter.reranked(self._blocks.blocks[n], float(self._fitter.words[n]))
                for n in stating[: 3 * OTHER_DOCUMENTS]
            ]
            firsts = {each.block.source: each for each in sorted(rated, key=lambda each: each.rank)}
        further = [x for x in firsts.values() if all(x.block != each.block for each in read) and x.reranked > OFF_TOPIC]
        further = sorted(further, key=lambda each: -each.rank)[:OTHER_DOCUMENTS]
        read = [*read, *map(self._fitter.read, further)]
        return [self._as_an_amendment(each, best, figure) for each in read] if figure and figure.unit else read

    def _with_later_editions(self, read: list[Candidate], rated: list[Candidate]) -> list[Candidate]:
        """An outdated section may match the question's words better than the one that is in force."""
        found = {each.block: each for each in read}
        for old in read:
            later = [x for x in rated if self._fitter.takes_the_place_of(x, old)]
            for best in {each.block.source: each for each in reversed(later)}.values():
                new = found.get(best.block) or self._fitter.read(best)
                new = replace(new, reranked=new.reranked + max(0, old.fit + LEAD - new.fit))
                found[new.block] = replace(new, gain=new.gain + max(0, old.rank + LEAD - new.rank))
            found[old.block] = replace(found[old.block], later_editions=tuple({x.block.source for x in later}))
        return list(found.values())

    def _as_an_amendment(self, candidate: Candidate, best: Candidate, figure: Quantity) -> Candidate:
        """A later file often tells why a figure is changed, and the span reader takes that for the answer."""
        block, index, own = candidate.block, self._blocks.index, self._figure_in_span(candidate)
        origin, earlier = self._origins[block.source], self._origins[best.block.source]
        is_later = origin.path and origin.dated(block.start) > earlier.dated(best.block.start) > ""
        stating = (index.span(n)[1] for n in block.sentences if _states_one_like(figure, index.text(n)))
        if not is_later or (own and alike(figure, own)) or not (skipped := next(stating, block.start) - block.start):
            return candidate
        again = self._fitter.read(candidate, skipped)
        found = self._figure_in_span(again) if again.span and again.span.margin > 0 else None
        return again if found and alike(figure, found) else candidate

    def _figure_in_span(self, candidate: Candidate) -> Quantity | None:
        """The reader may have cut it before its unit."""
        span, text = candidate.span, self._blocks.text(candidate.block)
        return next(iter(quantities(text[span.start : span.end + LONGEST_UNIT])), None) if span else None

    def _with_sections(self, candidates: list[Candidate]) -> list[Candidate]:
        """Best first. An answer is seldom alone in its section, whose list may share no word with the question."""
        sections: dict[tuple[int, int], list[Candidate]] = {}
        for each in sorted(candidates, key=lambda each: -each.rank):
            sections.setdefault(self._blocks.section(each.block), []).append(each)
        ranked = []
        for place, own in enumerate(sections.values()):
            if place < BEST_SECTIONS and self._ask.shape in ("list", "steps"):
                own = self._with_its_list(own)
            elif place < BEST_SECTIONS and self._ask.shape == "explanation" and not self._ask.subject:
                own = self._with_its_opening(own)
            best = sorted((each.rank for each in own), reverse=True)
            usual = (best[0] + (best[1] if best[1:] else best[0] - WORDS)) / 2
            is_of_values = self._ask.shape == "value"
            ranked += [
                replace(each, gain=each.gain + SECTION * (usual - each.rank) * (not is_of_values)) for each in own
            ]
        return sorted(ranked, key=lambda each: -each.rank)

    def _with_its_list(self, own: list[Candidate]) -> list[Candidate]:
        """The best list of a section stands about as well as the section's best block, and is of the right shape."""
        shaped = self._blocks.shaped_like(self._ask.shape, own[0].block)
        if not (
            best := max((self._fitter.reranked(x, own[0].words) for x in shaped), key=lambda x: x.rank, default=None)
        ):
            return own
        # Subsections are named too briefly for the reranker to do them justice.
        pull = 3 / 4 if best.block.parts else 1 / 2
        lifted = replace(
            best, reranked=best.reranked + pull * max(0, own[0].reranked - best.reranked), gain=best.gain + SHAPE
        )
        return [lifted, *(each for each in own if each.block != best.block)]

    def _with_its_opening(self, own: list[Candidate]) -> list[Candidate]:
        """A section explains its matter first, and then goes into details that share more words with a question."""
        opening = next((x for x in self._blocks.opening_of(own[0].block) if tells(self._blocks, x)), own[0].block)
        first = self._fitter.reranked(opening, own[0].words)
        reranked = first.reranked + max(0, own[0].reranked - first.reranked) / 2
        lifted = replace(first, reranked=reranked, gain=first.gain + SHAPE / 2)
        return [lifted, *(each for each in own if each.block != first.block)]

    def _quoted(self, candidate: Candidate) -> list[Passage]:
        block, span, subject = candidate.block, candidate.span, self._ask.subject
        page = self._origins[block.source].page

        def rate(sentence: str) -> float:
            return self._fitter.rate(block, sentence) + DEFINITION * bool(
                subject and re.search(rf"(?i)(?<!\w){re.escape(subject)}(?!\w)", sentence)
            )

        bearing = self._bearing(block.source, block.start, candidate.fit, candidate.rank)
        bearing.is_disowned, bearing.is_on_subject = candidate.is_disowned, candidate.about > 0
        bearing.held = self._fitter.held(block, self._blocks.text(block))
        bearing.later_editions = sorted(candidate.later_editions)
        whole = self._list_asked_for(block)
        if whole and not self._has_its_only_figure(candidate, whole):
            return self._passages(block.source, whole_list(page, whole), bearing)
        at = block.start + span.start if span and span.margin > LEAST_MARGIN else None
        table, answers = page.table_at(block.start), candidate.fit >= self._ask.least_fit
        shape = "list" if answers and table and needs_every_row(self._ask.question, page, table) else self._ask.shape
        cuts = cut(self._blocks, block, shape, at if span and span.margin > 0 else None, at, rate)
        cuts = whole_list(page, whole) if whole and is_short(whole) else cuts
        if span and at is not None and not page.table_at(at):
            value = whole_value(page.text, at, block.start + span.end)
            if any(value in page.text[each.start : each.end] for each in cuts.cuts):
                bearing.value, bearing.margin = value, span.margin + math.log(max(span.share, 1e-6))
        # The span reader may pass over a passage that answers in other words than the question's.
        if candidate.is_read and answers and not table:
            figure = sole_figure(" ".join(page.text[each.start : each.end] for each in cuts.cuts), self._ask.question)
            if figure and (not bearing.value or bearing.margin < LEAST_VALUE_MARGIN):
                bearing.value, bearing.margin = figure.qualifier + figure.written, LEAST_VALUE_MARGIN
        return self._passages(block.source, cuts, bearing)

    def _list_asked_for(self, block: Block) -> BlockSpan | None:
        """Not one of long paragraphs, of which a series would keep only the first sentences."""
        whole = self._origins[block.source].page.block_at(block.start)
        is_asked_for = whole and self._fitter.asks_for_its_list(block)
        return whole if whole and is_asked_for and (len(block.sentences) == 1 or is_short(whole)) else None

    def _has_its_only_figure(self, candidate: Candidate, whole: BlockSpan) -> bool:
        """The span reader picks one item, however many answer. Only an amount or a date without a like may stand."""
        block, figure = candidate.block, self._figure_in_span(candidate)
        if not (figure and (figure.unit or figure.is_date or self._ask.question.lower().startswith("how "))):
            return False
        text = self._origins[block.source].page.text
        others = (text[each.start : each.end] for each in whole.items if not each.start <= block.start < each.end)
        return not any(_states_one_like(figure, each) for each in others)

    def _of_table(self, found: TableAnswer) -> list[Passage]:
        row, total = found.row, found.total
        bearing = self._bearing(found.source, row.start, found.fit, found.fit + WORDS * found.covered)
        bearing.is_on_subject = bool(total) or self._fitter.about(found.source, row.start, row.end) > 0
        bearing.value, bearing.margin = found.value, -LEAST_MARGIN if found.is_clear else LEAST_MARGIN
        if total:
            bearing.calculation, bearing.wording, bearing.values = total.calculation, total.text, total.values
        return self._passages(found.source, Cuts([Cut(row.start, row.end, "table")]), bearing)

    @cached_property
    def _unnamed(self) -> list[str]:
        return [name for name in self._fitter.names if not any(x.is_about(name, 0, 0) for x in self._origins.values())]

    def _bearing(self, source: int, offset: int, fit: float, rank: float) -> Bearing:
        origin, ask = self._origins[source], self._ask
        unnamed = self._unnamed
        # The web spells names in many ways, and was searched only in part.
        if origin.language != self._language or not (origin.path or unnamed == self._fitter.names):
            unnamed = []
        stated = {"dated": origin.dated(offset), "version": origin.page.identity_at(offset).version, "unnamed": unnamed}
        return Bearing.model_validate(
            {"part": ask.part, "subject": ask.subject, "source": source, "fit": fit, "rank": rank} | stated
        )

    def _passages(self, source: int, cuts: Cuts, bearing: Bearing) -> list[Passage]:
        origin, bearing.left_out, bearing.series = (
            self._origins[source],
            cuts.left_out,
            cuts.series or cuts.cuts[0].start,
        )
        return [origin.passage(source, each.start, each.end, form=each.form, bearings=[bearing]) for each in cuts.cuts]


def _states_one_like(figure: Quantity, text: str) -> bool:
    return any(alike(figure, each) for each in quantities(text))
