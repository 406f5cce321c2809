"""Search: past runs, their findings, and the text of stored sources."""

from collections.abc import Callable
from typing import Any, Literal

from fastapi import APIRouter, Response

from nightdesk.service import history, text_search
from nightdesk.web.desk.marking import marked, snippet
from nightdesk.web.desk.pages import page
from queue_specs.errors import InputError

router = APIRouter()
OF_EACH_KIND, OF_ONE_KIND, MOST = 5, 30, 300


@router.get("/search")
def search_page(q: str = "", kind: Literal["", "runs", "findings", "sources"] = "", most: int = 0) -> Response:
    """With no words, it lists the latest runs."""
    q = q.strip()
    most = min(MOST, max(most, OF_EACH_KIND if q and not kind else OF_ONE_KIND))
    values: dict[str, Any] = {"q": q, "kind": kind, "most": most, "step": OF_ONE_KIND * (most < MOST), "error": ""}
    values |= {"marked": marked, "snippet": snippet, "runs": None, "findings": None, "sources": None}
    try:
        found = _found(q, kind, most + 1) if q else {"runs": history.runs(limit=most + 1)}
    except InputError as error:
        return page("search.html", values | {"error": str(error)}, 422)
    if not q:
        text_search.start_indexing()  # while the words are being typed
    return page("search.html", values | found)


def _found(q: str, kind: str, limit: int) -> dict[str, Any]:
    searches: dict[str, Callable[[], object]] = {
        "findings": lambda: history.findings(q, limit=limit),
        "sources": lambda: text_search.search(q, limit=limit),
        "runs": lambda: history.runs(q, limit=limit),
    }
    return {name: search() for name, search in searches.items() if kind in ("", name)}
