"""Table: a run's matrix, and the evidence for one of its cells."""

import math
from collections import Counter
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from nightdesk.service import browsing
from nightdesk.web.desk import addresses
from nightdesk.web.desk.pages import page, see
from nightdesk.web.desk.table_view import ROWS_A_PAGE, TableView
from worker.render.html import surroundings

router = APIRouter()


@router.get("/runs/{name}/table")
def table_page(name: str, view: Annotated[TableView, Query()]) -> Response:
    run = browsing.open_run(name)
    if not (run.files and (table := run.layout.report.matrix)):
        return see(f"/runs/{run.story.id}")
    rows = view.rows(table)
    pages = max(1, math.ceil(len(rows) / ROWS_A_PAGE))
    view.page = min(view.page, pages)
    kept = view.model_dump(exclude_defaults=True, exclude={"row", "column"})
    is_open = 1 <= view.row <= len(table.rows) and 1 <= view.column <= len(table.columns)
    cited = table.rows[view.row - 1].cells[view.column - 1].cited if is_open else []

    def link(**changes: Any) -> str:
        return addresses.with_query(f"/runs/{run.story.id}/table", **kept | changes)

    values = {
        "rows": rows[(view.page - 1) * ROWS_A_PAGE : view.page * ROWS_A_PAGE],
        "states": Counter(cell.state for row in table.rows for cell in row.cells),
        "around": partial(surroundings, browsing.snapshots_of(run.layout.citations(cited))),
    }
    paging = {"matches": len(rows), "pages": pages, "link": link}
    return page("table.html", {"run": run, "table": table, "view": view, **values, **paging})
