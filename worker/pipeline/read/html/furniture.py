"""Take menus, banners, comments and the like out of a page before its text is looked for."""

import re
from functools import lru_cache

from lxml.html import HtmlElement

from worker.pipeline.read.html.appearance import drop, is_hidden
from worker.pipeline.read.html.tree import HEADINGS

_TAGS = frozenset(("nav", "dialog", "button", "footer"))
_CONTENT_TAGS = frozenset((*HEADINGS, "main", "td", "th", "tr", "a", "em", "strong", "b", "i", "blockquote"))
_ROLES = frozenset("navigation banner contentinfo search dialog alertdialog menu menubar toolbar tooltip".split())
_ALWAYS = re.compile(
    r"\b(nav ?(header|footer|bar)|breadcrumbs?|header ?link|hash link|anchorjs link|mw editsection|sphinxsidebar"
    r"|sr only|screen reader text|visually ?hidden|skip link|navbox|catlinks|printfooter|linenos"
    r"|(rollover|tooltip|popover|hover) ?(\w+ )?(block|content|text|body|card)"
    r"|cookies? (banner|notice|consent|bar|law|popup|wall)|onetrust|cookiebot)\b"
)
_IN_ARTICLES = re.compile(
    r"\b(nav|navigation|menu|footer|sidebar|masthead|toolbar|pagination|pager|cookies?|consent|gdpr|popup|modal"
    r"|comments?|commentlist|disqus|respond|share|sharing|sharedaddy|social|newsletter|subscribe|subscription|signup"
    r"|related|relatedposts|recommended|recirc\w*|trending|popular|promo|sponsored|outbrain|taboola|read ?more"
    r"|ads?|advert|advertisement|advertising|byline|author|bio|tags|meta|timestamp|dateline|caption|credits?|gallery"
    r"|slideshow|carousel|copyright|cta)\b"
)
# Class names that describe the page's state or subject, not the element.
_DESCRIPTIVE = re.compile(r"(?:^|\s)(?:tag|category|has|with|no|is|format|type|status|topic)[-_]\S*")
_ARTICLE_BODY = re.compile(r"(?:^|\s)(?:entry|post|article|story)[-_]*(?:content|body|text)(?:\s|$)", re.I)
_CONTENTS_CLASSES = frozenset(("toc", "toctree-wrapper"))
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")


def remove_furniture(body: HtmlElement, description: str, *, documentation: bool) -> str:
    """Returns the start of what was removed.

    `description` is the page's own summary. Documentation names its sections freely, so less is trusted there.
    """
    total = _prose(body)
    removed, pending = [], list(body)
    while pending:
        node = pending.pop()
        # A wrapper may carry any name; what holds most of the page's prose is not furniture.
        if (is_hidden(node) and _prose(node) <= max(200, 0.8 * total)) or (
            _is_furniture(node, documentation) and not _holds_the_text(node, total, description)
        ):
            removed.append(node)
        elif node.tag == "table" and _holds_data(node):
            removed += (each for each in node.iterdescendants() if is_hidden(each) or _is_furniture_in_cell(each))
        elif node.tag not in ("pre", "code"):
            pending += node
    notices = " ".join(node.text_content()[:500] for node in removed) if total < 5000 else ""
    for node in removed:
        drop(node)
    return notices


def remove_contents(body: HtmlElement) -> bool:
    """Whether it had a table of contents. One holds every term of a manual, and may be all of its page."""
    marked = (node for node in body.iter("div") if not _CONTENTS_CLASSES.isdisjoint(node.get("class", "").split()))
    found = list(filter(_is_mostly_links, marked))
    for node in found:
        drop(node)
    return bool(found)


def _is_mostly_links(node: HtmlElement) -> bool:
    linked = "".join(anchor.text_content() for anchor in node.iter("a"))
    return len("".join(linked.split())) > 0.8 * len("".join(node.text_content().split()))


def _holds_data(table: HtmlElement) -> bool:
    return table.find(".//th") is not None and table.find(".//table") is None and table.find(".//h1") is None


def _is_furniture_in_cell(node: HtmlElement) -> bool:
    """A column may be called Share or Comments, and its name may be a button that sorts it."""
    if node.tag in ("td", "th") or not _is_furniture(node, documentation=True):
        return False
    cell = next(node.iterancestors("td", "th"), None)
    return cell is None or cell.text_content().strip() != node.text_content().strip()


def _is_furniture(node: HtmlElement, documentation: bool) -> bool:
    tag, attributes = node.tag, node.attrib
    if tag in _TAGS:
        return not (tag == "button" and node.getparent().tag in HEADINGS) and not (
            tag == "footer" and node.getparent().tag == "blockquote"
        )
    if not documentation and tag in ("aside", "figcaption"):
        return "footnote" not in attributes.get("class", "")
    if not attributes:
        return False
    if attributes.get("role") in _ROLES:
        return True
    if "toc" in attributes.get("class", "").split() and tag != "body":
        return True
    if tag == "a" and node.text in ("¶", "#", "§") and not len(node):
        return True
    if (name := attributes.get("class")) and _named_as_furniture(name, documentation or tag in _CONTENT_TAGS):
        return True
    name = attributes.get("id")
    return bool(name and tag in ("div", "ul", "ol", "form") and not documentation and _named_as_furniture(name, False))


@lru_cache(maxsize=4096)
def _named_as_furniture(name: str, strictly: bool) -> bool:
    words = _WORD_BREAK.sub(" ", _DESCRIPTIVE.sub("", name)).lower()
    if "embed" in words or "tweet" in words or _ARTICLE_BODY.search(name):
        return False
    return bool(_ALWAYS.search(words) or (not strictly and _IN_ARTICLES.search(words)))


def _holds_the_text(node: HtmlElement, total: int, description: str) -> bool:
    if not len(node) and len(node.text or "") < 500:
        return False
    name = f"{node.get('class', '')} {node.get('id', '')}".lower()
    if node.tag == "main" or node.find(".//main") is not None or node.get("itemprop") == "articleBody":
        return True
    size = _prose(node)
    if size > 500 and node.find(".//h1") is not None:
        return True
    if re.search("comment|cookie|consent", name):
        return size > 0.95 * total and size > 500 and "comment" in name
    if size > 600 and node.tag not in _TAGS:
        paragraphs = [" ".join(each.text_content().split()) for each in node.iter("p")]
        described = len(description) > 50 and any(description[:50] in text for text in paragraphs)
        if (described and len(paragraphs) > 3) or sum(map(_prose, node.iterchildren("p"))) > max(1500, total / 5):
            return True
    return size > 0.5 * total and size > 200


def _prose(node: HtmlElement) -> int:
    """Characters in the longer runs of text, which menus lack."""
    return sum(size for text in node.itertext() if len(text) > 40 and (size := len(text.strip())) > 40)
