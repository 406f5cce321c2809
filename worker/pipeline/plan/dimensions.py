"""Split a request into dimensions by its wording: its separate questions, or the things that it lists."""

import re

from queue_specs.plan import Dimension
from worker.language.keywords import content_words, keywords
from worker.language.questions import clauses
from worker.language.terms import terms

_WHOLE = {"de": "Überblick", "es": "Resumen", "fr": "Aperçu", "ru": "Обзор", "zh": "概述", "ja": "概要"}
_BULLET = re.compile(r"^\s*(?:[-*•]|\(?\d{1,2}[.)、）])\s*")
_ORDER = re.compile(
    r"""\b(?:please|could\ you|can\ you|I\ (?:need|want|would\ like))\b
    | 请|分析|调研|整理|总结|评估|比较|研究|如何|哪些
    | ^(?:\w+,\ )?(?:analy[sz]e|assess|compare|cover|describe|discuss|evaluate|examine|explain|explore|identify|include
        |investigate|list|outline|provide|research|summari[sz]e|write)\b""",
    re.VERBOSE | re.IGNORECASE,
)
_OPEN_QUESTION = re.compile(r"^(?:what are|how (?:do|does|can|have|has|is|are))\b", re.IGNORECASE)
_ITEM = r"[^,;:.?!()]{2,50}"
_LIST = re.compile(
    rf".*\b(?:such as|including|includes?|like|of|on|for|in|between|across|among|compare|cover) "
    rf"({_ITEM}(?:, {_ITEM}?)+,? (?:and|or) {_ITEM})(?=[.?!;),]|$)",
    re.IGNORECASE,
)
_CHINESE_LIST = re.compile(r"\w{2,8}(?:、\w{2,12}){2,}|(?<=包括)\w{2,10}(?:，\w{2,10}(?!\w)){2,}")
_BROAD = re.compile(
    r"\b(?:(?:the|current) (?:state|future|landscape) of|state of the art|(?:trends|advances|progress) in"
    r"|overview of|outlook for|pros and cons)\b",
    re.IGNORECASE,
)
_SIDES_OF_A_FIELD = {
    "Recent developments": "recent developments, advances and results",
    "Challenges": "challenges, problems and limitations",
    "Outlook": "future outlook and forecasts",
}


def whole(language: str) -> Dimension:
    return Dimension(dimension=_WHOLE.get(language, "Overview"))


def split(question: str, language: str, most: int) -> list[Dimension]:
    """A single fact stays whole. So does anything else when there is room for only one dimension."""
    sentences = clauses(question, language)
    asks = [_BULLET.sub("", s) for s in sentences if s.endswith(("?", "？")) or _ORDER.search(s) or _BULLET.match(s)]
    asks = [ask for ask in asks if len(terms(" ".join(content_words(ask, language)), language)) >= 2]
    subject = keywords(question, language, 5)
    parts = [_asking(ask, subject, language) for ask in asks] if len(asks) > 1 else []
    lists = [_listed(ask) for ask in asks if len(asks) > 1 or _ORDER.search(ask) or _OPEN_QUESTION.match(ask)]
    items = max(lists, key=len, default=[])
    if len(items) >= max(3, len(parts)):
        rest = question
        for item in items:
            rest = rest.replace(item, " ")
        about = " ".join(keywords(rest, language, 5))
        parts = [Dimension(dimension=_capitalised(item), specific_questions=[f"{about} {item}"]) for item in items]
    elif not parts and len(sentences) == 1 and _BROAD.search(question):
        about = " ".join(keywords(_BROAD.sub(" ", question), language, 6))
        sides = _SIDES_OF_A_FIELD.items()
        parts = [whole(language), *(Dimension(dimension=n, specific_questions=[f"{about} {s}"]) for n, s in sides)]
    parts = list({part.dimension.lower(): part for part in parts}.values())
    if len(parts) < 2:
        return [whole(language)]
    if len(parts) > most:
        # What has no room of its own is still asked, by one dimension for all the rest.
        others = [specific for part in parts[most - 1 :] for specific in part.specific_questions]
        name = whole(language).dimension if most == 1 else ", ".join(part.dimension for part in parts[most - 1 :][:3])
        parts[most - 1 :] = [Dimension(dimension=name, specific_questions=others)]
    return parts


def _asking(ask: str, subject: list[str], language: str) -> Dimension:
    """One of several questions. If it leaves its subject unsaid, the request's is put back."""
    held = set(terms(ask, language))
    unsaid = [word for word in subject if held.isdisjoint(terms(word, language))]
    specific = f"{ask} ({' '.join(unsaid[:4])})" if len(unsaid) > len(subject) / 2 else ask
    title = ask if len(ask.encode()) <= 100 and ask.endswith(("?", "？")) else " ".join(keywords(ask, language, 6))
    return Dimension(dimension=_capitalised(title), specific_questions=[specific])


def _listed(sentence: str) -> list[str]:
    if found := _CHINESE_LIST.search(sentence):
        return [re.sub("等.*", "", item) or item for item in re.split("[、，]", found[0])]
    if found := _LIST.match(sentence[:600]):
        items = [re.sub("^(?:the|their|its) ", "", item.strip()) for item in re.split(r",? (?:and|or) |, ", found[1])]
        return items if all(0 < len(item.split()) <= 5 for item in items) else []
    return []


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:] if text.split()[0].islower() else text
