"""The report as a Word document, with Word's own styles, numbering and links. The reader's machine has the fonts."""

import io
from collections.abc import Iterator
from itertools import groupby
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from worker.render.elements import Grid, Listing, Span, east_asian_language, paragraphs_in, runs_right_to_left
from worker.render.html import page
from worker.render.layout import Layout
from worker.render.printout import printout
from worker.render.signature import SENTENCE

_TEMPLATES = {
    "[Content_Types].xml": "content-types.xml",
    "_rels/.rels": "package-links.xml",
    "docProps/core.xml": "properties.xml",
    "word/document.xml": "document.xml",
    "word/_rels/document.xml.rels": "links.xml",
    "word/styles.xml": "styles.xml",
    "word/numbering.xml": "numbering.xml",
    "word/settings.xml": "settings.xml",
    "word/footer.xml": "footer.xml",
}


def docx(layout: Layout) -> bytes:
    elements, report = printout(layout), layout.report
    links = dict.fromkeys(span.link for each in paragraphs_in(elements) for span in each.spans if span.link)
    numbered = list(enumerate(elements, 1))
    values = {
        "elements": numbered,
        "listings": {number: each for number, each in numbered if isinstance(each, Listing)},
        "grids": {number for number, each in numbered if isinstance(each, Grid)},
        "links": {link: f"link{number}" for number, link in enumerate(links, 1)},
        "title": next(paragraphs_in(elements)).text,
        "language": report.language,
        "signature": SENTENCE,
        "by_direction": _by_direction,
        "east_asian_language": east_asian_language,
    }
    file = io.BytesIO()
    with ZipFile(file, "w") as package:
        for name, template in _TEMPLATES.items():
            package.writestr(ZipInfo(name), page(f"docx/{template}", **values), ZIP_DEFLATED)
    return file.getvalue()


def _by_direction(span: Span, in_right_to_left: bool) -> Iterator[tuple[bool, str]]:
    """Word wants each run's direction. A space or sign takes its neighbours' if they agree, else the paragraph's."""
    if span.text.isascii() and not in_right_to_left:
        yield False, span.text
        return
    # Among words that run the other way, the marks keep a label's brackets with it.
    is_label = in_right_to_left and span.style in ("detail", "code")
    marked = f"\u200e{span.text}\u200e" if is_label else span.text
    runs = [(direction, "".join(own)) for direction, own in groupby(marked, runs_right_to_left)]
    around = [in_right_to_left, *(direction for direction, _ in runs), in_right_to_left]
    settled = [
        (bool(before if before == after else in_right_to_left) if direction is None else direction, text)
        for (direction, text), before, after in zip(runs, around, around[2:], strict=False)
    ]
    for direction, own in groupby(settled, key=lambda run: run[0]):
        yield direction, "".join(text for _, text in own)
