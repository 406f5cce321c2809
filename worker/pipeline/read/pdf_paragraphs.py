"""From a PDF's ordered lines to paragraphs, headings and tables."""

import re
from collections import Counter
from itertools import groupby, pairwise
from statistics import median

from worker.pipeline.read.characters import UNSPACED
from worker.pipeline.read.document import Block
from worker.pipeline.read.pdf_layout import HYPHEN, PdfLine
from worker.pipeline.read.tables import table_blocks

_ENDED = re.compile(r"[.!?:。！？][\"'”’)\]]*[⁰¹²³⁴-⁹]*$")
_BULLET = re.compile(r"[•‣◦▪●■] ?")
_ITEM = re.compile(r"[•‣◦▪●■]|(?:[-–*]|\(?\d{1,3}[.)]|\(\w{1,3}\)|\[\d+\]) ")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_FIGURE = re.compile(r"[-+−$€£(]?[\d.,\s]*\d[%)]?")
_BROKEN_AT = re.compile(r"\S[–—/@]$")
_PREFIXES = frozenset("self well non cross half long short high low".split())

Paged = tuple[int, PdfLine]


def paragraphs(pages: list[list[PdfLine]]) -> list[Block]:
    lines = [(number, line) for number, page in enumerate(pages) for line in page]
    if not lines:
        return []
    sizes: Counter[float] = Counter()
    for _, line in lines:
        sizes[line.size] += len(line.text)
    body = sizes.most_common(1)[0][0]
    whole_words = re.sub(rf"\S+{HYPHEN}\n\S+", " ", "\n".join(line.text for _, line in lines).lower())
    words = set(_WORD.findall(whole_words))
    blocks = []
    for is_table, run in _tables_and_prose(lines):
        if is_table:
            blocks += _table(run)
        else:
            blocks += [_block(group, body, words) for group in _groups(run)]
    return blocks


def _tables_and_prose(lines: list[Paged]) -> list[tuple[bool, list[Paged]]]:
    runs: list[tuple[bool, list[Paged]]] = []
    for celled, group in groupby(lines, key=lambda paged: len(paged[1].pieces) > 1 + _is_item(paged[1])):
        run = list(group)
        # Justified prose has wide gaps too, but they do not line up.
        aligned = sum(_aligned(above, below) for (_, above), (_, below) in pairwise(run))
        is_table = celled and len(run) > 1 and aligned >= (len(run) - 1) / 2
        if runs and not is_table and not runs[-1][0]:
            runs[-1][1].extend(run)
        else:
            runs.append((is_table, run))
    return runs


def _is_item(line: PdfLine) -> bool:
    return bool(_ITEM.fullmatch(line.pieces[0].text) or _ITEM.fullmatch(f"{line.pieces[0].text} "))


def _aligned(above: PdfLine, below: PdfLine) -> bool:
    met = sum(
        any(
            min(abs(a.left - b.left), abs(a.right - b.right), abs(a.left + a.right - b.left - b.right) / 2) < 2
            for a in above.pieces
        )
        for b in below.pieces
    )
    return met >= 0.75 * len(below.pieces)


def _table(run: list[Paged]) -> list[Block]:
    rows = [(page, [piece.text.replace(HYPHEN, "-") for piece in line.pieces]) for page, line in run]
    head, width = rows[0][1], len(rows[1][1])
    worded = not any(_FIGURE.fullmatch(cell) and not re.fullmatch(r"(19|20)\d\d", cell) for cell in head)
    figures = any(_FIGURE.fullmatch(cell) for cell in rows[1][1])
    named = worded and len(head) == width and (figures or (run[0][1].bold and not run[1][1].bold))
    blocks = []
    # A row with an empty cell cannot be matched to the names by counting, so it goes without them.
    for (page, complete), group in groupby(rows[named:], key=lambda row: (row[0], named and len(row[1]) == width)):
        cells = [head] * complete + [row for _, row in group]
        blocks += table_blocks(cells, header_rows=int(complete), pages=[page] * len(cells))
    return blocks


