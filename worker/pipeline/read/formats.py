"""The formats that are read. A new one is an entry in `FORMATS`, and its reader is imported when first needed."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

HTML, MARKDOWN, REST, TEXT, CSV, XML = "text/html", "text/markdown", "text/x-rst", "text/plain", "text/csv", "text/xml"
PDF = "application/pdf"
_OFFICE, _OPEN = "application/vnd.openxmlformats-officedocument.", "application/vnd.oasis.opendocument."
MHTML = "application/x-mimearchive"
_SAVED_PAGE = re.compile(rb'From: ["<]Saved by ')
_PDF_HEADER = re.compile(rb"%PDF-[12]\.\d[ \t]*[\r\n%]")


@dataclass(frozen=True)
class Format:
    name: str
    """As messages and the manual call it."""
    media: str
    reader: str
    """`module:function` in this package. It returns a `Document`, or raises `UnreadableError`."""
    suffixes: tuple[str, ...] = ()
    """A folder is searched for these."""
    takes: Literal["bytes", "text"] = "text"
    """What the reader is given."""
    other_media: tuple[str, ...] = ()
    signature: Callable[[bytes], object] | None = None
    """Knows the format by its bytes, whatever they are labelled."""
    zip_member: str = ""
    """Knows a ZIP file by a member whose name matches. One whose `mimetype` member holds `media` needs none."""
    by_label: bool = True
    """False if only the content can show that a file is of this format."""


def _is_pdf(content: bytes) -> bool:
    return content[:1024].lstrip()[:5] == b"%PDF-" or bool(_PDF_HEADER.search(content[:1024]) and b"endobj" in content)


def _is_saved_page(content: bytes) -> bool:
    return _SAVED_PAGE.match(content) is not None


def _zipped(name: str, media: str, reader: str, member: str = "", *other_suffixes: str) -> Format:
    suffixes = (f".{name.lower()}", *other_suffixes)
    return Format(name, media, reader, suffixes, "bytes", zip_member=member, by_label=False)


FORMATS = (
    Format("HTML", HTML, "html.reader:read_html", (".html", ".htm", ".xhtml"), other_media=("application/xhtml+xml",)),
    Format(
        "MHTML", MHTML, "html.mhtml:read_mhtml", (".mhtml", ".mht"), "bytes", ("multipart/related",), _is_saved_page
    ),
    Format("PDF", PDF, "pdf.reader:read_pdf", (".pdf",), "bytes", signature=_is_pdf, by_label=False),
    _zipped("DOCX", f"{_OFFICE}wordprocessingml.document", "docx.reader:read_docx", r"word/document\d*\.xml", ".docm"),
    _zipped("XLSX", f"{_OFFICE}spreadsheetml.sheet", "office.xlsx:read_xlsx", r"xl/workbook\d*\.xml", ".xlsm"),
    _zipped(
        "PPTX",
        f"{_OFFICE}presentationml.presentation",
        "office.pptx:read_pptx",
        r"ppt/presentation\.xml",
        ".pptm",
        ".ppsx",
    ),
    _zipped("ODT", f"{_OPEN}text", "opendocument.text:read_odt"),
    _zipped("ODS", f"{_OPEN}spreadsheet", "opendocument.spreadsheet:read_ods"),
    _zipped("EPUB", "application/epub+zip", "epub:read_epub", r"[^/]*/?[^/]+\.opf"),
    # Listed so that a folder's search names each with its remedy. Many an .xls is really HTML or text, and is read.
    Format(
        "old Office",
        "application/x-ole-storage",
        "office.binary:refuse",
        (".doc", ".xls", ".ppt", ".msg"),
        "bytes",
        signature=lambda content: content.startswith(b"\xd0\xcf\x11\xe0"),
        by_label=False,
    ),
    Format("mail", "message/rfc822", "mail:read_mail", (".eml",), "bytes"),
    Format("mailbox", "application/mbox", "mail:read_mailbox", (".mbox",), "bytes"),
    Format(
        "subtitles",
        "text/vtt",
        "text.subtitles:read_subtitles",
        (".srt", ".vtt"),
        other_media=("application/x-subrip",),
    ),
    Format(
        "Markdown",
        MARKDOWN,
        "text.markdown:read_markdown",
        (".md", ".markdown", ".mdown", ".mdx"),
        other_media=("text/x-markdown",),
    ),
    Format(
        "reStructuredText", REST, "text.rest:read_rest", (".rst", ".rest"), other_media=("text/prs.fallenstein.rst",)
    ),
    Format("CSV", CSV, "text.delimited:read_delimited", (".csv", ".tsv"), other_media=("text/tab-separated-values",)),
    Format("text", TEXT, "text.plain:read_plain", (".txt", ".text")),
    Format("XML", XML, "html.reader:read_xml"),
)
SUFFIXES = {suffix: each.media for each in FORMATS for suffix in each.suffixes}
BY_MEDIA = {media: each for each in FORMATS for media in (each.media, *each.other_media)}
