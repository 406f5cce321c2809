"""Sentences as spans of the text that holds them."""

import re

import sentencex

# The splitter keeps a quotation whole and misses some stops; a stop of these scripts is never an abbreviation's.
_FULL_STOP = re.compile(r"[。！？]+[”’」』）)]*")
_BRACKETED_STOP = re.compile(r"[a-z]{4}\.\)(?= [A-Z][a-z ])")
_STOP_IN_A_NAME = re.compile(r"\.[\w<{$]", re.ASCII)
_INITIAL = re.compile(r"(?:^|[\s(.])(?:[^\W\d_]|St|Mt|Jr|Sr|Dr|No|vs|al|ca|Fig|Inc|Co|approx)\.$")
_OPENS = re.compile(r"(?:The|This|These|It|In|A|An|We|He|She|They|However|But|There|Here|As|For)\b(?!\.)")
# German writes an ordinal with a stop, and capitalises the noun after it: "im 18. Jahrhundert".
_ORDINAL = re.compile(
    r"\b(?:[aiu]m|[vz][ou]m|beim|ins|zur|de[mnrs]|die|das|(?:s?ein|ihr|jed|früh|spät)e[mnrs]?|sein|ihr) "
    r"(?:\d{1,3}\.(?: bis | und | oder |[-–/]))?\d{1,3}\.$",
    re.IGNORECASE,
)
_CENTURY = re.compile(r"J(?:ahrhundert|ahrtausend|h\.)")


def sentence_spans(text: str, language: str = "en") -> list[tuple[int, int]]:
    """Without surrounding space. No sentence spans a line break."""
    spans: list[tuple[int, int]] = []
    for line in re.finditer(r"[^\n]+", text):
        words, offset = line[0], line.start()
        ends = {found["end_index"] for found in sentencex.get_sentence_boundaries(language, words)}
        ends = {end for end in ends if not _goes_on(words, end, language)}
        ends |= {stop.end() for stop in _BRACKETED_STOP.finditer(words)}
        if not words.isascii():
            stops = [stop.span() for stop in _FULL_STOP.finditer(words)]
            ends -= {inside for start, end in stops for inside in range(start, end)}
            ends |= {end for _, end in stops}
        start = 0
        for end in sorted(ends | {len(words)}):
            piece = words[start:end]
            if bare := piece.strip():
                first = offset + start + len(piece) - len(piece.lstrip())
                spans.append((first, first + len(bare)))
            start = end
    return spans


def _goes_on(line: str, end: int, language: str) -> bool:
    """Whether a stop belongs to a word, an initial, an ordinal or an abbreviation, or lies inside short brackets."""
    if end and _STOP_IN_A_NAME.match(line, end - 1):
        return True
    before, after = line[max(0, end - 80) : end].rstrip(), line[end : end + 80].lstrip()
    if before.rfind("(") > before.rfind(")") and ")" in after.partition("(")[0]:
        return True
    if before[-2:-1].isdigit() and (_CENTURY.match(after) or (language == "de" and _ORDINAL.search(before))):
        return True
    return bool(_INITIAL.search(before[-9:])) and not _OPENS.match(after)
