"""Sentences as spans of the text that holds them."""

import re

import sentencex


def sentence_spans(text: str, language: str = "en") -> list[tuple[int, int]]:
    """Without surrounding space. No sentence spans a line break."""
    spans = []
    for line in re.finditer(r"[^\n]+", text):
        for sentence in sentencex.get_sentence_boundaries(language, line[0]):
            words = sentence["text"]
            start = line.start() + sentence["start_index"] + len(words) - len(words.lstrip())
            if words.strip():
                spans.append((start, start + len(words.strip())))
    return spans
