"""The words of a request that name its subject, as its writer spelled them."""

import re
from collections import Counter

from worker.language.names import names
from worker.language.scripts import UNSPACED
from worker.language.stopwords import CHINESE_FUNCTION_WORDS
from worker.language.terms import terms

_TOKEN = re.compile(
    f"[{UNSPACED}]+|[^\\W{UNSPACED}](?:[^\\W{UNSPACED}]|[\u0300-\u036f\u0900-\u0963]|[-'’./](?=\\w))*[+#]*"
)
_DENSE = re.compile(f"[{UNSPACED}]")
_ASKS = re.compile(r"[?？؟]|^(?:\w+ )?(?:who|whom|whose|which|when|where|how|name)\b|\bwhat\b", re.IGNORECASE)
_WHAT_HAPPENS = re.compile(r"\bwhat (?:will |would )?happen(?:s|ed)?\b", re.IGNORECASE)
_POLITE = frozenset("please kindly e.g i.e eg ie etc i'm i’m i'd i’d i've what's what’s".split())
_INSTRUCTING = frozenset(
    """additionally analyse analysis analyze aspect aspects based briefly collect compare compile comprehensive
    conduct consider cover create currently describe detail detailed discuss especially evaluate examine example
    examples explain explore exploring finally find focus focusing following gather give help identify in-depth include
    includes including information investigate like list need outline overview particularly prepare produce provide
    regarding related relevant report research researching specific specifically summarise summarize tell thorough
    various want well write""".split()
)
_CHINESE_INSTRUCTING = """请你 请问 请 能否 帮我 给我 为我 告诉我 我想 我需要 需要 希望
    收集 整理 调研 分析 总结 梳理 介绍 提供 撰写 一份 一下 详尽 详细 报告 目前 当前
    相关 资料 包括 例如 比如 特别 等等 方面 关于 对于 这些 这个 进行 以及 或者 并且 最后 通常""".split()
_CHINESE_FILLER = re.compile("|".join([*_CHINESE_INSTRUCTING, *CHINESE_FUNCTION_WORDS, "(?<=..)[和与及在](?=..)"]))


def is_question(text: str) -> bool:
    """Unlike a claim to check or a topic to survey, it asks for something that it does not name."""
    return bool(_ASKS.search(text))


def content_words(text: str, language: str) -> list[str]:
    """In order, each meaning once. Words that only give an order ("please summarise") are left out."""
    tokens = [
        part
        for token in _TOKEN.findall(_WHAT_HAPPENS.sub("", text))
        for part in (_CHINESE_FILLER.split(token) if _DENSE.match(token) else [re.sub(r"['’]s$", "", token)])
        if part.lower() not in _POLITE
    ]
    if len(tokens) > 25 or (tokens and tokens[0].lower() in _INSTRUCTING):
        tokens = [token for token in tokens if token.lower() not in _INSTRUCTING] or tokens
    found: dict[tuple[str, ...], str] = {}
    for token in tokens:
        if key := tuple(terms(token, language)):
            found.setdefault(key, token)
    return list(found.values())


def keywords(text: str, language: str, most: int) -> list[str]:
    """The `most` telling content words, in order: names, repeated words and early words first."""
    words = content_words(text, language)
    counts, named = Counter(terms(text, language)), set(terms(" ".join(names(text)), language))

    def worth(place: int) -> float:
        held = terms(words[place], language)
        repeats = min(3.0, sum(counts[term] for term in held) / len(held))
        return repeats + 0.7 * (held[0] in named) + 2 / (1 + place / 8) + min(len(words[place]), 8) / 16

    kept, room = [], float(most)
    for place in sorted(range(len(words)), key=worth, reverse=True):
        if room > 0:
            kept.append(place)
            room -= max(1, len(words[place]) / 3) if _DENSE.match(words[place]) else 1
    return [words[place][:40] for place in sorted(kept)]


def shortened(text: str, language: str, most: int = 12) -> str:
    """A text as it is if it would do as a query; otherwise its keywords."""
    if len(text.split()) <= 32 and len(text) + 3 * len(_DENSE.findall(text)) <= 240:
        return " ".join(text.split())
    return " ".join(keywords(text, language, most)) or text[:200]
