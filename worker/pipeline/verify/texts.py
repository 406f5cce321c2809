"""Fact-check anyone's text against sources."""

import os
import re
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence

from ledger.records.findings import CheckedClaim, Judgement
from ledger.records.snapshots import Snapshot
from queue_specs.errors import InputError
from worker.language.detection import detect
from worker.language.quantities import quantities
from worker.language.sentences import sentence_spans
from worker.language.terms import index_terms
from worker.pipeline.read import UnreadableError
from worker.pipeline.read.inputs import read_input
from worker.pipeline.verify.model import SecondJudge
from worker.pipeline.verify.passages import Library, Place
from worker.pipeline.verify.support import SEARCHED, Case, Quoted, assess

CANDIDATES = 4
CLOSE = 0.6
"""The share of a claim's terms, figures aside, from which a passage speaks of the same thing and can contradict it."""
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
    library = Library(snapshots)
    checked, cases = zip(*(_check(claim, library, snapshots) for claim in claims), strict=True)
    judgements = _with_second_opinions(cases, [Judgement.model_validate(dict(each)) for each in checked], second_judge)
    return [each.model_copy(update=dict(judgement)) for each, judgement in zip(checked, judgements, strict=True)]


def claims_in(text: str) -> list[str]:
    """Its sentences, without questions, headings and citation marks."""
    text = _BULLET.sub("", _CITATION.sub("", text))
    # A line that ends mid-sentence was only wrapped.
    text = re.sub(r"(?<=[^\s.!?:。])[ \t]*\n(?=[a-zа-я])", " ", re.sub(r"(?m)^#+ .*", "", text))
    sentences = (text[start:end] for start, end in sentence_spans(text, detect(text)))
    return list(dict.fromkeys(s for s in sentences if len(index_terms(s)) > 1 and not s.endswith(("?", "？", ":"))))


def judge_cases(cases: list[Case], second_judge: SecondJudge | None) -> list[Judgement]:
    return _with_second_opinions(cases, [assess(case).judgement for case in cases], second_judge)


def _with_second_opinions(
    cases: Sequence[Case], first: list[Judgement], second_judge: SecondJudge | None
) -> list[Judgement]:
    """The second judge sees only what has passed, and is no exact quote."""
    asked = [n for n, case in enumerate(cases) if first[n].verdict == "supported" and case.claim != case.quotes[0].text]
    opinions = (
        second_judge([(cases[n].claim, cases[n].grounds, False) for n in asked]) if second_judge and asked else []
    )
    final = list(first)
    for n, opinion in zip(asked, opinions, strict=False):
        if opinion:
            agreed = first[n].model_copy(update={"judge": f"{first[n].judge} and {opinion.judge}"})
            final[n] = agreed if opinion.verdict == "supported" else opinion
    return final


def _check(claim: str, library: Library, snapshots: Mapping[str, Snapshot]) -> tuple[CheckedClaim, Case]:
    """The nearest passage that supports or contradicts the claim decides."""
    nearest = library.nearest(claim)
    sources = [next(library.passages(number, claim)).source for number in nearest]

    def judged(place: Place) -> tuple[CheckedClaim, Case]:
        case = Case(claim, (Quoted(library.quote(place), library.context(place)),), bar=SEARCHED)
        snapshot = snapshots[place.source]
        judgement = assess(case).judgement
        if judgement.verdict == "contradicted" and not _is_about_the_same(case):
            judgement.verdict = "unsupported"
        where = {"source": place.source, "start": place.start, "end": place.end, "page": snapshot.page_at(place.start)}
        shown = {"quote": library.quote(place), "sources": list(dict.fromkeys([place.source, *sources]))}
        found = {"claim": claim, "snapshot": snapshot.sha256, **where, **shown, **dict(judgement)}
        return CheckedClaim.model_validate(found), case

    tried = []
    for number in nearest[:CANDIDATES]:
        for place in library.passages(number, claim):
            tried.append(judged(place))
            if tried[-1][0].verdict == "supported":
                return tried[-1]
        if denial := next((each for each in tried if each[0].verdict == "contradicted"), None):
            return denial
    nothing = CheckedClaim(claim=claim, verdict="unsupported", reason="no source speaks of this")
    return tried[0] if tried else (nothing, Case(claim, ()))


def _is_about_the_same(case: Case) -> bool:
    figures = index_terms(" ".join(each.written for each in quantities(case.claim, detect(case.claim))))
    subject = set(index_terms(case.claim)).difference(figures)
    return len(subject.intersection(index_terms(case.grounds))) >= CLOSE * len(subject)
