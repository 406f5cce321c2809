"""Group findings under titles that come from the plan or from the sources' own words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ledger.records.analysis import Theme
from ledger.records.briefs import Outline
from ledger.records.findings import Finding
from ledger.records.sources import SourcesById
from queue_specs.plan import Plan
from worker.language.detection import detect
from worker.language.names import names
from worker.language.scripts import UNSPACED
from worker.language.stopwords import CHINESE_FUNCTION_WORDS
from worker.language.terms import terms, words

FEWEST_TO_DIVIDE = 5
MOST_THEMES = 8
LONGEST_TITLE = 60

_NUMBERING = re.compile(r"^(?:(?:Chapter|Section|Part|Appendix|Table)\s+)?(?:[A-Z]?[\d.]*\d[.)]?|[A-Z]\.)\s+")
_UNFIT = re.compile(r"://|www\.|\w\.[a-z]{2,}|[<>\[\]{}|=@!]|\.$")
_PHRASE_BREAK = re.compile(r"[^\w\s'’-]+|\s-+\s|\n")
_UNSPACED_BREAK = re.compile(f"[^{UNSPACED}]+|{'|'.join(CHINESE_FUNCTION_WORDS)}|[和与及在为对中有也都将被]")
_NO_LAST_WORD = ("ed", "ly", "'s", "’s", "lial", "ical", "ional", "ive", "ous", "able", "ible")
_EMPTY_HEADINGS = frozenset(
    terms(
        """abstract introduction overview summary description note notes tip warning caution important example
        conclusion results discussion background contents general other miscellaneous details references"""
    )
)
_NO_TOPIC = frozenset(
    terms(
        """no not only more most less other another same different several one two three first second new old even
        however therefore thus whereas although since until unless once still already always never often usually well
        use used using make made take taken get give given see seen show shown find found known called based include
        become became need needed allow cause occur require provide suggest result increase decrease reduce high low
        higher lower large larger small smaller significant significantly associated compared without against out up
        down off like any every per percent million billion year day time way case number part study example"""
    )
)


@dataclass
class _Candidate:
    title: str
    weight: float
    findings: set[int] = field(default_factory=set)


def themes(
    findings: list[Finding], plan: Plan, outline: Outline, sources: SourcesById, *, planned_by_model: bool = False
) -> list[Theme]:
    """Every finding is in exactly one. The theme of those that fit no other has no title."""
    chosen = [each.dimension for each in plan.dimensions]
    if len(chosen) > 1 or (chosen and len(findings) < FEWEST_TO_DIVIDE):
        found = [Theme(title=name, findings=[f.id for f in findings if f.dimension == name]) for name in chosen]
        found = list({theme.title: theme for theme in found if theme.findings}.values())
    elif len(findings) < FEWEST_TO_DIVIDE:
        found = []
    else:
        found = _discovered(findings, _candidates(findings, plan, outline, sources, planned_by_model), outline.language)
    placed = {number for theme in found for number in theme.findings}
    if rest := [finding.id for finding in findings if finding.id not in placed]:
        found.append(Theme(title="", findings=rest))
    return found


def _discovered(findings: list[Finding], candidates: list[_Candidate], language: str) -> list[Theme]:
    left = {finding.id for finding in findings}
    # What nearly all findings share is the report's subject, and divides nothing.
    candidates = [each for each in candidates if 1 < len(each.findings) <= max(3, 0.7 * len(findings))]
    fewest = 2 if len(findings) <= 20 else 3
    found: list[Theme] = []
    while len(found) < min(MOST_THEMES, 1 + len(findings) // 3):
        candidates = [each for each in candidates if len(each.findings & left) >= fewest]
        if not candidates:
            break
        best = max(candidates, key=lambda each: each.weight * len(each.findings & left) ** 0.7)
        found.append(Theme(title=best.title, findings=sorted(best.findings & left)))
        left -= best.findings
        said = set(terms(best.title, language))
        candidates = [each for each in candidates if not set(terms(each.title, language)) <= said]
    _adopt(found, [finding for finding in findings if finding.id in left], language)
    return sorted(found, key=lambda theme: theme.findings[0])


def _candidates(
    findings: list[Finding], plan: Plan, outline: Outline, sources: SourcesById, planned_by_model: bool
) -> list[_Candidate]:
    language = outline.language
    asked = set(terms(plan.question, language))
    compares = len(names(plan.question)) > 1
    found: dict[tuple[str, ...], _Candidate] = {}
    quotes = {finding.id: "\n".join(each.quote for each in finding.evidence) for finding in findings}

    def offer(title: str, weight: float, finding: Finding) -> None:
        key = tuple(terms(title, language))
        weight *= 0.7 if asked.issuperset(key) else 1
        candidate = found.setdefault(key, _Candidate(title, weight))
        if weight > candidate.weight:
            candidate.title, candidate.weight = title, weight
        candidate.findings.add(finding.id)

    given: dict[tuple[str, float], list[Finding]] = {}
    for finding in findings:
        evidence = finding.evidence[0]
        if len(outline.briefs) > 1:
            given.setdefault((finding.dimension, 2.0 if planned_by_model else 1.2), []).append(finding)
        given.setdefault((_NUMBERING.sub("", evidence.heading).strip(" :#¶"), 2.0), []).append(finding)
        given.setdefault((_NUMBERING.sub("", sources[evidence.source].title), 1.5), []).append(finding)
        for phrase, weight in _phrases(evidence.quote):
            if (compares and weight > 1.25) or not asked.issuperset(terms(phrase, language)):
                offer(phrase, weight, finding)
    for (title, weight), members in given.items():
        if len(members) < 2 or not title:
            continue
        known = "\n".join([plan.question, *plan.keywords, *(quotes[finding.id] for finding in members)])
        title = _in_sentence_case(title, known)
        if _is_fit(title, known, language):
            for finding in members:
                offer(title, weight, finding)
    for candidate in found.values():
        if candidate.title.split()[0].isalpha() and candidate.title.split()[0].islower():
            candidate.title = candidate.title[0].upper() + candidate.title[1:]
    return list(found.values())


def _in_sentence_case(title: str, known: str) -> str:
    """Capitals that are only a heading's style would make a name of words that the quotes write small."""
    if title in known:
        return title
    small = {stem for word in words(known) if word.islower() for stem in terms(word)}
    proper = " ".join(names(known)).split()
    first, *rest = title.split() or [""]
    plain = [word.istitle() and word not in proper and small.issuperset(terms(word)) for word in rest]
    return " ".join([first, *(word.lower() if lower else word for word, lower in zip(rest, plain, strict=True))])


