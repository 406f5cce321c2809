"""Follow a question from one passage to the next, through the names that they share.

"Who married the director of Vincent?" is answered by a sentence that never mentions the film. The sentence about the
film gives a name, and leaves some of the question's words unanswered. Together, those find the second sentence.
"""

import re
from itertools import pairwise

import numpy as np

from ledger.records.briefs import Lead
from worker.language.names import german_names, names
from worker.language.terms import terms, words
from worker.pipeline.select.index import Scores, SentenceIndex

MOST_HOPS = 3
MENTION = 0.7
"""What a mention of a name counts for, against 1 for a section that is headed by it."""
RARITY, NEWNESS, SINGLE = 0.1, 0.3, 0.9
"""A name promises less the more sections hold it, the more of it the question has, and if it is a single word."""
RARE = 2
"""The most sections that hold a word of a rare name."""
_CALENDAR = frozenset(terms("January February March April May June July August September October November December"))


def leads_from(index: SentenceIndex, number: int, asked: list[str], strength: float, via: Lead | None) -> list[Lead]:
    """The new names in a sentence. `asked` are the question's words; `via` is the lead that found the sentence."""
    language = index.language
    unanswered = [
        word
        for word in (via.unanswered if via else asked)
        if not all(index.holds(number, term) for term in terms(word, language))
    ]
    known = terms(" ".join(asked), language)
    hops = via.hops + 1 if via else 1
    if hops > MOST_HOPS or not unanswered:
        return []
    old = {*known, *_CALENDAR, *(terms(via.name, language) if via else ())}
    title = subject(index.heading(number))
    candidates = (german_names if language == "de" else names)(index.text(number))
    if len(title.split()) <= 6 and all(word[0].isupper() for word in title.split() if len(word) > 3):
        candidates.append(title)
    leads = []
    for name in dict.fromkeys(candidates):
        held = terms(name, language)
        if new := [term for term in held if term not in old]:
            sections = len(np.unique(index.section[mentions(index, held) > 0]))
            promise = strength * (1 + sections) ** -RARITY * (len(new) / len(held)) ** NEWNESS
            promise *= 1 if len(held) > 1 else SINGLE
            leads.append(
                Lead(
                    name=name,
                    unanswered=unanswered,
                    strength=strength,
                    promise=promise,
                    hops=hops,
                    origin=index.span(number)[:2],
                )
            )
    return sorted(leads, key=lambda lead: -lead.promise)[:5]


def named_sections(index: SentenceIndex, question: str) -> Scores:
    """1 for the sentences of each section that is headed by a name in the question."""
    language = index.language
    asked = f" {' '.join(terms(question, language))} "
    proper = set(terms(" ".join(word for word in words(question)[1:] if word[0].isupper()), language))
    titles = [terms(subject(heading), language) for heading in index.headings]
    whole = [f" {' '.join(terms(name, language))} " for name in names(question)]

    def is_named(title: list[str]) -> bool:
        spelled = f" {' '.join(title)} "
        part_of_a_name = any(spelled in name for name in whole) and spelled not in whole
        return bool(title) and title[-1] in proper and spelled in asked and not (part_of_a_name and len(title) == 1)

    return np.array([is_named(title) for title in titles], dtype=float)[index.section]


def holds_rare_name(index: SentenceIndex, number: int, question: str) -> bool:
    """Whether a sentence has two adjacent words of a name in the question, and hardly another section does."""
    for name in names(question):
        for pair in pairwise(terms(name, index.language)):
            found = [index.of(term).in_sentence >= 1 for term in pair]
            if all(each[number] and len(np.unique(index.section[each])) <= RARE for each in found):
                return True
    return False


def subject(heading: str) -> str:
    """A heading without its qualifier: "Mercury (planet)" is about Mercury."""
    return re.split(r" \(|, ", heading)[0]


def mentions(index: SentenceIndex, name: list[str]) -> Scores:
    """For each sentence, how surely it speaks of the name, which is given as terms."""
    found = [index.of(term) for term in name]
    in_heading = np.all([term.in_heading >= 1 for term in found], axis=0)
    link: Scores = MENTION * (in_heading | np.all([term.in_sentence >= 1 for term in found], axis=0))
    for number in np.flatnonzero(in_heading & index.opens_section):
        if set(terms(subject(index.heading(int(number))), index.language)) <= set(name):
            link[index.section == index.section[number]] = 1
    return link
