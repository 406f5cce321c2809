"""Reading what search services send, which is often not quite what their manuals say."""

import html
import json
import re
from datetime import date, datetime
from typing import Any

from ledger.records.sources import Hit
from worker.calls.shared import Json
from worker.pipeline.fetch.replies import Reply


def json_of(reply: Reply) -> Json:
    """Empty if the body is not a JSON object."""
    try:
        data = json.loads(reply.content)
    except (ValueError, RecursionError):
        return {}
    return data if isinstance(data, dict) else {}


def dig(data: Any, *path: str) -> Any:
    for name in path:
        data = data.get(name) if isinstance(data, dict) else None
    return data


def hits_from(rows: Any, *, url: str, snippet: str, published: str) -> list[Hit]:
    """For the usual list of flat objects, given the names of their fields. A row without an address is left out."""
    return [
        Hit(
            url=row[url],
            title=plain_text(row.get("title")),
            snippet=plain_text(row.get(snippet)),
            published=date_of(row.get(published)),
        )
        for row in rows or []
        if isinstance(dig(row, url), str)
    ]


def plain_text(value: Any, longest: int = 2000) -> str:
    text = re.sub(r"</?(?:b|i|em|strong|span|mark|su[bp])\b[^<>]*>", "", str(value or "")[:longest])
    return " ".join(re.sub("[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", html.unescape(text)).split())


def date_of(value: Any) -> date | None:
    """None for "3 days ago" and for anything else that names no year and month."""
    if not isinstance(value, str) or not re.search(r"\b\d{4}\b", value) or len(value) < 7:
        return None
    try:
        return date.fromisoformat(value[:10])
    except ValueError:
        from dateutil import parser

        try:
            return parser.parse(value, default=datetime.min, ignoretz=True).date()  # noqa: DTZ901
        except (ValueError, OverflowError):
            return None
