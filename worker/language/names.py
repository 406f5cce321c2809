"""Names of people, places, works and things, found by their capitals."""

import re

from worker.language.scripts import UNSPACED
from worker.language.stopwords import STOPWORDS

_TOKEN = re.compile(f"[^\\W{UNSPACED}]+(?:[-'’.&][^\\W{UNSPACED}]+)*")
_TITLE = re.compile(r"[《「『]([^《》「」『』\n]{2,30})[》」』]")
_INITIAL = re.compile(r"\b(?:\w|St|Mt|Dr)$")
_JOINERS = frozenset("of the de del della der di du da la le van von bin al upon".split())
_OPENERS = frozenset(
    """according additionally although among another around based despite due even following furthermore given hence
    however instead later like meanwhile more moreover most nevertheless no not now once one only other overall
    several since still therefore though thus today two unless unlike until using yet""".split()
)
_NEVER_FIRST = _OPENERS.union(*(STOPWORDS[language] for language in ("en", "de", "ru")))
_BEFORE_A_GERMAN_NOUN = re.compile(
    r"\b(?:[Dd](?:e[mnrs]|ie|as)|[AaIi]m|[Zz]u[mr]|[Vv]om|[Bb]eim|(?:[Ee]in|[KkSs]ein|[Ii]hr|[Dd]ies)(?:e[mnrs]?)?"
    r"|[a-zäöüß]+(?:lich|isch|ig)e[mnrs]?) $"
)


def german_names(text: str) -> list[str]:
    """Every German noun has a capital, so a name takes two words, or three in a row where an article precedes it."""
    found = []
    for start, end in _runs(text):
        parts = text[start:end].split()
        if _BEFORE_A_GERMAN_NOUN.search(text[max(0, start - 30) : start]):
            if len(parts) > 2 and _JOINERS.isdisjoint(parts):
                found.append(text[start:end])
        elif len(parts) > 1 and "der" not in parts:
            found.append(text[start:end])
    return list(dict.fromkeys(found))


def names(text: str, *, openers: bool = False) -> list[str]:
    """Each once, in order. A lone capitalised word that opens a sentence is taken for one only with `openers`."""
    found = [text[start:end] for start, end in _runs(text, openers)] + _TITLE.findall(text)
    return list(dict.fromkeys(re.sub(r"['’]s$", "", name) for name in found if len(name) > 1))


def _runs(text: str, openers: bool = False) -> list[tuple[int, int]]:
    runs: list[tuple[int, int]] = []
    plain_openers, reach = set(), -9
    for token in _TOKEN.finditer(text):
        word, start = token[0], token.start()
        gap = text[reach:start] if 0 <= start - reach <= 3 else ""
        after_initial = gap == ". " and bool(_INITIAL.search(text[max(0, reach - 4) : reach]))
        joined = gap in (" ", " & ") or after_initial
        if word[0].isupper() or (word[0].isalpha() and not word.islower() and word != word.lower()):
            before = text[max(0, start - 4) : start].rstrip(" \"'“‘«([*-•")
            opens = not after_initial and (before[-1:] in tuple(".!?:\n¿¡。") or (not before and start < 4))
            if joined:
                runs[-1] = (runs[-1][0], token.end())
            elif word.lower() in _NEVER_FIRST and (opens or word[1:].islower()):
                continue
            else:
                runs.append(token.span())
                if opens and word[1:].islower():
                    plain_openers.add(token.span())
            reach = token.end()
        elif joined and word in _JOINERS:
            reach = token.end()
    return [run for run in runs if openers or run not in plain_openers]
