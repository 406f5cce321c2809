"""Cut the quotes from a block that answers: a list whole, code with its lead-in, a paragraph down to what matters."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ledger.records.briefs import QuoteForm
from ledger.records.snapshots import BlockSpan, Snapshot
from worker.language.asking import Shape
from worker.language.sentences import sentence_spans
from worker.pipeline.select.blocks import Block, BlockIndex
from worker.pipeline.select.chunking import is_statement

MOST_ITEMS = 25
WHOLE_LIST, WHOLE_PARAGRAPH, LONGEST_CODE = 900, 330, 1500
"""Characters. The items of a longer list are cut to their first sentences; a longer paragraph, to its best ones."""


@dataclass(frozen=True)
class Cut:
    start: int
    end: int
    form: QuoteForm = "prose"


@dataclass(frozen=True)
class Cuts:
    cuts: list[Cut]
    left_out: int = 0
    """Items of the list that were not quoted."""
    series: int = 0
    """What tells it from others that open with the same cut."""


def cut(
    blocks: BlockIndex,
    block: Block,
    shape: Shape,
    answer_at: int | None,
    guess_at: int | None,
    rate: Callable[[str], float],
) -> Cuts:
    """The span reader is sure of `answer_at`, and not of `guess_at`. `rate` scores a sentence against the question."""
    page = blocks.origins[block.source].page
    if block.parts:
        return _series(Cut(block.start, block.end), [Cut(each.start, each.end, "list") for each in block.parts])
    whole, table = page.block_at(block.start), page.table_at(block.start)
    if table and (rows := [Cut(row.start, row.end, "table") for row in table.rows]) and block.start >= rows[0].start:
        own = [row for row in rows if row.start <= block.start < row.end] or [Cut(block.start, block.end, "table")]
        return _series(None, rows) if shape == "list" and len(rows) <= MOST_ITEMS else Cuts(own)
    prose = _trimmed(blocks, block, guess_at, rate, is_sure=answer_at is not None)
    if not whole:
        return Cuts([prose])
    leads_in = block.end == whole.lead_in_end
    announces = page.text[prose.end - 1] in ":："
    if whole.items and (
        shape == ("steps" if whole.kind == "steps" else "list") or (leads_in and (announces or answer_at is None))
    ):
        return whole_list(page, whole)
    following = next((each for each in page.blocks if each.start >= whole.end), None)
    is_next = following and page.heading_at(following.start) == page.heading_at(block.start) and block.end == whole.end
    if shape in ("list", "steps") and following and is_next and following.items and not following.lead_in_end:
        return _series(prose, _items(page, following))
    if shape == "steps" or announces:
        code = blocks.code_after(block)
        if code and code[1] - code[0] <= LONGEST_CODE:
            last = blocks.index.span(block.sentences[-1])[1]
            return Cuts(
                [
                    Cut(min(prose.start, last) if block.end - prose.start <= 2 * WHOLE_PARAGRAPH else last, block.end),
                    Cut(*code, "code"),
                ]
            )
    return _with_lead_in(page, whole, prose)


def is_short(whole: BlockSpan) -> bool:
    return whole.end - whole.items[0].start <= WHOLE_LIST


def whole_list(page: Snapshot, whole: BlockSpan) -> Cuts:
    return _series(_lead_in(page, whole), _items(page, whole))


def _with_lead_in(page: Snapshot, whole: BlockSpan, quote: Cut) -> Cuts:
    """Without "These are banned:", an item that is no sentence says nothing, or the opposite."""
    lead_in = _lead_in(page, whole) if whole.items else None
    if not lead_in or quote.start < lead_in.end or is_statement(page.text[quote.start : quote.end]):
        return Cuts([quote])
    if is_short(whole) and len(whole.items) <= MOST_ITEMS:
        return whole_list(page, whole)
    return Cuts([lead_in, replace(quote, form="list")], len(whole.items) - 1, series=quote.start)


def _trimmed(blocks: BlockIndex, block: Block, at: int | None, rate: Callable[[str], float], *, is_sure: bool) -> Cut:
    """A sure answer needs only its sentence. Any other keeps what follows it, and a short paragraph stays whole."""
    index, numbers = blocks.index, list(block.sentences)
    if not is_sure and block.end - block.start <= WHOLE_PARAGRAPH:
        return Cut(min(block.start, index.widened(numbers[0])[1]), block.end)
    holding = [n for n in numbers if at is not None and index.span(n)[1] <= at < index.span(n)[2]]
    _, start, end = index.widened(
        max(holding or numbers, key=lambda n: rate(index.text(n)) if not holding and numbers[1:] else 0)
    )
    following = [index.span(n)[2] for n in numbers if index.span(n)[2] - start <= WHOLE_PARAGRAPH and not is_sure]
    return Cut(start, max([end, *following]))


def _lead_in(page: Snapshot, whole: BlockSpan) -> Cut | None:
    if not whole.lead_in_end:
        return None
    return Cut(whole.start + sentence_spans(page.text[whole.start : whole.lead_in_end])[-1][0], whole.lead_in_end)


def _items(page: Snapshot, whole: BlockSpan) -> list[Cut]:
    """The outermost ones. A step keeps its code."""
    form: QuoteForm = "steps" if whole.kind == "steps" else "list"
    outer = [item for item in whole.items if item.depth == 1] or whole.items
    cuts = []
    for item in whole.items if is_short(whole) else outer:
        code = [span for span in page.code if item.start <= span[0] < item.end]
        spans = sentence_spans(page.text[item.start : code[0][0] if code else item.end])
        if spans:
            cuts.append(Cut(item.start + spans[0][0], item.start + spans[-1 if is_short(whole) else 0][1], form))
        cuts += [
            Cut(*span, "code")
            for span in code[:1]
            if (form == "steps" or not spans) and span[1] - span[0] <= LONGEST_CODE
        ]
    return cuts


def _series(lead_in: Cut | None, items: list[Cut]) -> Cuts:
    left_out = sum(each.form != "code" for each in items[MOST_ITEMS:])
    return Cuts([*filter(None, [lead_in]), *items[:MOST_ITEMS]], left_out)
