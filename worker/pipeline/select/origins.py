"""Whose a document is, what it is about and when it was written. People file by name, so its path counts too."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ledger.records.briefs import Passage
from ledger.records.snapshots import Snapshot
from ledger.records.sources import Source
from worker.language.agreement import holds_code
from worker.language.detection import detect
from worker.language.names import names
from worker.language.quantities import quantities
from worker.language.terms import index_terms, words

LETTERHEAD = 90
"""Characters of a first line that stand for the title of a file that has none."""
TOP = 300
"""Characters in which a document says whose it is, and of when."""
PREFIX = 6
"""Letters from which one word may be the short form of another, as Postgres is."""
_INDEX = re.compile(r"(?i)index(?:$| [-–—|])")
_CODE = re.compile(r"\b(?=\w*[^\W\d_])(?=\w*[\d_])\w{4,}\b")


@dataclass(frozen=True, eq=False)
class Origin:
    page: Snapshot
    path: str = ""
    """Of a local file."""

    @classmethod
    def of(cls, source: Source, page: Snapshot) -> "Origin":
        """Two sources may share one text, so the title and the date are the source's own."""
        own = {"title": source.title or page.title, "published": source.published or page.published}
        return cls(page.model_copy(update=own), source.url if source.local else "")

    @cached_property
    def language(self) -> str:
        return detect(self.page.text)

    def context(self, offset: int) -> list[str]:
        identity = self.page.identity_at(offset)
        letterhead = "" if identity.title or not self.path or self.page.tables else self._first_line
        above = [self.path, identity.issuer if self.path else "", letterhead, *self.page.context_at(offset)]
        return list(dict.fromkeys(filter(None, above)))

    @property
    def letterhead(self) -> str:
        return self._first_line if self.path and not (self.page.title or self.page.tables) else ""

    def setting(self, offset: int) -> list[str]:
        """The context as a model reads it best: the end of the path in words, and the nearest headings."""
        context = self.context(offset)
        if self.path:
            context[0] = " ".join(path_words(self.path)[-5:])
        return [line[:120] for line in (context if len(context) <= 4 else [*context[:2], *context[-2:]])]

    def dated(self, offset: int) -> str:
        """The date that it states; failing that, the latest in its title and first lines, or in its path."""
        if stated := self.page.identity_at(offset).dated or str(self.page.published or ""):
            return stated
        before_tables = min([TOP, *(table.start for table in self.page.tables)])
        top = self.page.text[: self.page.text.rfind("\n", 0, before_tables) + 1] if self.path else ""
        lines = [line[:LETTERHEAD] for line in top.split("\n")[:3]]
        for text in (
            " \n".join([self.page.title, *lines]) * bool(self.path),
            re.sub(r"_|(?<=[^\W\d])-(?=\d{4}-\d\d)|\.[A-Za-z]\w*$", " ", self.path).replace("/", " / "),
        ):
            if dates := [each.date for each in quantities(text) if each.date[0] and not each.unit]:
                return max("-".join(f"{part:02}" for part in date if part) for date in dates)
        return ""

    @cached_property
    def is_an_index(self) -> bool:
        """It holds every term of a manual, and says nothing about any."""
        lines = self.page.text.split("\n")
        return bool(_INDEX.match(self.page.title)) and 10 * sum(line.endswith(".") for line in lines) < len(lines)

    def is_about(self, name: str, start: int, end: int) -> float:
        """1 if the passage or what stands above it has the name, 0.5 if the document has it elsewhere, else 0."""
        near = " \n".join(
            [*self.context(start)[bool(self.path) :], self.page.text[:TOP] * bool(self.path), self.page.text[start:end]]
        )
        if has_name(near, name) or is_filed_under(self.path, name):
            return 1
        return 0.5 if self._has(name) else 0

    def passage(self, source: int, start: int, end: int, **fields: Any) -> Passage:
        page = self.page
        place = {"heading": page.heading_at(start), "page": page.page_at(start), "ocr": page.from_ocr(start, end)}
        span = {"source": source, "snapshot": page.sha256, "start": start, "end": end, "text": page.text[start:end]}
        return Passage.model_validate(span | place | {"context": self.context(start)} | fields)

    def _has(self, name: str) -> bool:
        if name not in self._named:
            stems = [re.escape(word[:PREFIX].rstrip("s0123456789")) for word in words(name) if index_terms(word)]
            lines = re.findall(rf"(?im)^.*\b(?:{'|'.join(stems)}).*$", self.page.text) if stems else []
            self._named[name] = any(has_name(line, name) for line in lines[:50])
        return self._named[name]

    @cached_property
    def _named(self) -> dict[str, bool]:
        return {}

    @cached_property
    def _first_line(self) -> str:
        line = self.page.text.partition("\n")[0]
        return line if len(line) <= LETTERHEAD and not re.search(r"\w{4}[.!?]$|[。！？]$", line) else ""


def path_words(path: str) -> list[str]:
    return re.findall(r"\d+(?:\.\d+)+|[^\W_]+", re.sub(r"\.[A-Za-z]\w{1,4}$", "", path))


def is_filed_under(path: str, name: str) -> bool:
    """A path seldom has more than a name's first word."""
    return any(_same(term, each) for term in index_terms(name)[:1] for each in index_terms(" ".join(path_words(path))))


def asked_names(question: str, language: str) -> list[str]:
    """Names and codes. Only English marks its names by capitals that can be relied on."""
    found = [*(names(question) if language == "en" else ()), *_CODE.findall(question)]
    figures = " ".join(each.written for each in quantities(question, language))
    return [name for name in dict.fromkeys(found) if index_terms(name) and name not in figures]


def has_name(text: str, name: str) -> bool:
    """All of its words, or a short form that stands alone: "Curie" is Marie Curie, but "Pierre Curie" is not."""
    wanted, held = [term for term in index_terms(name) if len(term) > 1 or term.isdigit()], set(index_terms(text))

    def among(term: str, terms: set[str] | list[str]) -> bool:
        return term in terms or any(_same(term, other) for other in terms)

    if all(among(term, held) for term in wanted) or holds_code(text, name):
        return True
    return any(own and all(among(term, wanted) for term in own) for own in map(index_terms, names(text)))


def _same(term: str, other: str) -> bool:
    return term == other or (term.isalpha() and len(term) >= PREFIX and term[:PREFIX] == other[:PREFIX])
