"""The rules of the support check. Each returns its objection to a claim, or None."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from rapidfuzz.fuzz import ratio

from ledger.records.findings import Judgement, Verdict
from worker.language import cues
from worker.language.directions import directions
from worker.language.links import links
from worker.language.naming import names
from worker.language.parsed_text import DOWN, UP, ParsedText, Word

LEAST_SHARE = 0.4
"""Of what a claim says, the share that its quote must hold in the same words."""
COPIED_WORDS = 5
"""A claim with so many of its quote's words, in their order, is a copy, and may add none."""
MOST_PLACES = 20
_NEGATING_PREFIXES = ("un", "in", "im", "ir", "il", "non", "dis", "не")
_NOT_NEGATED = frozenset("crease flammable valuable stance formation closed cover covered press sight".split())
_PREPOSITIONS = frozenset("to in of at from by with for on".split())
_ARTICLES = frozenset(("a", "an", "the"))
_MUTUAL = frozenset("married marri met meet associ and or with".split())


def _objection(verdict: Verdict, reason: str) -> Judgement:
    return Judgement(verdict=verdict, reason=reason)


def _listed(words: list[Word]) -> str:
    return ", ".join(f'"{written}"' for written in list(dict.fromkeys(word.written for word in words))[:5])


def foreign_link(claim: ParsedText, quote: ParsedText) -> Judgement | None:
    for link in links(claim.text):
        if link not in links(quote.text):
            return _objection("unsupported", f'the quote does not hold the address "{link}"')
    return None


def foreign_name(missing: list[Word]) -> Judgement | None:
    return _objection("unsupported", f"the quote does not name {_listed(missing)}") if missing else None


def mistranslation(claim: ParsedText, quote: ParsedText, context: ParsedText | None) -> Judgement | None:
    """What can be compared across languages: names in a script that both use, denial, and rise or fall."""
    scripts = {word.lower[0] < "\u0370" for word in quote.content}
    pairs = [pair for pair in pairwise(claim.words) if pair[1].start - pair[0].start - len(pair[0].written) == 1]
    # Two capitals in a row make a name even in German.
    doubled = [word for pair in pairs if all(each.term and each.written.istitle() for each in pair) for word in pair]
    known = quote.written | (context.written if context else set())
    missing = [
        word
        for word in claim.content
        if (word.is_name or word in doubled[1:]) and (word.lower[0] < "\u0370") in scripts | {True}
        if not any(word.lower == other or (len(word.lower) > 4 and ratio(word.lower, other) >= 80) for other in known)
    ]
    if missing:
        return foreign_name(missing)
    if len({any(_scopes(text, cues.negations(text.language))) for text in (claim, quote)}) > 1:
        return _objection("unsupported", "only one of the claim and the quote holds a denial")
    said, stated = ({move.sign: move.written for move in directions(text.text)} for text in (claim, quote))
    if said and stated and said.keys().isdisjoint(stated):
        return _opposed(*said.values(), *stated.values())
    return None


def _scopes(text: ParsedText, markers: frozenset[str]) -> Iterator[tuple[Word, list[Word]]]:
    """Each marker with the words that it governs: the rest of its clause or, at the clause's end, the word before."""
    for n, word in enumerate(text.words):
        if word.lower not in markers or (word.written == "May" and n):
            continue
        following = text.words[n + 1].lower if n + 1 < len(text.words) else ""
        numbered = word.lower == "no" and text.text[word.start + 2 : word.start + 3] == "."
        bounding = following in ("more", "less", "fewer") and "than" in text.text[word.start : word.start + 15]
        if word.lower == "failed" and following != "to":
            continue
        if following in ("only", "just", "nur", "solo", "только") or numbered or bounding:
            continue
        clause = text.clause(word.clause)
        yield word, [each for each in clause if each.start > word.start] or clause[-1:]


def _dropped(claim: ParsedText, quote: ParsedText, markers: frozenset[str], kept_by: set[int]) -> Word | None:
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


def negation(claim: ParsedText, quote: ParsedText) -> Judgement | None:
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


