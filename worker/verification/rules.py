"""The rules of the support check. Each returns its objection to a claim, or None."""

from collections.abc import Iterator
from itertools import groupby

from ledger.records.findings import Judgement, Verdict
from worker.verification import cues
from worker.verification.links import links
from worker.verification.wording import DOWN, UP, Word, Wording

LEAST_SHARE = 0.5
"""Of a claim's words, the share that its quote must hold."""
LONGEST_ADDITION = 3
"""So many words in a row that the quote lacks are a statement of their own."""
_NEGATING_PREFIXES = ("un", "in", "im", "ir", "il", "non", "dis", "не")
_ARTICLES = frozenset(("a", "an", "the"))
_MUTUAL = frozenset("married marri met meet associ and or with".split())


def _objection(verdict: Verdict, reason: str) -> Judgement:
    return Judgement(verdict=verdict, reason=reason)


def _listed(words: list[Word]) -> str:
    return ", ".join(f'"{written}"' for written in list(dict.fromkeys(word.written for word in words))[:5])


def foreign_link(claim: Wording, quote: Wording) -> Judgement | None:
    for link in links(claim.text):
        if link not in links(quote.text):
            return _objection("unsupported", f'the quote does not hold the address "{link}"')
    return None


def missing_names(claim: Wording, *known: Wording) -> list[Word]:
    missing = []
    for _, run in groupby(claim.words, key=lambda word: (word.is_name, word.clause)):
        name = [word for word in run if word.is_name and (len(word.written) > 1 or word.written.isdigit())]
        absent = [word for word in name if not any(text.holds(word) for text in known)]
        if absent and not any(_abbreviates(name, text) for text in known):
            missing += absent
    return missing


def _abbreviates(name: list[Word], text: Wording) -> bool:
    """Whether one of them has the initials of what the other spells out."""
    if len(name) > 1:
        initials = "".join(word.written[0] for word in name)
        return any(each in text.text for each in (initials, ".".join(initials)))
    letters = name[0].written.removesuffix("s")
    return letters.isupper() and letters.lower() in "".join(word.lower[0] for word in text.content)


def foreign_name(claim: Wording, quote: Wording, context: Wording) -> Judgement | None:
    if missing := missing_names(claim, quote, context):
        return _objection("unsupported", f"the quote does not name {_listed(missing)}")
    return None


def _scopes(text: Wording, markers: frozenset[str]) -> Iterator[tuple[Word, list[Word]]]:
    """Each marker with the words that it governs: the rest of its clause or, at the clause's end, the word before."""
    for n, word in enumerate(text.words):
        if word.lower not in markers or (word.written == "May" and n):
            continue
        following = text.words[n + 1].lower if n + 1 < len(text.words) else ""
        numbered = word.lower == "no" and text.text[word.start + 2 : word.start + 3] == "."
        bounding = following in ("more", "less", "fewer") and "than" in text.text[word.start : word.start + 15]
        if following in ("only", "just", "nur", "solo", "только") or numbered or bounding:
            continue
        clause = text.clause(word.clause)
        yield word, [each for each in clause if each.start > word.start] or clause[-1:]


def _dropped(claim: Wording, quote: Wording, markers: frozenset[str], kept_by: set[int]) -> Word | None:
    """A marker of the quote that governs what the claim says, in clauses other than `kept_by`."""
    scopes = list(_scopes(quote, markers))
    if not scopes:
        return None
    governed = {word.start for _, scope in scopes for word in scope}
    free = {word.term for word in quote.content if word.start not in governed}
    said = {word.term for word in claim.content if word.clause not in kept_by}
    for marker, scope in scopes:
        taken = [word for word in scope if word.term in said and word.term not in free]
        if taken and (taken[0] in scope[:2] or 2 * len(taken) > len(scope)):
            return marker
    return None


def negation(claim: Wording, quote: Wording) -> Judgement | None:
    markers = cues.negations(claim.language)
    denied = list(_scopes(claim, markers))
    stated = [{word.term for word in scope} for _, scope in _scopes(quote, markers)]
    for marker, scope in denied:
        shared = [word.term for word in scope if word.term in quote.terms]
        if not any(not shared or not terms.isdisjoint(shared) for terms in stated):
            verdict: Verdict = "contradicted" if shared else "unsupported"
            return _objection(verdict, f'the claim denies ("{marker.written}") what the quote does not deny')
    if dropped := _dropped(claim, quote, markers, {marker.clause for marker, _ in denied}):
        return _objection("contradicted", f'the quote denies ("{dropped.written}") what the claim asserts')
    return None


def certainty(claim: Wording, quote: Wording) -> Judgement | None:
    hedged = not claim.written.isdisjoint(cues.HEDGES) or any(word.lower in cues.HEDGES for word in claim.words)
    if not hedged and (doubt := _dropped(claim, quote, cues.DOUBTS, set())):
        return _objection("unsupported", f'the claim states as certain what the quote hedges ("{doubt.written}")')
    return None


def overstatement(claim: Wording, quote: Wording) -> Judgement | None:
    for group in cues.ABSOLUTES:
        if (used := claim.written & group) and quote.written.isdisjoint(group) and "not only" not in claim.text:
            return _objection("unsupported", f'the claim says "{min(used)}", and the quote does not')
    if "caus" in claim.terms and "caus" not in quote.terms and "associ" in quote.terms:
        return _objection("unsupported", "the claim states a cause, and the quote only an association")
    return None


