"""What a question asks for: its parts, the shape of each part's answer, and the things that it compares.

Only English is taken apart. In other languages each question is one part, answered by quotes.
"""

import re
from dataclasses import dataclass, replace
from typing import Literal

from worker.language.keywords import is_question, keywords, shortened
from worker.language.names import names
from worker.language.questions import clauses

Shape = Literal["value", "list", "steps", "explanation", "yes_no", "topic"]
MOST_PARTS, MOST_SUBJECTS, LONGEST_COMPARISON = 6, 6, 28
SHORT_QUESTION = 9
LONGEST = 400
"""Characters of a request, beyond which it is a brief to research and no question to answer."""

_OPENING = r"(?:^|[,:] )"
_SHAPES: dict[Shape, str] = {
    "steps": r"\bhow (?:to\b|(?:do|can|should|would|could) (?:I|we|you|one)\b)|\b(?:what|which) (?:are the )?steps\b",
    "list": rf"{_OPENING}(?:list|name|enumerate)\b|\b(?:what|which) (?:kinds|types|sorts)\b"
    rf"|\bwhat (?:are|were) (?:all|the)\b|{_OPENING}(?:what|which) (?!does|is|was|has)(?:[\w-]+ ){{0,2}}"
    r"[\w-]+[^\Wsiu]s (?:are|do|does|can|could|would|should|have|were|did|will|must)\b"
    r"|\bwhat (?:does|do|is|are) [\w ]+ not\b",
    "explanation": rf"{_OPENING}(?:why|explain|describe|compare|how (?:do|does|did|is|are|was|were|can|has|have))\b"
    r"|\bwhat (?:will |would )?happens?\b|\bwhat(?: i|'|’)s new\b|\bwhat (?:does|do)\b.* (?:do|mean)\b|\bdiffer",
    "yes_no": r"^(?:do|does|did|is|are|was|were|has|have|can|could|should|will|would|must)\b",
}
_ORDER = re.compile(r"(?:list|name|enumerate|explain|describe|compare|give|tell)\b", re.IGNORECASE)
_COMPARING = re.compile(r"\b(?:compar\w+|differ\w*|versus|vs|both)\b|^(?:which|who)\b.* or |\bsame\b", re.IGNORECASE)
_JOINT = re.compile(r",? (?:and|or|vs\.?|versus|(?:differ|differs|different) from|compare[sd]? (?:to|with)) |, ")
_LEAD = re.compile(
    r"^(?:compare |(?:give|tell) me (?:an? \w+ of )?|what(?:(?: i|'|’)s| are) the differences? between )", re.IGNORECASE
)
_TAIL = re.compile(r"(?::? how do they)? (?:differ|compare)\b", re.IGNORECASE)
_CLAUSE = re.compile(r" (?:who|whose|which|that) ")
_HOW_DO = re.compile(r"\bhow (?:do|does)\b", re.IGNORECASE)
_EDGE = re.compile(r".*(?:^|[:,] |\b(?:of|at|in|for|from|between|do|does|compare|are|were|is|use|to) )", re.IGNORECASE)
_END = re.compile(r"(?:[?.:]\s|[?.]?$| (?:differ|compare|both|in|for|when|on|by|as|mean|each)\b)")


@dataclass(frozen=True)
class Ask:
    part: int
    question: str
    """In the asker's words."""
    text: str
    """As it is put to the models: with the sentences that set its scene, or about one subject alone."""
    shape: Shape
    subject: str = ""
    """One of the things that the part compares."""
    others: tuple[str, ...] = ()
    """Those that it is compared with."""
    follows: str = ""
    """The main words of the first question, if it leaves its subject to that."""
    dimension: str = ""
    """The plan's own, whose question it is."""

    @property
    def is_long(self) -> bool:
        return len(self.question.split()) > SHORT_QUESTION

    @property
    def least_fit(self) -> float:
        """The reranker's logit from which a passage answers. It rates all answers to a long question lower."""
        beyond = max(0, len(f"{self.follows} {self.text}".split()) - SHORT_QUESTION)
        return max(-3, 2 - beyond / (3 if self.shape == "value" else 2) - 2 * bool(self.subject))


