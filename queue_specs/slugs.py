"""The name of a run's report folder."""

import re
import unicodedata
from pathlib import PurePosixPath

from queue_specs.plan import Plan

RESERVED = frozenset({"queued", "rejected", "history", "index", "index.md", "index.html"})
MAX_LENGTH = 60


def slugify(name: str) -> str:
    words = re.findall(r"\w+", unicodedata.normalize("NFKC", name).lower())
    slug = "-".join(words)[:MAX_LENGTH].strip("-") or "plan"
    return f"{slug}-plan" if slug in RESERVED else slug


def folder_in_output_path(plan: Plan) -> str | None:
    """The slug that `output_path` names, as in `memory/research/<slug>/final.md`."""
    parts = PurePosixPath(plan.output_path or "").parts
    named = len(parts) > 3 and parts[:2] == ("memory", "research")
    return parts[2] if named and parts[2].lower() not in RESERVED and not parts[2].startswith(".") else None
