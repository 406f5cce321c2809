"""The figures that a run's findings hold, each with the verdict of its checks."""

import re
from collections.abc import Iterator, Sequence

from ledger.records.analysis import Statistic
from ledger.records.findings import Evidence, Finding
from ledger.records.sources import Source, SourcesById
from queue_specs.plan import Plan
from worker.language.detection import detect
from worker.language.quantities import Quantity, quantities
from worker.language.sentences import sentence_spans
from worker.language.terms import terms
from worker.pipeline.analyse.values import amounts, comparable, plain_terms

LONGEST_NAME = 100
NEAR_BEST = 0.8
"""The share of the best relevance that a statistic needs once there are as many as were asked for."""
MOST_IN_A_SENTENCE = 3
_CLAUSE_END = re.compile(r"[,;] |[，；]| (?:and|but|while|whereas) ")
_NAME_END = re.compile(r"[,;] |[，；]| (?:but|while|whereas) | and (?=\W?\d|(?:is|was|has|had|it|the) )")
_NAMED = re.compile(r"\b(?:[A-Z]\w{2,}|version) v?(\d+)\.\d")
_NO_RESULT = re.compile(r"(?:[-–]\d+)?[- ](?:y|years?|months?)[- ]old\b| (?:CI|confidence)\b")
_ASIDE = re.compile(r"(?<!\w)\([^()]*\)|\[[^\[\]]*\]|（[^（）]*）")
_SIGNIFICANCE = re.compile(r"(?:\baged? (?:\d+ ?(?:[-–]|to) ?)?|\b[pP] ?[<=>≤] ?|\bCI\b[^a-z]*|± ?|\+/- ?)$")
_IS = re.compile(r"(?:[Tt]he )?((?!(?:It|There|This|That|These|They)\b)[^,;:…]+?) (?:is|was|are|were)")
_COPULA = re.compile(
    r"\b(?:is|was|are|were|of|to|at|by|reached|total\w*|hit|betr\w+|составля\w+)(?: \w+)? $|[为达][到]?$"
)


def statistics(
    findings: list[Finding], checked: Sequence[Finding], sources: SourcesById, plan: Plan, language: str
) -> list[Statistic]:
    """Verified ones first, from the most reputable source down; then the rejected, each with its reason."""
    if not plan.min_statistics:
        return []

    def standing(finding: Finding) -> tuple[float, float]:
        source = sources[finding.evidence[0].source]
        return 0 if source.retracted else -source.reliability, -finding.relevance

    failed = [finding for finding in checked if not finding.passed and finding.evidence]
    ordered = sorted([*findings, *failed], key=standing)
    candidates = [each for finding in ordered for each in _of_finding(finding, sources, plan.question, language)]
    distinct: dict[tuple[float, str], list[Statistic]] = {}
    kept = []
    for each in sorted(candidates, key=lambda each: each.verdict != "verified"):
        alike = distinct.setdefault((each.value, each.unit), [])
        if not any(_repeats(each, other, language) for other in alike):
            alike.append(each)
            kept.append(each)
    wanted, verified = plan.min_statistics, [each for each in kept if each.verdict == "verified"]
    best = max((finding.relevance for finding in findings), default=0)
    strong = {finding.id for finding in findings if finding.relevance >= NEAR_BEST * best}
    more = [each for each in verified[wanted:] if each.finding in strong]
    return verified[:wanted] + more[:wanted] + kept[len(verified) :]


def shortfall(found: Sequence[Statistic], wanted: int) -> str:
    """The warning that too few were verified; empty if there are enough."""
    verified = sum(each.verdict == "verified" for each in found)
    if verified >= wanted:
        return ""
    return f"{f'Only {verified}' if verified else 'None'} of the {wanted} statistics asked for could be verified."


def _of_finding(finding: Finding, sources: SourcesById, question: str, usual_language: str) -> Iterator[Statistic]:
    """A figure that passed is read from a quote, so its name and period are the source's words too."""
    worded = finding.passed and finding.author == "model"
    claimed = quantities(finding.claim, detect(finding.claim, usual_language)) if worded else []
    for evidence in finding.evidence if worded else finding.evidence[:1]:
        text = evidence.quote if finding.passed else finding.claim
        language, reason = detect(text, usual_language), _rejection(finding, sources[evidence.source])
        around = f"{sources[evidence.source].title} {evidence.heading} {text}"
        for start, end in sentence_spans(text, language):
            sentence = text[start:end]
            for value in _figures(sentence, language):
                if _is_a_version(value, sentence, f"{question} {around}"):
                    continue
                if not worded or any(_is_about(value, each) for each in claimed):
                    yield Statistic(
                        name=_name(sentence, value, language),
                        value=value.value,
                        written=_written(sentence, value, language),
                        unit=_unit(sentence, value, language),
                        period=_period(sentence, value, language),
                        finding=finding.id if finding.passed else None,
                        evidence=_excerpt(evidence, end) if finding.passed else evidence,
                        verdict="rejected" if reason else "verified",
                        reason=reason,
                    )


