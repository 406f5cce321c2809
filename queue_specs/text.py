"""Text files as editors and shells save them."""

import codecs
import re

_MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_HIGH_RUN = re.compile(rb"[\x80-\xff]{3,}|(?<![A-Za-z])[\x80-\xff]{2}(?![A-Za-z])")
_WESTERN_PUNCTUATION = "„…‘’“”–—\xa0".encode("cp1252")
# What Polish, Czech, Turkish or a Mac's text looks like when it is read as Western European.
_MISREAD = re.compile("(?<=[a-z])[¡-¬¯-³µ¶¸-¿À-ÞŠŒŽŸˆ‡†‰ƒ](?=[a-z])|[\ufffdýþðÝ]|[øìù][a-z]*[íá]")


def unicode_encoding(data: bytes) -> str | None:
    """The encoding that a byte-order mark names, or that the zero bytes of unmarked UTF-16 give away."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    even, odd = data[0:2000:2].count(0), data[1:2000:2].count(0)
    if max(even, odd) > max(1, min(len(data), 2000) / 20, 8 * min(even, odd)):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _mostly_latin(data: bytes) -> bool:
    """Accents come singly; other scripts give runs of high bytes."""
    letters = data.translate(None, _WESTERN_PUNCTUATION)
    return sum(map(len, _HIGH_RUN.findall(letters))) <= len(letters.translate(None, bytes(range(128)))) / 2


def looks_western(data: bytes) -> bool:
    """Whether bytes that are not UTF-8 make sense as Windows-1252."""
    return _mostly_latin(data) and not _MISREAD.search(data.decode("cp1252", "replace"))


def decode_typed(data: bytes) -> str:
    """A short typed file, with LF for its line ends. Raises `UnicodeDecodeError` rather than guess a code page."""
    marked = unicode_encoding(data)
    try:
        text = data.decode(marked or "utf-8")
    except UnicodeDecodeError as error:
        mixed = not data.decode("utf-8", "ignore").isascii()
        if marked or mixed or error.reason == "unexpected end of data" or not looks_western(data):
            raise
        text = data.decode("cp1252")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
