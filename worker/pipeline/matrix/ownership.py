"""Which parts of a page are the subject's own, and which are a namesake's or another row's."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from ledger.records.snapshots import Snapshot
from worker.language.lexicon import DISOWNED
from worker.language.names import names
from worker.language.relation import NoJudgeError, relate
from worker.language.sentences import sentence_spans
from worker.language.terms import index_terms
from worker.pipeline.matrix.subjects import Subject, key_of
from worker.pipeline.select.origins import Origin, path_words

OPENING = 600
"""Characters in which a text says what it is about."""
FITS, CLASHES = 0.5, 0.95
"""The probabilities with which an opening must entail a row's bracket, and may not contradict the rows' kind."""

Owner = Literal["subject", "other"]


@dataclass(frozen=True)
class OwnedSpan:
    """A page or a section. One within another overrules it."""

    start: int
    end: int
    owner: Owner
    qualifier: str = ""
    is_exact: bool = False
    """Its title is the name, and no more."""


@dataclass(frozen=True)
class Ownership:
    parts: dict[int, list[OwnedSpan]]
    """By source, the outer ones first."""
    namesakes: list[str]
    """If several things have the name and nothing tells which is meant: what each calls itself."""

    @property
    def met_a_namesake(self) -> bool:
        return any(part.is_exact and part.owner == "other" for each in self.parts.values() for part in each)

    def owner(self, source: int, offset: int) -> Owner | None:
        return next((x.owner for x in reversed(self.parts[source]) if x.start <= offset < x.end), None)


def ownership(subject: Subject, origins: Mapping[int, Origin], sites: Mapping[int, str]) -> Ownership:
    parts = {source: list(_parts(subject, origin, sites[source])) for source, origin in origins.items()}
    own = [part for each in parts.values() for part in each if part.owner == "subject"]
    brackets = sorted({part.qualifier for part in own} - {""})
    if subject.qualifier or not brackets:
        return Ownership(parts, [])
    # Where a title does without a bracket, those with one are what it is to be told from.
    if any(part.is_exact and not part.qualifier for part in own):
        asked = set(index_terms(subject.kind))
        return Ownership(
            {
                source: [
                    replace(x, owner="other") if x.qualifier and asked.isdisjoint(index_terms(x.qualifier)) else x
                    for x in each
                ]
                for source, each in parts.items()
            },
            [],
        )
    return Ownership(parts, [f"{subject.name} ({each})" for each in brackets] if brackets[1:] else [])


def is_a_namesake(subject: Subject, opening: str, stated: str = "") -> bool:
    """`stated` is the bracket that the text's title has."""
    wanted, said = set(index_terms(subject.qualifier)), set(index_terms(stated))
    if wanted and said:
        return not (wanted <= said or (said <= wanted and wanted <= set(index_terms(f"{stated} {opening}"))))
    try:
        if wanted:
            return _misses_the_bracket(subject, opening, wanted)
        is_introduced = bool(subject.kind) and (bool(stated) or subject.is_mentioned(opening))
        return (
            is_introduced and relate(opening, f"{subject.name} is one of the {subject.kind}.").contradiction >= CLASHES
        )
    except NoJudgeError:
        return bool(wanted) and not wanted <= set(index_terms(opening))


def _misses_the_bracket(subject: Subject, opening: str, wanted: set[str]) -> bool:
    if not {term for term in wanted if term.isdigit()} <= set(index_terms(opening)):
        return True
    relation = relate(opening, f"{subject.name} is a {subject.qualifier}.")
    # A bracket may also hold a place or a maker, which the sentence does not suit.
    return relation.entailment < FITS and (relation.contradiction >= FITS or not wanted <= set(index_terms(opening)))


def _parts(subject: Subject, origin: Origin, site: str) -> Iterator[OwnedSpan]:
    page = origin.page
    if whole := _of_the_page(subject, origin, site):
        yield whole
    for each in page.parts:
        if part := _titled(subject, page, each.title, each.start, each.end):
            yield part
    ends = _section_ends(page)
    for heading, end in zip(page.headings, ends, strict=True):
        title = page.text[heading.start : heading.end]
        if DISOWNED.fullmatch(title):
            yield OwnedSpan(heading.start, end, "other")
        elif part := _titled(subject, page, title, heading.end, end):
            yield part


def _of_the_page(subject: Subject, origin: Origin, site: str) -> OwnedSpan | None:
    page = origin.page
    first = page.headings[0].end if page.headings and not page.headings[0].start else 0
    by_title = _titled(subject, page, page.title, first, len(page.text))
    folders = [" ".join(path_words(each)).title() for each in origin.path.split("/")]
    places = [*reversed(folders), page.issuer if origin.path else ""]
    filed = next((x for place in places if (x := _titled(subject, page, place, 0, len(page.text)))), None)
    if filed and by_title and filed.owner != by_title.owner and subject.neighbours_in(page.title):
        return None
    is_its_folder = any(key_of(each) == subject.key for each in folders)
    is_its_site = not origin.path and "".join(key_of(site.partition(".")[0])) == "".join(subject.key)
    if (is_its_folder or is_its_site) and not (subject.qualifier or subject.neighbours_in(page.title)):
        return OwnedSpan(0, len(page.text), "subject")
    return by_title or filed or _by_letterhead(subject, origin)


def _by_letterhead(subject: Subject, origin: Origin) -> OwnedSpan | None:
    """A letter or a scan that opens with the name is the subject's own, if it names no other row."""
    page, named = origin.page, subject.mentions(origin.letterhead)
    is_own = named and not (named[0].start or subject.qualifier or subject.neighbours_in(page.text))
    return OwnedSpan(0, len(page.text), "subject") if is_own and origin.letterhead[: named[0].end].isupper() else None


def _titled(subject: Subject, page: Snapshot, title: str, start: int, end: int) -> OwnedSpan | None:
    is_exact, mentions = subject.is_named_by(title), subject.mentions(title)
    if subject.neighbours_in(title) and not is_exact:
        return None if mentions else OwnedSpan(start, end, "other")
    if not (is_exact or mentions):
        return None
    text, stated = page.text[start : min(end, start + OPENING)], subject.qualifier_in(title)
    if not is_exact and not _adds_only_a_topic(subject, title, page.text[start:end]):
        return OwnedSpan(start, end, "other") if mentions[0].is_longer else None
    opening = " ".join(text[first:last] for first, last in sentence_spans(text)[:2])
    owner: Owner = "other" if is_a_namesake(subject, opening, stated) else "subject"
    return OwnedSpan(start, end, owner, stated, is_exact)


def _adds_only_a_topic(subject: Subject, title: str, text: str) -> bool:
    """As "Tarn Price List" does, whose text goes on with the name alone. "Tarn Valley" and "Tarn or Dray" do not."""
    titled = subject.mentions(title)[0]
    if not titled.is_longer:
        return not (index_terms(title[: titled.start].rpartition(":")[2]) or names(f"and {title[titled.end :]}"))
    used = subject.mentions(text[: 4 * OPENING])
    return bool(used) and not used[0].is_longer and not any(x.whole.lower() == titled.whole.lower() for x in used)


def _section_ends(page: Snapshot) -> list[int]:
    ends, open_ones = [len(page.text)] * len(page.headings), list[int]()
    for number, heading in enumerate(page.headings):
        while open_ones and page.headings[open_ones[-1]].level >= heading.level:
            ends[open_ones.pop()] = heading.start
        open_ones.append(number)
    return [min(end, heading.until or end) for heading, end in zip(page.headings, ends, strict=True)]
