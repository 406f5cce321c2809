"""A stored source, open at a citation's quote or at the words of a search."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Response

from nightdesk.service import browsing
from nightdesk.web.desk import addresses
from nightdesk.web.desk.marking import excerpt
from nightdesk.web.desk.pages import page, see
from queue_specs.errors import NotFoundError

router = APIRouter()
Offset = Annotated[int, Query(ge=0)]


@router.get("/runs/{name}/findings/{number}")
def citation_page(name: str, number: Annotated[int, Path(ge=1, lt=2**31)], quote: int = 1) -> Response:
    run = browsing.open_run(name)
    if not (citations := run.layout.citations([number]) if run.files else []):
        place = browsing.first_quote(run.story.id, number)
        return see(addresses.text(place.snapshot, at=place.start_offset, end=place.end_offset))
    if not 1 <= quote <= len(citations):
        raise NotFoundError(f"Finding {number} has no quote {quote}. Open it from its report.")
    cited = citations[quote - 1]
    evidence, snapshot = cited.evidence, browsing.stored_text(cited.evidence.snapshot)[0]
    is_in_place = snapshot.text[evidence.start : evidence.end] == evidence.quote
    shown = excerpt(snapshot, evidence.start, (evidence.start, evidence.end) if is_in_place else None)
    values = {"run": run, "cited": cited, "citations": citations, "is_in_place": is_in_place}
    return page("citation.html", values | {"excerpt": shown})


@router.get("/texts/{digest}")
def text_page(digest: str, at: Offset = 0, end: Offset = 0, q: str = "") -> Response:
    snapshot, origin = browsing.stored_text(digest)
    shown = excerpt(snapshot, at, (at, end) if end > at else None, q.strip())
    return page("text.html", {"snapshot": snapshot, "digest": digest, "origin": origin, "excerpt": shown, "q": q})