def _is_a_version(value: Quantity, sentence: str, around: str) -> bool:
    """Where "Python 3.11" is the subject, a bare "3.10" is another release."""
    if value.kind != "number" or not (bare := re.fullmatch(r"(\d+)\.\d+", value.written)):
        return False
    leaning = not value.start or re.search(r"\b(?:in|since) $", sentence[: value.start])
    return bool(leaning and not value.per) or bare[1] in _NAMED.findall(around)


def _is_about(value: Quantity, claimed: Quantity) -> bool:
    return comparable(value, claimed) and abs(value.base_value - claimed.base_value) <= 0.1 * abs(value.base_value)


def _rejection(finding: Finding, source: Source) -> str:
    failed = {name: check.reason for name, check in finding.checks.items() if check.result == "failed"}
    if "quote" in failed or "quote" not in finding.checks:
        return f"excerpt not found: {failed.get('quote', 'it was never checked')}"
    if "numbers" in failed:
        return f"value mismatch: {failed['numbers']}"
    if "support" in failed:
        return f"not supported: {failed['support']}"
    # The check fails for the worst of a finding's sources, which need not be this one.
    if "refetch" in failed and source.refetch_result not in ("unchanged", "changed but quote present"):
        gone = finding.refetch_result == "quote gone"
        return f"{'excerpt not found' if gone else 'source unreachable'} on re-fetch: {failed['refetch']}"
    return "source retracted" if source.retracted else ""


def _figures(sentence: str, language: str) -> list[Quantity]:
    """No years, labels, small counts, p-values or conversions in brackets. A range counts once, by its start."""
    values = amounts(sentence, language)
    if len(plain_terms(sentence, language)) < 2:
        return []
    asides = [found.span() for found in _ASIDE.finditer(sentence)]
    figures: list[Quantity] = []
    for previous, value in zip((None, *values), values, strict=False):
        before, after = sentence[: value.start], sentence[value.end :]
        if any(start <= value.start < end for start, end in asides) and (previous or value.kind == "number"):
            continue
        if _SIGNIFICANCE.search(before) or _NO_RESULT.match(after):
            continue
        if previous and _joins(sentence, previous, value):
            continue
        in_digits = any(map(str.isdigit, value.written))
        if value.kind == "number":
            told = _COPULA.search(before) and not re.match(r", (?:and )?\d", after)
            counts = told or (_unit(sentence, value, language) and not re.search(r"\d, and $", before))
            if not (counts and re.search(r"\w", before + after) and (value.value >= 10 or value.value % 1)):
                continue
        elif value.kind == "measure" and ((not in_digits and value.value < 10) or _is_duration_label(value)):
            continue
        figures.append(value)
    return figures[:MOST_IN_A_SENTENCE]


def _is_duration_label(value: Quantity) -> bool:
    """As in "a 12-week trial"."""
    return value.dimension in ("time", "calendar") and bool(re.search(r"\d-[^\W\d]", value.written))


def _joins(sentence: str, low: Quantity, high: Quantity) -> bool:
    """Whether they are the ends of a range, or the parts of one amount such as "12 hours and 25 minutes"."""
    gap, opening = sentence[low.end : high.start].strip(), sentence[: low.start]
    if not comparable(low, high):
        return False
    if gap in ("", "and") and low.factor > high.factor:
        return True
    if gap == "and":
        return opening.endswith("between ")
    return gap in ("-", "–", "—", "~", "至", "bis") or (gap == "to" and not opening.endswith("from "))


def _written(sentence: str, value: Quantity, language: str) -> str:
    """With the words that make it a bound or an estimate, and the rest of its range."""
    start, end = value.start, value.end
    later = [each for each in quantities(sentence, language) if each.start >= end]
    if later and _joins(sentence, value, later[0]):
        end = later[0].end
        start -= len("between ") * sentence.endswith("between ", 0, start)
    if rate := re.match(r"/\w+", sentence[end:]):
        end += rate.end()
    if value.approximate or value.bound:
        cue = r"(?:\b(?:no |not )?\w+ (?:than|als)|\bat (?:least|most)|\bup to|\bas \w+ as|\b(?:just )?\w+|[~≈<>≤≥]) ?$"
        found = re.search(cue, sentence[max(0, start - 20) : start], re.IGNORECASE | re.ASCII)
        if found and any(each.approximate or each.bound for each in quantities(found[0] + value.written)):
            start -= len(found[0])
    return sentence[start:end]


