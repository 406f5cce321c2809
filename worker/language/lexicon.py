"""The few words that code watches for, since the entailment model is known to miss them.

They only veto a claim or raise its bar. A miss of any other kind is no reason to add one.
"""

import re


def _any_of(spaced: str, unspaced: str = "") -> re.Pattern[str]:
    words = "|".join(word.replace("_", " ") for word in spaced.split())
    return re.compile("|".join([rf"\b(?:{words})\b", *unspaced.split()]), re.IGNORECASE)


QUALIFIERS = {
    "hedge": _any_of(
        r"(?-i:may) might could possibl[ey] perhaps potentially probabl[ey] likely suggests? appears? seems? "
        r"expect(?:s|ed) plan(?:s|ned) intends? aims? hopes? set_to proposed "
        r"könnten? möglicherweise vielleicht vermutlich wahrscheinlich voraussichtlich podrían? quizás? posiblemente "
        r"probablemente pourrai(?:en)?t probablement peut-être возможно вероятно может могут",
        "可能 或许 也许 预计 有望",
    ),
    "attribution": _any_of(
        r"according_to sa(?:ys?|id) claim(?:s|ed) alleged(?:ly)? report(?:s|edly) believe[sd]? thought_to "
        r"rumou?red supposedly argue[sd] "
        r"laut angeblich zufolge según supuestamente selon якобы по_словам",
        "据称 声称",
    ),
    "condition": _any_of(
        r"if unless when(?:ever)? provided_that as_long_as except wenn falls sofern si lorsque если", "如果 除非"
    ),
}
DISOWNED = re.compile(
    r"\W*(?:myth|misconception|false(?: claim)?|rumou?r|mythos|mito|mythe|миф|谣言)s?(?:\W*\d+)?\W*(?::.*)?",
    re.IGNORECASE,
)
"""A heading or label over what a page quotes in order to refute it."""
PRONOUNS = _any_of("he she his her it its they their this")
FIRST_PERSON = _any_of("we our ours (?-i:us)")
VAGUE_AMOUNTS = _any_of("dozens tens hundreds thousands millions billions trillions")
CHANGE = (
    r"r[io]se[ns]?|f[ae]ll(?:s|en)?|gr[eo]w(?:s|n|th)?|drop(?:s|ped)?|(?:increas|decreas|declin|reduc)(?:e[sd]?|tion)"
    r"|up|down"
)
"""A figure right beside one of these is the size of a change, not a level."""
ROLES = {"by": "by", "to": "to", "from": "from", "um": "by", "auf": "to", "von": "from"}
"""What a figure is to a change."""
