"""The names in a claim, and which of them its quote accounts for."""

from itertools import takewhile

from worker.language.parsed_text import ParsedText, Word

_PERSONS = frozenset(("he", "she"))


def names(text: ParsedText) -> list[list[Word]]:
    """A sentence's first word has its capital anyway, so it is part of a name only when one goes on from it."""
    names: list[list[Word]] = []
    for last, word in zip([None, *text.words], text.words, strict=False):
        if not word.is_name:
            continue
        if last and last.term and last.written[0].isupper() and word.start - last.start - len(last.written) < 3:
            if last.clause == word.clause and last.is_name:
                names[-1].append(word)
                continue
            if last.clause == word.clause and word.written.istitle() and text.language != "de":
                names.append([last, word])
                continue
        names.append([word])
    return names


def _abbreviates(name: list[Word], text: ParsedText) -> bool:
    """Whether one of them has the initials of what the other spells out."""
    initials = "".join(word.written[0] for word in name)
    if len(name) > 1 and any(each in text.text for each in (initials, ".".join(initials))):
        return True
    if len(name) > 1 and "".join(word.written for word in name).lower() in text.written:
        return True
    letters = initials if all(len(word.written) == 1 for word in name) else name[0].written.removesuffix("s")
    return len(letters) > 1 and letters.isupper() and letters.lower() in text.initials


def understood(claim: ParsedText, quote: ParsedText, context: ParsedText | None) -> list[Word]:
    """The words of the claim's names that the quote leaves to its surroundings, as "he" or a bare surname does.

    The surroundings must then hold them. Where there are none, only the claim's subject is taken on trust.
    """
    theirs, words = names(quote), []
    strangers = [name for name in theirs if not any(map(claim.holds, name))]
    opening = takewhile(lambda word: not claim.holds(word), quote.content)
    names_no_subject = not any(word.written[0].isupper() for word in opening) or bool(quote.written & _PERSONS)
    own = names(claim)
    subject = next((word for word in claim.words if word.lower not in ("the", "a", "an", "in")), None)
    if context and claim.content and claim.content[0].written.istitle() and not (own and claim.content[0] in own[0]):
        own.insert(0, claim.content[:1])
    for name in own:
        if any(map(quote.holds, name)):
            shared = [other for other in theirs if {word.term for word in name} & {word.term for word in other}]
            if not shared or any(all(map(claim.holds, other)) for other in shared):
                words += [word for word in name if context or word.lower.isalpha()]
        elif names_no_subject if name[0] == subject else (context and not strangers):
            words += name
    return [word for word in words if not quote.holds(word) and (not context or context.holds(word))]


def foreign_names(claim: ParsedText, quote: ParsedText, understood: list[Word]) -> list[Word]:
    missing = []
    for name in names(claim):
        absent = [word for word in name if word.is_name and not quote.holds(word) and word not in understood]
        # "Lupus erythematosus (LE)" only abbreviates words that are checked themselves.
        defined = claim.text[name[0].start - 1] == "(" and _abbreviates(name, claim)
        if absent and not defined and not _abbreviates(name, quote):
            missing += absent
    return missing
