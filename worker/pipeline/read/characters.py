"""How every reader writes a line of text, with what is raised or lowered in it."""

import re
import unicodedata

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef"
"""Scripts written without spaces, as the inside of a character class."""
INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069"
    "\ud800-\udfff\ufeff\ufffe\uffff]"
)
SENTENCE_END = re.compile(r"[.!?:。！？…][\"'”’)\]]*$")
_UNSPACED_WRAP = re.compile(rf"(?<=[{UNSPACED}])[ \t]*\r?\n\s*(?=[{UNSPACED}])")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_RAISED = str.maketrans("0123456789+-−–()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾")
_LOWERED = str.maketrans("0123456789+-−–()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₍₎")
_DIGITS_AND_SIGNS = re.compile(r"[-+−–0-9()][-+−–0-9(), ]*")
_ORDINAL_ENDINGS = frozenset("st nd rd th er re ère ème º ª".split())
LONGEST_SHIFTED = 40


def normalised(text: str) -> str:
    """Without line wraps, doubled spaces, ligatures and the characters that no reader sees."""
    if not (text.isascii() and text.isprintable()):
        text = INVISIBLE.sub("", text)
    if not text.isascii():
        text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
        text = unicodedata.normalize("NFC", _UNSPACED_WRAP.sub("", text) if "\n" in text else text)
    return " ".join(text.split())


def raised(text: str) -> str:
    """A whole superscript, written so that it cannot join what stands before it: 10⁶, 37¹⁴,¹⁵, 2^n, 10^(0.5)."""
    return text if text.strip().lower() in _ORDINAL_ENDINGS else _shifted(text, _RAISED, "^")


def lowered(text: str) -> str:
    """A whole subscript: H₂O, V_max, PM_(2.5)."""
    return _shifted(text, _LOWERED, "_")


def note_mark(label: str) -> str:
    """For a mark that is known to point to a note, and so is no exponent: 37[14]."""
    label = label.strip().strip("[]")
    return f"[{label}]" if label else ""


def _shifted(text: str, small: dict[int, int], sign: str) -> str:
    core = text.strip()
    if _DIGITS_AND_SIGNS.fullmatch(core):
        return text.translate(small)
    if not any(map(str.isalnum, core)) or (core[0], core[-1]) == ("[", "]"):
        return text
    if len(core) > LONGEST_SHIFTED:  # small print, not a mark
        return f" {text} "
    return text.replace(core, f"{sign}{core}" if core.isalpha() else f"{sign}({core})")
