"""From a reader's blocks to a snapshot: one text, and the offsets of all that is in it."""

import re

from ledger.records.snapshots import BlockSpan, Heading, Item, Part, Snapshot, Table, TableRow
from worker.pipeline.read.document import READER_VERSION, Block, Document

SHORT_LEAD_IN = 200
_SENTENCE_BREAK = re.compile(r"[.!?]\s|[。！？].")

Located = tuple[Block, int, int]
"""A block with its start and end."""


def snapshot_of(document: Document) -> Snapshot:
    located, start = [], 0
    for block in document.blocks:
        located.append((block, start, start + len(block.text)))
        start += len(block.text) + 2
    text = "\n\n".join(block.text for block in document.blocks)
    headings = _headings(located)
    return Snapshot(
        text=text,
        **document.identity().model_dump(),
        published=document.published,
        reader=READER_VERSION,
        headings=headings,
        code=[(start, end) for block, start, end in located if block.kind == "code"],
        page_starts=_page_starts(located, document.pages, len(text)),
        blocks=_spans(located, {heading.start for heading in headings}),
        tables=[_moved(block.table, start) for block, start, _ in located if block.table],
        ocr=_recognised(located),
        parts=_parts(document, located),
        reference=document.reference,
    )


def _headings(located: list[Located]) -> list[Heading]:
    headings = []
    terms: dict[int, Heading] = {}
    defined = {id(block.term) for block, _, _ in located}
    for block, start, end in located:
        term = block.term
        while term:
            if id(term) in terms:
                terms[id(term)].until = end
            term = term.term
        if block.kind == "heading":
            headings.append(Heading(start=start, end=end, level=block.level))
        elif id(block) in defined:
            headings.append(terms.setdefault(id(block), Heading(start=start, end=end, level=6, until=end)))
    return headings


def _page_starts(located: list[Located], pages: int, length: int) -> list[int]:
    starts: list[int] = []
    for block, start, _ in located if pages else ():
        starts += [start] * (block.page + 1 - len(starts))
        starts += [start + offset for offset in block.turns]
    return starts + [length] * (pages - len(starts))


def _spans(located: list[Located], heading_starts: set[int]) -> list[BlockSpan]:
    spans: list[BlockSpan] = []
    above: Block | None = None
    for block, start, end in located:
        if block.kind == "heading" or start in heading_starts:
            above = None
            continue
        if above and _goes_on(spans[-1], block):
            spans[-1].end = end
        else:
            kind = "list" if block.kind == "item" else "steps" if block.kind == "step" else block.kind
            span = BlockSpan(kind=kind, start=start, end=end, items=[])
            if above and _leads_in(above, spans[-1], block):
                lead_in = spans.pop()
                span.start, span.lead_in_end = lead_in.start, lead_in.end
            spans.append(span)
        items = spans[-1].items
        if block.kind in ("item", "step"):
            items.append(Item(start, end, max(1, block.depth), block.label))
        elif items:
            items[-1] = items[-1]._replace(end=end)
        above = block
    return spans


def _goes_on(span: BlockSpan, block: Block) -> bool:
    if not span.items:
        return span.kind == block.kind == "quotation"
    if block.kind not in ("item", "step"):
        return block.depth > 0
    first = span.items[0]
    restarts = bool(block.label) and block.label == first.label
    return block.depth > first.depth or ((block.kind == "step") == (span.kind == "steps") and not restarts)


def _leads_in(above: Block, span: BlockSpan, block: Block) -> bool:
    text = above.text
    if span.kind == "note" and span.lead_in_end is None and block.kind != "paragraph":
        return text.endswith(":")
    if span.kind != "paragraph" or block.kind in ("paragraph", "note"):
        return False
    if text.endswith((":", "：")) or (block.table and block.table.caption.endswith(text)):
        return True
    return block.kind in ("item", "step") and len(text) < SHORT_LEAD_IN and not _SENTENCE_BREAK.search(text)


def _moved(table: Table, by: int) -> Table:
    rows = [TableRow(row.start + by, row.end + by, *row[2:]) for row in table.rows]
    return table.model_copy(update={"start": table.start + by, "end": table.end + by, "rows": rows})


def _recognised(located: list[Located]) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for block, start, end in located:
        if block.ocr:
            spans.append((spans.pop()[0] if spans and spans[-1][1] + 2 == start else start, end))
    return spans


def _parts(document: Document, located: list[Located]) -> list[Part]:
    places = {id(block): (start, end) for block, start, end in located} if document.parts else {}
    return [
        Part(start=places[id(part.first)][0], end=places[id(part.last)][1], path=part.path, **dict(part.identity))
        for part in document.parts
    ]
