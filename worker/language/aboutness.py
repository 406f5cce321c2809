"""Whether a statement is on the subject of a text at all. Asking costs a tenth of what the judge does."""

from collections.abc import Sequence

from worker.language.detection import detect_pair
from worker.language.terms import index_terms
from worker.models.hub import ModelUnavailableError

SHARED_TERMS = 1 / 3
"""A statement that has this share of its terms from the texts goes to the judge at once."""
FAR = 0.2
"""The similarity below which two texts are on different subjects. Evidence that people accept is very rarely so far."""


def is_on_another_subject(statement: str, texts: Sequence[str], language: str) -> bool:
    """False in doubt, and outside English. The judge is unreliable on such pairs, and can call them entailed."""
    from worker.models.embeddings import embedder  # late, as the judge is

    said, whole = set(index_terms(statement)), " ".join(texts)
    if len(said.intersection(index_terms(whole))) >= SHARED_TERMS * len(said):
        return False
    if set(detect_pair(statement, whole, language)) != {"en"}:
        return False
    try:
        model = embedder()
    except ModelUnavailableError:
        return False
    return all(model.similarity(statement, text) < FAR for text in texts)
