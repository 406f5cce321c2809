"""A web page that a browser saved as one file, with its pictures and style sheets."""

from email import message_from_bytes
from email.message import Message

from worker.pipeline.read.decoding import Decoded, decode_text
from worker.pipeline.read.document import Document
from worker.pipeline.read.html.reader import read_html, whole_text
from worker.pipeline.read.notices import UnreadableError, notice


def read_mhtml(content: bytes) -> Document:
    archive = message_from_bytes(content.removeprefix(b"\xef\xbb\xbf").lstrip())
    pages = [part for part in archive.walk() if part.get_content_type() in ("text/html", "application/xhtml+xml")]
    if not pages:
        raise UnreadableError("an MHTML file with no page in it")
    first = next((part for part in pages if part["Content-ID"] == archive.get_param("start", "")), pages[0])
    page = _decoded(first)
    frames = [blocks for part in pages if part is not first and (blocks := whole_text(_decoded(part).text))]
    sheets = (_decoded(part).text for part in archive.walk() if part.get_content_type() == "text/css")
    if frames and "<frameset" in page.text.lower():  # Excel saves each sheet as a frame
        document = Document([block for blocks in frames for block in blocks])
    else:
        document = read_html(page.text + "".join(f"<style>{sheet.replace('</', '')}</style>" for sheet in sheets))
        if frames:  # most are advertisements and banners
            cause = f"not read: frames inside the page ({len(frames):,})"
            document.notices.append(notice("unsupported", cause, "if one matters, open it by itself and save that"))
    document.notices += page.notices
    if archive.defects:
        document.notices.append(notice("damaged", "the file is cut short, so the end of the page may be missing"))
    return document


def _decoded(part: Message) -> Decoded:
    content = part.get_payload(decode=True)
    return decode_text(content if isinstance(content, bytes) else b"", part.get_content_charset(""))
