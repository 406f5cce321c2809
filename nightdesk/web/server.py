"""Run the web process. A workspace has one at a time."""

import logging
import select
import socket
import sys
import time
from pathlib import Path

from filelock import FileLock, Timeout

from nightdesk.servers import web_address
from nightdesk.servers.setting_names import warn_of_unknown_names
from nightdesk.servers.web_address import LOCK_FILE, WebSettings
from nightdesk.web import passes
from queue_specs.environment import workspace_root
from queue_specs.errors import InputError, NightdeskError

log = logging.getLogger(__name__)
TRY_AGAIN_AFTER = 3
AT_A_TERMINAL, IN_A_LOG = (86_400, "a day"), (900, "15 minutes")
"""How long a printed address works. Output that is not a terminal may be kept, and read by others."""


def run_alone() -> None:
    """If the workspace has a web process already, it only prints a new address for that one."""
    warn_of_unknown_names()
    root, wanted = workspace_root(), WebSettings.load().web_port
    try:
        with FileLock(root / LOCK_FILE, blocking=False), web_address.listen(root) as listener:
            print(_sign_in_notice(root), flush=True)
            _serve_requests(root, listener)
    except Timeout:
        if wanted not in (None, port := web_address.port_of(root)):
            raise InputError(
                f"This workspace's desk is running already, on port {port}. Stop it, or unset NIGHTDESK_WEB_PORT."
            ) from None
        print(_sign_in_notice(root), flush=True)
        log.info("The desk was running already.")
    except KeyboardInterrupt:
        pass  # the way to stop it
    except PermissionError as error:
        raise NightdeskError(
            f"Cannot write to {root}: {error.strerror}. Work elsewhere, or set NIGHTDESK_HOME."
        ) from None


def run_supervised() -> int:
    """Under `serve`, whose night goes on whatever keeps this from answering."""
    root, lock, complaint = workspace_root(), FileLock(workspace_root() / LOCK_FILE), ""
    WebSettings.load()
    try:
        lock.acquire(blocking=False)
        lock.release()
    except Timeout:
        log.info("%s. Another process serves it, and this one takes over when that ends.", _sign_in_notice(root))
    while True:
        try:
            with lock.acquire(poll_interval=1), web_address.listen(root) as listener:
                log.info("%s", _sign_in_notice(root))
                select.select([listener], [], [])  # a night that nobody looks at is spared the application's memory
                _serve_requests(root, listener)
                return 0
        except NightdeskError as error:
            if complaint != (complaint := str(error)):
                log.warning("%s Runs go on without the desk, and it is tried again.", error)
            time.sleep(TRY_AGAIN_AFTER)


def _sign_in_notice(root: Path) -> str:
    seconds, span = AT_A_TERMINAL if sys.stdout.isatty() else IN_A_LOG
    address = passes.sign_in_address(root, web_address.base_url(root), web_address.token_of(root), seconds)
    return f"Desk: {address} (signs one browser in, within {span}; `nightdesk web` prints another)"


def _serve_requests(root: Path, listener: socket.socket) -> None:
    import uvicorn

    from nightdesk.service.access import ledger_kept_open
    from nightdesk.web.app import create_app

    with ledger_kept_open():
        app = create_app(web_address.token_of(root), WebSettings.load().web_hosts)
        # No access log: an address may hold a ticket, or the words of a search.
        config = uvicorn.Config(
            app, log_config=None, access_log=False, server_header=False, ws="none", timeout_graceful_shutdown=2
        )
        uvicorn.Server(config).run([listener])
