"""Tell what some bytes are, and hand them to the reader of that format. Content counts for more than a label."""

import re
from pathlib import PurePosixPath

from ledger.records.snapshots import Snapshot
from worker.pipeline.read.decoding import decode
from worker.pipeline.read.document import READER_VERSION, Document, UnreadableError

HTML, MARKDOWN, REST, TEXT = "text/html", "text/markdown", "text/x-rst", "text/plain"
PDF, DOCX = "application/pdf", "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
SUFFIXES = {
    **dict.fromkeys((".html", ".htm", ".xhtml"), HTML),
    **dict.fromkeys((".md", ".markdown", ".mdown", ".mdx"), MARKDOWN),
    **dict.fromkeys((".rst", ".rest"), REST),
    **dict.fromkeys((".txt", ".text"), TEXT),
    ".pdf": PDF,
    ".docx": DOCX,
}
CSV = "text/csv"
_ON_REQUEST = {".csv": CSV, ".tsv": CSV}
"""Read when named, but not sought in folders, where they are mostly bulk data."""
MAX_BYTES = 50_000_000
_SYNONYMS = {
    "application/xhtml+xml": HTML,
    "text/x-markdown": MARKDOWN,
    "text/prs.fallenstein.rst": REST,
    "text/tab-separated-values": CSV,
}
_VAGUE = ("", TEXT, "application/octet-stream", "binary/octet-stream")
_CHARSET = re.compile(r"charset\s*=\s*[\"']?([\w.:-]{1,40})", re.ASCII)
_PDF_HEADER = re.compile(rb"%PDF-[12]\.\d[ \t]*[\r\n%]")
_WHOLE_PAGE = re.compile(r"\s*(<\?xml[^>]*>\s*)?(<!--[^>]*>\s*)*<(!doctype\s+html|html|head|body)[\s>]", re.I)
_FRAGMENT = re.compile(r"\s*<(p|div|h[1-6]|article|main|section|table|meta|title)[\s>]", re.I)
_NOT_READ = {
    (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"II*\x00", b"MM\x00*"): "an image, not a text document",
    (b"\x1f\x8b", b"7z\xbc\xaf", b"Rar!\x1a", b"\xfd7zXZ"): "a compressed archive; unpack it first",
    (b"{\\rtf",): "an RTF file; save it as DOCX or PDF",
    (b"\xd0\xcf\x11\xe0",): "an encrypted or old-format Office file; save it as DOCX or PDF, with no password",
}


def reader_key(content_type: str, name: str) -> str:
    """`<version> <content type>`: all that, besides the bytes, decides what is read from them."""
    media, charset = _label(content_type, name)
    return f"{READER_VERSION} {media}; charset={charset}" if charset else f"{READER_VERSION} {media}"


def read(content: bytes, *, content_type: str = "", name: str = "") -> Snapshot:
    """`name` is the URL or the path. Raises `UnreadableError`."""
    return parse(content, content_type=content_type, name=name).snapshot()


def parse(content: bytes, *, content_type: str = "", name: str = "") -> Document:
    """Like `read`, but with the links and the tables' cells, which a snapshot does not keep."""
    if len(content) > MAX_BYTES:
        raise UnreadableError(f"larger than {MAX_BYTES // 1_000_000} MB")
    try:
        document = _parse(content, *_label(content_type, name))
    except UnreadableError:
        raise
    except Exception as error:  # the same bytes would break the parser again, so a retry gains nothing
        raise UnreadableError(f"damaged: its parser failed ({type(error).__name__}: {error!s:.200})") from error
    if not document.blocks:
        raise UnreadableError("empty: it holds no text")
    return document


def _label(content_type: str, name: str) -> tuple[str, str]:
    media = content_type.partition(";")[0].strip().lower()
    if media in _VAGUE:
        path = re.split("[?#]", name)[0] if "://" in name else name
        # Sphinx publishes its sources as name.rst.txt.
        suffix = PurePosixPath(path.lower().replace(".rst.txt", ".rst")).suffix
        media = (SUFFIXES | _ON_REQUEST).get(suffix, media or "application/octet-stream")
    charset = _CHARSET.search(content_type.lower())
    return _SYNONYMS.get(media, media)[:100], charset[1] if charset else ""


def _parse(content: bytes, media: str, charset: str) -> Document:
    if content.lstrip()[:5] == b"%PDF-" or (_PDF_HEADER.search(content[:1024]) and b"endobj" in content):
        from worker.pipeline.read.pdf import read_pdf

        return read_pdf(content)
    if content.startswith(b"PK\x03\x04"):
        from worker.pipeline.read.docx import read_docx

        return read_docx(content)
    for starts, reason in _NOT_READ.items():
        if content.startswith(starts):
            raise UnreadableError(reason)
    source = decode(content, charset, markup=media not in (MARKDOWN, REST, TEXT, CSV))
    if not source.strip():
        raise UnreadableError("empty: it holds no text")
    if media == HTML or _WHOLE_PAGE.match(source) or (media not in (MARKDOWN, REST) and _FRAGMENT.match(source)):
        from worker.pipeline.read.html import read_html

        return read_html(source)
    if media == MARKDOWN:
        from worker.pipeline.read.markdown import read_markdown

        return read_markdown(source)
    if media == REST:
        from worker.pipeline.read.rest import read_rest

        return read_rest(source)
    if media == CSV:
        from worker.pipeline.read.delimited import read_delimited

        return read_delimited(source)
    if media.endswith(("javascript", "/css", "svg+xml")):
        raise UnreadableError(f"not a text document ({media})")
    if media.endswith("xml"):
        from worker.pipeline.read.html import read_xml

        return read_xml(source)
    from worker.pipeline.read.plain import read_plain

    return read_plain(source)
