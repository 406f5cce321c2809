"""`serve`: the servers, the scheduler, the workers, Flower and the web process, kept alive until the end."""

import logging
import os
import secrets
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from nightdesk.servers import system
from nightdesk.servers.children import Children
from nightdesk.servers.embedded import SERVE_LOCK, STATE, Servers
from nightdesk.servers.flower import FlowerSettings
from nightdesk.servers.roles import FLOWER_USER
from nightdesk.servers.setting_names import warn_of_unknown_names
from queue_specs.environment import workspace_root
from queue_specs.errors import InputError, NightdeskError
from scheduler.files import write_whole
from worker.tasks.settings import QUEUES, server_urls

if TYPE_CHECKING:
    from ledger.database import Database

log = logging.getLogger(__name__)
GRACE = 5
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
CHECK_CONSUMERS_EVERY = 4
MOVED = 75
"""The exit code by which a supervisor tells its guard that the workspace has another path."""


def _stop_on_signals() -> threading.Event:
    """A signal that was already ignored, as under nohup, stays so."""
    stop = threading.Event()
    for number in STOP_SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: stop.set())
    return stop


def serve(root: Path, *, until_empty: bool) -> int:
    """This process only guards a forked supervisor, so that the night survives the death of either.

    If the supervisor dies, it is started again. If the guard dies, the supervisor carries on,
    until its work is done or another `serve` comes to take over.
    """
    warn_of_unknown_names()
    try:
        presence, workspace = system.join(root / STATE / SERVE_LOCK), system.OpenFolder(root)
    except OSError as error:
        raise NightdeskError(
            f"Cannot write to {root}: {error.strerror}. Work elsewhere, or set NIGHTDESK_HOME."
        ) from None
    stop, guard = _stop_on_signals(), os.getpid()
    while True:
        if not (pid := os.fork()):
            presence.close()
            os._exit(_exit_code(lambda: _supervise(workspace, until_empty, stop, guard)))
        while not (ended := os.waitpid(pid, os.WNOHANG))[0]:
            if stop.is_set():
                os.kill(pid, signal.SIGTERM)
            time.sleep(0.05)
        if (code := os.waitstatus_to_exitcode(ended[1])) == MOVED:
            log.warning("the workspace is now %s; starting again there", workspace.path())
        elif code < 0:
            log.warning("the supervisor was killed; starting it again")
        else:
            return code


def _exit_code(work: Callable[[], int]) -> int:
    try:
        return work()
    except NightdeskError as error:
        print(error, file=sys.stderr, flush=True)
        return 2 if isinstance(error, InputError) else 1
    except BaseException:
        traceback.print_exc()
        return 1


def _supervise(workspace: system.OpenFolder, until_empty: bool, stop: threading.Event, guard: int) -> int:
    root = workspace.path()
    os.environ["NIGHTDESK_HOME"] = str(root)
    with Servers(root) as servers:
        children = Children(root, servers.environment | _flower_environment(root))
        try:
            children.start("scheduler", *(["--until-empty"] if until_empty else []))
            for role in (*QUEUES, "flower"):
                children.start(role)
            if not until_empty:  # it would be gone before anyone had looked
                children.start("web")
            servers.ensure()

            def done() -> bool:
                if workspace.path() != root or children.scheduler_is_done():
                    return True
                return os.getppid() != guard and system.anyone_joined(root / STATE / SERVE_LOCK)

            _keep_alive(children, servers.database_url, stop, done, servers.ensure)
        finally:
            _stop(children, GRACE if stop.is_set() else 0, _database(servers.database_url))
        servers.folder = workspace.path() / STATE
    return 0 if workspace.path() == root else MOVED


def supervise_scheduler(*, until_empty: bool) -> None:
    _supervise_roles([["scheduler", "--until-empty"] if until_empty else ["scheduler"]])


def supervise_workers(only_queue: str | None) -> None:
    _supervise_roles([[queue] for queue in ([only_queue] if only_queue else QUEUES)])


def _supervise_roles(roles: list[list[str]]) -> None:
    """For containers and other machines: each role with its flags, and no servers of their own."""
    warn_of_unknown_names()
    database_url = server_urls()[0]
    stop, children = _stop_on_signals(), Children(workspace_root(), {})
    try:
        for role in roles:
            children.start(*role)
        _keep_alive(children, database_url, stop, children.scheduler_is_done)
    finally:
        _stop(children, GRACE, _database(database_url))


def _stop(children: Children, grace: float, db: "Database") -> None:
    with suppress(KeyboardInterrupt):  # a second Ctrl-C ends the wait
        signal.signal(signal.SIGINT, signal.default_int_handler)
        children.stop(grace, db)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    children.sign_off(db)


def _keep_alive(
    children: Children,
    database_url: str,
    stop: threading.Event,
    done: Callable[[], bool],
    ensure_servers: Callable[[], None] = lambda: None,
) -> None:
    checked = time.monotonic()
    while not (stop.is_set() or done()):
        try:
            ensure_servers()
        except NightdeskError as error:
            log.error("%s It will be tried again.", error)
        if not done():
            children.revive()
        if time.monotonic() - checked > CHECK_CONSUMERS_EVERY:
            checked = time.monotonic()
            with suppress(NightdeskError):
                children.replace_stalled(_database(database_url))
        time.sleep(0.1)


@cache
def _database(url: str) -> "Database":
    from ledger.database import Database  # late: the children should not wait for this import

    return Database(url, patience=0, connections=1)


def _flower_environment(root: Path) -> dict[str, str]:
    settings, file = FlowerSettings.load(), root / STATE / "flower-password"
    if not (settings.flower_password or file.exists()):
        write_whole(file, secrets.token_hex(12), mode=0o600)
    password = settings.flower_password.get_secret_value() if settings.flower_password else file.read_text().strip()
    port = settings.flower_port or next(filter(system.claim, range(5555, 5600)), 0) or system.free_port()
    where = "NIGHTDESK_FLOWER_PASSWORD" if settings.flower_password else f"{STATE}/{file.name}"
    log.info("Flower: http://%s:%d (user %s, password in %s)", settings.flower_address, port, FLOWER_USER, where)
    return {"NIGHTDESK_FLOWER_PORT": str(port), "NIGHTDESK_FLOWER_PASSWORD": password}