def asks_in(request: str, language: str) -> list[Ask]:
    """Each part, followed by an ask for each thing that it compares."""
    sentences = clauses(request, language)
    asked = [each for each in sentences if each.endswith(("?", "？", "؟")) or _ORDER.match(each)]
    if len(request) > LONGEST * max(1, len(asked)) or len(asked) > MOST_PARTS:
        return [Ask(0, request, shortened(request, language, 16), "topic")]
    if not asked:
        return [Ask(0, request, request, shape_of(request, language) if is_question(request) else "topic")]
    scene = " ".join(each for each in sentences if each not in asked)
    asks = []
    for part, question in enumerate(asked):
        whole = Ask(
            part, question[0].upper() + question[1:], f"{scene} {question}".strip(), shape_of(question, language)
        )
        if part and not names(question):
            whole = replace(whole, follows=" ".join(keywords(asked[0], language, 3)))
        each = _about_each(whole, question) if language == "en" else []
        asks += [replace(whole, shape="explanation") if each and _COMPARING.search(question) else whole, *each]
    return asks


def shape_of(question: str, language: str) -> Shape:
    if language != "en":
        return "explanation"
    return next((shape for shape, cue in _SHAPES.items() if re.search(cue, question, re.IGNORECASE)), "value")


def _about_each(whole: Ask, question: str) -> list[Ask]:
    if len(question.split()) > LONGEST_COMPARISON or not (found := _enumeration(question)):
        return []
    start, end, subjects = found
    # Without a word of comparison, a list inside a clause only describes something: "the film that starred A, B and C".
    if not _COMPARING.search(question) and (_CLAUSE.search(question[1:start]) or len(question[end:].split()) > 6):
        return []
    asks = []
    for subject in subjects:
        text = _TAIL.sub("", _LEAD.sub("What is ", f"{question[:start]}{subject}{question[end:]}"))
        if _TAIL.search(question):
            text = _HOW_DO.sub("what is", text)
        text = f"{'' if is_question(text.rstrip('.?')) or whole.shape == 'yes_no' else 'What is '}{text.rstrip('.?')}?"
        names_an_attribute = whole.shape == "list" or (
            (lead := _LEAD.match(question)) and start > lead.end() + len("the ")
        )
        shape = "value" if names_an_attribute else "explanation" if _COMPARING.search(question) else whole.shape
        asks.append(
            replace(whole, text=text, subject=subject, others=tuple(x for x in subjects if x != subject), shape=shape)
        )
    return asks


def _enumeration(question: str) -> tuple[int, int, list[str]] | None:
    """Three or more things in a row; or two, if the question compares."""
    joints = list(_JOINT.finditer(question))
    for last in (n for n in reversed(range(len(joints))) if joints[n][0] != ", "):
        first = last
        while first and _is_item(
            question[joints[first - 1].end() : joints[first].start()], question[joints[last].end() :]
        ):
            first -= 1
        for begin in range(first, last + 1):
            middle = [question[joints[n].end() : joints[n + 1].start()] for n in range(begin, last)]
            if not (middle or _COMPARING.search(question)) or len(middle) + 2 > MOST_SUBJECTS:
                continue
            before, after = question[: joints[begin].start()], question[joints[last].end() :]
            opening, closing = _first_item(before, middle), _last_item(after, middle)
            if opening and closing and not any(map(is_question, (opening, *middle, closing))):
                return len(before) - len(opening), joints[last].end() + len(closing), [opening, *middle, closing]
    return None


def _is_item(text: str, last: str) -> bool:
    """A few words, or a phrase that opens as the last item does."""
    opens_alike = text.split()[:1] == last.split()[:1]
    return bool(text) and (
        opens_alike or (len(text.split()) <= 4 and not is_question(text) and not _HOW_DO.match(text))
    )


def _first_item(before: str, middle: list[str]) -> str:
    before = _LEAD.sub(lambda lead: lead[0].lower(), before)
    if name := next((each for each in names(before) if before.endswith(each)), None):
        return name
    if middle and (at := before.rfind(f" {middle[0].split()[0]} ")) >= 0:
        return before[at + 1 :]
    words = before.split()[-len(middle[0].split()) :] if middle else _EDGE.sub("", before).split()
    return " ".join(words) if len(words) <= 4 else ""


def _last_item(after: str, middle: list[str]) -> str:
    if name := next((each for each in names(after, openers=True) if after.startswith(each)), None):
        return name
    if middle and after.split()[0] == middle[0].split()[0]:
        return after.rstrip("?.")
    end = _END.search(after)
    words = after[: end.start() if end else None].split()[
        : max(len(each.split()) for each in middle) if middle else None
    ]
    return " ".join(words) if len(words) <= 4 else ""
