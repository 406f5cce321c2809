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
    telling = [n for n in order[: max(3 * most, 2 * EMBEDDED[scope])] if _tells(blocks, blocks.blocks[n])]
    chosen = [n for n in telling[:most] if scores[n] > 0]
    if ask.subject:
        chosen += [n for n in telling if defines(blocks, blocks.blocks[n], ask.subject)][:BY_MEANING]
    elif language == "en":
        chosen += list(_nearest(blocks, question, telling[most : EMBEDDED[scope]], readers, multilingual=False))
    foreign = [n for n in order if blocks.origins[blocks.blocks[n].source].language != language][:MOST_FOREIGN]
    return {n: float(scores[n]) for n in chosen} | _nearest(blocks, question, foreign, readers, multilingual=True)


def defines(blocks: BlockIndex, block: Block, subject: str) -> bool:
    """Whether the block is the first under a heading that names the subject, or itself opens with that."""
    page, named = blocks.origins[block.source].page, rf"(?i)(?<![\w.]){re.escape(subject)}(?!\w)"
    heading = page.heading_at(block.start)
    is_headed = re.search(named, heading.partition("(")[0]) and page.text[: block.start].rstrip().endswith(heading)
    return bool(is_headed or re.match(rf"(?i)(?:\w+: |an? |the )?\W?{named[4:]}", blocks.text(block)))


def _tells(blocks: BlockIndex, block: Block) -> bool:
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
