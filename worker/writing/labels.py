"""A report's fixed headings and labels, in the report's language where `labels.toml` has it."""

import re
import tomllib
from functools import cache
from importlib.resources import files

from ledger.records.dossier import Dossier


@cache
def _languages() -> dict[str, dict[str, str]]:
    table = tomllib.loads(files("worker.writing").joinpath("labels.toml").read_text(encoding="utf-8"))
    return {
        code: {key: texts[column] for key, texts in table["labels"].items()}
        for column, code in enumerate(table["languages"])
    }


def language_code(name: str) -> str:
    """`de` for "de-AT", "German" or "Deutsch"; a name that is not known stays as it is."""
    first = re.split(r"[-_\s(]", name.strip().lower())[0]
    words = {first, *name.lower().split()}
    return next((code for code, table in _languages().items() if words & set(table["names"].split())), first)


def report_language(dossier: Dossier) -> str:
    return language_code(dossier.plan.language or dossier.language)


def labels(language: str) -> dict[str, str]:
    return _languages().get(language, _languages()["en"])