def certainty(claim: ParsedText, quote: ParsedText) -> Judgement | None:
    hedged = not claim.written.isdisjoint(cues.HEDGES) or any(word.lower in cues.HEDGES for word in claim.words)
    if not hedged and (doubt := _dropped(claim, quote, cues.DOUBTS, set())):
        return _objection("unsupported", f'the claim states as certain what the quote hedges ("{doubt.written}")')
    return None


def overstatement(claim: ParsedText, quote: ParsedText) -> Judgement | None:
    for group in cues.ABSOLUTES:
        if (used := claim.written & group) and quote.written.isdisjoint(group) and "not only" not in claim.text:
            return _objection("unsupported", f'the claim says "{min(used)}", and the quote does not')
    if "caus" in claim.terms and "caus" not in quote.terms and "associ" in quote.terms:
        return _objection("unsupported", "the claim states a cause, and the quote only an association")
    return None


def reversal(claim: ParsedText, quote: ParsedText) -> Judgement | None:
    moves = [word for word in quote.content if word.term in (UP, DOWN)]
    for said in (word for word in claim.content if word.term in (UP, DOWN) and moves):
        about = {word.term for word in claim.clause(said.clause)} - {UP, DOWN}
        fits = [(len(about & {word.term for word in quote.clause(move.clause)}), move) for move in moves]
        stated = max(fits, key=lambda fit: (fit[0], fit[1].term == said.term))[1]
        if stated.term != said.term:
            return _opposed(said.written, stated.written)
    only_said = {word.lower for word in claim.words} - quote.written
    only_stated = {word.lower for word in quote.words} - claim.written
    for pair in cues.OPPOSITES:
        for one, other in (pair, pair[::-1]):
            if only_said & one and only_stated & other and quote.written.isdisjoint(one):
                return _opposed(min(only_said & one), min(only_stated & other))
    for prefix in _NEGATING_PREFIXES:
        for word in sorted(word for word in only_said if len(word) > 4 and word not in _NOT_NEGATED):
            if prefix + word in only_stated:
                return _opposed(word, prefix + word)
            if word.startswith(prefix) and len(word) > len(prefix) + 3 and word[len(prefix) :] in only_stated:
                return _opposed(word, word[len(prefix) :])
    return None


def _opposed(said: str, stated: str) -> Judgement:
    return _objection("contradicted", f'the claim has "{said}" where the quote has "{stated}"')


def _slots(text: ParsedText) -> list[list[Word]]:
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


def exchanged_roles(claim: ParsedText, quote: ParsedText) -> Judgement | None:
    """The same words stand between two things, which have changed places: "A bought B" for "B bought A"."""
    said, stated = _slots(claim), _slots(quote)
    said_keys, stated_keys = list(map(_key, said)), list(map(_key, stated))
    places: dict[str, list[int]] = {}
    for j in range(1, len(stated) - 1):
        places.setdefault(stated_keys[j], []).append(j)
    for i in range(1, len(said) - 1):
        for j in places.get(said_keys[i], [])[:MOST_PLACES]:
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


def _sequence(text: ParsedText) -> tuple[list[str], dict[int, Word]]:
    """Its words and figures in order, between two blanks at each end; and the content words by their place there."""
    items = [(word.start, word.term or word.lower, word) for word in text.words]
    figures = [(each.start, f"{each.base_value:g}", None) for each in text.quantities]
    ordered = sorted([*items, *figures], key=lambda item: item[0])
    places = {n: word for n, (_, _, word) in enumerate(ordered, 2) if word and word.term}
    return ["", "", *(key for _, key, _ in ordered), "", ""], places


