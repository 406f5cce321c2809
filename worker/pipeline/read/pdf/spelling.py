"""Joins wrapped lines, and mends the words that were broken between them."""

import re
from collections.abc import Iterable
from functools import cached_property

from worker.pipeline.read.characters import UNSPACED
from worker.pipeline.read.pdf.sheet import HYPHEN

WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
IS_UNSPACED = re.compile(f"[{UNSPACED}]").match
_BROKEN_AT = re.compile(r"\S[–—/@]$")
_PREFIXES = frozenset("self well non cross half long short high low".split())


class Spelling:
    """The document's own spelling elsewhere decides whether a hyphen belongs to its word, where it can."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = lines

    @cached_property
    def _words(self) -> set[str]:
        unbroken = "\n".join(self._lines).lower().replace(f"{HYPHEN}\n", HYPHEN).split()
        return set(WORD.findall(" ".join(word for word in set(unbroken) if HYPHEN not in word)))

    def unwrapped(self, lines: Iterable[str]) -> str:
        text = ""
        for line in lines:
            text = self.ready_for(text, line) + line if text else line
        return text.replace(HYPHEN, "-")

    def ready_for(self, text: str, line: str) -> str:
        """`text` with the ending that it needs before the next line."""
        if text.endswith((HYPHEN, "-")) and len(text) > 1 and not text.endswith(" -"):
            return text[:-1] + "-" * self._keeps_hyphen(text[-60:-1], line)
        if (IS_UNSPACED(text[-1:]) and IS_UNSPACED(line)) or _BROKEN_AT.search(text[-3:]):
            return text
        return f"{text} "

    def _keeps_hyphen(self, before: str, after: str) -> bool:
        head, tail = re.search(r"[^\W\d_]+$", before), re.match(r"[^\W\d_]+", after)
        if not head or not tail or (tail[0][0].isupper() and not head[0].isupper()):
            return True
        left, right, words = head[0].lower(), tail[0].lower(), self._words
        if left + right in words:
            return False
        in_compound = before[: head.start()].endswith("-") and left in words
        two_words = min(len(left), len(right)) > 3 and left in words and right in words
        return f"{left}-{right}" in words or in_compound or two_words or (left in _PREFIXES and len(right) > 3)
