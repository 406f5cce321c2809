"""A page's title, its publisher and the day on which it says it was published."""

import re
from datetime import date

from lxml.html import HtmlElement

from worker.pipeline.read.characters import normalised
from worker.pipeline.read.identity import stated_day

_DATE_NAMES = (
    "citation_publication_date citation_date article:published_time og:published_time datepublished "
    "dc.date.issued dcterms.issued dc.date dcterms.date dcterms.created prism.publicationdate citation_online_date "
    "parsely-pub-date sailthru.date pubdate publishdate publish-date publish_date publication_date date".split()
)
_LINKED_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]{6,40})"')
_ISSUER_NAMES = ("citation_publisher", "dc.publisher", "dcterms.publisher", "og:site_name", "publisher", "author")
_LINKED_PUBLISHER = re.compile(r'"publisher"\s*:\s*\{[^{}]{0,300}?"name"\s*:\s*"([^"\\]{1,200})"')
_SITE_NAME = re.compile(r"\s+(?:[|·•»–—-]|::)\s+")


def meta_values(root: HtmlElement) -> dict[str, str]:
    values: dict[str, str] = {}
    for meta in root.iter("meta"):
        for attribute in ("name", "property", "itemprop", "http-equiv"):
            if (name := meta.get(attribute)) and (content := meta.get("content")):
                values.setdefault(name.lower(), content)
    return values


def page_title(root: HtmlElement, meta: dict[str, str]) -> str:
    """Without the site's name, where the page shows which part that is."""
    if stated := meta.get("citation_title"):
        return stated
    title = normalised(root.findtext("head/title") or "")
    shown = [normalised(node.text_content()).rstrip("¶# ") for node in root.iter("h1")]
    stated, site = normalised(meta.get("og:title", "")), normalised(meta.get("og:site_name", ""))
    for candidate in (*shown[:5], stated):
        if candidate != site and candidate in title and len(candidate) > len(title) / 3:
            return candidate
    title = stated or title
    if site and (parts := _SITE_NAME.split(title))[-1] == site and len(parts) > 1:
        return title[: title.rindex(site)].rstrip(" |·•»–—-:")
    return title


def publication_date(root: HtmlElement, meta: dict[str, str]) -> date | None:
    """Only a date that is marked as such: a wrong one would hide the page from a plan with `since` or `until`."""
    stated = [meta[name] for name in _DATE_NAMES if name in meta]
    for script in root.iter("script"):
        if script.get("type") == "application/ld+json" and (found := _LINKED_DATE.search(script.text or "")):
            stated.insert(min(1, len(stated)), found[1].replace("\\/", "/"))
            break
    for node in root.iter("time"):
        marks = f"{node.get('itemprop')} {node.get('class')}".lower()
        in_article = next(node.iterancestors("article"), None) is not None and len(root.findall(".//article")) == 1
        if "publish" in marks or node.get("pubdate") is not None or in_article:
            stated.append(node.get("datetime") or node.text_content())
            break
    return next(filter(None, map(stated_day, stated)), None)


def publisher(root: HtmlElement, meta: dict[str, str]) -> str:
    stated = [meta.get(name, "") for name in _ISSUER_NAMES]
    scripts = (script.text or "" for script in root.iter("script") if script.get("type") == "application/ld+json")
    stated[-1:-1] = [found[1] for found in map(_LINKED_PUBLISHER.search, scripts) if found]
    return next((name for name in stated if name.strip() and "://" not in name), "")
