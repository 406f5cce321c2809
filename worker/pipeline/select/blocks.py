"""A page's blocks as candidates for an answer: paragraphs, list items and table rows, each ranked with its section."""

from dataclasses import dataclass, field
from itertools import takewhile

import numpy as np

from ledger.records.snapshots import Heading
from worker.language.asking import Shape
from worker.language.terms import terms
from worker.pipeline.select.index import Scores, SentenceIndex
from worker.pipeline.select.origins import Origin

LONGEST = 700
"""Characters after which a paragraph goes on in another block."""
SHOWN = 900
"""Characters of a block and of what follows it that the reranker is shown."""
IN_HEADING, IN_SECTION, IN_PATH = 0.8, 0.15, 0.6
"""What a term counts for above or around a block, against 1 in the block itself."""
SECTION = 0.35
"""The share of a block's score that is its section's."""
FEWEST_PARTS, MOST_SHAPED = 3, 4


@dataclass(frozen=True)
class Block:
    source: int
    start: int
    end: int
    sentences: range
    """Its numbers in the index."""
    parts: tuple[Heading, ...] = field(default=(), hash=False)
    """If it is a heading, those of the subsections that it stands for."""


class BlockIndex:
    def __init__(self, index: SentenceIndex, origins: dict[int, Origin]) -> None:
        self.index, self.origins = index, origins
        self.blocks: list[Block] = []
        for number in range(len(index)):
            source, start, end = index.span(number)
            last = self.blocks[-1] if self.blocks else None
            if (
                last
                and last.source == source
                and end - last.start <= LONGEST
                and "\n" not in index.pages[source].text[last.end : start]
            ):
                self.blocks[-1] = Block(source, last.start, end, range(last.sentences.start, number + 1))
            else:
                self.blocks.append(Block(source, start, end, range(number, number + 1)))
        self.first = np.array([block.sentences.start for block in self.blocks], dtype=np.intp)
        self._sources = np.array([block.source for block in self.blocks])
        self._damping = 0.6 * np.maximum(1, np.array([block.end - block.start for block in self.blocks]) / 400)

    def match(self, wanted: list[str]) -> Scores:
        """For each block, the share of the terms, by weight, that it and its section hold."""
        index, section = self.index, self.index.section[self.first]
        total, full = np.zeros(len(self.blocks)), 0.0
        filed = {source: set(terms(" ".join(each.setting(0)), index.language)) for source, each in self.origins.items()}
        for term in dict.fromkeys(wanted):
            found = index.of(term)
            in_path = np.isin(self._sources, [source for source in filed if term in filed[source]])
            above = np.maximum(IN_HEADING * found.in_heading[self.first], IN_PATH * in_path)
            own = np.add.reduceat(found.in_sentence, self.first) + above + IN_SECTION * found.in_section[self.first]
            around = np.bincount(index.section, found.in_sentence, len(index.headings))[section] + 3 * above
            total += found.weight * (
                (1 - SECTION) * 1.6 * own / (own + self._damping) + SECTION * around / (around + 1)
            )
            full += found.weight
        return np.minimum(1, total / (full or 1))

    def text(self, block: Block) -> str:
        return self.origins[block.source].page.text[block.start : block.end]

    def shown(self, block: Block) -> str:
        """A lead-in is read with what it leads into, and an item with its lead-in."""
        page = self.origins[block.source].page
        if block.parts:
            return f"{self.text(block)}: {', '.join(page.text[each.start : each.end] for each in block.parts)}"[:SHOWN]
        whole = page.block_at(block.start)
        if not (whole and whole.lead_in_end and whole.kind in ("list", "steps", "code")):
            return self.text(block)
        if block.end == whole.lead_in_end:
            return page.text[block.start : min(whole.end, block.start + SHOWN)]
        lead_in = page.text[max(whole.start, whole.lead_in_end - 160) : whole.lead_in_end]
        return f"{lead_in} {self.text(block)}" if block.start > whole.lead_in_end else self.text(block)

    def holding(self, sentence: int) -> int:
        return int(np.searchsorted(self.first, sentence, side="right")) - 1

    def section(self, block: Block) -> tuple[int, int]:
        """Its source, and where the heading above it starts. A defined term is no section of its own."""
        headings = self.origins[block.source].page.headings
        starts = (each.start for each in headings if each.start <= block.start and not each.until)
        return block.source, max(starts, default=0)

    def opening_of(self, near: Block) -> list[Block]:
        """Those from the nearest heading or defined term up to it."""
        above = [x for x in self.origins[near.source].page.headings if x.start <= near.start < (x.until or near.end)]
        start = max((each.start for each in above), default=0)
        return [each for each in self.blocks if each.source == near.source and start <= each.start <= near.start]

    def mentions(self, source: int, term: str) -> bool:
        found, own = self.index.of(term), self._sources == source
        held = np.add.reduceat(found.in_sentence, self.first) + found.in_heading[self.first]
        return bool(held[own].any())

    def code_after(self, block: Block) -> tuple[int, int] | None:
        code = self.origins[block.source].page.code
        return next((span for span in code if block.end <= span[0] <= block.end + 2), None)

    def shaped_like(self, shape: Shape, near: Block) -> list[Block]:
        """The lists or steps in a block's section, and for a list also its tables and its subsections."""
        source, start = self.section(near)
        page = self.origins[source].page
        later = [each for each in page.headings if each.start > start]
        end = next((each.start for each in later if not each.until), len(page.text))
        kinds = ("steps",) if shape == "steps" else ("list", "steps", "table")
        starts = {
            max(x.start, (x.lead_in_end or 0) - 1) for x in page.blocks if start <= x.start < end and x.kind in kinds
        }
        own = [x for x in self.blocks if x.source == source and any(x.start <= at < x.end for at in starts)][
            :MOST_SHAPED
        ]
        if shape == "list" and (heading := next((each for each in page.headings if each.start == start), None)):
            under = list(takewhile(lambda each: each.level > heading.level, later))
            parts = tuple(each for each in under if each.level == min(x.level for x in under))
            own += [Block(source, heading.start, heading.end, range(0), parts)] if len(parts) >= FEWEST_PARTS else []
        return own
