"""The name of a run's report folder."""

import posixpath
import re
import unicodedata

from queue_specs.plan import Plan

RESERVED = frozenset({"queued", "rejected", "history", "index", "index.md", "index.html"})
MAX_LENGTH = 60
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d")


def slugify(name: str) -> str:
    """Letters of any script are kept, with the marks that Hindi or Thai cannot be read without."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name[:1000]).lower())
    kept = "".join(c if c.isalnum() or c == "_" or unicodedata.category(c) in ("Mn", "Mc") else " " for c in folded)
    slug = "-".join(word for word in kept.split() if any(map(str.isalnum, word)))
    slug = slug[:MAX_LENGTH].strip("-") or "plan"
    return f"{slug}-plan" if slug in RESERVED or _WINDOWS_DEVICE.fullmatch(slug) else slug


def folder_in_output_path(plan: Plan) -> str | None:
    """The slug that `output_path` names, as in `memory/research/<slug>/final.md`."""
    parts = posixpath.normpath(plan.output_path or "").split("/")
    named = len(parts) > 3 and parts[:2] == ["memory", "research"]
    return parts[2] if named and parts[2].lower() not in RESERVED and not parts[2].startswith(".") else None
