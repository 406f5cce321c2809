"""Text as search terms."""

import re

import Stemmer

INDEX_VERSION = 1
"""Raise it whenever `index_terms` changes: stored documents are then indexed again."""
_STOP = frozenset("a an and are as at be by do does for from how in is it of on or that the to was what why".split())


def index_terms(text: str) -> list[str]:
    """The same for a query and a document, whatever their languages."""
    words = [word for word in re.findall(r"\w+", text.lower()) if word not in _STOP]
    return list(Stemmer.Stemmer("english").stemWords(words))
