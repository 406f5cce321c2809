"""What `read --json` shows of a document."""

from typing import Any

from ledger.records.snapshots import Table
from worker.pipeline.read.document import Document


def document_fields(document: Document) -> dict[str, Any]:
    snapshot = document.snapshot()
    links = dict.fromkeys(link for block in document.blocks for link in block.links)
    return {
        "path": document.path,
        **snapshot.model_dump(mode="json", exclude={"blocks", "tables"}),
        "snapshot": snapshot.sha256,
        "blocks": [{**dict(block), "items": [item._asdict() for item in block.items]} for block in snapshot.blocks],
        "tables": [_table_fields(table, snapshot.text) for table in snapshot.tables],
        "links": [
            {"text": text, "url": url} for text, url in links if not url.lower().startswith(("#", "javascript:"))
        ],
        "notices": [notice.model_dump() for notice in document.notices],
    }


def _table_fields(table: Table, text: str) -> dict[str, Any]:
    rows = [row.cells(text) for row in table.rows]
    return {
        **table.model_dump(include={"start", "end", "caption", "units"}),
        "columns": [" ".join(headers) for headers in table.columns],
        "rows": rows,
        "column_headers": table.columns,
        "row_headers": [table.row_headers(row, cells) for row, cells in zip(table.rows, rows, strict=True)],
        "unnamed_rows": [number for number, row in enumerate(table.rows) if not row.named],
    }
