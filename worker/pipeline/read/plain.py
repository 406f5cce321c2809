"""Plain text, whose paragraphs may be wrapped, or may each be one line."""

import re

from worker.pipeline.read.characters import UNSPACED
from worker.pipeline.read.document import Block, Document, heading, paragraph

BULLET = re.compile(r"\s*(?:[-*+•‣◦▪●]|\(?\d{1,3}[.)])\s+")
_RULE = re.compile(r"\s*([-=~*_#^+])\1{2,}\s*")
_HASHES = re.compile(r"(#{1,6}) +(\S.{0,150})")
_SENTENCE_END = re.compile(r"[.!?:。！？][\"'”’)]*$")
_WIDE = re.compile(f"[{UNSPACED}]")
WIDEST_WRAP = 135


def read_plain(source: str) -> Document:
    blocks = []
    for chunk in re.split(r"\n\s*\n|\f", source):
        lines = [line.rstrip() for line in chunk.split("\n") if line.strip()]
        if lines and _RULE.fullmatch(lines[0]):
            del lines[0]
        if len(lines) > 1 and (rule := _RULE.fullmatch(lines[1])) and len(lines[0]) < 100:
            blocks.append(heading(lines[0], 1 if rule[1] == "=" else 2))
            del lines[:2]
        elif lines and (marked := _HASHES.fullmatch(lines[0])):
            blocks.append(heading(marked[2], len(marked[1])))
            del lines[0]
        blocks += _unwrapped([line for line in lines if not _RULE.fullmatch(line)])
    return Document(blocks)


def _unwrapped(lines: list[str]) -> list[Block]:
    width = max(map(_width, lines), default=0)
    groups: list[list[str]] = []
    for line in lines:
        if groups and _runs_on(groups[-1][-1], line, width):
            groups[-1].append(line)
        else:
            groups.append([re.sub(r"^\s*[-*+•‣◦▪●]\s+", "", line)])
    return [paragraph(re.sub(r"(?<=[^\W\d_]-)\n\s*(?=[^\W\d_])", "", "\n".join(group))) for group in groups]


def _width(line: str) -> int:
    return len(line) if line.isascii() else len(line) + len(_WIDE.findall(line))


def _runs_on(before: str, line: str, width: int) -> bool:
    """A line was wrapped if the next word would not have fitted on it, or if the sentence plainly goes on."""
    if "\t" in line.strip():
        return False
    ended = bool(_SENTENCE_END.search(before))
    next_word = 2 if _WIDE.match(line.lstrip()) else len(line.split()[0])
    full = 30 <= width <= WIDEST_WRAP and _width(before) + 1 + next_word > 0.85 * width
    if BULLET.match(line):
        # "…rose to\n12. Then" is a wrapped sentence, not a list.
        return full and not ended and line.lstrip()[0].isdigit() and not BULLET.match(before) and before[-1].islower()
    return full or (not ended and (line.lstrip()[0].islower() or before.endswith(",")))
