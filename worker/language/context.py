"""Whether a sentence can be understood alone."""

import re

_NO_SUBJECT = re.compile(
    r"""(?:[\w ]{2,20},\ )?(?i:this|these|it|its|they|their|he|she|such|diese[mnrs]?|ces?|cette|est[aeo]s?|это?т?)\b
    | [^.]{0,80}\b(?:this|these)\ (?!is\b|are\b)[a-z]
    | [A-Z][a-z]+s\ (?:the|an?|whether|how|which)\b""",
    re.VERBOSE,
)


def needs_context(quote: str) -> bool:
    """Whether a quote leaves its subject to the text around it, as in "This level is…" or "Specifies the delay…"."""
    return bool(_NO_SUBJECT.match(quote))
