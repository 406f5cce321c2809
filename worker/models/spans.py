"""The few words of a passage that answer a question, if any do. For English."""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from worker.models.catalogue import Listed
from worker.models.runtime import network, opened

LONGEST, LONGEST_QUESTION, LONGEST_SPAN = 384, 400, 30
"""Tokens of the pair, characters of the question, and tokens of an answer."""


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    margin: float
    """A logit: by how much the model prefers this span to saying that the passage has no answer."""
    share: float
    """Of the probability that it gives to all spans, the part for those that overlap this one."""


class SpanReader:
    def __init__(self, model: Listed) -> None:
        self._network = network(model)
        self.read = lru_cache(maxsize=2048)(self._read)

    def _read(self, question: str, lead_in: str, passage: str) -> Span | None:
        """The model reads `lead_in` too, but the span lies in `passage`. None if no token of that was read."""
        question, text = question[:LONGEST_QUESTION], lead_in + passage
        output = self._network.run((question, text), LONGEST)
        first = self._network.count((question, "")) - 1
        ids = output.ids[first:-1]
        skipped = self._network.count((question, lead_in.rstrip())) - 1 - first
        if skipped >= len(ids):
            return None
        starts, ends = output.values[first + skipped : -1].T
        scores = starts[:, None] + ends[None, :]
        length = np.subtract.outer(np.arange(len(ends)), np.arange(len(starts))).T
        scores[(length < 0) | (length >= LONGEST_SPAN)] = -np.inf
        begin, last = map(int, np.unravel_index(scores.argmax(), scores.shape))
        powers = np.exp(scores - scores[begin, last])
        share = powers[: last + 1, begin:].sum() / powers.sum()
        # The tokens are the text's own bytes, so the length of what they spell is an offset.
        start, end = (len(self._network.decode(ids[: skipped + n])) - len(lead_in) for n in (begin, last + 1))
        start, end = max(0, start), min(len(passage), end)
        start += len(passage[start:end]) - len(passage[start:end].lstrip())
        margin = scores[begin, last] - output.values[0].sum()
        return Span(start, end, float(margin), float(share)) if start < end else None


def span_reader() -> SpanReader:
    """Raises `ModelUnavailableError` if it is switched off or cannot be had."""
    return _span_reader(opened("span"))


_span_reader = cache(SpanReader)