def reversal(claim: Wording, quote: Wording) -> Judgement | None:
    moves = [word for word in quote.content if word.term in (UP, DOWN)]
    for said in (word for word in claim.content if word.term in (UP, DOWN) and moves):
        about = {word.term for word in claim.clause(said.clause)} - {UP, DOWN}
        fits = [(len(about & {word.term for word in quote.clause(move.clause)}), move) for move in moves]
        stated = max(fits, key=lambda fit: (fit[0], fit[1].term == said.term))[1]
        if stated.term != said.term:
            return _opposed(said.written, stated.written)
    only_said, only_stated = claim.written - quote.written, quote.written - claim.written
    for pair in cues.OPPOSITES:
        for one, other in (pair, pair[::-1]):
            if only_said & one and only_stated & other and quote.written.isdisjoint(one):
                return _opposed(min(only_said & one), min(only_stated & other))
    for prefix in _NEGATING_PREFIXES:
        for word in sorted(word for word in only_said if len(word) > 3):
            if prefix + word in only_stated:
                return _opposed(word, prefix + word)
            if word.startswith(prefix) and len(word) > len(prefix) + 3 and word[len(prefix) :] in only_stated:
                return _opposed(word, word[len(prefix) :])
    return None


def _opposed(said: str, stated: str) -> Judgement:
    return _objection("contradicted", f'the claim has "{said}" where the quote has "{stated}"')


def _slots(text: Wording) -> list[list[Word]]:
    """The words in order, without articles, and with a name of several words in one slot."""
    slots: list[list[Word]] = []
    for word in text.words:
        last = slots[-1][-1] if slots else None
        if last and word.is_name and last.term and last.written[0].isupper() and last.clause == word.clause:
            slots[-1].append(word)
        elif word.lower not in _ARTICLES:
            slots.append([word])
    return slots


def _key(slot: list[Word]) -> str:
    return slot[-1].term or slot[-1].lower


def exchanged_roles(claim: Wording, quote: Wording) -> Judgement | None:
    """The same words stand between two things, which have changed places: "A bought B" for "B bought A"."""
    said, stated = _slots(claim), _slots(quote)
    said_keys, stated_keys = list(map(_key, said)), list(map(_key, stated))
    for i in range(1, len(said) - 1):
        for j in (j for j in range(1, len(stated) - 1) if stated_keys[j] == said_keys[i]):
            if said_keys[i - 1] == stated_keys[j - 1]:
                continue
            length = 1
            while said_keys[i + length : i + length + 1] == stated_keys[j + length : j + length + 1] != []:
                length += 1
            if i + length >= len(said) or j + length >= len(stated):
                continue
            first, second, between = said[i - 1], said[i + length], said[i : i + length]
            if (
                (said_keys[i - 1], said_keys[i + length]) == (stated_keys[j + length], stated_keys[j - 1])
                and first[-1].term
                and second[-1].term
                and first[0].clause == second[0].clause
                and any(slot[0].term or slot[0].lower == "than" for slot in between)
                and _MUTUAL.isdisjoint(map(_key, between))
            ):
                reason = f'"{first[-1].written}" and "{second[-1].written}" have changed places'
                return _objection("contradicted", reason)
    return None


def substitution(claim: Wording, quote: Wording) -> Judgement | None:
    """The claim follows the quote on both sides of one word, and there has another."""
    said = ["", "", *(word.term or word.lower for word in claim.words), "", ""]
    stated = ["", "", *(word.term or word.lower for word in quote.words), "", ""]
    for i, word in enumerate(claim.words, 2):
        if not word.term or quote.holds(word):
            continue
        for j, other in enumerate(quote.words, 2):
            if not other.term or claim.holds(other):
                continue
            left, right = said[i - 2 : i] == stated[j - 2 : j], said[i + 1 : i + 3] == stated[j + 1 : j + 3]
            near = said[i - 1] == stated[j - 1] and said[i + 1] == stated[j + 1]
            if ((left or not said[i - 1]) and (right or not said[i + 1]) or (near and (left or right))) and said[3]:
                reason = f'the claim has "{word.written}" where the quote has "{other.written}"'
                return _objection("unsupported", reason)
    return None


def share_held(claim: Wording, quote: Wording) -> float:
    """Of the claim's words and figures, the share that the quote holds. The numbers check has matched the figures."""
    held = {word.term: quote.holds(word) for word in claim.content}
    figures = len(claim.quantities) if held else 0
    return (sum(held.values()) + figures) / (len(held) + figures) if held else 0


def addition(claim: Wording, quote: Wording, context: Wording) -> Judgement | None:
    missing = [word for word in claim.content if not quote.holds(word) and not context.holds(word)]
    if not claim.content:
        return _objection("unsupported", "the claim states nothing that could be checked")
    if share_held(claim, quote) < LEAST_SHARE:
        absent = [word for word in claim.content if not quote.holds(word)]
        return _objection("unsupported", f"the quote lacks much of what the claim says: {_listed(absent)}")
    for _, clause in groupby(claim.content, key=lambda word: word.clause):
        words = list(clause)
        runs = [list(run) for is_missing, run in groupby(words, key=missing.__contains__) if is_missing]
        for run in runs:
            if len(run) >= LONGEST_ADDITION or len(run) == len(words) > 1:
                return _objection("unsupported", f"the claim adds what the quote does not say: {_listed(run)}")
    return None
