"""A report's last line, or a saved file's keywords, by which Nightdesk knows its own words wherever they are copied."""

import io
import re
from collections.abc import Mapping
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

SENTENCE = "Written by Nightdesk, which does not take its own reports for sources."
_LINE = f"<!-- {SENTENCE} -->"
_SIGNED = re.compile(rb"^" + re.escape(_LINE.encode()) + rb"\s*$", re.MULTILINE)
_AS_KEYWORDS = re.compile(rb"<(?:cp:keywords|pdf:Keywords)>" + re.escape(SENTENCE.encode()))


def signed(text: str) -> str:
    """Neither Markdown nor HTML shows it."""
    return f"{text.rstrip()}\n\n{_LINE}\n"


def signed_package(members: Mapping[str, bytes]) -> bytes:
    """An Office file whose keywords are the sentence. They are not compressed, so they show without unpacking."""
    file = io.BytesIO()
    with ZipFile(file, "w") as package:
        for name, content in members.items():
            package.writestr(ZipInfo(name), content, ZIP_STORED if name == "docProps/core.xml" else ZIP_DEFLATED)
    return file.getvalue()


def is_signed(content: bytes) -> bool:
    if SENTENCE.encode() not in content:
        return False
    has_keywords = content.startswith((b"PK\x03\x04", b"%PDF-"))
    return bool(_SIGNED.search(content) or (has_keywords and _AS_KEYWORDS.search(content)))
