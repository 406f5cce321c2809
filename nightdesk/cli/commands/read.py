"""`read`."""

from typing import TYPE_CHECKING, Any

from nightdesk.cli.app import STAGES, Json, app
from nightdesk.cli.output import print_json, say, show
from queue_specs.errors import InputError

if TYPE_CHECKING:
    from worker.pipeline.read.document import Document


@app.command(group=STAGES)
def read(*inputs: str, as_json: Json = False) -> int:
    """Print the text that a run would read from each URL or file. Exits with 1 if none could be read."""
    from worker.pipeline.read import UnreadableError
    from worker.pipeline.read.inputs import parse_input

    if not inputs:
        raise InputError("Nothing to read. Name one or more URLs or files.")
    failures = 0
    for name in inputs:
        try:
            document = parse_input(name)
        except UnreadableError as error:
            failures += 1
            say(f"{name}: {error}")
            if as_json:
                print_json({"input": name, "text": "", "error": str(error)})
            continue
        if as_json:
            print_json({"input": name, **_fields(document)})
        else:
            text = document.snapshot().text
            show(text if len(inputs) == 1 else f"==> {name} <==\n{text}\n")
    return int(failures == len(inputs))


def _fields(document: "Document") -> dict[str, Any]:
    snapshot = document.snapshot()
    links = dict.fromkeys(link for block in document.blocks for link in block.links)
    tables = [block.table for block in document.blocks if block.table]
    return {
        **snapshot.model_dump(mode="json"),
        "snapshot": snapshot.sha256,
        "links": [
            {"text": text, "url": url} for text, url in links if not url.lower().startswith(("#", "javascript:"))
        ],
        "tables": [{"columns": table.columns, "rows": table.rows} for table in tables],
    }
