"""A question that no one passage answers may be answered by several, read together."""

from collections.abc import Sequence

from ledger.records.findings import Finding
from worker.language.asking import Ask
from worker.models.hub import ModelUnavailableError
from worker.models.spans import span_reader
from worker.pipeline.select.figures import is_kind_asked

READ_TOGETHER, CHARACTERS = 6, 1500


def holder(ask: Ask, findings: Sequence[Finding], least_margin: float) -> Finding | None:
    """Of the best findings, the one in which the span reader sees the answer when it has them all before it."""
    text, ends = "", []
    for finding in findings[:READ_TOGETHER]:
        evidence = finding.evidence[0]
        if not text or len(text) + len(evidence.quote) <= CHARACTERS:
            text += f"{evidence.heading}: {evidence.quote} " if evidence.heading else f"{evidence.quote} "
            ends.append((len(text), finding))
    try:
        span = span_reader().read(ask.text, "", text) if len(ends) > 1 else None
    except ModelUnavailableError:  # selection has warned of it
        return None
    if not (span and span.margin > least_margin and is_kind_asked(text[span.start : span.end], ask.question)):
        return None
    return next(finding for end, finding in ends if span.start < end)
