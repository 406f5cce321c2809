"""Addresses in running text."""

import re

LINK = re.compile(
    r"(?:\b[a-z][a-z0-9+]{1,15}://|\bwww\.|\b(?:mailto|javascript|data):(?=\w))[^\s<>\"'）。，]+"
    r"|(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+"
    r"|(?<![\w.-])(?:[a-z0-9][a-z0-9-]{0,62}\.){1,8}[a-z]{2,24}(?<![a-z]\.[a-z])\b(?:/[^\s<>\"'）。，]*)?"
)
"""URLs, e-mail addresses and bare host names, in lower case."""


def links(text: str) -> list[str]:
    return [found.rstrip(".,;:!?)]/") for found in LINK.findall(text.lower())] if "." in text or ":" in text else []
