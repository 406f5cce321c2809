"""EPUB books: each chapter whole, in the order of reading."""

import re
from functools import partial

from worker.pipeline.read.archive import Archive, Element, all_text, attribute, child, descendants, member_name
from worker.pipeline.read.decoding import decode_text
from worker.pipeline.read.document import Block, Document
from worker.pipeline.read.html.reader import whole_text
from worker.pipeline.read.identity import stated_date, stated_day
from worker.pipeline.read.limits import count_unpacked
from worker.pipeline.read.notices import UnreadableError
from worker.pipeline.read.office.asides import PICTURES, Asides
from worker.pipeline.read.references import authors

# XHTML may write <title/> or <a id="x"/>, which an HTML parser takes as opening all that follows.
_SELF_CLOSED = re.compile(r"<(?!(?:br|hr|img|meta|link|col|input|wbr)\b)([a-z][\w:]*+)([^<>]*)/>")
_PICTURE = re.compile(r"""<(?:img|image)\b(?![^<>]*role=["']presentation)[^<>]*?(?:src|href)=["']?([^"'<>]+)""")
_SHEET = re.compile(r"""href=["']([^"'<>]+\.css)["']""")


def read_epub(content: bytes) -> Document:
    archive, asides = Archive(content), Asides()
    name = attribute(child(archive.xml("META-INF/container.xml"), "rootfiles", "rootfile"), "full-path")
    book = archive.xml(name)
    items = {attribute(item, "id"): item for item in descendants(book, "item")}
    listed = [items.get(attribute(entry, "idref")) for entry in descendants(book, "itemref")]
    chapters = {
        member_name(name, attribute(item, "href")): item
        for item in listed
        if "nav" not in attribute(item, "properties").split()
    }
    # Fonts are often scrambled in books that anyone may read.
    locked = descendants(archive.optional_xml("META-INF/encryption.xml"), "CipherReference")
    if any(member_name("", attribute(node, "URI")) in chapters for node in locked):
        raise UnreadableError("a book that is locked by DRM", "use a copy without DRM", kind="encrypted")
    sheets = {
        member: decode_text(archive.read(member)).text
        for item in items.values()
        if attribute(item, "media-type") == "text/css"
        and (member := member_name(name, attribute(item, "href"))) in archive
    }
    blocks, pictures = [], set[str]()
    for chapter, item in chapters.items():
        if attribute(item, "media-type").startswith("image/"):
            pictures.add(chapter)
        else:
            blocks += asides.attempt(chapter, partial(_chapter, archive, chapter, sheets, pictures))
    asides.unread[PICTURES] += len(pictures)
    date = _published(book)
    issuer = _stated(book, "creator") or _stated(book, "publisher")
    title = _stated(book, "title")
    document = Document(blocks, title, stated_day(date), issuer=issuer, dated=stated_date(date))
    creators = descendants(child(book, "metadata"), "creator")
    document.reference.authors = authors(all_text(node) for node in creators if attribute(node, "role") in ("", "aut"))
    return asides.added_to(document)


def _chapter(archive: Archive, name: str, sheets: dict[str, str], pictures: set[str]) -> list[Block]:
    """Style sheets tell what is raised or struck out. A picture that comes again, such as an ornament, counts once."""
    source = decode_text(archive.read(name)).text
    linked = {member_name(name, address) for address in _SHEET.findall(source)}
    styles = "".join(sheets[each].replace("</", "") for each in sorted(linked & sheets.keys()))
    count_unpacked(len(styles))
    blocks = whole_text(_SELF_CLOSED.sub(r"<\1\2></\1>", source) + f"<style>{styles}</style>")
    if "cover" not in name.lower():
        pictures.update(member_name(name, address) for address in _PICTURE.findall(source))
    return blocks


def _stated(book: Element, name: str) -> str:
    return next((all_text(node) for node in descendants(child(book, "metadata"), name)), "")


def _published(book: Element) -> str:
    dates = descendants(child(book, "metadata"), "date")
    return next((all_text(node) for node in dates if attribute(node, "event") in ("", "publication")), "")
