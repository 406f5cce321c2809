"""For one ask, find the blocks that answer it: by words, then by the reranker, then by the span reader."""

import math
import re
from dataclasses import dataclass, replace
from statistics import mean

import numpy as np

from ledger.records.briefs import Bearing, Passage
from worker.language.acronyms import spelled_out, with_long_forms
from worker.language.agreement import alike
from worker.language.asking import Ask
from worker.language.keywords import content_words
from worker.language.lexicon import DISOWNED, PRONOUNS
from worker.language.quantities import quantities
from worker.language.relation import in_setting
from worker.language.terms import terms
from worker.models.spans import Span
from worker.pipeline.select.blocks import Block, BlockIndex
from worker.pipeline.select.figures import is_kind_asked, whole_value
from worker.pipeline.select.origins import asked_names, path_words
from worker.pipeline.select.quoting import Cut, Cuts, cut
from worker.pipeline.select.readers import Readers
from worker.pipeline.select.shortlist import definition_gains, shortlist, tells, word_match
from worker.pipeline.select.tabular import TableAnswer, from_tables

READ, OTHER_DOCUMENTS, BEST_SECTIONS = 6, 5, 3
"""Quotes are cut from the best blocks, and from the best of further documents, which may disagree or be newer."""

# Scores are in the reranker's logits.
WORDS = 5.0
"""The gain for holding all of the question's words."""
SPAN, LEAST_MARGIN = 1 / 3, -9.0
"""The share of the span's margin that counts, and the margin below which it is no answer."""
SECTION, SHAPE, DEFINITION = 0.35, 3.0, 4.0
"""How far a block moves to the mean of its section's best; the gain for being a list or steps where those are asked
for; and that for defining a thing that is compared."""
ELSEWHERE, ANOTHER_SUBJECT, MYTH = 1.5, 6.0, 8.0
"""What a block loses if its document names the subject only elsewhere, or not at all, or calls the block false."""
UNSAID, SURE = 4.0, 3.0
"""The reranker is swayed by the subject's name alone. That costs this much, unless the span's margin is sure."""
NAMED, ASIDE = 2.0, 1.5
"""The gain for a page that is named for something in the question, and the loss for a note."""
FOREIGN = 1.5
"""By how much the multilingual reranker rates an answer lower."""
FOLLOWING = 4.0
"""The most that a later question gains or loses by the first one's words, since it may be about something else."""
OFF_TOPIC = -9.0
MOST_SEARCHED, OPENING = 150, 12


@dataclass(frozen=True)
class _Candidate:
    block: Block
    words: float
    reranked: float
    about: float
    is_disowned: bool
    gain: float = 0
    span: Span | None = None
    is_read: bool = False
    unsaid: float = 0
    """The share of what is asked about the subject that its document never mentions."""

    @property
    def fit(self) -> float:
        margin = max(LEAST_MARGIN, self.span.margin) if self.span else LEAST_MARGIN if self.is_read else 0
        subject = ANOTHER_SUBJECT if not self.about else 2 * ELSEWHERE * (1 - self.about)
        doubt = UNSAID * self.unsaid * (margin < SURE)
        return self.reranked + SPAN * margin - subject - MYTH * self.is_disowned - doubt

    @property
    def rank(self) -> float:
        return self.fit + WORDS * self.words + self.gain


