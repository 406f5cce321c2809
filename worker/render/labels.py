"""A report's fixed headings and labels, in the report's language where `labels.toml` has it."""

import re
import tomllib
from functools import cache
from importlib.resources import files

from queue_specs.plan import Plan

_NAMES = {
    "en": "english",
    "de": "german deutsch",
    "es": "spanish español espanol",
    "fr": "french français francais",
    "ru": "russian русский",
    "zh": "chinese mandarin 中文 简体中文 汉语",
    "ja": "japanese 日本語",
    "it": "italian italiano",
    "pt": "portuguese português",
    "nl": "dutch nederlands",
    "pl": "polish polski",
    "uk": "ukrainian українська",
    "ko": "korean 한국어",
    "ar": "arabic العربية",
}


@cache
def _languages() -> dict[str, dict[str, str]]:
    table = tomllib.loads(files("worker.render").joinpath("labels.toml").read_text(encoding="utf-8"))
    return {
        code: {key: texts[column] for key, texts in table["labels"].items()}
        for column, code in enumerate(table["languages"])
    }


def report_language(plan: Plan, question_language: str) -> str:
    """`de` for "de-AT", "German" or "Deutsch"; of a name that is not known, its first word."""
    words = re.findall(r"[^\W_]+", (plan.language or question_language).lower()) or ["en"]
    return next((code for code, names in _NAMES.items() if set(names.split()) & set(words)), words[0])


def labels(language: str) -> dict[str, str]:
    return _languages().get(language, _languages()["en"])