def _counted(value: Quantity, language: str) -> str:
    return value.noun if value.noun and terms(value.noun, language) else ""


def _unit(sentence: str, value: Quantity, language: str) -> str:
    unit = value.unit
    if not unit and (noun := _counted(value, language)):
        # In "4,000 electric buses" the first word does not say what is counted.
        plural = re.match(
            r" (?:[a-z-]{3,} ){0,2}?(?:[a-z]+[^siu\W]s|people|men|women|children|staff)\b", sentence[value.end :]
        )
        whole = plural and all(terms(word, language) for word in plural[0].split())
        unit = plural[0].strip() if plural and whole else noun if language != "en" else ""
    return f"{unit} per {value.per_one}".strip() if value.per else unit


def _clause(sentence: str, value: Quantity) -> tuple[int, int]:
    breaks = [found for found in _CLAUSE_END.finditer(sentence) if not value.start <= found.start() < value.end]
    start = max((found.end() for found in breaks if found.end() <= value.start), default=0)
    return start, min((found.start() for found in breaks if found.start() >= value.end), default=len(sentence))


def _period(sentence: str, value: Quantity, language: str) -> str:
    """The date in the figure's own clause, else one that opens the sentence. A date elsewhere is another's."""
    stated = [each for each in quantities(sentence, language) if each.is_date]
    start, end = _clause(sentence, value)
    dates = [date for date in stated if start <= date.start < end]
    others = [
        each for each in amounts(sentence, language) if start <= each.start < end and not _joins(sentence, value, each)
    ]
    if len(dates) > 1 and len(others) > 1:
        # "From 5% in 2019 to 9% in 2023" gives each figure the date on the same side.
        side = [date for date in dates if (date.start > value.start) == (dates[0].start > others[0].start)]
        return min(side, key=lambda date: abs(date.start - value.start)).written if side else ""
    if dates:
        first, last = dates[0], dates[-1]
        cue = re.search(r"\b(?:since|by|before|after|until) $", sentence[: first.start], re.IGNORECASE)
        spanned = sentence[first.start : last.end]
        return (cue[0] if cue else "") + (spanned if len(spanned) <= 40 else first.written)
    opening = [date for date in stated if date.end <= start and re.match(r"(?:In|As of|During|Im|En|В) ", sentence)]
    return opening[0].written if len(opening) == 1 and opening[0].start < 20 else ""


def _name(sentence: str, value: Quantity, language: str) -> str:
    """The sentence's own words: what it says the figure is, or else its clause with a gap for the figure."""
    written = _written(sentence, value, language)
    start = sentence.index(written, max(0, value.end - len(written)))
    before, after = (
        " ".join(_ASIDE.sub("", part).split()) for part in (sentence[:start], sentence[start + len(written) :])
    )
    before = _own_lead(before, value, language)
    end = found.start() if (found := _NAME_END.search(after)) else len(after)
    if len(plain_terms(f"{before} {after[:end]}", language)) >= 2:
        after = after[:end]
    after = _shortened(after.rstrip(".。"), max(LONGEST_NAME - len(before), LONGEST_NAME // 3))
    before = _shortened(before[::-1], LONGEST_NAME - len(after))[::-1]
    if subject := _IS.fullmatch(before):
        return f"{subject[1][0].upper()}{subject[1][1:]} {after}".strip()
    return f"{before} … {after}".strip()


def _own_lead(before: str, value: Quantity, language: str) -> str:
    """In "cost £3 for gas and £5 for oil", the second figure's name has no use for the first."""
    earlier = [each for each in amounts(before, language) if comparable(each, value)]
    if earlier and re.search(r"\b(?:and|but|against)$", before):
        head = before[: earlier[0].start].removesuffix(earlier[0].qualifier).strip()
        return head if plain_terms(head, language) else before
    return before.rpartition(", so ")[2]


def _shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else re.sub(r"\s\S*$", "", text[:limit]) + "…"


def _excerpt(evidence: Evidence, end: int) -> Evidence:
    """A later sentence may lean on those before it, so only what follows is left out."""
    return evidence.model_copy(update={"end": evidence.start + end, "quote": evidence.quote[:end]})


def _repeats(a: Statistic, b: Statistic, language: str) -> bool:
    """Of equal values: whether they are said of much the same thing and time."""
    first, second = (set(plain_terms(each.name, language)) for each in (a, b))
    same_time = a.period == b.period or not (a.period and b.period)
    return same_time and len(first & second) >= 0.6 * min(len(first), len(second))
