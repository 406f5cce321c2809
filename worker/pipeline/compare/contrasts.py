"""Words of which one rules out the other, and on which pages that are kept up to date often turn."""

from worker.language.parsed_text import ParsedText
from worker.language.terms import terms, words


def _stems(text: str) -> frozenset[str]:
    """The stem of "monthly" is also that of a month."""
    return frozenset(word if word.endswith("ly") else "".join(terms(word)) for word in words(text.lower())) - {""}


# Alternatives are parted by "/". The words within one mean the same.
_CHOICES = [
    [_stems(alternative) for alternative in choice.split("/")]
    for choice in (
        "spring/summer/autumn/winter",
        "hourly/daily/weekly/monthly/quarterly/annually yearly",
        "allowed permitted/banned prohibited forbidden",
        "optional voluntary/mandatory compulsory required",
        "approved authorised authorized granted/pending/suspended/revoked withdrawn/rejected",
        "confirmed/postponed delayed/cancelled canceled",
        "support back endorse/oppose",
        "include/exclude",
        "full complete/partial",
        "free/costs paid charged",
        "open/closed shut",
        "stable/experimental beta preview/deprecated/removed discontinued",
        "permanent/temporary",
        "public/private",
        "guilty convicted/acquitted innocent",
        "surplus/deficit",
        "mild/moderate/severe",
    )
]


def contrast(old: ParsedText, new: ParsedText) -> bool:
    """Whether the new text has dropped one alternative and taken up another."""
    first, second = _stems(old.text), _stems(new.text)
    for choice in _CHOICES:
        was, now = ({n for n, stems in enumerate(choice) if stems & said} for said in (first, second))
        if was - now and now - was:
            return True
    return False
