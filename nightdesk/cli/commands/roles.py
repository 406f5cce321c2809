"""`serve`, and each of its roles on its own."""

from typing import Literal

from nightdesk.cli.app import RESEARCH, ROLES, app


@app.command(group=RESEARCH)
def serve(*, until_empty: bool = False) -> int:
    """Watch memory/research/queued/ and run its plans, with workers, Flower and the desk.

    Parameters
    ----------
    until_empty
        Exit once the queue folder is empty and every due run is exported. The desk is not started.
    """
    from nightdesk.servers import supervisor
    from queue_specs.environment import workspace_root
    from worker.tasks.logs import configure_logging

    configure_logging("serve")
    return supervisor.serve(workspace_root(), until_empty=until_empty)


@app.command(group=ROLES)
def scheduler(*, until_empty: bool = False) -> None:
    """Take plans from the queue folder, recover lost runs and write reports.

    Parameters
    ----------
    until_empty
        Exit once the queue folder is empty and every due run is exported.
    """
    from nightdesk.servers import supervisor
    from worker.tasks.logs import configure_logging

    configure_logging("scheduler")
    supervisor.supervise_scheduler(until_empty=until_empty)


@app.command(group=ROLES)
def worker(*, queue: Literal["network", "compute"] | None = None) -> None:
    """Do the work of runs. Needs only the two server URLs and its keys.

    Parameters
    ----------
    queue
        Take only this kind of work: network (searches, pages, model calls) or compute (parsing, local models).
    """
    from nightdesk.servers import supervisor
    from worker.tasks.logs import configure_logging

    configure_logging("worker")
    supervisor.supervise_workers(queue)


@app.command(group=ROLES)
def flower() -> int:
    """Show workers and tasks in the browser."""
    from nightdesk.servers.roles import run_flower
    from worker.tasks.logs import configure_logging

    configure_logging("flower")
    return run_flower()


@app.command(group=ROLES)
def migrate() -> None:
    """Bring the database up to date."""
    from nightdesk.cli.output import show
    from nightdesk.service import upkeep

    show(f"The database is at revision {upkeep.migrate()}.")