def _is_fit(title: str, known: str, language: str) -> bool:
    """A title cites nothing, so it may bring in no name or number, nor an address or an order from a page."""
    own = set(terms(title, language))
    if not own - _EMPTY_HEADINGS or len(title) > LONGEST_TITLE or _UNFIT.search(title):
        return False
    known_terms, known_words = set(terms(known, language)), known.casefold()
    telling = [word for word in words(title) if not (word.isalpha() and word.islower())]
    return (
        known_terms.issuperset(terms(" ".join(telling), language))
        and all(name.casefold() in known_words for name in names(title))
        and len(own & known_terms) * 2 >= len(own)
    )


def _phrases(quote: str) -> Iterator[tuple[str, float]]:
    """Names, and runs of two or three words that carry subject matter, each with its worth as a title."""
    language = detect(quote)
    if language in ("zh", "ja"):
        yield from ((run, 1.1) for run in _UNSPACED_BREAK.split(quote) if 3 <= len(run) <= 8)
        return
    named = [name for name in names(quote) if len(name) <= LONGEST_TITLE and not _UNFIT.search(name)]
    for name in named:
        # Words in capitals are mostly keywords, symbols or the labels of an abstract's parts.
        if len(name) > 3 and not name.split()[0].isupper() and terms(name, language):
            yield name, 1.3 if " " in name else 0.9
    for stretch in _PHRASE_BREAK.split(quote):
        run: list[str] = []
        for word in stretch.split():
            stems = terms(word, language)
            topical = (
                stems
                and not _NO_TOPIC.issuperset(stems)
                and word[0].isalpha()
                and not word.isupper()
                and 2 < len(word) < 20
            )
            run = [*run[-2:], word] if topical and not any(word in name.split() for name in named) else []
            if run and not word.endswith(_NO_LAST_WORD):
                yield from ((" ".join(run[-size:]), 0.9 + size / 10) for size in range(2, len(run) + 1))


def _adopt(found: list[Theme], rest: list[Finding], language: str) -> None:
    """A finding left over joins a theme if it holds most of the words of its title."""
    titles = [set(terms(theme.title, language)) for theme in found]
    for finding in rest if found else []:
        own = set(terms(f"{finding.claim}\n{finding.evidence[0].heading}", language))
        shares = [len(title & own) / len(title) for title in titles]
        if max(shares) > 0.6:
            theme = found[shares.index(max(shares))]
            theme.findings = sorted([*theme.findings, finding.id])
