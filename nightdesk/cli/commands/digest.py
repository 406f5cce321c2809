"""`nightdesk digest`."""

from nightdesk.cli.app import HISTORY, Json, app
from nightdesk.cli.output import print_json, show


@app.command(group=HISTORY)
def digest(*, since: str | None = None, as_json: Json = False) -> None:
    """Show what came back: what changed, then what needs attention, then each plan's answer.

    Parameters
    ----------
    since
        A day, a time, today, yesterday, or an age such as 12h, 7d or 2w. By default, 24 hours before the latest result.
    """
    from ledger.history.filters import Period
    from nightdesk.service.access import open_ledger
    from scheduler.digest import gather, write_index
    from scheduler.workspace import Workspace
    from worker.render.digest import rows, text

    start, workspace = Period.of(since, None).start, Workspace.current()
    with open_ledger() as db:
        gathered = gather(db, start)
        if workspace.research.is_dir():
            write_index(db, workspace)
    folder = workspace.shown(workspace.research)
    if not as_json:
        show(text(gathered, folder))
        return
    for row in rows(gathered, folder):
        print_json(row)