def _groups(run: list[Paged]) -> list[list[Paged]]:
    steps = [(b.top - a.top) / a.size for (_, a), (_, b) in pairwise(run) if 0.8 < (b.top - a.top) / a.size < 2.6]
    leading = min(median(steps), sorted(steps)[len(steps) // 4] * 1.1) if steps else 1.2
    groups = [[run[0]]]
    for number, ((page_above, above), (page, line)) in enumerate(pairwise(run)):
        near = [
            other for _, other in run[max(0, number - 3) : number + 4] if abs(other.left - above.left) < 4 * above.size
        ]
        if page - page_above <= 1 and _runs_on(
            above, line, leading, max(other.right for other in near), page > page_above
        ):
            groups[-1].append((page, line))
        else:
            groups.append([(page, line)])
    return groups


def _runs_on(above: PdfLine, line: PdfLine, leading: float, margin: float, new_page: bool) -> bool:
    size, step = above.size, line.top - above.top
    ended, lower = bool(_ENDED.search(above.text)), line.text[0].islower()
    if abs(line.size - size) > 0.08 * size and not (lower and not ended and 0 < step < 1.5 * size):
        return not new_page and abs(step) < size / 2 and line.left > above.right - size
    if above.text.endswith(HYPHEN) and lower:
        return True
    if _BULLET.match(line.text) or (_ITEM.match(line.text) and (ended or _ITEM.match(above.text))):
        return False
    first_word = 1 if _UNSPACED.match(line.text) else len(line.text.split()[0]) + 1
    full = above.right + first_word * size * 0.6 + size > margin and above.right - above.left > 8 * size
    if above.bold != line.bold and not lower and (ended or not full or above.bold):
        return False
    if new_page or step < -size:
        return not ended and (lower or (full and not line.bold))
    if step > (leading + 0.25) * size:
        return lower and not ended and step < 2.6 * size
    if ended:
        return lower or (full and not 0.7 * size < line.left - above.left < 5 * size) or (full and _is_hanging(above))
    centred = abs(above.left + above.right - line.left - line.right) < size and abs(above.left - line.left) > size
    return lower or full or centred or above.text.endswith((",", HYPHEN))


def _is_hanging(line: PdfLine) -> bool:
    return bool(_ITEM.match(line.text))


def _block(group: list[Paged], body: float, words: set[str]) -> Block:
    page, first = group[0]
    text, turns = first.text[bullet.end() :] if (bullet := _BULLET.match(first.text)) else first.text, []
    for (page_above, _), (number, line) in pairwise(group):
        if text.endswith((HYPHEN, "-")) and not text.endswith(" -"):
            text = text[:-1] + "-" * _keeps_hyphen(text[-60:-1], line.text, words)
        elif not (_UNSPACED.match(text[-1:]) and _UNSPACED.match(line.text)) and not _BROKEN_AT.search(text[-3:]):
            text += " "
        if number > page_above:
            turns.append(len(text))
        text += line.text
    text = text.replace(HYPHEN, "-")
    larger = first.size > 1.12 * body
    bold = all(line.bold for _, line in group) and first.size > 0.9 * body and len(text) < 120
    if (larger or bold) and len(text) < 250 and not text.endswith((".", ",", "。")) and _WORD.search(text):
        level = 1 if first.size > 1.5 * body else 2 if larger else 3
        return Block(text, "heading", level, page, turns)
    return Block(text, page=page, turns=turns)


def _keeps_hyphen(before: str, after: str, words: set[str]) -> bool:
    """Whether the hyphen belongs to the word. The document's own spelling elsewhere decides, where it can."""
    head, tail = re.search(r"[^\W\d_]+$", before), re.match(r"[^\W\d_]+", after)
    if not head or not tail or (tail[0][0].isupper() and not head[0].isupper()):
        return True
    left, right = head[0].lower(), tail[0].lower()
    if left + right in words:
        return False
    in_compound = before[: head.start()].endswith("-") and left in words
    two_words = min(len(left), len(right)) > 3 and left in words and right in words
    return f"{left}-{right}" in words or in_compound or two_words or (left in _PREFIXES and len(right) > 3)
