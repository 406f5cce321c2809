"""How a page asks to be cited: its Highwire, Dublin Core and schema.org metadata."""

import json
import re
from contextlib import suppress
from typing import Any

from lxml.html import HtmlElement

from ledger.records.dois import doi_of
from ledger.records.report import Reference, ReferenceAuthor
from worker.pipeline.read.characters import normalised
from worker.pipeline.read.document import LONGEST_NAME
from worker.pipeline.read.references import authors, listed_authors

_DOI_NAMES = ("citation_doi", "prism.doi", "dc.identifier.doi", "dc.identifier", "dcterms.identifier")
_YEAR_NAMES = ("citation_publication_date", "citation_date", "citation_year", "dc.date.issued", "dcterms.issued")
_WORK = re.compile(r"Article|BlogPosting|Report|WebPage")


def page_reference(root: HtmlElement, meta: dict[str, str]) -> Reference:
    def stated(*names: str) -> str:
        return normalised(next((meta[name] for name in names if name in meta), ""))[:LONGEST_NAME]

    year = re.search(r"\b(?:1[5-9]|20)\d\d\b", stated(*_YEAR_NAMES))
    first, last = stated("citation_firstpage"), stated("citation_lastpage")
    return Reference(
        authors=authors(_all(root, "citation_author"), are_persons=True)
        or authors(_all(root, "dc.creator") or _all(root, "dcterms.creator"))
        or _linked_authors(root)
        or [author for text in _all(root, "author") for author in listed_authors(text)],
        year=int(year[0]) if year else None,
        doi=next(filter(None, (doi_of(each) for name in _DOI_NAMES if name in meta for each in _all(root, name))), ""),
        journal=stated("citation_journal_title"),
        volume=stated("citation_volume"),
        issue=stated("citation_issue"),
        pages=f"{first}-{last}" if first and last and first != last else first,
        publisher=stated("citation_publisher", "dc.publisher", "dcterms.publisher"),
    )


def _all(root: HtmlElement, name: str) -> list[str]:
    return [meta.get("content", "") for meta in root.iter("meta") if meta.get("name", "").lower() == name]


def _linked_authors(root: HtmlElement) -> list[ReferenceAuthor]:
    """Of the page's one article. Comments, reviews and teasers have authors too."""
    nodes: list[dict[str, Any]] = []
    for script in root.iter("script"):
        if script.get("type") == "application/ld+json":
            with suppress(ValueError, RecursionError):
                tops = _objects(json.loads(script.text or "", strict=False))
                nodes += [*tops, *(node for top in tops for node in _objects(top.get("@graph")))]
    by_id = {str(node["@id"]): node for node in nodes if "@id" in node}
    credits = []
    for work in (node for node in nodes if _WORK.search(str(node.get("@type")))):
        named = [{"name": work["author"]}] if isinstance(work.get("author"), str) else _objects(work.get("author"))
        credit = [
            author
            for node in (by_id.get(str(each.get("@id")), {}) | each for each in named)
            if isinstance(node.get("name"), str)
            for author in authors([node["name"]], are_persons=node.get("@type") == "Person")
        ]
        if credit and credit not in credits:
            credits.append(credit)
    return credits[0] if len(credits) == 1 else []


def _objects(value: Any) -> list[dict[str, Any]]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]
