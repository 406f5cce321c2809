"""The report as a tagged PDF/A, typeset by Typst. That standard forbids missing glyphs, so none can pass unseen."""

import json
import re
import unicodedata
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any, Final

import typst

from queue_specs.errors import NightdeskError
from worker.render.elements import LONGEST_WORD, Element, Grid, Listing, Paragraph, east_asian_language, paragraphs_in
from worker.render.layout import Layout
from worker.render.printout import printout
from worker.render.signature import SENTENCE

_STANDARD: Final = "a-2b"
_PREFERRED_FONTS = (
    "Libertinus Serif",
    "Noto Serif",
    "Noto Naskh Arabic",
    "Noto Serif Devanagari",
    "Noto Serif Thai",
    "Noto Sans CJK SC",
)
"""The first comes with Typst. For what these lack, it chooses among all the others."""
_ISOLATED = "\u2068{}\u2069"


class Pdf:
    def __init__(self, layout: Layout) -> None:
        self._report, self._elements = layout.report, printout(layout)
        self._characters = sorted({character for each in paragraphs_in(self._elements) for character in each.text})
        self.use_fonts([])

    def use_fonts(self, folders: Sequence[Path]) -> None:
        """Besides Typst's own and the machine's. Afterwards `lacking` holds the characters that none of them has."""
        self._fonts = typst.Fonts(font_paths=list(folders))
        # What a font shows for a private code is its own affair, and not what the source meant.
        private = [each for each in self._characters if unicodedata.category(each) == "Co"]
        self.lacking = private + self._undrawable([each for each in self._characters if each not in private])

    def content(self) -> bytes:
        """A character that is lacking is written as its code, as in [U+E000]."""
        report, codes = self._report, {ord(each): f"[{code_of(each)}]" for each in self.lacking}
        data = {
            "title": next(paragraphs_in(self._elements)).text,
            "language": report.language if re.fullmatch("[a-z]{2,3}", report.language) else "en",
            "signature": SENTENCE,
            "fonts": _PREFERRED_FONTS,
            "longest_word": LONGEST_WORD,
            "elements": [self._element(each, codes) for each in self._elements],
        }
        template = files("worker.render").joinpath("templates/report.typ").read_bytes()
        try:
            return self._typeset(template, report=json.dumps(data, ensure_ascii=False))
        except typst.TypstError as error:
            raise NightdeskError(f"The PDF could not be typeset ({error.message:.300}). Save it as .docx.") from None

    def _undrawable(self, characters: list[str]) -> list[str]:
        """Found by halving, since Typst only tells whether it can draw them all."""
        try:
            self._typeset(b"#sys.inputs.text", text=" ".join(characters))
        except typst.TypstError:
            half = len(characters) // 2
            return self._undrawable(characters[:half]) + self._undrawable(characters[half:]) if half else characters
        return []

    def _typeset(self, source: bytes, **inputs: str) -> bytes:
        ended = int(self._report.finished_at.timestamp()) if self._report.finished_at else 0
        return typst.compile(
            source, font_paths=self._fonts, sys_inputs=inputs, pdf_standards=_STANDARD, timestamp=ended
        )

    def _element(self, element: Element, codes: dict[int, str]) -> dict[str, Any]:
        def each_of(paragraphs: list[Paragraph]) -> list[dict[str, Any]]:
            return [self._element(each, codes) for each in paragraphs]

        own: dict[str, Any]
        is_right_to_left = element.is_right_to_left
        match element:
            case Listing():
                own = {"items": each_of(element.items), "first_number": element.first_number}
            case Grid():
                rows = list(map(each_of, element.rows))
                own = {"header": each_of(element.header), "rows": rows, "shares": element.shares}
            case Paragraph():
                # Labels and citations keep their own order among words that run the other way.
                shape = _ISOLATED if is_right_to_left else "{}"
                spans = [
                    ((shape if x.style != "plain" else "{}").format(x.text.translate(codes)), x.style, x.link, x.source)
                    for x in element.spans
                ]
                language = east_asian_language(element.text, self._report.language)
                own = {"spans": spans, "role": element.role, "source": element.source, "language": language}
        return own | {"rtl": is_right_to_left}


def code_of(character: str) -> str:
    return f"U+{ord(character):04X}"
