"""`read`."""

from nightdesk.cli.app import STAGES, Json, app
from nightdesk.cli.output import print_json, say, show
from queue_specs.errors import InputError


@app.command(group=STAGES)
def read(*inputs: str, as_json: Json = False) -> int:
    """Print the text that a run would read from each URL or file. Exits with 1 if none could be read.

    Parameters
    ----------
    inputs
        URLs and files.
    """
    from nightdesk.service import reading
    from worker.pipeline.read.fields import document_fields

    if not inputs:
        raise InputError("Nothing to read. Name one or more URLs or files.")
    failures = 0
    for name in inputs:
        try:
            document = reading.read(name)
        except reading.NotReadError as error:
            failures += 1
            say(str(error))
            if as_json:
                print_json({"input": name, "text": "", "error": error.cause, "notices": [error.notice.model_dump()]})
            continue
        for notice in document.notices:
            say(f"{name}: {notice}")
        if as_json:
            print_json({"input": name, **document_fields(document)})
        else:
            text = document.snapshot().text
            show(text if len(inputs) == 1 else f"==> {name} <==\n{text}\n")
    return int(failures == len(inputs))
