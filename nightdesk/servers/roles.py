"""One role in this process: `python -P -m nightdesk.servers.roles ROLE [FLAG]`, as the supervisor starts it."""

import gc
import logging
import os
import signal
import sys
import threading

from queue_specs.errors import InputError, NightdeskError
from worker.tasks.logs import configure_logging

FLOWER_USER = "nightdesk"


def _run_scheduler(*, until_empty: bool) -> int:
    from ledger.database import Database
    from scheduler.loop import serve
    from scheduler.workspace import Workspace
    from worker.tasks.app import use_broker
    from worker.tasks.settings import server_urls

    database, broker = server_urls()
    use_broker(broker)
    serve(Database(database, patience=10, connections=2), Workspace.current(), until_empty=until_empty)
    return 0


def run_flower() -> int:
    from nightdesk.servers.flower import FlowerSettings
    from worker.tasks.app import app, use_broker
    from worker.tasks.settings import WorkerSettings

    settings, broker = FlowerSettings.load(), WorkerSettings.load().broker_url
    if not (broker and settings.flower_password):
        raise InputError("Flower on its own needs NIGHTDESK_BROKER_URL and NIGHTDESK_FLOWER_PASSWORD. Set both.")
    use_broker(broker)
    logging.getLogger("flower.inspector").setLevel(logging.ERROR)  # it complains of workers that are still starting
    os.environ["FLOWER_BASIC_AUTH"] = f"{FLOWER_USER}:{settings.flower_password.get_secret_value()}"
    place = [f"--address={settings.flower_address}", f"--port={settings.flower_port or 5555}"]
    view = [
        "--tasks_columns=name,state,kwargs,received,runtime,worker",
        "--max_tasks=5000",
        "--purge_offline_workers=600",
    ]
    import flower.command  # noqa: F401 (loaded first, so that it is listening before the first task)

    os.nice(10)  # watching must not slow the work
    app.start(["--quiet", "flower", *place, *view, "--enable_events=false", "--logging=none"])
    return 0


def _end_with_parent() -> None:
    while os.read(sys.stdin.fileno(), 1):
        pass
    os.killpg(0, signal.SIGKILL)


def main(role: str, flags: list[str]) -> int:
    gc.set_threshold(20_000)  # the default spends a fifth of a start on collecting nothing
    threading.Thread(target=_end_with_parent, name="parent", daemon=True).start()
    try:
        configure_logging(role)
        if role == "scheduler":
            return _run_scheduler(until_empty="--until-empty" in flags)
        if role == "flower":
            return run_flower()
        if role == "web":
            from nightdesk.web.server import run_supervised

            return run_supervised()
        from worker.tasks.serve import serve

        return serve(role, temporary="--temporary" in flags)
    except NightdeskError as error:
        print(error, file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
