"""`save`."""

from pathlib import Path

from nightdesk.cli.app import HISTORY, app
from nightdesk.cli.output import say, show


@app.command(group=HISTORY)
def save(run: str, file: Path, /) -> None:
    """Write a run's report, its cited sources or its tables to a file, in the format that the file's ending names.

    Parameters
    ----------
    run
        A slug (its latest run), an id, or the start of either.
    file
        The report: .md, .html, .docx, .pdf or .json. Its sources: .bib or .ris. Its tables: .csv or .xlsx.
    """
    from nightdesk.service.results import save_run

    for remark in save_run(run, file.expanduser()):
        say(remark)
    show(str(file))
