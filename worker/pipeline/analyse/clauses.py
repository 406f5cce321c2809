"""The assertions that a sentence makes, apart from who made them and from what it adds in passing."""

import re
from dataclasses import dataclass
from functools import lru_cache

from worker.language.sentences import sentence_spans
from worker.pipeline.analyse.wording import DATE, Wording, wording

_ATTRIBUTION = re.compile(
    r"^(?:(?:however|but|yet),? )?(?:(?:according to|contrary to|despite|in contrast|by contrast|on the contrary)"
    r"[^,]{0,80}, "
    r"|[^;]{0,120}?\b(?:f(?:ou|i)nds?|show(?:s|ed|n)?|report(?:s|ed)?|sa(?:id|ys?)|conclude[sd]?|estimate[sd]?|"
    r"state[sd]?|confirm(?:s|ed)?|indicate[sd]?|demonstrate[sd]?|reveal(?:s|ed)?|claim(?:s|ed)?|argue[sd]?|"
    r"note[sd]|insists?|maintains?|suggest(?:s|ed)?) (?:that |(?=no evidence that ))"
    r"|[^;,]{0,60}?\b(?:stud(?:y|ies)|trials?|surveys?|reviews?|reports?|records?|researchers|engineers|officials|"
    r"experts|analysis|census|audit|data|figures) (?:found|shows?|showed|sa(?:id|ys?)|puts?|gives?|lists?) )"
    r"|, according to [^,;]{1,80}$",
    re.IGNORECASE,
)
_STUDIED = re.compile(r"\b(?:in|among|of|on|with|for) (.*) \w+ (?:that )?$", re.IGNORECASE)
_DENIED = re.compile(
    r"\b(?:not|no(?:body|ne)?|never|few|if|wrongly|mistaken\w*|falsely|once|false|myth)\b|n['’]t\b", re.IGNORECASE
)
_ASIDE = re.compile(r" ?\([^()]*\)| ?\[[^\[\]]*\]|（[^（）]*）")
_INSERT = re.compile(
    r"(?<=\w), (?:which|who|an?|the|\w+ed|built) [^,;]*,(?= (?:is|was|are|were|has|have|had|\w+(?:s|ed))\b)"
)
_BREAK = re.compile(
    r"[,;:] |[，；]| (?:but|whereas|because|although|and(?= (?:is|was|are|were|has|had|it|its|\w+s (?:the|an?))\b)) "
)
_IN_PASSING = re.compile(
    r"(?:and |but )?(?:which|making|because|although|though|so|it|its|is|was|are|were|has|had|an?|the|\w+ing|\w+s)\b"
    r"(?<!during)(?<!assuming)(?<!using)(?<!excluding)(?<!including)(?<!unless)(?<!across)(?<!\bas)"
)


@dataclass(frozen=True)
class Assertion:
    says: Wording
    scope: frozenset[str]
    """Tokens from the rest of the sentence that may limit it: a period, a place, a population, a condition."""
    cited_dates: frozenset[str]
    """The dates in its attribution, as in "a 2019 survey found"."""


@lru_cache(maxsize=2048)
def assertions(text: str, language: str) -> tuple[Assertion, ...]:
    found = [each for start, end in sentence_spans(text, language) for each in _of_sentence(text[start:end], language)]
    return tuple(dict.fromkeys(found))


def _of_sentence(sentence: str, language: str) -> list[Assertion]:
    if sentence.endswith(("?", "？", ":")):
        return []
    sentence = sentence.rstrip(".。!")
    scope: set[str] = set()
    cited_dates: set[str] = set()
    if (credit := _ATTRIBUTION.search(sentence)) and not _DENIED.search(credit[0]):
        sentence = sentence[: credit.start()] + sentence[credit.end() :]
        cited_dates = _dates(credit[0], language)
        if studied := _STUDIED.search(credit[0]):
            scope = {token for token in wording(studied[1], language).tokens if token.isalpha()}
    for aside in _ASIDE.findall(sentence):
        # A conversion or a footnote limits nothing; "(in children)" does.
        scope |= {token for token in wording(aside, language).tokens if token.isalpha() or token[0] == DATE}
    sentence = _ASIDE.sub("", sentence)

    found = [Assertion(wording(sentence, language), frozenset(scope), frozenset(cited_dates))]
    main, *rest = _BREAK.split(_INSERT.sub("", sentence))
    if main != sentence:
        for clause in rest:
            passing = _IN_PASSING.match(clause)
            scope |= set() if passing else set(wording(clause, language).tokens)
        if not rest or _stands_alone(main, language):
            found.append(Assertion(wording(main, language), frozenset(scope), frozenset(cited_dates)))
        elif len(rest) > 1 and _IN_PASSING.match(rest[-1]) and _stands_alone(rest[0], language):
            opening = sentence[: sentence.find(rest[0]) + len(rest[0])] if rest[0] in sentence else sentence
            scope -= set(wording(opening, language).tokens)
            found.append(Assertion(wording(opening, language), frozenset(scope), frozenset(cited_dates)))
    return found


def _stands_alone(clause: str, language: str) -> bool:
    opener = r"(?:in|on|at|by|for|with|among|under|during|after|before|since|as|if|when|while|unless|although)\b"
    leads_in = re.match(opener, clause, re.IGNORECASE) and not wording(clause, language).values
    return len(wording(clause, language).tokens) >= 3 and not leads_in


def _dates(text: str, language: str) -> set[str]:
    return {token for token in wording(text, language).tokens if token[0] == DATE}
