"""Tell what some bytes are, and hand them to the reader of that format. Content counts for more than a label."""

import re
from importlib import import_module
from pathlib import PurePosixPath

from ledger.records.snapshots import Snapshot
from worker.pipeline.read.decoding import decode_text
from worker.pipeline.read.document import READER_VERSION, Document
from worker.pipeline.read.formats import BY_MEDIA, FORMATS, HTML, SUFFIXES, TEXT, XML, Format
from worker.pipeline.read.identity import identify
from worker.pipeline.read.limits import opened_file
from worker.pipeline.read.notices import UnreadableError

MAX_BYTES = 50_000_000
_VAGUE = ("", TEXT, "application/octet-stream", "binary/octet-stream")
_CHARSET = re.compile(r"charset\s*=\s*[\"']?([\w.:-]{1,40})", re.ASCII)
_WHOLE_PAGE = re.compile(r"\s*(<\?xml[^>]*>\s*)?(<!--[^>]*>\s*)*<(!doctype\s+html|html|head|body)[\s>]", re.I)
_FRAGMENT = re.compile(r"\s*<(p|div|h[1-6]|article|main|section|table|meta|title)[\s>]", re.I)
_NOT_READ = {
    (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"II*\x00", b"MM\x00*"): ("an image, not a text document", ""),
    (b"\x1f\x8b", b"7z\xbc\xaf", b"Rar!\x1a", b"\xfd7zXZ"): ("a compressed archive", "unpack it first"),
    (b"{\\rtf",): ("an RTF file", "save it as DOCX or PDF"),
}


def reader_key(content_type: str, name: str) -> str:
    """`<version> <content type>`: all that, besides the bytes, decides what is read from them."""
    media, charset = _label(content_type, name)
    return f"{READER_VERSION} {media}; charset={charset}" if charset else f"{READER_VERSION} {media}"


def read(content: bytes, *, content_type: str = "", name: str = "") -> Snapshot:
    """`name` is the URL or the path. Raises `UnreadableError`."""
    return parse(content, content_type=content_type, name=name).snapshot()


def parse(content: bytes, *, content_type: str = "", name: str = "") -> Document:
    """Like `read`, but with the links and the notices, which a snapshot does not keep."""
    if len(content) > MAX_BYTES:
        raise UnreadableError(f"larger than {MAX_BYTES // 1_000_000} MB", kind="too_large")
    try:
        with opened_file():
            document = _parse(content, *_label(content_type, name))
    except UnreadableError:
        raise
    except Exception as error:  # the same bytes would break the parser again, so a retry gains nothing
        raise UnreadableError(f"damaged: its parser failed ({type(error).__name__}: {error!s:.200})") from error
    if not document.blocks:
        if reason := next((each for each in document.notices if each.kind != "encoding_guessed"), None):
            raise UnreadableError(reason.cause, reason.remedy, kind=reason.kind)
        raise UnreadableError("empty: it holds no text", kind="empty")
    document.path = name
    identify(document)
    return document


def parse_part(content: bytes, *, content_type: str = "", name: str = "") -> Document:
    """For a container to `include`. A part that cannot be read has a notice and no blocks."""
    try:
        return parse(content, content_type=content_type, name=name)
    except UnreadableError as error:
        return Document([], notices=[error.notice], path=name)


def _label(content_type: str, name: str) -> tuple[str, str]:
    media = content_type.partition(";")[0].strip().lower()
    if media in _VAGUE:
        path = re.split("[?#]", name)[0] if "://" in name else name
        # Sphinx publishes its sources as name.rst.txt.
        suffix = PurePosixPath(path.lower().replace(".rst.txt", ".rst")).suffix
        media = SUFFIXES.get(suffix, media or "application/octet-stream")
    charset = _CHARSET.search(content_type.lower())
    return BY_MEDIA[media].media if media in BY_MEDIA else media[:100], charset[1] if charset else ""


def _parse(content: bytes, media: str, charset: str) -> Document:
    labelled = BY_MEDIA[media] if media in BY_MEDIA and BY_MEDIA[media].by_label else None
    known = _by_content(content) or labelled
    if known and known.takes == "bytes":
        return _call(known, content)
    source, notices = decode_text(content, charset)
    if not source.strip():
        raise UnreadableError("empty: it holds no text", kind="empty")
    document = _call(_text_format(source, media, known), source)
    document.notices += notices
    return document


def _by_content(content: bytes) -> Format | None:
    if content.startswith(b"PK\x03\x04"):
        return _zipped_format(content)
    if known := next((each for each in FORMATS if each.signature and each.signature(content)), None):
        return known
    for starts, (cause, remedy) in _NOT_READ.items():
        if content.startswith(starts):
            raise UnreadableError(cause, remedy, kind="unsupported")
    return None


def _zipped_format(content: bytes) -> Format:
    from worker.pipeline.read.archive import Archive

    archive = Archive(content)
    stated = archive.read("mimetype")[:100].decode("latin-1").strip() if "mimetype" in archive else ""
    for each in FORMATS:
        marked = each.zip_member and any(re.fullmatch(each.zip_member, name) for name in archive.names)
        if marked or (each.takes == "bytes" and each is BY_MEDIA.get(stated)):
            return each
    raise UnreadableError(
        "a ZIP archive, or an Office file of a kind that is not read",
        "unpack it, or save it as DOCX, XLSX or PPTX",
        kind="unsupported",
    )


def _text_format(source: str, media: str, known: Format | None) -> Format:
    vague = not known or known.media == TEXT
    if _WHOLE_PAGE.match(source) or (vague and _FRAGMENT.match(source)):
        return BY_MEDIA[HTML]
    if media.endswith(("javascript", "/css", "svg+xml")):
        raise UnreadableError(f"not a text document ({media})", kind="unsupported")
    return known or BY_MEDIA[XML if media.endswith("xml") else TEXT]


def _call(known: Format, content: bytes | str) -> Document:
    module, function = known.reader.split(":")
    document: Document = getattr(import_module(f"{__package__}.{module}"), function)(content)
    return document
