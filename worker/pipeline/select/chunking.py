"""Cut a page into sentences that keep their headings, and widen those that cannot stand alone."""

import re
from bisect import bisect_right
from collections import OrderedDict, defaultdict
from dataclasses import dataclass, field

from ledger.records.snapshots import Heading, Snapshot
from worker.language.scripts import UNSPACED
from worker.language.sentences import sentence_spans
from worker.language.terms import terms

LONGEST_SENTENCE = 900
LONGEST_QUOTE = 520
"""Characters up to which a sentence is widened."""
SECTION = 14
"""Sentences after which a section without a new heading ends with its paragraph."""
CACHED_CHARACTERS = 600_000

_LEANS_BACK = re.compile(
    r"""(?:(?:However|But|And|Also|Thus|Therefore|In\ addition|Moreover|Furthermore|For\ example),?\ )?
    (?:It(?!\ (?:is|was|has\ been|can\ be|may\ be|should\ be)\ (?:\w+\ ){1,2}(?:that|to|whether)\b)|Its|They|Their
      |He|She|His|Her|Such|That|Those|The\ (?:latter|former)|Otherwise|Instead|Doing\ so|If\ so|In\ (?:this|that)\ case
      |Specifies|Controls\ (?:whether|the|how)|Sets\ the|Determines|Enables|Returns\ (?:the|an?)
      |The\ default\ (?:is|value)
      |(?:This|These)(?!\ (?:study|paper|article|review|report|work|results|findings|data|observations)\b)
      |Er|Sie|Dies|Diese[mnrs]?|Él|Ella|Est[eoa]s?|Elles?|Ils|Cela|Cette|Он[аио]?|Это|Эт[аи]|Этот|Его|Её|Их)\b
    |[他她它这其该此]|これ|それ|この|その""",
    re.VERBOSE | re.IGNORECASE,
)
_DENSE = re.compile(f"[{UNSPACED}]")
_BREAKS = (re.compile(r"[;；]\s*"), re.compile(r",\s+|[，、]"), re.compile(r"\s+"))


@dataclass(frozen=True, slots=True)
class Sentence:
    start: int
    end: int
    section: int
    length: int
    """In terms."""


@dataclass
class Chunks:
    """A page's sentences, and where each term occurs."""

    sentences: list[Sentence] = field(default_factory=list)
    headings: list[str] = field(default_factory=list)
    """For each section, the nearest heading above it."""
    in_sentences: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    in_headings: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    """The sections whose heading holds each term."""
    above: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    """The sections for which the page's title or a higher heading holds each term."""


_cache: OrderedDict[tuple[str, str, str, str, int], tuple[Chunks, int]] = OrderedDict()


def chunks_of(page: Snapshot, language: str) -> Chunks:
    """Dimensions and cycles often read the same page, so the latest are kept."""
    key = (page.sha256, page.reader, page.title, language, len(page.headings))
    known = _cache.pop(key, None)
    chunks = known[0] if known else _chunk(page, language)
    _cache[key] = chunks, len(page.text)
    while sum(size for _, size in list(_cache.values())) > CACHED_CHARACTERS:
        _cache.popitem(last=False)
    return chunks


def _chunk(page: Snapshot, language: str) -> Chunks:
    chunks, text = Chunks(), page.text
    skipped = sorted([*page.code, *((heading.start, heading.end) for heading in page.headings)])
    waiting = list(reversed(page.headings))
    path: list[Heading] = []
    size = previous_end = 0
    for start, end in (piece for span in sentence_spans(text, language) for piece in _pieces(text, *span)):
        nearest = bisect_right(skipped, (end, 0)) - 1
        if nearest >= 0 and skipped[nearest][0] <= start < skipped[nearest][1]:
            continue
        fresh = not chunks.headings or (size >= SECTION and "\n" in text[previous_end:start]) or size >= 2 * SECTION
        while waiting and waiting[-1].start <= start:
            heading, fresh = waiting.pop(), True
            path = [*(above for above in path if above.level < heading.level), heading]
        # A defined term heads only its own definition.
        if path and path[-1].until is not None and start >= path[-1].until:
            path, fresh = path[:-1], True
        if fresh:
            size = 0
            _open_section(chunks, [page.title, *(text[above.start : above.end] for above in path)], language)
        held = terms(text[start:end], language)
        for term in held:
            chunks.in_sentences[term].append(len(chunks.sentences))
        chunks.sentences.append(Sentence(start, end, len(chunks.headings) - 1, len(held)))
        size, previous_end = size + 1, end
    return chunks


def _open_section(chunks: Chunks, path: list[str], language: str) -> None:
    for term in set(terms(path[-1], language)):
        chunks.in_headings[term].append(len(chunks.headings))
    for term in set(terms(" ".join(path[:-1]), language)):
        chunks.above[term].append(len(chunks.headings))
    chunks.headings.append(path[-1])


def _pieces(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """Text with no full stops is cut at its best pause."""
    pieces = []
    while end - start > LONGEST_SENTENCE:
        window = (start + LONGEST_SENTENCE // 3, start + LONGEST_SENTENCE)
        pauses = next(filter(None, (list(pause.finditer(text, *window)) for pause in _BREAKS)), None)
        cut = pauses[-1].end() if pauses else window[1]
        pieces.append((start, start + len(text[start:cut].rstrip())))
        start = end - len(text[cut:end].lstrip()) if text[cut].isspace() else cut
    return [*pieces, (start, end)]


def is_statement(text: str) -> bool:
    """Whether a sentence tells something, unlike a label, a menu entry or a question."""
    size = len(text.split()) + len(_DENSE.findall(text)) // 2
    bare = re.sub(r"(?:\[\w+\]|[\s\"'”’»)」])+$", "", text[-40:])
    if bare.endswith(("?", "？")):
        return False
    return size >= (3 if bare.endswith((".", "!", "。", "！", "।")) else 5 if re.search(r":.*\d", text) else 9)


def widen(text: str, sentences: list[Sentence], number: int) -> tuple[int, int]:
    """The span to quote: a sentence with the neighbours that it needs to be understood."""
    first = last = number

    def may_join(other: int) -> bool:
        if not 0 <= other < len(sentences) or sentences[other].section != sentences[number].section:
            return False
        start, end = sentences[min(first, other)].start, sentences[max(last, other)].end
        if text[sentences[other].start] == "(":
            return False
        left, right = (other, first) if other < first else (last, other)
        return end - start <= LONGEST_QUOTE and not text[sentences[left].end : sentences[right].start].strip()

    while number - first < 2 and _LEANS_BACK.match(text, sentences[first].start) and may_join(first - 1):
        first -= 1
    if text[sentences[last].end - 1] in ":：" and may_join(last + 1):
        last += 1
    return sentences[first].start, sentences[last].end
