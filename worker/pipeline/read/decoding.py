"""Bytes to text."""

import re
from typing import NamedTuple

from ledger.records.snapshots import ReadingNotice
from queue_specs.text import looks_western, unicode_encoding
from worker.pipeline.read.notices import UnreadableError, notice

_SAID_OF_ANY_PAGE = (None, "cp1252", "utf-8")
_WESTERN_SITE = "http://example.fr"
_CONTROL = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*[mK]")


class Decoded(NamedTuple):
    text: str
    """Its lines end in LF."""
    notices: list[ReadingNotice]


def decode_text(content: bytes, charset: str = "") -> Decoded:
    """`charset` is the word of a server or of a mail's header."""
    encoding, notices = unicode_encoding(content) or "utf-8", []
    text = content.decode(encoding, "replace")
    if len(_CONTROL.findall(text, 0, 4000)) > max(2, len(text[:4000]) / 30):
        raise UnreadableError("not a text document", kind="unsupported")
    if encoding == "utf-8" and not _is_utf8(text):
        encoding, guessed = _legacy_encoding(content, charset)
        text = content.decode(encoding, "replace")
        if guessed:
            guess = notice("encoding_guessed", f"the encoding had to be guessed: {encoding}")
            notices.append(guess.model_copy(update={"encoding": encoding}))
    text = _COLOUR_CODE.sub("", text).replace("\xa0", " ")
    return Decoded(text.replace("\r\n", "\n").replace("\r", "\n").replace("\x00", ""), notices)


def _is_utf8(text: str) -> bool:
    """A stray byte, or a character cut off at the end, does not make it another encoding."""
    broken = text.count("\ufffd")
    return len(text) - len(text.encode("ascii", "ignore")) > 3 * broken if broken else "\x1b$" not in text


def _legacy_encoding(content: bytes, charset: str) -> tuple[str, bool]:
    """What a browser would take it for, and whether that is a guess."""
    from w3lib.encoding import html_body_declared_encoding, html_to_unicode, resolve_encoding

    stated = [resolve_encoding(charset), html_body_declared_encoding(content)]
    label = next((name for name in stated if name not in _SAID_OF_ANY_PAGE), None)
    # Without this hint, a lone £ or µ in English text is taken for a Polish or Chinese letter.
    site = _WESTERN_SITE if looks_western(content) else None
    encoding, _ = html_to_unicode(label and f"text/html; charset={label}", content.replace(b"<", b" "), url=site)
    return encoding, not label and encoding not in (*stated, "utf-8")
