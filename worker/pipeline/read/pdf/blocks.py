"""From the pages' lines and tables to typed blocks."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import groupby, pairwise

from worker.pipeline.read.document import Block
from worker.pipeline.read.pdf.layout import SheetLayout, layouts
from worker.pipeline.read.pdf.paragraphs import Placed, is_ended, paragraphs
from worker.pipeline.read.pdf.rows import CAPTION
from worker.pipeline.read.pdf.sheet import BULLETS, HYPHEN, PrintedLine, Sheet
from worker.pipeline.read.pdf.spelling import WORD, Spelling
from worker.pipeline.read.pdf.tables import PdfTable

_BULLET = re.compile(f"[{BULLETS}] ?")
_DASH = re.compile(r"[-–] (?=\D)")
_STEP = re.compile(r"(?:\(?\d{1,3}[.)]|\(?[a-z]\)|[a-z]\.|\([ivx]{1,4}\)) ")
_SECTION = re.compile(r"\d{1,2}((?:\.\d{1,2})*)\.? ")
_CALLOUT = re.compile(r"(?:notes?|warning|caution|important|tip)\s?:", re.I)
_NOTE_MARK = re.compile(r"[⁰¹²³⁴-⁹*†‡]|\^\w|\d{1,3}\.? [A-Z]")
LONGEST_TITLE = 150


@dataclass(eq=False)
class _Text:
    """A block with the lines that it was made from."""

    block: Block
    lines: list[Placed]

    @property
    def first(self) -> PrintedLine:
        return self.lines[0][1]


def blocks_of(sheets: list[Sheet]) -> list[Block]:
    lines = [line for sheet in sheets for line in sheet.lines]
    if not lines:
        return []
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    body = sizes.most_common(1)[0][0]
    code = sum(len(line.text) for line in lines if line.monospaced) < 0.9 * sizes.total()
    spelling, pages = Spelling([line.text for line in lines]), layouts(sheets, body, code=code)
    parts: list[_Text | PdfTable] = []
    elements = ((layout.sheet, element) for layout in pages for element in layout.elements)
    for is_table, run in groupby(elements, key=lambda each: isinstance(each[1], PdfTable)):
        if is_table:
            parts += [table for _, table in run if isinstance(table, PdfTable)]
        else:
            placed = [(sheet, line) for sheet, line in run if isinstance(line, PrintedLine)]
            groups = paragraphs(placed, code=code)
            dashes = [False, *(bool(_DASH.match(group[0][1].text)) for group in groups), False]
            for at, group in enumerate(groups):
                # One dash alone may mean something, as in "– Represents zero".
                bullet = _DASH if dashes[at + 1] and (dashes[at] or dashes[at + 2]) else _BULLET
                parts.append(_text(group, body, spelling, bullet, code=code))
    texts = [part for part in parts if isinstance(part, _Text)]
    _rank_headings([text for text in texts if text.block.kind == "heading"])
    _nest_items(texts)
    notes = [note for layout in pages for note in _footnotes(layout, spelling)]
    return _with_notes(_with_tables(parts, body, spelling), notes)


def _text(group: list[Placed], body: float, spelling: Spelling, marker: re.Pattern[str], *, code: bool) -> _Text:
    sheet, first = group[0]
    is_code = code and all(line.monospaced for _, line in group)
    block = _joined(group, spelling, is_code=is_code)
    text = block.text
    larger = first.size > (1.3 if sheet.ocr else 1.12) * body
    bold = all(line.bold for _, line in group) and first.size > 0.9 * body and len(text) < 120
    titled = (larger or bold) and len(text) < 250 and not text.endswith((".", ",", "。")) and WORD.search(text)
    if bullet := not is_code and marker.match(text):
        block.kind, block.text = "item", text[bullet.end() :]
        block.turns = [max(0, turn - bullet.end()) for turn in block.turns]
    elif titled and not (CAPTION.match(text) or first.is_field) and (larger or not is_code):
        block.kind = "heading"
    elif is_code:
        block.kind = "code"
    elif _STEP.match(text):
        block.kind = "step"
    elif _CALLOUT.match(text):
        block.kind = "note"
    return _Text(block, group)


def _joined(group: list[Placed], spelling: Spelling, *, is_code: bool = False) -> Block:
    sheet, first = group[0]
    margin = min(line.left for _, line in group)
    text, turns = _typed(first, margin) if is_code else first.prose, []
    for (above, _), (own, line) in pairwise(group):
        text = f"{text}\n" if is_code else spelling.ready_for(text, line.text)
        if own.page > above.page:
            turns.append(len(text))
        text += _typed(line, margin) if is_code else line.prose
    return Block(text.replace(HYPHEN, "-"), page=sheet.page, turns=turns, ocr=sheet.ocr)


def _typed(line: PrintedLine, margin: float) -> str:
    """With its indent and its runs of spaces."""
    first = line.words[0]
    width = max(1, (first.right - first.left) / len(first.text))
    ends = [margin, *(word.right for word in line.words)]
    spaces = [min(80, round((word.left - end) / width)) for word, end in zip(line.words, ends, strict=False)]
    return "".join(" " * max(word is not first, n) + word.text for word, n in zip(line.words, spaces, strict=True))


def _rank_headings(headings: list[_Text]) -> None:
    """Larger type comes first; in one size, 2 comes before 2.1."""

    def rank(heading: _Text) -> tuple[int, int]:
        section = _SECTION.match(heading.block.text)
        return -round(heading.first.size), section[1].count(".") if section else -1

    depths: dict[int, list[int]] = {}
    for size, depth in sorted({rank(heading) for heading in headings}):
        depths.setdefault(size, []).extend([depth] * (depth >= 0))
    ranks = [(size, depth) for size, found in depths.items() for depth in found or [-1]]
    for heading in headings:
        heading.block.level = min(6, 1 + sum(other < rank(heading) for other in ranks))


def _nest_items(texts: list[_Text]) -> None:
    indents: list[float] = []
    for text in texts:
        left, size = text.first.left, text.first.size
        if text.block.kind not in ("item", "step"):
            indents = []
            continue
        while indents and not -size / 2 < left - indents[-1] < 6 * size:  # further to the right is another column
            indents.pop()
        if not indents or left - indents[-1] > 0.8 * size:
            indents.append(left)
        text.block.depth = len(indents)


def _with_tables(parts: list[_Text | PdfTable], body: float, spelling: Spelling) -> list[Block]:
    blocks: list[Block] = []
    used: set[_Text] = set()
    for number, part in enumerate(parts):
        if isinstance(part, _Text):
            blocks += [] if part in used else [part.block]
            continue
        above = _texts(parts[max(0, number - 2) : number][::-1], used)
        below = _texts(parts[number + 1 : number + 7], used)
        caption = _caption_above(above, part)
        numbered = bool(caption and CAPTION.match(caption[0].block.text))
        if not numbered and below and _is_caption_below(below[0], part, parts[number + 2 : number + 3]):
            caption = [below.pop(0)]
            used.add(caption[0])
            caption[0].block.page = part.rows[0][0]
            blocks.append(caption[0].block)
        blocks += part.blocks(" ".join(text.block.text for text in caption), spelling)
        for text in below:
            if text.first.size > 0.93 * body or not (text.block.kind == "paragraph" and _is_under(text, part, 8)):
                break
            text.block.kind = "paragraph" if CAPTION.match(text.block.text) else "note"
    return blocks


def _texts(parts: list[_Text | PdfTable], used: set[_Text]) -> list[_Text]:
    """Up to the next table."""
    texts = []
    for part in parts:
        if not isinstance(part, _Text) or part in used:
            break
        texts.append(part)
    return texts


def _caption_above(above: list[_Text], table: PdfTable) -> list[_Text]:
    """A numbered caption, or a short title; and a line under it, such as one that gives the unit. Nearest first."""
    page, top = table.rows[0][0], table.top
    near: list[_Text] = []
    for text in above:
        sheet, last = text.lines[-1]
        if sheet.page != page or not 0 < top - last.baseline < 3 * last.size or text.block.kind in ("code", "item"):
            break
        near.insert(0, text)
        if CAPTION.match(text.block.text) and len(text.block.text) < 600:
            return near
        if (len(text.block.text) > LONGEST_TITLE or is_ended(text.block.text)) and text.block.text[0] not in "([":
            del near[0]
            break
        top = text.first.top
    return near if near and near[-1].block.text[0] in "([" else near[-1:]


def _is_under(text: _Text, table: PdfTable, sizes: float) -> bool:
    return text.lines[0][0] is table.sheet and 0 < text.first.baseline - table.box.bottom < sizes * text.first.size


def _is_caption_below(text: _Text, table: PdfTable, after: list[_Text | PdfTable]) -> bool:
    words = text.block.text
    caption = CAPTION.match(words)
    # "Table 2 shows…" is prose.
    if not caption or re.match(r" [a-z]", words[caption.end() :]) or not _is_under(text, table, 5):
        return False
    if after and isinstance(other := after[0], PdfTable) and other.rows[0][0] == table.sheet.page:
        return text.first.top - table.box.bottom < other.top - text.lines[-1][1].bottom
    return True


def _footnotes(layout: SheetLayout, spelling: Spelling) -> list[Block]:
    groups: list[list[Placed]] = []
    for line in layout.footnotes:
        if not groups or _NOTE_MARK.match(line.text):
            groups.append([])
        groups[-1].append((layout.sheet, line))
    notes = [_joined(group, spelling) for group in groups]
    for note in notes:
        note.kind = "note"
    return notes


def _with_notes(blocks: list[Block], notes: list[Block]) -> list[Block]:
    """Footnotes come before the block that runs on to the next page: it stays whole, and they on their page."""
    ordered: list[Block] = []
    waiting = notes[::-1]
    for block in blocks:
        while waiting and waiting[-1].page < block.page + len(block.turns):
            ordered.append(waiting.pop())
            ordered[-1].page = min(ordered[-1].page, block.page)
        ordered.append(block)
    return ordered + waiting[::-1]
