"""Where a subject has a file or a folder of its own, those beside it speak of it only where they name it."""

import re
from collections.abc import Collection, Iterable

from worker.language.lexicon import FIRST_PERSON
from worker.language.sentences import sentence_spans
from worker.language.terms import index_terms, terms, words
from worker.pipeline.select.origins import LETTERHEAD, TOP, Origin, has_name, is_filed_under, path_words

_CLAUSE = re.compile(r"(?:[^,;]|[,;](?!\s))+")
LOOKED_BACK = 1500
"""Characters before a block in which its subject may have been named."""
IN_PASSING = 2
"""Mentions. A document with more, and with more of them than of "we", has the subject for its topic."""


class Filing:
    def __init__(self, question: str, names: list[str], origins: Iterable[Origin]) -> None:
        paths = [each.path.split("/") for each in origins if each.path]
        places = {
            name: {tuple(path[:n]) for path in paths for n, step in enumerate(path) if _opens_with(step, name)}
            for name in names
        }
        self._places = {name: own for name, own in places.items() if own}
        self._may_be_ours = any(word.lower() != "us" for word in FIRST_PERSON.findall(question))

    def is_anothers(self, origin: Origin, start: int, end: int, at: int | None, asked: Collection[str]) -> bool:
        """Of a block, whose answer is `at` an offset, or else in the clauses with the most of the `asked` terms."""
        if not (self._places and all(self._stands_beside(origin, name, start) for name in self._places)):
            return False
        text, first = origin.page.text, max(0, start - LOOKED_BACK)
        # A loose file may be anybody's notes or a page of a manual, unless "we" is set against the subject.
        is_loose = any(tuple(origin.path.split("/")[:-1]) in own for own in self._places.values())
        if is_loose and not (self._names_it(text[first:end]) and self._has_a_writer(text[first:end])):
            return False
        clauses = [
            (found, text[first + begins : first + ends])
            for begins, ends in sentence_spans(text[first:end], origin.language)
            for found in _CLAUSE.finditer(text, first + begins, first + ends)
        ]
        held = {
            n: sum(term in asked for term in terms(found[0], origin.language)) if at is None else found.start() <= at
            for n, (found, _) in enumerate(clauses)
            if found.end() > (start if at is None else at)
        }
        best = [n for n in held if held[n] == max(held.values())]
        said = [found[0] for found, _ in clauses]
        return bool(best) and not any(self._is_of_it(said[n], clauses[n][1], said[:n]) for n in best)

    def _is_of_it(self, clause: str, sentence: str, before: list[str]) -> bool:
        """Whoever was named last is meant: the subject, or the writer as "we"."""
        for text in (clause, *([sentence] if self._names_it(sentence) else []), *reversed(before)):
            if self._names_it(text):
                return True
            if self._has_a_writer(text):
                return False
        return False

    def _has_a_writer(self, text: str) -> bool:
        return not self._may_be_ours and bool(FIRST_PERSON.search(text))

    def _names_it(self, text: str) -> bool:
        return any(has_name(text, name) for name in self._places)

    def _stands_beside(self, origin: Origin, name: str, offset: int) -> bool:
        """And names it only in passing: not in its path, a heading, its letterhead or its signature."""
        path, text = tuple(origin.path.split("/")), origin.page.text
        if not origin.path or is_filed_under(origin.path, name):
            return False
        if text.count(words(name)[0]) > max(IN_PASSING, len(FIRST_PERSON.findall(text))):
            return False
        lines = [*text[:TOP].split("\n")[:-1], *text[-TOP:].split("\n")[1:]]
        labels = [line for line in lines if len(line) <= LETTERHEAD and line[-1:].isalnum()]
        is_beside = any(path[: len(place)] == place for place in self._places[name])
        return is_beside and not has_name(" \n".join([*origin.context(offset)[1:], *labels]), name)


def _opens_with(step: str, name: str) -> bool:
    return index_terms(" ".join(path_words(step)))[:1] == index_terms(name)[:1]