class Answerer:
    def __init__(self, ask: Ask, request: str, blocks: BlockIndex, readers: Readers, scope: str) -> None:
        self._ask, self._blocks, self._readers, self._scope = ask, blocks, readers, scope
        self._origins, self._language = blocks.origins, blocks.index.language
        long_forms = spelled_out(ask.text, (each.page.text for each in self._origins.values()))
        self._question = with_long_forms(ask.text, long_forms)
        self._names = [name for name in asked_names(ask.text, self._language) if name not in long_forms]
        self._words = word_match(blocks, self._question)
        self._may_stand_alone = not (PRONOUNS.search(ask.question) or asked_names(request, self._language))
        if ask.follows:
            together = (2 * self._words + word_match(blocks, request)) / 3
            self._words = np.maximum(together, self._words) if self._may_stand_alone else together
            self._question = f"{ask.follows}: {self._question}"
        self._asked = set(terms(" ".join(content_words(self._question, self._language)), self._language))

    def passages(self, clues: list[int]) -> list[Passage]:
        """Best first. `clues` are sentences that are known to rate well."""
        blocks = self._blocks
        listed = shortlist(blocks, self._ask, self._question, self._words, self._readers, self._scope)
        listed = {n: float(self._words[n]) for n in map(blocks.holding, clues) if not self._ask.subject} | listed
        defining = definition_gains(blocks, self._ask)
        likeliest = sorted(defining, key=lambda n: -defining[n] - self._words[n])[:READ]
        openings = self._openings()
        listed = {n: float(self._words[n]) for n in (*likeliest, *openings)} | listed
        defining |= {n: 1 for n in openings if self._is_its_title(blocks.blocks[n].source)}
        candidates = self._with_sections(
            [self._reranked(blocks.blocks[n], words, defining.get(n, 0)) for n, words in listed.items()]
        )
        read = [self._read(each) for each in candidates[:READ] if each.reranked > OFF_TOPIC]
        read += self._in_other_documents(read, candidates[READ:]) if self._ask.shape == "value" else []
        tabular = from_tables(self._ask, self._question, self._language, self._origins, [x.block for x in candidates])
        found = self._of_table(tabular) if tabular else []
        return found + [passage for each in sorted(read, key=lambda each: -each.rank) for passage in self._quoted(each)]

    def _openings(self) -> list[int]:
        """The first blocks of each page that is named for something in the question."""
        firsts = {block.source: number for number, block in reversed(list(enumerate(self._blocks.blocks)))}
        return [
            number
            for source, first in firsts.items()
            for number in range(first, min(len(self._words), first + (OPENING if self._is_its_title(source) else 2)))
            if self._is_named(source) and tells(self._blocks, self._blocks.blocks[number])
        ]

    def _is_its_title(self, source: int) -> bool:
        """Then every block of the page seems to answer, and the page sums itself up first."""
        title = set(terms(self._origins[source].page.title, self._language))
        return self._ask.shape == "explanation" and len(self._asked) > 1 and self._asked <= title

    def _is_named(self, source: int) -> bool:
        """A page's opening tells what a thing is, and seldom how to use it."""
        origin = self._origins[source]
        own = set(terms(" ".join(path_words(origin.path.rpartition("/")[2])) or origin.page.title, self._language))
        return bool(own) and own <= self._asked and self._ask.shape != "steps"

    def _in_other_documents(self, read: list[_Candidate], rest: list[_Candidate]) -> list[_Candidate]:
        """The best block of further documents, since one may disagree or be newer, in quite other words."""
        best = max(read, key=lambda each: each.rank, default=None)
        if not (best and best.span):
            return []
        figures = quantities(self._blocks.text(best.block)[best.span.start : best.span.end + 12])[:1]
        firsts = {each.block.source: each for each in reversed(rest)}
        if figures and figures[0].unit:
            order = sorted(range(len(self._words)), key=lambda n: -self._words[n])[:MOST_SEARCHED]
            stating = [
                n
                for n in order
                if any(alike(figures[0], x) for x in quantities(self._blocks.text(self._blocks.blocks[n])))
            ]
            rated = [
                self._reranked(self._blocks.blocks[n], float(self._words[n])) for n in stating[: 3 * OTHER_DOCUMENTS]
            ]
            firsts = {each.block.source: each for each in sorted(rated, key=lambda each: each.rank)}
        further = [x for x in firsts.values() if all(x.block != each.block for each in read) and x.reranked > OFF_TOPIC]
        return list(map(self._read, sorted(further, key=lambda each: -each.rank)[:OTHER_DOCUMENTS]))

    def _with_sections(self, candidates: list[_Candidate]) -> list[_Candidate]:
        """Best first. An answer is seldom alone in its section, whose list may share no word with the question."""
        sections: dict[tuple[int, int], list[_Candidate]] = {}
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

    def _with_its_list(self, own: list[_Candidate]) -> list[_Candidate]:
        """The best list of a section stands about as well as the section's best block, and is of the right shape."""
        shaped = self._blocks.shaped_like(self._ask.shape, own[0].block)
        if not (best := max((self._reranked(x, own[0].words) for x in shaped), key=lambda x: x.rank, default=None)):
            return own
        # Subsections are named too briefly for the reranker to do them justice.
        pull = 3 / 4 if best.block.parts else 1 / 2
        lifted = replace(
            best, reranked=best.reranked + pull * max(0, own[0].reranked - best.reranked), gain=best.gain + SHAPE
        )
        return [lifted, *(each for each in own if each.block != best.block)]

    def _with_its_opening(self, own: list[_Candidate]) -> list[_Candidate]:
        """A section explains its matter first, and then goes into details that share more words with a question."""
        opening = next((x for x in self._blocks.opening_of(own[0].block) if tells(self._blocks, x)), own[0].block)
        first = self._reranked(opening, own[0].words)
        reranked = first.reranked + max(0, own[0].reranked - first.reranked) / 2
        lifted = replace(first, reranked=reranked, gain=first.gain + SHAPE / 2)
        return [lifted, *(each for each in own if each.block != first.block)]

    def _with_setting(self, block: Block, text: str) -> str:
        return in_setting(text, self._origins[block.source].setting(block.start))

    def _held(self, block: Block, text: str) -> float:
        return len(self._asked.intersection(terms(self._with_setting(block, text), self._language))) / (
            len(self._asked) or 1
        )

    def _rate(self, block: Block, text: str) -> float:
        """Without a reranker, the share of the question's words stands in."""
        languages = {self._language, self._origins[block.source].language}
        if reranker := self._readers.reranker(multilingual=languages != {"en"}):
            shown = self._with_setting(block, text)
            score = reranker.score(self._question, shown)
            if self._ask.follows and not PRONOUNS.search(self._ask.question):
                alone = reranker.score(self._ask.text, shown)
                score = min(alone + FOLLOWING, max(score, alone - FOLLOWING) if self._may_stand_alone else score)
            return score + FOREIGN * (languages != {"en"})
        return 14 * self._held(block, text) - 6

    def _about(self, source: int, start: int, end: int) -> float:
        origin = self._origins[source]
        return max(
            (origin.is_about(name, start, end) for name in self._names if origin.language == self._language), default=1
        )

    def _reranked(self, block: Block, words: float, defining: float = 0) -> _Candidate:
        labels = [*self._origins[block.source].context(block.start)[-1:], self._blocks.text(block).partition(":")[0]]
        is_disowned = any(DISOWNED.fullmatch(label) for label in labels)
        whole = self._origins[block.source].page.block_at(block.start)
        gain = NAMED * self._is_named(block.source) - ASIDE * bool(whole and whole.kind == "note")
        gain += SHAPE / 2 * (self._ask.shape == "steps" and self._blocks.leads_into_code(block))
        reranked = self._rate(block, self._blocks.shown(block)) + DEFINITION * defining
        return _Candidate(block, words, reranked, self._about(block.source, block.start, block.end), is_disowned, gain)

    def _read(self, candidate: _Candidate) -> _Candidate:
        block, text = candidate.block, self._blocks.text(candidate.block)
        is_english = self._origins[block.source].language == self._language == "en"
        if not (self._ask.shape == "value" and is_english and (reader := self._readers.span_reader())):
            return candidate
        span = reader.read(self._question, self._with_setting(block, ""), text)
        return replace(
            candidate,
            span=span if span and is_kind_asked(text[span.start : span.end], self._ask.question) else None,
            is_read=True,
            unsaid=self._unsaid(block.source),
        )

    def _unsaid(self, source: int) -> float:
        asked = self._asked.difference(terms(" ".join([*self._names, self._ask.subject]), self._language))
        return mean(not self._blocks.mentions(source, term) for term in asked) if asked else 0

    def _quoted(self, candidate: _Candidate) -> list[Passage]:
        block, span, subject = candidate.block, candidate.span, self._ask.subject
        page = self._origins[block.source].page

        def rate(sentence: str) -> float:
            return self._rate(block, sentence) + DEFINITION * bool(
                subject and re.search(rf"(?i)(?<!\w){re.escape(subject)}(?!\w)", sentence)
            )

        at = block.start + span.start if span and span.margin > LEAST_MARGIN else None
        cuts = cut(self._blocks, block, self._ask.shape, at if span and span.margin > 0 else None, at, rate)
        bearing = self._bearing(block.source, block.start, candidate.fit, candidate.rank)
        bearing.is_disowned, bearing.is_on_subject = candidate.is_disowned, candidate.about > 0
        bearing.held = self._held(block, self._blocks.text(block))
        if span and at is not None and not page.table_at(at):
            value = whole_value(page.text, at, block.start + span.end)
            if any(value in page.text[each.start : each.end] for each in cuts.cuts):
                bearing.value, bearing.margin = value, span.margin + math.log(max(span.share, 1e-6))
        return self._passages(block.source, cuts, bearing)

    def _of_table(self, found: TableAnswer) -> list[Passage]:
        row, total = found.row, found.total
        bearing = self._bearing(found.source, row.start, found.fit, found.fit + WORDS * found.covered)
        bearing.is_on_subject = bool(total) or self._about(found.source, row.start, row.end) > 0
        bearing.value, bearing.margin = found.value, -LEAST_MARGIN if found.is_clear else LEAST_MARGIN
        if total:
            bearing.calculation, bearing.wording, bearing.values = total.calculation, total.text, total.values
        return self._passages(found.source, Cuts([Cut(row.start, row.end, "table")]), bearing)

    def _bearing(self, source: int, offset: int, fit: float, rank: float) -> Bearing:
        origin, ask = self._origins[source], self._ask
        unnamed = [name for name in self._names if not any(x.is_about(name, 0, 0) for x in self._origins.values())]
        # The web spells names in many ways, and was searched only in part.
        if origin.language != self._language or not (origin.path or unnamed == self._names):
            unnamed = []
        stated = {"dated": origin.dated(offset), "version": origin.page.identity_at(offset).version, "unnamed": unnamed}
        return Bearing.model_validate(
            {"part": ask.part, "subject": ask.subject, "source": source, "fit": fit, "rank": rank} | stated
        )

    def _passages(self, source: int, cuts: Cuts, bearing: Bearing) -> list[Passage]:
        origin, bearing.left_out, bearing.series = self._origins[source], cuts.left_out, cuts.cuts[0].start
        return [origin.passage(source, each.start, each.end, form=each.form, bearings=[bearing]) for each in cuts.cuts]
