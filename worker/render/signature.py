"""How Nightdesk knows its own words wherever they are copied: by a last line, keywords or a table's header."""

import csv
import io
import re
from contextlib import suppress
from zipfile import ZipFile

SENTENCE = "Written by Nightdesk, which does not take its own reports for sources."
_LINE = f"<!-- {SENTENCE} -->"
_SIGNED = re.compile(rb"^" + re.escape(_LINE.encode()) + rb"\s*$", re.MULTILINE)
_AS_KEYWORDS = re.compile(rb"<(?:cp:keywords|pdf:Keywords)>" + re.escape(SENTENCE.encode()))
CSV_EVIDENCE = ("state", "quote", "source")
"""What a saved table gives for each of its columns."""
_LISTINGS = (["run_id", "id", "slug", "question", "received_at"], ["id", "slug", "question", "status", "received_at"])
"""How the headers of `findings --csv` and `runs --csv` begin."""
_LONGEST_HEAD = 30_000


def signed(text: str) -> str:
    """Neither Markdown nor HTML shows it."""
    return f"{text.rstrip()}\n\n{_LINE}\n"


def is_signed(content: bytes) -> bool:
    if content.startswith(b"PK\x03\x04"):
        return bool(_AS_KEYWORDS.search(_office_properties(content)))
    if SENTENCE.encode() in content:
        return bool((_AS_KEYWORDS if content.startswith(b"%PDF-") else _SIGNED).search(content))
    return _has_our_header(content)


def _office_properties(content: bytes) -> bytes:
    # A damaged archive fails in many ways, and its reader will say which.
    with suppress(Exception), ZipFile(io.BytesIO(content)) as package, package.open("docProps/core.xml") as properties:
        return properties.read(_LONGEST_HEAD)
    return b""


def _has_our_header(content: bytes) -> bool:
    """CSV has no place for a comment. A spreadsheet may have saved it again with another separator."""
    head = content[:_LONGEST_HEAD].decode("utf-8-sig", "replace")
    if not (start := re.match(r'"?(?:Name|run_id|id)"?([,;\t])', head)):
        return False
    header = next(csv.reader(io.StringIO(head, newline=""), delimiter=start[1]))
    return header[:5] in _LISTINGS or any(all(f"{x}: {y}" in header for y in CSV_EVIDENCE) for x in header[1:])
