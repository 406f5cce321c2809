"""The separate questions in a request. Only English ones are parted within a sentence."""

import re

from worker.language.sentences import sentence_spans

_AUXILIARY = "(?:do|does|did|is|are|was|were|has|have|can|could|should|will|would|must)"
_ASKING = "(?:why|when|where|how|what|who|which)"
_OPENS_A_QUESTION = re.compile(rf"(?:{_ASKING}|{_AUXILIARY})\b", re.IGNORECASE)
_NEXT_QUESTION = re.compile(
    rf""",?\ and\ (?=
        (?:why|when|where|how|what)\ {_AUXILIARY}\b
        | how\ (?:much|many|long|far|often|soon|fast|well|\w+\ {_AUXILIARY})\b
        | what\ \w+\ (?:\w+\ )?{_AUXILIARY}\b
        | {_AUXILIARY}\ (?:it|they|he|she|we|you|I|there)\b
        | (?P<relative>who|which)\ \w+\ \w
    )""",
    re.VERBOSE,
)


def clauses(request: str, language: str) -> list[str]:
    """Its sentences, with "What did it cost, and who paid for it?" as two."""
    request = request[:8000]
    return [each for start, end in sentence_spans(request, language) for each in _parted(request[start:end])]


def questions(request: str, language: str) -> list[str]:
    return [clause for clause in clauses(request, language) if clause.endswith(("?", "？"))]


def has_auxiliary(question: str) -> bool:
    """As "What is the rent?" has, and a fragment such as "And the rent?" has not."""
    return bool(re.search(rf"\b{_AUXILIARY}\b", question, re.IGNORECASE))


def _parted(sentence: str) -> list[str]:
    if not sentence.endswith("?"):
        return [sentence]
    parts, start = [], 0
    for joint in _NEXT_QUESTION.finditer(sentence):
        before = sentence[start : joint.start()]
        # "The actor who starred in it and who won" goes on describing one person.
        describes = not _OPENS_A_QUESTION.match(before) or re.search(r" (?:who|which|that|whose) ", before)
        # "When and where was it built?" is one question too.
        if " " in before and not (joint["relative"] and describes):
            parts.append(f"{before}?")
            start = joint.end()
    return [*parts, sentence[start:]]
