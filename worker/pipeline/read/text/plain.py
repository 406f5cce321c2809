"""Plain text, whose paragraphs may be wrapped, or may each be one line."""

import re
from itertools import groupby

from worker.pipeline.read.characters import SENTENCE_END, UNSPACED
from worker.pipeline.read.document import Block, Document, heading, item, paragraph, quotation
from worker.pipeline.read.text.tables import may_be_row, typed_table

BULLET = re.compile(r"\s*(?:[-*+•‣◦▪●]|\(?\d{1,3}[.)])\s+")
_RULE = re.compile(r"\s*([-=~*_#^+])\1{2,}\s*")
_QUOTED = re.compile(r"^(?:> ?)+(?:(?<= )(?=\D)|$)")
_HASHES = re.compile(r"(#{1,6}) +(\S.{0,150})")
_WIDE = re.compile(f"[{UNSPACED}]")
WIDEST_WRAP = 135


def read_plain(source: str) -> Document:
    blocks = []
    indents: list[int] = []
    for chunk in re.split(r"\n\s*\n|\f", source):
        lines = [line.rstrip(" ") for line in chunk.split("\n") if line.strip()]
        if lines and _RULE.fullmatch(lines[0]):
            del lines[0]
        ruled_table = len(lines) > 2 and may_be_row(lines[0]) and typed_table(lines)
        if not ruled_table and len(lines) > 1 and (rule := _RULE.fullmatch(lines[1])) and len(lines[0]) < 100:
            blocks.append(heading(lines[0], 1 if rule[1] == "=" else 2))
            del lines[:2]
        elif not ruled_table and lines and (marked := _HASHES.fullmatch(lines[0].rstrip())):
            blocks.append(heading(marked[2], len(marked[1])))
            del lines[0]
        blocks += ruled_table or _tables_and_prose(lines, indents)
    return Document(blocks)


def _tables_and_prose(lines: list[str], indents: list[int]) -> list[Block]:
    blocks: list[Block] = []
    prose: list[str] = []
    for celled, group in groupby(lines, key=may_be_row):
        run = list(group)
        if celled and (table := typed_table(run)):
            blocks += _prose(prose, indents) + table
            prose = []
        else:
            prose += [line.rstrip() for line in run if not _RULE.fullmatch(line)]
    return blocks + _prose(prose, indents)


def _prose(lines: list[str], indents: list[int]) -> list[Block]:
    """`indents` holds those of the lists that are open."""
    blocks = []
    for quoted, run in groupby(lines, key=lambda line: bool(_QUOTED.match(line))):
        if quoted:
            bare = "\n".join(_QUOTED.sub("", line) for line in run)
            parts = ([line for line in part.split("\n") if line.strip()] for part in bare.split("\n\n"))
            blocks += [quotation(text) for part in parts for text in _unwrapped(part)]
        else:
            blocks += [_item_or_paragraph(text, indents) for text in _unwrapped(list(run))]
    return blocks


def _item_or_paragraph(text: str, indents: list[int]) -> Block:
    indent = len(text) - len(text.lstrip())
    marker = BULLET.match(text)
    while indents and indents[-1] >= indent:
        indents.pop()
    if not marker:
        block = paragraph(text)
        block.depth = len(indents)
        return block
    indents.append(indent)
    ordered = marker[0].rstrip()[-1] in ".)"
    return item(text if ordered else text[marker.end() :], len(indents), ordered=ordered)


def _unwrapped(lines: list[str]) -> list[str]:
    width = max(map(_width, lines), default=0)
    groups: list[list[str]] = []
    for line in lines:
        if groups and _runs_on(groups[-1][-1], line, width):
            groups[-1].append(line)
        else:
            groups.append([line])
    return [re.sub(r"(?<=[^\W\d_]-)\n\s*(?=[^\W\d_])", "", "\n".join(group)) for group in groups]


def _width(line: str) -> int:
    return len(line) if line.isascii() else len(line) + len(_WIDE.findall(line))


def _runs_on(before: str, line: str, width: int) -> bool:
    """A line was wrapped if the next word would not have fitted on it, or if the sentence plainly goes on."""
    if "\t" in line.strip():
        return False
    ended = bool(SENTENCE_END.search(before))
    next_word = 2 if _WIDE.match(line.lstrip()) else len(line.split()[0])
    full = 30 <= width <= WIDEST_WRAP and _width(before) + 1 + next_word > 0.85 * width
    if BULLET.match(line):
        # "…rose to\n12. Then" is a wrapped sentence, not a list.
        return full and not ended and line.lstrip()[0].isdigit() and not BULLET.match(before) and before[-1].islower()
    return full or (not ended and (line.lstrip()[0].islower() or before.endswith(",")))
