"""Tie an acronym to its spelled-out form, where a text gives both: "confined space permit (CSP)"."""

import re
from collections.abc import Iterable

_ACRONYM = re.compile(r"\b[A-Z][A-Z0-9&]{1,7}(?=s?\b)")
_WORDS = r"(?:[^\W\d_][\w'’-]* ){0,7}[^\W\d_][\w'’-]*"


def acronyms_in(text: str) -> list[str]:
    return list(dict.fromkeys(_ACRONYM.findall(text)))


def spelled_out(question: str, texts: Iterable[str]) -> dict[str, str]:
    """For each acronym of the question, the first long form that the texts give."""
    found: dict[str, str] = {}
    acronyms = acronyms_in(question)
    for text in texts if acronyms else ():
        for acronym in (each for each in acronyms if each not in found):
            if long := _long_form(acronym, text):
                found[acronym] = long
    return found


def with_long_forms(question: str, long_forms: dict[str, str]) -> str:
    def both(found: re.Match[str]) -> str:
        long = long_forms.get(found[0], "")
        return f"{long} ({found[0]})" if long and long.casefold() not in question.casefold() else found[0]

    return _ACRONYM.sub(both, question)


def _long_form(acronym: str, text: str) -> str:
    for mention in re.finditer(rf"\b{re.escape(acronym)}s?\b", text):
        before, after = text[max(0, mention.start() - 120) : mention.start()], text[mention.end() : mention.end() + 120]
        if after.startswith(")") and (found := re.search(rf"({_WORDS}) \($", before)):
            words = found[1].split()
            candidates = [words[start:] for start in reversed(range(len(words)))]
        elif found := re.match(
            rf"(?: \(|:? [-–—=] |:\s|\n+| stands for | means |; \w+: )(?:an? |the )?({_WORDS})", after
        ):
            words = found[1].split()
            candidates = [words[:end] for end in range(1, len(words) + 1)]
        else:
            continue
        if long := next((each for each in candidates if acronym.casefold() in _initials(each)), None):
            return " ".join(long)
    return ""


def _initials(words: list[str]) -> set[str]:
    """With and without the small words."""
    parts = [part for word in words for part in word.casefold().split("-") if part]
    return {"".join(part[0] for part in parts if len(part) > least) for least in (0, 2, 3)}
