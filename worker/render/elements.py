"""What a document with pages is made of. Text in it is plain, and holds nothing that XML or a font cannot."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import sqrt
from typing import Literal

from worker.language.scripts import HAN, HANGUL, KANA
from worker.render.escaping import storable

Style = Literal["plain", "strong", "emphasis", "code", "detail", "citation"]
Role = Literal["title", "heading", "subheading", "body", "notice", "quotation", "code", "source"]
LONGEST_WORD = 24
"""A longer one may be broken anywhere."""
_STRONG_DIRECTIONS = {"L": False, "R": True, "AL": True}
_EAST_ASIAN = {"ja": re.compile(f"[{KANA}]"), "ko": re.compile(f"[{HANGUL}]"), "zh": re.compile(f"[{HAN}]")}


@dataclass(slots=True)
class Span:
    text: str
    style: Style = "plain"
    link: str = ""
    """A web address."""
    source: int = 0
    """The number of the source to whose entry it leads."""

    def __post_init__(self) -> None:
        self.text = storable(self.text)


@dataclass(frozen=True, slots=True)
class Paragraph:
    spans: list[Span]
    role: Role = "body"
    source: int = 0
    """The number of the source whose entry it is."""

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)

    @property
    def is_right_to_left(self) -> bool:
        """By most of its letters, since a Hebrew sentence may begin with an English name. Labels do not count."""
        text = "".join(span.text for span in self.spans if span.style in ("plain", "strong"))
        if text.isascii() or self.role == "code":
            return False
        directions = list(map(runs_right_to_left, text))
        return directions.count(True) > directions.count(False)


@dataclass(frozen=True, slots=True)
class Listing:
    items: list[Paragraph]
    first_number: int = 0
    """0 for bullets."""

    @property
    def is_right_to_left(self) -> bool:
        return _mostly_right_to_left(self.items)


@dataclass(frozen=True, slots=True)
class Grid:
    header: list[Paragraph]
    rows: list[list[Paragraph]]

    @property
    def is_right_to_left(self) -> bool:
        return _mostly_right_to_left([each for each in (*self.header, *(row[0] for row in self.rows)) if each.text])

    @property
    def shares(self) -> list[float]:
        """Of the page's width: room for each column's longest word, and more for long texts."""
        columns = [[cell.text for cell in column] for column in zip(self.header, *self.rows, strict=True)]
        widths = [
            max(
                3 + min(LONGEST_WORD, max((len(word) for text in texts for word in text.split()), default=0)),
                3 * sqrt(sum(map(len, texts)) / len(texts)),
            )
            for texts in columns
        ]
        return [width / sum(widths) for width in widths]


Element = Paragraph | Listing | Grid


def paragraphs_in(elements: Iterable[Element]) -> Iterator[Paragraph]:
    for element in elements:
        match element:
            case Paragraph():
                yield element
            case Listing():
                yield from element.items
            case Grid():
                yield from (cell for row in (element.header, *element.rows) for cell in row)


def runs_right_to_left(character: str) -> bool | None:
    """None for one that follows its neighbours."""
    return _STRONG_DIRECTIONS.get(unicodedata.bidirectional(character))


def east_asian_language(text: str, usual: str) -> str:
    """Chinese, Japanese and Korean draw the same character differently. Empty for text in other scripts."""
    found = next((language for language, script in _EAST_ASIAN.items() if script.search(text)), "")
    return usual if found == "zh" and usual in _EAST_ASIAN else found


def _mostly_right_to_left(paragraphs: list[Paragraph]) -> bool:
    return 2 * sum(each.is_right_to_left for each in paragraphs) > len(paragraphs)
