"""All that a row's pages say of its subject: sentences, the cells of tables, and lines such as "Founded: 2009"."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ledger.records.findings import Evidence
from ledger.records.matrix import Clue
from ledger.records.snapshots import Table
from worker.language.lexicon import DISOWNED, PRONOUNS
from worker.language.sentences import sentence_spans
from worker.language.terms import index_terms, words
from worker.pipeline.matrix.ownership import Ownership, is_a_namesake
from worker.pipeline.matrix.subjects import Subject, key_of, split_name
from worker.pipeline.select.origins import Origin

LONGEST_SENTENCE, MOST_OF_A_PAGE = 900, 3000
_LABELLED = re.compile(r"([^\W\d][^:.;!?\s]*(?: [^:.;!?\s]+){0,3}): +(\S(?:(?!: ).){0,119})")


@dataclass(frozen=True)
class Spot:
    """A clue whose quote has not been cut yet, since few of them are ever looked at."""

    source: int
    start: int
    end: int
    text: str
    is_own: bool
    label: str = ""
    unit: str = ""
    is_in_a_table: bool = False

    def clue(self, origin: Origin) -> Clue:
        passage = origin.passage(self.source, self.start, self.end, form="table" if self.is_in_a_table else "prose")
        evidence = Evidence.of(passage).model_copy(update={"dated": origin.dated(self.start)})
        clue = Clue(evidence=evidence, text=self.text, label=self.label, unit=self.unit, is_own=self.is_own)
        clue.language, clue.opens_with_a_name = origin.language, _opens_with_a_name(self.text, origin)
        return clue


def _opens_with_a_name(sentence: str, origin: Origin) -> bool:
    first = "".join(words(sentence)[:1])
    return first[:1].isupper() and bool(index_terms(first) and re.search(rf"[a-z,] {first}\b", origin.page.text))


def spots(subject: Subject, origins: Mapping[int, Origin], owners: Ownership) -> list[Spot]:
    """Page by page, each in the order of its text."""
    found = []
    for source, origin in origins.items():
        page = _Page(subject, source, origin, owners)
        own = [*page.in_prose(), *(spot for table in origin.page.tables for spot in page.in_table(table))]
        found += sorted(own, key=lambda spot: spot.start)[:MOST_OF_A_PAGE]
    return found


@dataclass(frozen=True)
class _Page:
    subject: Subject
    source: int
    origin: Origin
    owners: Ownership

    def in_prose(self) -> Iterator[Spot]:
        page = self.origin.page
        headings = {each.start for each in page.headings}
        tables = [(each.start, each.end) for each in page.tables]
        for line in re.finditer(r"[^\n]+", page.text):
            at = line.start()
            owner = self.owners.owner(self.source, at)
            if owner == "other" or not (owner or self.subject.may_be_in(line[0])) or at in headings:
                continue
            if not any(start <= at < end for start, end in tables) and not DISOWNED.fullmatch(line[0].split(":")[0]):
                yield from self._in_own_line(line[0], at) if owner else self._mentions(line[0], at)

    def in_table(self, table: Table) -> Iterator[Spot]:
        """By the subject's row, or by its column; in its own section, a table of labels and values too."""
        text, owner = self.origin.page.text, self.owners.owner(self.source, table.start)
        if owner == "other" or not (owner or self.subject.may_be_in(text[table.start : table.end])):
            return
        headers = [" ".join(each) for each in table.columns]
        its_columns = [n for n, each in enumerate(table.columns) if n and any(map(self._is_it, each))]
        rows = [(row, row.cells(text)) for row in table.rows if row.named or not headers]
        labels = max(1, table.label_columns)
        its_rows = [(row, cells) for row, cells in rows if any(map(self._is_it, [*cells[:labels], *row.groups]))]
        for row, cells in its_rows if headers else ():
            if not (owner or self._bears_the_bracket(row.start, row.end)):
                continue
            others = [each for each in (*row.groups, *cells[:labels]) if not self._is_it(each)]
            for n, cell in enumerate(cells):
                if cell and not self._is_it(cell):
                    label = headers[n] if n < labels or not row.groups else " ".join([*others, headers[n]])
                    yield Spot(self.source, row.start, row.end, cell, True, label, table.units[n], True)
        is_shared = its_rows or self.subject.neighbours_in(" | ".join([*headers, *(cells[0] for _, cells in rows)]))
        if its_columns and not (owner or self._bears_the_bracket(rows[0][0].start if rows else table.start, table.end)):
            return
        for row, cells in rows:
            for n in its_columns or (range(1, len(cells)) if owner and not is_shared else ()):
                if cells[n:] and cells[n] and cells[0]:
                    label = cells[0] if its_columns or len(cells) == 2 or not headers else f"{cells[0]} {headers[n]}"
                    unit = table.units[n] if table.units else ""
                    yield Spot(self.source, row.start, row.end, cells[n], True, label.rstrip(": "), unit, True)

    def _is_it(self, label: str) -> bool:
        name, bracket = split_name(label)
        if self.subject.key not in (key_of(name), key_of(label)):
            return False
        return not (self.subject.qualifier and bracket and is_a_namesake(self.subject, label, bracket))

    def _bears_the_bracket(self, start: int, end: int) -> bool:
        """A table's bare name may be a namesake's, so the table must also have what tells the subject from those."""
        if not (wanted := set(index_terms(self.subject.qualifier))):
            return True
        return wanted <= set(index_terms(" ".join([*self.origin.context(start), self.origin.page.text[start:end]])))

    def _in_own_line(self, line: str, at: int) -> Iterator[Spot]:
        is_anothers, last = False, ""
        for start, end in sentence_spans(line, self.origin.language):
            sentence = line[start:end]
            mentions = self.subject.mentions(sentence)
            if any(not each.is_longer for each in mentions):
                is_anothers = False
            elif self.subject.neighbours_in(sentence):
                is_anothers = True  # and so is what follows, until the subject is named again
            is_anothers_too = bool(PRONOUNS.match(sentence)) and self._opens_with_another(last)
            last = last if PRONOUNS.match(sentence) else sentence
            if is_anothers or is_anothers_too or len(sentence) > LONGEST_SENTENCE:
                continue
            labelled = _LABELLED.fullmatch(sentence)
            if labelled and not self.subject.mentions(labelled[1]):
                yield Spot(self.source, at + start, at + end, labelled[2].removesuffix("."), True, labelled[1])
            else:
                yield Spot(self.source, at + start, at + end, sentence, True)

    def _opens_with_another(self, sentence: str) -> bool:
        """Then a pronoun that follows may well mean that one."""
        is_the_subject = not set(self.subject.key).isdisjoint(key_of(" ".join(words(sentence)[:4])))
        return not is_the_subject and _opens_with_a_name(sentence, self.origin)

    def _mentions(self, line: str, at: int) -> Iterator[Spot]:
        """A sentence that opens with a pronoun is quoted from the one that opens with the name."""
        opened: int | None = None
        for start, end in sentence_spans(line, self.origin.language):
            sentence = line[start:end]
            named = [each for each in self.subject.mentions(sentence) if not each.is_longer]
            if named:
                opened = start if named[0].start <= len("The ") else None
            elif opened is None or not PRONOUNS.match(sentence) or self.subject.neighbours_in(sentence):
                opened = None
                continue
            first = start if opened is None else opened
            if end - first <= LONGEST_SENTENCE:
                yield Spot(self.source, at + first, at + end, line[first:end], False)
