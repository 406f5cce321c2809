"""Words that say which way something moved, or which side is the greater."""

import re
from dataclasses import dataclass

_UP = (
    r"r[io]se[ns]?|rising|increas(?:e[sd]?|ing)|gr[eo]w(?:s|n|ing)?|climb(?:s|ed|ing)?|jump(?:s|ed)|surg(?:e[sd]?|ing)|"
    r"soar(?:s|ed|ing)?|gain(?:s|ed)|rais(?:e[sd]?|ing)|boost(?:s|ed|ing)?|elevat(?:e[sd]|ion)|enhanc(?:e[sd]?|ing)|"
    r"up-?regulat\w+|accelerat(?:e[sd]?|ing)|higher|greater|larger|up(?= (?:by|from|\d))|"
    r"stieg(?:en)?|steig(?:t|en)|gestiegen|anstieg|wuchs(?:en)?|gewachsen|erhöh\w+|zunahme|höher\w*|"
    r"aument\w+|subi(?:ó|eron|do|da)|creci(?:ó|eron|do)|increment[oó]|augment[eé]\w*|hausse|"
    r"вырос\w*|возрос\w*|увелич\w+|повыс\w+|повыш\w+|раст[её]т"
)
_DOWN = (
    r"f[ae]ll(?:s|en|ing)?|decreas(?:e[sd]?|ing)|declin(?:e[sd]?|ing)|drop(?:s|ped|ping)?|shr[aiu]nk(?:s|ing)?|"
    r"plung(?:e[sd]?|ing)|plummet\w*|slump(?:s|ed)?|s[au]nk|reduc(?:e[sd]?|ing|tions?)|lower(?:s|ed|ing)?|cuts?|"
    r"diminish\w*|down-?regulat\w+|attenuat\w+|slow(?:s|ed)|smaller|down(?= (?:by|from|\d))|"
    r"sanken|sink(?:t|en)|gesunken|fiel(?:en)?|gefallen|rückgang|verringer\w+|senk\w+|niedriger\w*|"
    r"disminu\w+|baj(?:ó|aron|ado)|cay(?:ó|eron)|caída|reduj\w+|descen(?:so|dió)|diminu[eé]\w*|baiss\w+|chut[eé]\w*|"
    r"сниз\w+|сниж\w+|упал\w*|уменьш\w+|сократ\w+|сокращ\w+|падени\w"
)
_WORD = re.compile(
    rf"(?P<up>\b(?:{_UP})\b|增长|增加|上升|上涨|提高)|\b(?:{_DOWN})\b|下降|减少|下跌|降低|下滑", re.IGNORECASE
)


@dataclass(frozen=True, slots=True)
class Direction:
    start: int
    end: int
    written: str
    sign: int
    """1 for up, -1 for down."""


def directions(text: str) -> list[Direction]:
    return [Direction(*found.span(), found[0], 1 if found["up"] else -1) for found in _WORD.finditer(text)]
