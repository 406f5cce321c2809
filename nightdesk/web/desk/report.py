"""Report: read a run, and see what changed. Until it has ended, its progress stands here."""

from functools import partial
from typing import Literal

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse

from nightdesk.service import browsing, comparing, progress, side_process
from nightdesk.web.desk import addresses
from nightdesk.web.desk.pages import page
from worker.render import changes
from worker.render.html import report_values

router = APIRouter()


@router.get("/runs/{name}")
def report_page(name: str) -> Response:
    run = browsing.open_run(name)
    if not run.files:
        return page("progress.html", {"run": run, "now": progress.of_run(str(run.story.id))})
    values = report_values(browsing.report_layout(run), partial(addresses.citation, run.story.id))
    return page("report.html", values | {"run": run, "first_rows": browsing.FIRST_ROWS})


@router.get("/runs/{name}/changes")
def changes_page(name: str) -> Response:
    run = browsing.open_run(name)
    found = run.layout.report.changes
    if not (found and found.baseline):  # only a standing question was compared when it ran
        found = side_process.call(comparing.diff, str(run.story.id)) if run.has_baseline else None
    return page("changes.html", {"run": run, "changes": found, "telling": changes})


@router.get("/runs/{name}/files/{file}")
def workings(name: str, file: Literal["provenance.md", "review.md"]) -> Response:
    """The two that a report refers its reader to."""
    return PlainTextResponse(browsing.report_file(browsing.open_run(name), file))
