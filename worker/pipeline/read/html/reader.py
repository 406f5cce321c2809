"""A web page's own text, without what surrounds it."""

import re

from lxml import etree
from lxml.html import HtmlElement

from worker.pipeline.read.document import Block, Document, paragraph
from worker.pipeline.read.html.appearance import as_shown, drop_hidden
from worker.pipeline.read.html.article import Article, main_text
from worker.pipeline.read.html.furniture import remove_contents, remove_furniture
from worker.pipeline.read.html.markup import blocks_in
from worker.pipeline.read.html.metadata import meta_values, page_title, publication_date, publisher
from worker.pipeline.read.html.panels import open_panels
from worker.pipeline.read.html.reference import page_reference
from worker.pipeline.read.html.tree import main_region, parse_html
from worker.pipeline.read.identity import labelled_date
from worker.pipeline.read.walls import refuse_walls

_DOCUMENTATION_TOOLS = re.compile(
    r"docbook|docutils|sphinx|mkdocs|docusaurus|rustdoc|javadoc|doxygen|makeinfo|texi2|asciidoc|antora|mdbook|gitbook"
    r"|vitepress|vuepress|pandoc|pdoc|gtk-doc|groff|latexml|quarto|mediawiki|starlight|microsoft word|libreoffice",
    re.I,
)
_DOCUMENTATION_ASSETS = re.compile(r"_static/(documentation_options|doctools|pygments)")


def read_html(source: str) -> Document:
    root = parse_html(source)
    meta = meta_values(root)
    title, published, issuer = page_title(root, meta), publication_date(root, meta), publisher(root, meta)
    reference = page_reference(root, meta)
    full_title = " ".join((root.findtext("head/title") or "").split())
    documentation = bool(
        _DOCUMENTATION_TOOLS.search(meta.get("generator", "")) or _DOCUMENTATION_ASSETS.search(source, 0, 10_000)
    )
    scripted = root.find(".//script") is not None
    notices = " ".join(node.text_content()[:500] for node in root.iter("noscript"))
    _unwrap_fallback(root)
    as_shown(root, source)
    open_panels(root, source)
    had_contents = "toc" in source and remove_contents(root)
    notices += remove_furniture(
        root, meta.get("og:description") or meta.get("description", ""), documentation=documentation
    )
    article = Article([each for _, each in blocks_in(main_region(root))]) if documentation else main_text(root, title)
    refuse_walls(full_title, article.blocks, scripted=scripted and not had_contents, notices=notices)
    dated = "" if published else labelled_date(article.bylines)
    return Document(article.blocks, title, published, issuer=issuer, dated=dated, reference=reference)


def whole_text(source: str) -> list[Block]:
    """For a mail or a book's chapter, which has no menus to remove and no article to find."""
    root = parse_html(source)
    as_shown(root, source)
    drop_hidden(root)
    return [block for _, block in blocks_in(root)]


def read_xml(source: str) -> Document:
    """A feed or a record: each element that has text of its own is a block."""
    parser = etree.XMLParser(encoding="utf-8", recover=True, resolve_entities=False, remove_comments=True)
    root = etree.fromstring(source.strip().encode(), parser)
    blocks, pending = [], [] if root is None else [root]
    while pending:
        node = pending.pop()
        if not isinstance(node.tag, str):
            continue
        if (node.text or "").strip() or any((child.tail or "").strip() for child in node):
            text = "".join(node.itertext())
            blocks += [block for _, block in blocks_in(parse_html(text))] if "</" in text else [paragraph(text)]
        else:
            pending += reversed(node)
    return Document(blocks)


def _unwrap_fallback(root: HtmlElement) -> None:
    """Some applications put their whole text in `<noscript>`, for readers like this one."""
    for node in root.iter("noscript"):
        if node.find(".//p") is not None and len(" ".join(node.text_content().split())) > 1000:
            node.tag = "div"
