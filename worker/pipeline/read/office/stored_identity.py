"""The title and author in a file's properties. What its text states comes first: a copy inherits the properties."""

from worker.pipeline.read.archive import Element, all_text
from worker.pipeline.read.document import Document
from worker.pipeline.read.identity import identify

_FILLED_IN_BY_PROGRAMS = frozenset(
    "admin|administrator|apache poi|author|microsoft office user|openpyxl|owner|powerpoint presentation|presentation"
    "|python-docx|sheetjs|unknown|untitled|user|windows user|word document".split("|")
)


def stored_name(node: Element | None) -> str:
    name = all_text(node).strip()
    return "" if name.lower() in _FILLED_IN_BY_PROGRAMS else name


def with_stored_issuer(document: Document, issuer: str) -> Document:
    identify(document)
    document.issuer = document.issuer or issuer
    return document
