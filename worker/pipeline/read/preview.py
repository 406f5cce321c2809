"""A quick look at a file, for what its reading will say. A file that looks wrong is given to its real reader."""

import io
import zipfile
from contextlib import closing
from pathlib import PurePosixPath

from ledger.records.snapshots import ReadingNotice
from worker.pipeline.read.decoding import decode_text
from worker.pipeline.read.formats import BY_MEDIA, PDF, SUFFIXES
from worker.pipeline.read.notices import UnreadableError
from worker.pipeline.read.parsing import parse
from worker.pipeline.read.pdf import ocr

SHORT_PDF = 30
"""Pages. A longer PDF is not read for the sake of one picture, such as its cover."""


def preview(content: bytes, name: str) -> list[ReadingNotice]:
    """Raises `UnreadableError` as the reading will. It runs no OCR, and misses what lies deep inside a file."""
    known = BY_MEDIA.get(SUFFIXES.get(PurePosixPath(name).suffix.lower(), ""))
    if (is_pdf := BY_MEDIA[PDF].signature) and is_pdf(content):
        suspect = _is_suspect_pdf(content)
    elif known and known.takes == "text":
        try:
            text, notices = decode_text(content)
        except UnreadableError:
            text = ""
        if text.strip():
            return notices
        suspect = True
    else:
        suspect = not (known and content and (known.by_label or zipfile.is_zipfile(io.BytesIO(content))))
    return parse(content, name=name).notices if suspect else []


def _is_suspect_pdf(content: bytes) -> bool:
    import pypdfium2 as pdfium

    from worker.pipeline.read.pdf.reader import MAX_PAGES, STAMP

    try:
        with closing(pdfium.PdfDocument(content)) as pdf:
            if (count := len(pdf)) > MAX_PAGES:
                return True
            if ocr.installed():
                return False
            bare = [pdf[number].get_textpage().count_chars() < STAMP for number in {0, count // 2, count - 1}]
    except pdfium.PdfiumError:
        return True
    return all(bare) or (any(bare) and count <= SHORT_PDF)
