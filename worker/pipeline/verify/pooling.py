"""A claim that cites several quotes may set their statements side by side, but not mix them."""

from ledger.records.findings import Judgement
from worker.language.agreement import states
from worker.language.parsed_text import ParsedText, Word


def mixture(claim: ParsedText, quotes: list[ParsedText], context: ParsedText | None) -> Judgement | None:
    """Each clause must come from one quote, and a clause without a subject takes that of the one before."""
    subject: list[Word] = []
    carried: list[Word] = []
    last = len(claim.clause_starts) - 1
    for number in range(last + 1):
        clause = claim.clause(number)
        figures = [each for each in claim.quantities if claim.clause_at(each.start) == number and not each.is_date]
        words = [word for word in [*carried, *clause] if any(quote.holds(word) for quote in quotes)]
        carried = words if len(words) < 2 and not figures and number < last else []
        if carried or not (words or figures):
            continue
        subject = [word for word in words if word.written[0].isupper()] or subject
        if not any(
            all(states(quote, figure) for figure in figures)
            and all(quote.holds(word) or _left_unsaid(word, quote, context) for word in words)
            and all(quote.holds(word) or not _has_own_subject(quote, words) for word in subject)
            for quote in quotes
        ):
            ends = [*claim.clause_starts, len(claim.text)]
            part = claim.text[ends[number] : ends[number + 1]].strip(" ,;:")
            return Judgement(verdict="unsupported", reason=f'no one of the quotes says "{part}"')
    return None


def _left_unsaid(word: Word, quote: ParsedText, context: ParsedText | None) -> bool:
    """A name for which the quote has "it" or "she"."""
    refers = bool(quote.words) and quote.words[0].lower in ("it", "its", "he", "his", "she", "her", "they", "their")
    return refers and word.written[0].isupper() and context is not None and context.holds(word)


def _has_own_subject(quote: ParsedText, words: list[Word]) -> bool:
    """Whether the quote opens with something that the clause does not mention."""
    opening = quote.content[:1]
    return any(word.written[0].isupper() and word.term not in {each.term for each in words} for word in opening)
