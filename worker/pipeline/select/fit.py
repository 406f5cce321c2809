"""How well one block answers one ask: by the reranker, by the span reader, and by whose text it is."""

from dataclasses import dataclass, replace
from statistics import mean

import numpy as np

from ledger.records.snapshots import TableRow
from worker.language.acronyms import spelled_out, with_long_forms
from worker.language.asking import Ask
from worker.language.keywords import content_words
from worker.language.lexicon import DISOWNED, PRONOUNS
from worker.language.relation import in_setting
from worker.language.terms import terms
from worker.models.spans import Span
from worker.pipeline.select.blocks import Block, BlockIndex
from worker.pipeline.select.editions import Editions
from worker.pipeline.select.figures import SURE_MARGIN, is_kind_asked, sole_figure
from worker.pipeline.select.filing import Filing
from worker.pipeline.select.origins import asked_names, path_words
from worker.pipeline.select.quoting import MOST_ITEMS
from worker.pipeline.select.readers import Readers
from worker.pipeline.select.rows import needs_every_row, of_other_years
from worker.pipeline.select.shortlist import word_match

# Scores are in the reranker's logits.
WORDS = 5.0
"""The gain for holding all of the question's words."""
SPAN, LEAST_MARGIN = 1 / 3, -9.0
"""The share of the span's margin that counts, and the margin below which it is no answer."""
SHAPE, DEFINITION = 3.0, 4.0
"""The gain for being a list or steps where those are asked for, and that for defining a thing that is compared."""
ELSEWHERE, ANOTHER_SUBJECT, MYTH = 1.5, 6.0, 8.0
"""What a block loses if its document names the subject only elsewhere, or not at all, or calls the block false."""
UNSAID = 4.0
"""The reranker is swayed by the subject's name alone. That costs this much, unless the span's margin is sure."""
NAMED, ASIDE = 2.0, 1.5
"""The gain for a page that is named for something in the question, and the loss for a note."""
AS_WELL, REWORDED = 3.0, 7.0
"""By how much a later edition's block may rate below the earlier's; and that, under a heading that is the question."""
STRAY_ROW = 4.0
"""How far below an answer a row stays that cannot be one, whatever the span reader makes of it."""
FOREIGN = 1.5
"""By how much the multilingual reranker rates an answer lower."""
FOLLOWING = 4.0
"""The most that a later question gains or loses by the first one's words, since it may be about something else."""


@dataclass(frozen=True)
class Candidate:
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
    later_editions: tuple[int, ...] = ()

    @property
    def fit(self) -> float:
        margin = max(LEAST_MARGIN, self.span.margin) if self.span else LEAST_MARGIN if self.is_read else 0
        subject = ANOTHER_SUBJECT if not self.about else 2 * ELSEWHERE * (1 - self.about)
        doubt = UNSAID * self.unsaid * (margin < SURE_MARGIN)
        return self.reranked + SPAN * margin - subject - MYTH * self.is_disowned - doubt

    @property
    def rank(self) -> float:
        return self.fit + WORDS * self.words + self.gain


