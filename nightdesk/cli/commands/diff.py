"""`nightdesk diff`."""

from nightdesk.cli.app import HISTORY, Json, app
from nightdesk.cli.output import print_json, say, show_findings


@app.command(group=HISTORY)
def diff(first: str, second: str | None = None, /, *, reworded: bool = False, as_json: Json = False) -> None:
    """Show what changed from one run to another, by their stored texts. Nothing is fetched, and no model is asked.

    Parameters
    ----------
    first
        A slug (its latest run), an id, or the start of either.
    second
        Another run. Without it, FIRST is compared with the run of its slug that came before it.
    reworded
        Also show the quotes that now say the same in other words.
    """
    from nightdesk.service import comparing
    from worker.render.changes import text

    changes = comparing.diff(first, second)
    if changes.baseline and changes.baseline.run_id == changes.run.run_id:
        say(f"Both name the same run. To compare it with the one before: nightdesk diff {first}")
    if as_json:
        print_json(changes.model_dump(mode="json"))
    else:
        show_findings(text(changes, reworded=reworded))
