"""What a reader meets beside the text: files inside the file, and things that it cannot read."""

import re
from collections import Counter
from collections.abc import Callable

from worker.pipeline.read.document import Block, Document
from worker.pipeline.read.notices import UnreadableError, notice
from worker.pipeline.read.parsing import parse_part

SMALLEST_PICTURE_CM = 4
"""One that is lower or narrower is taken for a logo or an icon."""
CM_A_POINT = 2.54 / 72
UNREAD_OBJECT = "[object not read]"
"""Holds the place of something in a sentence, such as an old-style equation."""
_REMEDIES = {
    "pictures": "if they hold words or figures that matter, add those as text",
    "embedded objects": "save each as a file of its own, or the whole as PDF",
    "symbols of a picture font, shown as \ufffd": "type them in an ordinary font",
    "charts without saved data": "add their data as a table",
    "formulas without a saved value": "open the workbook in a spreadsheet program and save it again",
}
PICTURES, OBJECTS, SYMBOLS, CHARTS, FORMULAS = _REMEDIES
_LENGTH = re.compile(r"(\d{1,6}(?:\.\d+)?)(cm|mm|in|pt)")
_CM = {"cm": 1, "mm": 0.1, "in": 2.54, "pt": CM_A_POINT}


def length_in_cm(text: str) -> float:
    """0 unless it is written like 4.5cm or 120pt."""
    found = _LENGTH.fullmatch(text)
    return float(found[1]) * _CM[found[2]] if found else 0


class Asides:
    def __init__(self) -> None:
        self.unread: Counter[str] = Counter()
        """By the names above."""
        self._inner = Document([])

    def picture(self, width_cm: float, height_cm: float) -> None:
        self.unread[PICTURES] += min(width_cm, height_cm) >= SMALLEST_PICTURE_CM

    def embedded(self, name: str, content: bytes) -> list[Block]:
        """The blocks of a file inside this one, for the reader to put in their place."""
        part = parse_part(content, name=name.rpartition("/")[2])
        self._inner.include(part)
        return part.blocks

    def attempt(self, name: str, read: Callable[[], list[Block]]) -> list[Block]:
        """A damaged sheet, slide or chart costs only itself. Passing a limit ends the whole file."""
        try:
            return read()
        except UnreadableError as error:
            if error.notice.kind != "damaged":
                raise
            self._inner.include(Document([], notices=[error.notice], path=name))
            return []

    def added_to(self, document: Document) -> Document:
        kept = set(map(id, document.blocks))
        document.parts += [part for part in self._inner.parts if id(part.first) in kept and id(part.last) in kept]
        document.notices += self._inner.notices
        document.notices += [
            notice("unsupported", f"not read: {what} ({count:,})", _REMEDIES[what])
            for what, count in self.unread.items()
            if count
        ]
        return document
