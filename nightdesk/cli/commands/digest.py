"""`nightdesk digest`."""

from nightdesk.cli.app import HISTORY, Json, app
from nightdesk.cli.output import print_json, show_findings


@app.command(group=HISTORY)
def digest(*, since: str | None = None, as_json: Json = False) -> None:
    """Show what came back: what changed, then what needs attention, then each plan's answer.

    Parameters
    ----------
    since
        A day, a time, or an age such as 7d. By default, 24 hours before the latest result.
    """
    from nightdesk.service import history
    from worker.render.digest import rows, text

    gathered, folder = history.digest(since)
    if not as_json:
        show_findings(text(gathered, folder))
        return
    for row in rows(gathered, folder):
        print_json(row)