class Fitter:
    def __init__(self, ask: Ask, request: str, blocks: BlockIndex, readers: Readers) -> None:
        self._ask, self._blocks, self._readers = ask, blocks, readers
        self._origins, self._language = blocks.origins, blocks.index.language
        long_forms = spelled_out(ask.text, (each.page.text for each in self._origins.values()))
        self.question = with_long_forms(ask.text, long_forms)
        self.names = [name for name in asked_names(ask.text, self._language) if name not in long_forms]
        self._filing = Filing(ask.text, self.names, self._origins.values())
        self.editions = Editions(self._origins, ask.text)
        self.words = word_match(blocks, self.question)
        self._stray_rows: dict[tuple[int, int], list[TableRow]] = {}
        self._may_stand_alone = not (PRONOUNS.search(ask.question) or asked_names(request, self._language))
        if ask.follows:
            together = (2 * self.words + word_match(blocks, request)) / 3
            self.words = np.maximum(together, self.words) if self._may_stand_alone else together
            self.question = f"{ask.follows}: {self.question}"
        self._asked = set(terms(" ".join(content_words(self.question, self._language)), self._language))

    def is_its_title(self, source: int) -> bool:
        """Then every block of the page seems to answer, and the page sums itself up first."""
        title = set(terms(self._origins[source].page.title, self._language))
        return self._ask.shape == "explanation" and len(self._asked) > 1 and self._asked <= title

    def is_named(self, source: int) -> bool:
        """A page's opening tells what a thing is, and seldom how to use it."""
        origin = self._origins[source]
        own = set(terms(" ".join(path_words(origin.path.rpartition("/")[2])) or origin.page.title, self._language))
        return bool(own) and own <= self._asked and self._ask.shape != "steps"

    def _with_setting(self, block: Block, text: str) -> str:
        return in_setting(text, self._origins[block.source].setting(block.start))

    def held(self, block: Block, text: str) -> float:
        return len(self._asked.intersection(terms(self._with_setting(block, text), self._language))) / (
            len(self._asked) or 1
        )

    def asks_for_its_list(self, block: Block) -> bool:
        """Whether the question's words stand above a list and pick no item of it, as in "Who is on the board?"."""
        page = self._origins[block.source].page
        if not ((whole := page.block_at(block.start)) and whole.items):
            return False
        lead_in = page.text[whole.start : whole.lead_in_end or whole.start]
        above, nearest, in_items = (
            self._asked.intersection(terms(text, self._language))
            for text in (
                self._with_setting(block, lead_in),
                f"{page.heading_at(block.start)} {lead_in}",
                page.text[whole.items[0].start : whole.end],
            )
        )
        return bool(nearest) and 2 * len(above) >= len(self._asked) and in_items <= above

    def takes_the_place_of(self, new: Candidate, old: Candidate) -> bool:
        """In the edition in force. Under a heading that says less than the question, it must answer about as well."""
        if not self.editions.replaces(new.block.source, new.block.start, old.block.source, old.block.start):
            return False
        heading = self._origins[old.block.source].page.heading_at(old.block.start)
        if 2 * len(self._asked.intersection(terms(heading, self._language))) >= len(self._asked):
            return new.reranked >= old.reranked - REWORDED
        new_holds, old_holds = (self.held(each.block, self._blocks.text(each.block)) for each in (new, old))
        return new_holds >= old_holds and new.reranked >= old.reranked - AS_WELL

    def rate(self, block: Block, text: str) -> float:
        """Without a reranker, the share of the question's words stands in."""
        languages = {self._language, self._origins[block.source].language}
        if reranker := self._readers.reranker(multilingual=languages != {"en"}):
            shown = self._with_setting(block, text)
            score = reranker.score(self.question, shown)
            if self._ask.follows and not PRONOUNS.search(self._ask.question):
                alone = reranker.score(self._ask.text, shown)
                score = min(alone + FOLLOWING, max(score, alone - FOLLOWING) if self._may_stand_alone else score)
            return score + FOREIGN * (languages != {"en"})
        return 14 * self.held(block, text) - 6

    def about(self, source: int, start: int, end: int) -> float:
        origin = self._origins[source]
        if source in self.editions.passed_over:
            return 0
        return max(
            (origin.is_about(name, start, end) for name in self.names if origin.language == self._language), default=1
        )

    def reranked(self, block: Block, words: float, defining: float = 0) -> Candidate:
        labels = [*self._origins[block.source].context(block.start)[-1:], self._blocks.text(block).partition(":")[0]]
        is_disowned = any(DISOWNED.fullmatch(label) for label in labels)
        whole = self._origins[block.source].page.block_at(block.start)
        gain = NAMED * self.is_named(block.source) - ASIDE * bool(whole and whole.kind == "note")
        gain += SHAPE / 2 * (self._ask.shape == "steps" and bool(self._blocks.code_after(block)))
        reranked = self.rate(block, self._blocks.shown(block)) + DEFINITION * defining
        if self._is_a_stray_row(block):
            reranked = min(reranked, self._ask.least_fit - STRAY_ROW)
        return Candidate(block, words, reranked, self.about(block.source, block.start, block.end), is_disowned, gain)

    def _is_a_stray_row(self, block: Block) -> bool:
        """Of another year than the question's, or one of too many to show when all are needed."""
        page = self._origins[block.source].page
        if not (table := page.table_at(block.start)):
            return False
        if (key := (block.source, table.start)) not in self._stray_rows:
            is_too_long = len(table.rows) > MOST_ITEMS and needs_every_row(self._ask.question, page, table)
            self._stray_rows[key] = table.rows if is_too_long else of_other_years(self._ask.text, page, table)
        return any(row.start <= block.start < row.end for row in self._stray_rows[key])

    def read(self, candidate: Candidate, skipped: int = 0) -> Candidate:
        """With its span, which is sought after the `skipped` characters, and with whom that speaks of."""
        candidate, block = self._with_span(candidate, skipped), candidate.block
        found = candidate.span or sole_figure(self._blocks.text(block), self._ask.question)
        origin, at = self._origins[block.source], block.start + found.start if found else None
        asked = self._asked.difference(terms(" ".join(self.names), self._language))
        is_prose = origin.language == self._language and not origin.page.table_at(block.start)
        if is_prose and self._filing.is_anothers(origin, block.start, block.end, at, asked):
            return replace(candidate, about=0)
        return candidate

    def _with_span(self, candidate: Candidate, skipped: int) -> Candidate:
        block, text = candidate.block, self._blocks.text(candidate.block)
        is_english = self._origins[block.source].language == self._language == "en"
        if not (self._ask.shape == "value" and is_english and (reader := self._readers.span_reader())):
            return candidate
        if span := reader.read(self.question, self._with_setting(block, "") + text[:skipped], text[skipped:]):
            span = replace(span, start=skipped + span.start, end=skipped + span.end)
        return replace(
            candidate,
            span=span if span and is_kind_asked(text[span.start : span.end], self._ask.question) else None,
            is_read=True,
            unsaid=self._unsaid(block.source),
        )

    def _unsaid(self, source: int) -> float:
        asked = self._asked.difference(terms(" ".join([*self.names, self._ask.subject]), self._language))
        return mean(not self._blocks.mentions(source, term) for term in asked) if asked else 0
