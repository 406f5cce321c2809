"""Tell a text's language by its script and its function words."""

import re

from worker.language.stopwords import STOPWORDS

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
KANA = "\u3041-\u30fa\u30fc-\u30ff"
HANGUL = "\uac00-\ud7af"
THAI = "\u0e01-\u0e4e"
UNSPACED = f"{HAN}{KANA}{THAI}\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3"
"""For a character class: scripts that put no space between words."""

# One character of a dense script says about as much as three letters.
_SCRIPTS = {
    "en": ("a-zà-öø-ɏ", 1),
    "zh": (HAN + KANA, 4),
    "ko": (HANGUL, 3),
    "ru": ("\u0400-\u04ff", 2),
    "el": ("\u0370-\u03ff", 2),
    "he": ("\u05d0-\u05ea", 2),
    "ar": ("\u0620-\u064a", 2),
    "hi": ("\u0900-\u097f", 2),
    "th": (THAI, 2),
}
_SHARING_A_SCRIPT = {"en": ("en", "de", "es", "fr", "it", "pt", "nl", "sv", "pl", "tr"), "ru": ("ru", "uk")}
_OWN_LETTERS = {
    "de": "äöüß",
    "es": "ñ¿¡",
    "fr": "èêçœ",
    "pt": "ãõç",
    "sv": "åäö",
    "pl": "ąęłśżź",
    "tr": "ğış",
    "ru": "ыэё",
    "uk": "іїєґ",
}
SAMPLE = 2000


def detect(text: str) -> str:
    """An ISO 639-1 code; `en` when nothing tells."""
    sample = text[:SAMPLE].lower()
    script = "en"
    if not sample.isascii():
        script = max(_SCRIPTS, key=lambda code: len(re.findall(f"[{_SCRIPTS[code][0]}]", sample)) * _SCRIPTS[code][1])
    if script == "zh":
        return "ja" if len(re.findall(f"[{KANA}]", sample)) * 10 > len(re.findall(f"[{HAN}]", sample)) else "zh"
    # Capitalised words after the first are mostly names, and "Los Angeles" makes no question Spanish.
    words = [word.lower() for n, word in enumerate(re.findall(r"\w+", text[:SAMPLE])) if not n or word.islower()]

    def signs(code: str) -> float:
        own = _OWN_LETTERS.get(code, "")
        spelled = sum(any(letter in word for letter in own) for word in words) if not sample.isascii() else 0
        return sum(word in STOPWORDS[code] for word in words) + spelled / 2 + ("¿" in own and "¿" in sample)

    if script not in _SHARING_A_SCRIPT:
        return script
    best = max(_SHARING_A_SCRIPT[script], key=signs)
    return best if signs(best) > 1 else script
