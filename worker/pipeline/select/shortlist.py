"""The blocks that are worth the reranker's time: by their words, by their meaning, and by their place."""

import re

import numpy as np

from worker.language.asking import Ask
from worker.language.keywords import content_words
from worker.language.relation import in_setting
from worker.language.terms import terms
from worker.pipeline.select.blocks import Block, BlockIndex
from worker.pipeline.select.chunking import is_statement
from worker.pipeline.select.cues import is_pointer
from worker.pipeline.select.index import Scores
from worker.pipeline.select.readers import Readers

BY_WORDS = {"quick": 12, "comprehensive": 22, "deep": 32}
EMBEDDED = {"quick": 0, "comprehensive": 120, "deep": 240}
BY_MEANING, MOST_FOREIGN = 8, 1500
BESIDE = 10
"""Blocks between the definitions of two things, within which they stand side by side."""
EMBEDDED_CHARACTERS = 350


def word_match(blocks: BlockIndex, question: str) -> Scores:
    language = blocks.index.language
    return blocks.match(terms(" ".join(content_words(question, language)), language))


def shortlist(
    blocks: BlockIndex, ask: Ask, question: str, words: Scores, readers: Readers, scope: str
) -> dict[int, float]:
    """The numbers of the blocks, each with how well it matches, from 0 to 1."""
    language, most = blocks.index.language, BY_WORDS[scope] // (2 if ask.subject else 1)
    scores = words * (np.minimum(1, 0.2 + 2 * word_match(blocks, ask.subject)) if ask.subject else 1)
    order = list(map(int, np.argsort(-scores, kind="stable")))
    telling = [n for n in order[: max(3 * most, 2 * EMBEDDED[scope])] if tells(blocks, blocks.blocks[n])]
    chosen = [n for n in telling[:most] if scores[n] > 0]
    if not ask.subject and language == "en":
        chosen += list(_nearest(blocks, question, telling[most : EMBEDDED[scope]], readers, multilingual=False))
    foreign = [n for n in order if blocks.origins[blocks.blocks[n].source].language != language][:MOST_FOREIGN]
    return {n: float(scores[n]) for n in chosen} | _nearest(blocks, question, foreign, readers, multilingual=True)


def definitions(blocks: BlockIndex, subject: str) -> dict[int, bool]:
    """The blocks that open with the subject, or are the first under a heading that names it; and which of the two."""
    named = rf"(?<![\w.-]){re.escape(subject)}(?![\w:|-])"
    opening, heading = re.compile(rf"(?:\w+: |an? |the )?\W?{named}(?!\W? (?:and|or) )", re.I), re.compile(named, re.I)
    found = {}
    for number, block in enumerate(blocks.blocks):
        page = blocks.origins[block.source].page
        above = page.text[max(0, block.start - 200) : block.start].rstrip().rpartition("\n")[2]
        is_headed = heading.search(above.partition("(")[0]) and above == page.heading_at(block.start)
        if is_headed or above.casefold() == subject.casefold():
            found[number] = True
        elif opening.match(page.text, block.start) and len(blocks.text(block).split()) > len(subject.split()):
            found[number] = False
    return found


def definition_gains(blocks: BlockIndex, ask: Ask) -> dict[int, float]:
    """From 0 to 2. A place where the things that are compared are defined side by side is the likeliest."""
    others = [definitions(blocks, other) for other in ask.others]

    def stand_beside(number: int) -> float:
        source = blocks.blocks[number].source
        return sum(
            any(abs(n - number) <= BESIDE and blocks.blocks[n].source == source for n in own) for own in others
        ) / len(others)

    found = definitions(blocks, ask.subject) if ask.subject else {}
    return {number: (1 if is_headed else 0.4) + stand_beside(number) for number, is_headed in found.items()}


def tells(blocks: BlockIndex, block: Block) -> bool:
    whole, text = blocks.origins[block.source].page.block_at(block.start), blocks.text(block)
    is_prose = not whole or whole.kind not in ("list", "steps", "table", "code")
    return not (is_prose and len(block.sentences) == 1 and (is_pointer(text) or not is_statement(text)))


def _nearest(
    blocks: BlockIndex, question: str, among: list[int], readers: Readers, *, multilingual: bool
) -> dict[int, float]:
    if not (among and (embedder := readers.embedder(multilingual=multilingual))):
        return {}
    near = {}
    for number in among:
        block = blocks.blocks[number]
        text = blocks.text(block)[: None if multilingual else EMBEDDED_CHARACTERS]
        near[number] = embedder.similarity(
            question, in_setting(text, blocks.origins[block.source].setting(block.start)[-1:])
        )
    return {n: near[n] for n in sorted(near, key=lambda n: -near[n])[: BY_MEANING * (1 + multilingual)]}
