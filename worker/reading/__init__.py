"""From bytes to a snapshot's text."""

from ledger.records.snapshots import Heading, Snapshot

READER_VERSION = "1"
"""Raise it whenever the same bytes would give another text."""


class UnreadableError(Exception):
    """Why these bytes are not evidence, in words for the report."""


def reader_key(content_type: str, name: str) -> str:
    """`<version> <content type>`: all that, besides the bytes, decides what is read from them."""
    return f"{READER_VERSION} {content_type or ('text/html' if name.endswith(('.html', '.htm')) else 'text/plain')}"


def read(content: bytes, *, content_type: str = "", name: str = "") -> Snapshot:
    import lxml.html
    from readability import Document

    source = content.decode("utf-8", "replace")
    if "\x00" in source or not source.strip():
        raise UnreadableError("not a text document")
    if "html" in content_type:
        page = Document(source)
        nodes = lxml.html.fromstring(page.summary()).iter("h1", "h2", "h3", "p", "li")
        title, blocks = page.short_title(), [(node.tag[0] == "h", node.text_content()) for node in nodes]
    else:
        title, blocks = name, [(block.startswith("#"), block.lstrip("#")) for block in source.split("\n\n")]
    text, headings = "", []
    for is_heading, block in blocks:
        words = " ".join(block.split())
        if is_heading:
            headings.append(Heading(start=len(text), end=len(text) + len(words), level=2))
        text += f"{words}\n\n"
    return Snapshot(text=text.rstrip(), title=title, headings=headings, reader=READER_VERSION)
