"""Fact-check anyone's text against sources."""

import math
import os
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping

from ledger.records.findings import CheckedClaim, Judgement
from ledger.records.snapshots import Snapshot
from queue_specs.errors import InputError
from worker.language.detection import detect
from worker.language.quantities import quantities
from worker.language.sentences import sentence_spans
from worker.language.terms import index_terms
from worker.pipeline.read import UnreadableError
from worker.pipeline.read.inputs import read_input
from worker.pipeline.verify.citing import context_of
from worker.pipeline.verify.support import Case, SecondJudge, assess, second_opinions

CANDIDATES = 3
RELATED = 0.25
"""The share of a claim's terms, by weight, below which a sentence is not worth quoting for it."""
CLOSE = 0.6
"""The share, figures aside, from which a sentence speaks of the same thing and so can contradict the claim."""
EXACT = 0.9
_CITATION = re.compile(r"\s*\[\^?\d{1,3}(?:[,–-] ?\d{1,3})*\]")
_BULLET = re.compile(r"^\s*(?:[-*•>]|\d{1,3}[.)])\s+", re.MULTILINE)


def check_text(
    text: str,
    sources: Iterable[str | os.PathLike[str]],
    *,
    second_judge: SecondJudge | None = None,
    warn: Callable[[str], None] = warnings.warn,
) -> list[CheckedClaim]:
    """A verdict on each claim of `text`, with its quote. `sources` are URLs and files; one that cannot be read is
    passed to `warn`, unless none can be."""
    if not (claims := claims_in(text)):
        raise InputError("The text holds no claim. Give it one or more whole sentences that state something.")
    snapshots, faults = {}, []
    for name in dict.fromkeys(os.fspath(source) for source in sources):
        try:
            snapshots[name] = read_input(name)
        except UnreadableError as error:
            faults.append(f"{name}: {error}")
    if not snapshots:
        raise InputError(f"No source could be read ({'; '.join(faults) or 'none was named'}). Name a URL or a file.")
    for fault in faults:
        warn(f"{fault}. The claims were checked without it.")
    return _check_claims(claims, snapshots, second_judge)


def claims_in(text: str) -> list[str]:
    """Its sentences, without questions, headings and citation marks."""
    text = _BULLET.sub("", _CITATION.sub("", text))
    # A line that ends mid-sentence was only wrapped.
    text = re.sub(r"(?<=[^\s.!?:。])[ \t]*\n(?=[a-zа-я])", " ", re.sub(r"(?m)^#+ .*", "", text))
    sentences = (text[start:end] for start, end in sentence_spans(text, detect(text)))
    return list(dict.fromkeys(s for s in sentences if len(index_terms(s)) > 1 and not s.endswith(("?", "？", ":"))))


def judge_cases(cases: list[Case], second_judge: SecondJudge | None) -> list[Judgement]:
    return [each.judgement for each in second_opinions(cases, list(map(assess, cases)), second_judge)]


def _check_claims(
    claims: list[str], snapshots: Mapping[str, Snapshot], second_judge: SecondJudge | None
) -> list[CheckedClaim]:
    """The second judge sees only the passage that was found to support a claim."""
    checked = list(map(_Library(snapshots).check, claims))
    cases = {
        n: Case(each.claim, (each.quote,), context_of(snapshots[each.source], each.start or 0, each.end or 0))
        for n, each in enumerate(checked)
        if second_judge and each.source and each.verdict == "supported"
    }
    for n, judgement in zip(cases, judge_cases(list(cases.values()), second_judge), strict=True):
        checked[n] = checked[n].model_copy(update=judgement.model_dump())
    return checked


class _Library:
    """The sources' sentences, and which of them hold each term."""

    def __init__(self, snapshots: Mapping[str, Snapshot]) -> None:
        self._snapshots = snapshots
        self._spans = [
            (name, start, end)
            for name, snapshot in snapshots.items()
            for start, end in sentence_spans(snapshot.text, detect(snapshot.text))
        ]
        self._holders: dict[str, set[int]] = {}
        for n, (name, start, end) in enumerate(self._spans):
            for term in index_terms(snapshots[name].text[start:end]):
                self._holders.setdefault(term, set()).add(n)

    def check(self, claim: str) -> CheckedClaim:
        figures = index_terms(" ".join(each.written for each in quantities(claim, detect(claim))))
        terms = list(dict.fromkeys(index_terms(claim)))
        subject = [term for term in terms if term not in figures]
        scores, about = self._scores(terms), self._scores(subject)
        fit = {n: max(score, about[n]) for n, score in scores.items()}
        ranked = sorted((n for n in fit if fit[n] >= RELATED), key=lambda n: (-fit[n] - scores[n], n))
        if not ranked:
            return CheckedClaim(claim=claim, verdict="unsupported", reason="no source speaks of this")
        sources = list(dict.fromkeys(self._spans[n][0] for n in ranked))
        first: CheckedClaim | None = None
        for n in (n for n in ranked[:CANDIDATES] if fit[n] >= 0.8 * fit[ranked[0]]):
            for span in self._passages(n, terms):
                result = self._judged(claim, *span, sources)
                shared = set(subject).intersection(index_terms(result.quote))
                if result.verdict == "contradicted" and len(shared) < CLOSE * len(subject):
                    result.verdict = "unsupported"
                denied = first is not None and first.verdict == "contradicted"
                # A looser match elsewhere does not outweigh a source that says otherwise.
                if result.verdict == "supported" and (not denied or scores[n] >= EXACT):
                    return result
                if not first or (result.verdict == "contradicted" and not denied):
                    first = result
        assert first
        return first

    def _scores(self, terms: list[str]) -> defaultdict[int, float]:
        """For each sentence, the share of the terms that it holds, with rare ones weighing more."""
        weights = {term: math.log(2 + len(self._spans) / max(1, len(self._holders.get(term, ())))) for term in terms}
        total = sum(weights.values())
        scores: defaultdict[int, float] = defaultdict(float)
        for term, weight in weights.items():
            for n in self._holders.get(term, ()):
                scores[n] += weight / total
        return scores

    def _passages(self, n: int, terms: list[str]) -> Iterator[tuple[str, int, int]]:
        """The sentence, then the sentence with each neighbour that has more of the claim."""
        yield self._spans[n]
        name, start, end = self._spans[n]
        lacking = [holders for term in terms if n not in (holders := self._holders.get(term, set()))]
        for other in (n + 1, n - 1):
            if any(other in holders for holders in lacking) and self._spans[other][0] == name:
                yield name, min(start, self._spans[other][1]), max(end, self._spans[other][2])

    def _judged(self, claim: str, name: str, start: int, end: int, sources: list[str]) -> CheckedClaim:
        snapshot = self._snapshots[name]
        quote = snapshot.text[start:end]
        judgement = assess(Case(claim, (quote,), context_of(snapshot, start, end))).judgement
        return CheckedClaim(
            claim=claim,
            **judgement.model_dump(),
            source=name,
            quote=quote,
            snapshot=snapshot.sha256,
            start=start,
            end=end,
            page=snapshot.page_at(start),
            sources=list(dict.fromkeys([name, *sources])),
        )