def substitution(claim: ParsedText, quote: ParsedText, understood: list[Word]) -> Judgement | None:
    """The claim follows the quote on both sides of one word, and there has another."""
    (said, own), (stated, theirs) = _sequence(claim), _sequence(quote)
    for i, word in own.items():
        if quote.holds(word) or not said[3]:
            continue
        for j, other in theirs.items():
            near_left, near_right = said[i - 1] == stated[j - 1], said[i + 1] == stated[j + 1]
            left = near_left and said[i - 2] == stated[j - 2]
            right = near_right and said[i + 2] == stated[j + 2]
            fits = (left and (near_right or not said[i + 1])) or (right and (near_left or not said[i - 1]))
            if fits and not claim.holds(other) and (other.written[0].isupper() or word not in understood):
                return _objection(
                    "unsupported", f'the claim has "{word.written}" where the quote has "{other.written}"'
                )
    return None


def moved_subject(claim: ParsedText, quote: ParsedText) -> Judgement | None:
    """The quote names the claim's subject, but says the rest of someone else, before it or in another sentence."""
    (said, own), (stated, theirs) = _sequence(claim), _sequence(quote)
    for i, word in own.items():
        rest = said[i + 1 : i + 4]
        if said[i - 1] in _PREPOSITIONS or not word.written[0].isupper():
            continue
        mentions = [each for each in quote.content if each.term == word.term]
        if not (mentions and all(rest[:2])) or (i + 1 in own and own[i + 1].is_name):
            continue
        rest = [key for key in rest if key]
        owners = [theirs.get(j) for j in range(1, len(stated)) if stated[j + 1 : j + 1 + len(rest)] == rest]
        other = owners[0] if len(owners) == 1 else None
        if (
            not other
            or not other.written[0].isupper()
            or quote.text.startswith(")", other.start + len(other.written))
            or other.term in {each.term for each in claim.clause(word.clause)}
        ):
            continue
        later = all(each.start > other.start for each in mentions) and not claim.holds(other)
        if later or all(each.sentence != other.sentence for each in mentions):
            return _objection("contradicted", f'the quote says this of "{other.written}", not "{word.written}"')
    return None


def share_held(claim: ParsedText, quote: ParsedText, understood: list[Word]) -> float:
    """A name counts once, however long or often said; a figure, which the numbers check has matched, counts twice."""
    own = names(claim)
    named = {word.start for name in own for word in name}
    held = {
        word.term: quote.holds(word) for word in claim.content if word.start not in named and word not in understood
    }
    if all(held.values()):
        return float(bool(held or own or claim.quantities) and any(map(quote.holds, claim.content)))
    held_names = {tuple(word.term for word in name) for name in own if any(map(quote.holds, name))}
    weight = len(held_names) + 2 * len(claim.quantities)
    # Half a word is taken off, so that a short claim must have more of its words there than a long one.
    return (sum(held.values()) + weight - 0.5) / (len(held) + weight)


def addition(claim: ParsedText, quote: ParsedText, understood: list[Word]) -> Judgement | None:
    """Words put into a copy of the quote, or a whole clause of which the quote has nothing."""
    held = [word.term for word in claim.content if quote.holds(word)]
    added = [word for word in claim.content if not quote.holds(word) and word not in understood]
    stated = [word.term for word in quote.content]
    shorter, longer = sorted((held, stated), key=len)
    is_copy = (len(shorter) >= COPIED_WORDS or held == stated) and f" {' '.join(shorter)} " in f" {' '.join(longer)} "
    if not is_copy:
        clauses = (list(words) for _, words in groupby(claim.content, key=lambda word: word.clause))
        added = next((words for words in clauses if len(words) > 1 and all(word in added for word in words)), [])
    return _objection("unsupported", f"the claim adds what the quote does not say: {_listed(added)}") if added else None


def other_words(claim: ParsedText, quote: ParsedText, understood: list[Word]) -> Judgement | None:
    if not claim.content:
        return _objection("unsupported", "the claim states nothing that could be checked")
    absent = [word for word in claim.content if not quote.holds(word) and word not in understood]
    if share_held(claim, quote, understood) < LEAST_SHARE:
        return _objection(
            "unsupported", f"the quote lacks much of what the claim says: {_listed(absent or claim.content)}"
        )
    if moves := [word for word in absent if word.term in (UP, DOWN)]:
        return _objection("unsupported", f"the quote speaks of no such change: {_listed(moves)}")
    return None
