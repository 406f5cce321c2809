"""Find sources that cannot both be right. A false alarm costs more than a miss, so any doubt means no flag.

The judge takes any two look-alikes for a contradiction, so it sees only pairs with one subject, time and measure.
"""

from contextlib import suppress
from itertools import combinations

from ledger.records.analysis import Contradiction
from ledger.records.findings import Finding
from ledger.records.sources import Source, SourcesById
from worker.language.context import needs_context
from worker.language.detection import detect
from worker.language.lexicon import QUALIFIERS
from worker.language.quantities import Quantity, quantities
from worker.language.relation import NoJudgeError, entail_each_other, relate
from worker.language.sentences import sentence_spans
from worker.language.vetoes import strange_names
from worker.pipeline.analyse.values import amounts, at_odds, comparable, far_apart, plain_terms
from worker.pipeline.select.origins import has_name, is_filed_under, path_words

SURE = 0.9
MOST_JUDGED = 16
"""How many pairs of sentences the judge is asked about in one analysis."""
OWN_TERMS = 3
"""Without figures to go by, how many terms may be in one sentence and not in the other."""


class _Said:
    """One sentence of a finding's first quote."""

    def __init__(self, finding: Finding, source: Source, text: str, language: str) -> None:
        self.finding, self.source, self.text, self.language = finding.id, source, text, language
        self.above = " ".join(finding.evidence[0].context or [source.title, finding.evidence[0].heading])
        self.path = source.url if source.local else ""
        self.folders = {" ".join(path_words(each)) for each in self.path.split("/")[:-1]}
        figures = quantities(text, language)
        self.values = amounts(text, language)
        self.dates = [each for each in figures if each.is_date]
        self.labels = {each.written for each in figures if each.is_label}
        self.terms = set(plain_terms(text, language))


def contradictions(
    findings: list[Finding], sources: SourcesById, language: str, reported: int, asked: list[str]
) -> list[Contradiction]:
    """At most one for each pair of findings, major ones first. One side is among the first `reported`.

    `asked` are the question's names.
    """
    said = [each for finding in findings for each in _sentences(finding, sources, language)]
    pairs = [(a, b) for a, b in combinations(said, 2) if a.finding <= reported and _may_clash(a, b)]
    pairs = [(a, b) for a, b in pairs if not (_is_filed_apart(a, b, asked) or _is_filed_apart(b, a, asked))]
    found: dict[tuple[int, int], Contradiction] = {}
    with suppress(NoJudgeError):
        for a, b in sorted(pairs, key=lambda pair: len(pair[0].terms ^ pair[1].terms))[:MOST_JUDGED]:
            if (a.finding, b.finding) not in found and (clash := _clash(a, b)):
                found[a.finding, b.finding] = clash
    return sorted(found.values(), key=lambda pair: (pair.severity, pair.findings))


def _sentences(finding: Finding, sources: SourcesById, usual: str) -> list[_Said]:
    evidence = finding.evidence[0]
    quote, language = evidence.quote, detect(evidence.quote, usual)
    texts = [quote[start:end] for start, end in sentence_spans(quote, language)] if evidence.form == "prose" else []
    # What is hedged, or holds only on a condition, denies nothing.
    plain = [x for x in texts if not (QUALIFIERS["hedge"].search(x) or QUALIFIERS["condition"].search(x))]
    return [_Said(finding, sources[evidence.source], text, language) for text in plain if not needs_context(text)]


def _may_clash(a: _Said, b: _Said) -> bool:
    shared = len(a.terms & b.terms)
    if a.source.id == b.source.id or a.text == b.text or shared < max(1, min(len(a.terms), len(b.terms)) / 2):
        return False
    return a.labels == b.labels and _same_subject(a, b) and _same_time(a, b)


def _is_filed_apart(a: _Said, b: _Said, asked: list[str]) -> bool:
    """The first is filed under a name of the question that the second lacks."""
    return any(
        is_filed_under(a.path, name) and not (is_filed_under(b.path, name) or has_name(f"{b.text} {b.above}", name))
        for name in asked
    )


def _same_subject(a: _Said, b: _Said) -> bool:
    """Each one's names are the other's too. A sentence that names nothing is about its page's or folder's subject."""
    first, second = (f"{each.text} {each.above}" for each in (a, b))
    if strange_names(a.text, second, a.language) or strange_names(b.text, first, b.language):
        return False
    if strange_names(a.text, "", a.language):
        return True
    if _has_its_own_folder(a, b) and _has_its_own_folder(b, a):
        return False
    editions = [{each.written for each in quantities(x.above) if each.is_date or each.is_label} for x in (a, b)]
    others = strange_names(a.above, second, a.language) and strange_names(b.above, first, b.language)
    return not others and (editions[0] == editions[1] or not all(editions))


def _has_its_own_folder(a: _Said, b: _Said) -> bool:
    return any(not has_name(f"{b.text} {b.above}", folder) for folder in a.folders - b.folders)


def _same_time(a: _Said, b: _Said) -> bool:
    """An undated figure is as of its page."""
    if a.dates or b.dates:
        same = [each.date for each in a.dates] == [each.date for each in b.dates]
        return same or not (a.values or b.values or (a.dates and b.dates))
    first, second = a.source.published, b.source.published
    return not (a.values and first and second and first.year != second.year)


def _differing(a: _Said, b: _Said) -> tuple[Quantity, Quantity] | None:
    """With two figures differing, one is likely the setting of the other, as a dose is of an effect."""
    if len(a.values) != len(b.values):
        return None
    pairs = [(x, y) for x, y in zip(a.values, b.values, strict=True) if not comparable(x, y) or at_odds(x, y)]
    is_one_measure = len(pairs) == 1 and comparable(*pairs[0]) and pairs[0][0].role == pairs[0][1].role
    return pairs[0] if is_one_measure else None


def _clash(a: _Said, b: _Said) -> Contradiction | None:
    ids, retracted = (a.finding, b.finding), a.source.retracted or b.source.retracted
    if figures := _differing(a, b):
        first, second = figures
        # They give one measure if, with the same figure in both, each says what the other does.
        levelled = (
            f"{b.text[: second.start - len(second.qualifier)]}{first.qualifier}{first.written}{b.text[second.end :]}"
        )
        if levelled == a.text or entail_each_other(a.text, levelled):
            minor = retracted or not far_apart(first, second)
            reason = f"“{first.written}” ≠ “{second.written}”"
            return Contradiction(findings=ids, kind="implied", severity="minor" if minor else "major", reason=reason)
    if any(x.written != y.written and "by" not in (x.role, y.role) for x in a.values for y in b.values):
        return None  # the judge cannot tell rounding, or another measure, from disagreement
    if len(a.terms ^ b.terms) > OWN_TERMS:
        return None
    if relate(a.text, b.text).contradiction >= SURE and relate(b.text, a.text).contradiction >= SURE:
        reason = f"“{a.text}” ≠ “{b.text}”"
        return Contradiction(findings=ids, kind="stated", severity="minor" if retracted else "major", reason=reason)
    return None
