"""Stored names and times in a reader's words."""

import re
from datetime import datetime

from markupsafe import Markup, escape

SCHEDULES = {"0 2 * * *": "Every night", "0 2 * * 1": "Every Monday", "0 2 1 * *": "Every month"}
CELL_STATES = {"found": "Found", "disputed": "Disputed", "not_found": "Not found", "failed": "Failed"}
_STAGES = {
    "Reading your documents": "index consult",
    "Planning": "follow plan reflect rows",
    "Searching": "search row_search recall",
    "Reading sources": "fetch read row_fetch row_read revisit revisit_read",
    "Choosing evidence": "score survey extract row_ask",
    "Checking": "verify analyse row_check",
    "Writing": "write tabulate",
    "Checking the report": "refetch reread examine review compare",
    "Finishing": "deliver",
}


def stage(name: str) -> str:
    return next((words for words, names in _STAGES.items() if name in names.split()), name.capitalize())


def moment(at: datetime) -> str:
    local, now = at.astimezone(), datetime.now().astimezone()
    near = {-1: "yesterday", 0: "today", 1: "tomorrow"}.get((local.date() - now.date()).days)
    day = f"{local:%a} {local.day} {local:%b}" + f" {local.year}" * (local.year != now.year)
    return f"{near or day}, {local:%H:%M}"


def today() -> str:
    now = datetime.now().astimezone()
    return f"{now:%A} {now.day} {now:%B}"


def with_code(message: str) -> Markup:
    """Messages set commands between backticks."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(message))))
