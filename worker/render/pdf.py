"""The report as a tagged PDF/A, typeset by Typst. That standard forbids missing glyphs, so none can pass unseen."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any, Final, TypeVar

import typst

from queue_specs.errors import NightdeskError
from worker.render.elements import LONGEST_WORD, Element, Grid, Listing, Paragraph, east_asian_language, paragraphs_in
from worker.render.layout import Layout
from worker.render.printout import printout
from worker.render.signature import SENTENCE

T = TypeVar("T")

_STANDARD: Final = "a-2b"
_PREFERRED_FONTS = (
    "Libertinus Serif",
    "Noto Serif",
    "Noto Naskh Arabic",
    "Noto Serif Devanagari",
    "Noto Serif Thai",
    "Noto Sans Symbols2",
    "Noto Sans CJK SC",
)
"""The first comes with Typst. For what these lack, it chooses among all the others."""
_PROOF = b"#let (fonts, signs) = json(bytes(sys.inputs.proof)); #text(font: fonts, signs)"
_ISOLATED = "\u2068{}\u2069"


class Pdf:
    def __init__(self, layout: Layout, font_folders: Sequence[Path]) -> None:
        self._report, self._elements = layout.report, printout(layout)
        texts = {span.text for each in paragraphs_in(self._elements) for span in each.spans}
        self._signs = sorted({sign for text in texts for sign in _signs_in(text)})
        self.use_fonts(font_folders)

    def use_fonts(self, folders: Sequence[Path]) -> None:
        """Besides Typst's own and the machine's. Afterwards `lacking` holds the signs that none of them can draw."""
        self._fonts = typst.Fonts(font_paths=list(folders))
        # What a font shows for a private code is its own affair, and not what the source meant.
        private = {each for each in self._signs if unicodedata.category(each[0]) == "Co"}
        self.lacking = sorted([*private, *_failing([each for each in self._signs if each not in private], self._proof)])

    def content(self) -> bytes:
        """A sign that is lacking is written as its code, as in [U+E000]. Afterwards more may be known to be."""
        with suppress(typst.TypstError):
            return self._printed(self._elements, self.lacking)
        self._find_lacking_in_place()
        try:
            return self._printed(self._elements, self.lacking)
        except typst.TypstError as error:
            raise NightdeskError(f"The PDF could not be typeset ({error.message:.300}). Save it as .docx.") from None

    def _find_lacking_in_place(self) -> None:
        """A sign that can be drawn alone may not be among its neighbours, as with a mark from another script."""
        paragraphs = [
            Paragraph([replace(span, source=0) for span in each.spans], each.role)  # alone, it has no sources to link
            for each in paragraphs_in(self._elements)
            if not each.text.isascii()
        ]
        for paragraph in _failing(paragraphs, lambda some: self._printed(some, self.lacking)):
            signs = {sign for span in paragraph.spans for sign in _signs_in(span.text) if not sign.isascii()}
            coded = signs | set(self.lacking)
            for sign in sorted(signs - set(self.lacking), key=lambda sign: (len(sign), sign)):
                with suppress(typst.TypstError):
                    self._printed([paragraph], coded - {sign})
                    coded.remove(sign)
            self.lacking = sorted(coded)

    def _printed(self, elements: Sequence[Element], as_codes: Iterable[str]) -> bytes:
        report, codes = self._report, {each: f"[{code_of(each)}]" for each in as_codes}
        data = {
            "title": next(paragraphs_in(self._elements)).text,
            "language": report.language if re.fullmatch("[a-z]{2,3}", report.language) else "en",
            "signature": SENTENCE,
            "fonts": _PREFERRED_FONTS,
            "longest_word": LONGEST_WORD,
            "elements": [self._element(each, codes) for each in elements],
        }
        template = files("worker.render").joinpath("templates/report.typ").read_bytes()
        return self._typeset(template, report=json.dumps(data, ensure_ascii=False))

    def _proof(self, signs: list[str]) -> bytes:
        return self._typeset(_PROOF, proof=json.dumps([_PREFERRED_FONTS, "\n".join(signs)]))

    def _typeset(self, source: bytes, **inputs: str) -> bytes:
        ended = int(self._report.finished_at.timestamp()) if self._report.finished_at else 0
        return typst.compile(
            source, font_paths=self._fonts, sys_inputs=inputs, pdf_standards=_STANDARD, timestamp=ended
        )

    def _element(self, element: Element, codes: dict[str, str]) -> dict[str, Any]:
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
                    (
                        (shape if x.style != "plain" else "{}").format(_with_codes(x.text, codes)),
                        x.style,
                        x.link,
                        x.source,
                    )
                    for x in element.spans
                ]
                language = east_asian_language(element.text, self._report.language)
                own = {"spans": spans, "role": element.role, "source": element.source, "language": language}
        return own | {"rtl": is_right_to_left}


def code_of(sign: str) -> str:
    return " ".join(f"U+{ord(character):04X}" for character in sign)


def _failing(items: list[T], typeset: Callable[[list[T]], bytes]) -> list[T]:
    """Found by halving, since Typst only tells whether it can draw them all."""
    try:
        typeset(items)
    except typst.TypstError:
        half = len(items) // 2
        return _failing(items[:half], typeset) + _failing(items[half:], typeset) if half else items
    return []


def _signs_in(text: str) -> list[str]:
    """Each character with the marks that it carries, since one font must have them all."""
    if text.isascii():
        return list(text)
    signs: list[str] = []
    for character in text:
        if signs and unicodedata.category(character)[0] == "M":
            signs[-1] += character
        else:
            signs.append(character)
    return signs


def _with_codes(text: str, codes: dict[str, str]) -> str:
    return "".join(codes.get(sign, sign) for sign in _signs_in(text)) if codes else text
