"""The small words on which a statement's meaning turns."""


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


HAN_NEGATION = "没有|并非|并未|从未|不(?![同仅断但少久过到足超])|没|未(?!来)|无(?![线论数])|非(?![常洲])"
HAN_HEDGE = "可能|或许|也许|据称|预计|有望"
_NEGATIONS = {
    "en": _set(
        "not no never n't n’t cannot none neither nor without nothing nobody fail fails failed unable lacks "
        "lacked refused refuses denied denies incapable unlikely hardly rarely myth false untrue barely avoid avoids"
        " non"
    ),
    "de": _set("nicht kein keine keinen keinem keiner keines nie niemals nichts niemand ohne weder"),
    "es": _set("no nunca jamás sin ningún ninguna ninguno nada nadie ni tampoco"),
    "fr": _set("pas jamais aucun aucune sans rien ni non"),
    "ru": _set("не нет никогда без ни нельзя"),
    "zh": _set("没有 并非 并未 从未 不 没 未 无 非"),
    "it": _set("non mai senza nessuno nessuna"),
    "pt": _set("não nunca sem nenhum nenhuma"),
    "nl": _set("niet geen nooit zonder"),
}


def negations(language: str) -> frozenset[str]:
    return _NEGATIONS.get(language, _NEGATIONS["en"])


DOUBTS = _set(
    "may might could possibly perhaps potentially probably likely allegedly reportedly supposedly rumoured rumored "
    "hypothesized hypothesised speculated whether unclear expected projected predicted plans planned hopes aims "
    "intends "
    "könnte könnten möglicherweise vielleicht vermutlich wahrscheinlich angeblich voraussichtlich "
    "podría podrían quizá quizás posiblemente probablemente supuestamente pourrait pourraient probablement "
    "возможно вероятно якобы может могут предположительно 可能 或许 也许 据称 预计 有望"
)
"""What follows one of these is not asserted."""
HEDGES = DOUBTS | _set(
    "can would possible potential probable suggest suggests suggested appear appears seem seems alleged forecast "
    "kann können puede pueden peut peuvent"
)
"""With one of these a claim keeps its source's doubt."""

CONJUNCTIONS = {
    "en": _set("and but while whereas although though because which versus vs compared however"),
    "de": _set("und aber während weil obwohl sondern"),
    "es": _set("y pero mientras porque aunque"),
    "fr": _set("et mais tandis car"),
    "ru": _set("и а но тогда хотя"),
}
FILLERS = _set(
    "according additionally although among approximately around however furthermore moreover meanwhile overall "
    "therefore thus whereas versus vs compared per roughly nearly almost across along via upon onto including well "
    "typically generally commonly widely often usually currently already actually different type types kind "
    "known named called titled based located various several ca wo ll ve re ne etwa rund environ около"
)
"""They join or frame what is said; `ca` and `wo` are what "n't" leaves of "can't" and "won't"."""

SYNONYMS = (
    "show find found demonstrate reveal indicate report observe shown state say said note",
    "study research trial analysis researchers",
    "cause lead led result",
    "associate link correlate relate",
    "film movie",
    "buy bought purchase acquire",
    "begin began begun start launch",
    "die died death dead",
    "born birth",
    "win won winner",
    "write wrote written writer author",
    "make made create produce",
    "build built construct",
    "people person individual",
    "child children",
    "woman women female",
    "man men male",
    "mouse mice murine",
    "teach taught",
    "major main primary key",
    "significant considerable substantial",
    "ability capacity able capable",
    "marry wed",
    "company firm",
    "large big",
    "largest biggest",
    "give gave given",
    "take took taken",
    "become became",
    "sell sold",
    "hold held",
    "lose lost loss",
    "need require necessary",
    "tumor tumour",
)

FURTHERING = (
    "promote induce stimulate activate encourage facilitate improve drive trigger augment potentiate prolong extend"
)
HINDERING = (
    "inhibit suppress prevent block impair delay repress damage worsen disrupt abolish restrict deactivate inactivate "
    "hinder abrogate eliminate deplete protect discourage"
)
"""Verbs of effect, which count as a rise and a fall in what they act on."""

OPPOSITES = tuple(
    (_set(one.replace("/", " ")), _set(other.replace("/", " ")))
    for one, other in (
        pair.split(":")
        for pair in (
            "before/earlier:after/later more/most:less/least/fewer won/wins/win:lost/loses/lose "
            "best/better/greatest:worst/worse "
            "positive/positively:negative/negatively high/highest:low/lowest largest/biggest:smallest above:below "
            "longer/longest:shorter/shortest older/oldest:younger/youngest faster:slower north/northern:south/southern "
            "east/eastern:west/western "
            "causes/cause:prevents/prevent "
            "success/successful/succeeded:failure/flop accepted/approved:rejected/banned safe:dangerous/harmful "
            "profit/profits:loss/losses imports/imported:exports/exported bought:sold opened:closed maximum:minimum "
            "majority:minority common:rare strong/stronger:weak/weaker supported/supports:opposed/opposes first:last "
            "mehr:weniger vor:nach más:menos antes:después avant:après больше:меньше"
        ).split()
    )
)
ABSOLUTES = (
    _set("only solely exclusively sole alone nur solo seulement только"),
    _set("always invariably immer siempre toujours всегда"),
    _set("all every each entire everyone entirely completely"),
    _set("proves proved proven prove proof definitely certainly conclusively"),
)
"""A claim may use one of a group only if its quote does."""
VAGUE_AMOUNTS = _set("dozens hundreds thousands millions billions trillions tens")
