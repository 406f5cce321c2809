"""Run the web process. A workspace has one at a time."""

import socket
import sys
from pathlib import Path

from filelock import FileLock, Timeout

from nightdesk.servers import web_address
from nightdesk.servers.web_address import LOCK_FILE, WebSettings
from nightdesk.web import passes
from queue_specs.environment import workspace_root

AT_A_TERMINAL, IN_A_LOG = (86_400, "a day"), (900, "15 minutes")
"""How long a printed address works. Output that is not a terminal may be kept, and read by others."""


def run_alone() -> None:
    """If the workspace has a web process already, it only prints a new address for that one."""
    root = workspace_root()
    try:
        lock = FileLock(root / LOCK_FILE).acquire(blocking=False)
    except Timeout:
        _announce(root, web_address.kept_port(root) or 0, "The desk is running already")
        return
    with lock, web_address.listen(root) as listener:
        _announce(root, listener.getsockname()[1])
        _answer(root, listener)


def _announce(root: Path, port: int, lead: str = "Desk") -> None:
    seconds, span = AT_A_TERMINAL if sys.stdout.isatty() else IN_A_LOG
    address = passes.sign_in_address(web_address.base_url(port), web_address.token_of(root), seconds)
    print(f"{lead}: {address} (signs one browser in, within {span}; `nightdesk web` prints another)", flush=True)


def _answer(root: Path, listener: socket.socket) -> None:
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
