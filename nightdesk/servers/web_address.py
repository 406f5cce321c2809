"""Where the web process listens, and its token. Both are generated and kept, unless they are set."""

import secrets
import socket
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field, SecretStr, field_validator

from nightdesk.servers import system
from nightdesk.servers.embedded import STATE
from queue_specs.environment import Settings, comma_list
from queue_specs.errors import NightdeskError
from scheduler.files import write_whole
from scheduler.permissions import OWNER_ONLY

TOKEN_FILE, PORT_FILE, LOCK_FILE = (f"{STATE}/{name}" for name in ("web-token", "web-port", "web.lock"))


class WebSettings(Settings):
    web_address: str = "127.0.0.1"
    """Where the web process listens."""
    web_port: int | None = Field(None, ge=1, le=65535)
    """The port of the desk and the API; by default it is chosen once and kept in `.nightdesk/web-port`."""
    web_token: SecretStr | None = None
    """Their token; by default it is generated and kept in `.nightdesk/web-token`."""
    web_hosts: Annotated[list[str], BeforeValidator(comma_list)] = []
    """Host names that the web process answers to besides localhost, separated by commas."""

    @field_validator("web_token")
    @classmethod
    def _fits_a_header(cls, token: SecretStr | None) -> SecretStr | None:
        if token and not all("!" <= char <= "~" for char in token.get_secret_value()):
            raise ValueError("may hold only ASCII letters, digits and punctuation")
        return token


def token_of(root: Path) -> str:
    if given := WebSettings.load().web_token:
        return given.get_secret_value()
    file = root / TOKEN_FILE
    with system.locked(root / STATE / "control.lock"):
        if not (file.exists() and file.read_text().strip()):
            write_whole(file, secrets.token_urlsafe(32), mode=OWNER_ONLY)
            write_whole(root / STATE / ".gitignore", "*\n")
    return file.read_text().strip()


def kept_port(root: Path) -> int | None:
    file = root / PORT_FILE
    written = file.read_text().strip() if file.exists() else ""
    return int(written) if written.isdecimal() and 0 < int(written) < 2**16 else None


def listen(root: Path) -> socket.socket:
    """A generated port that has been taken since is replaced. One that is set is not."""
    settings = WebSettings.load()
    address, kept = settings.web_address, kept_port(root)
    port = settings.web_port or (kept if kept and system.is_free(kept) else system.free_port())
    try:
        listener = socket.create_server((address, port), family=socket.AF_INET6 if ":" in address else socket.AF_INET)
    except OSError as error:
        raise NightdeskError(
            f"The web process cannot listen on {address}, port {port}: {str(error.strerror).partition(' (')[0]}. "
            "Free that port, or change NIGHTDESK_WEB_PORT or NIGHTDESK_WEB_ADDRESS."
        ) from None
    # asyncio does this only for sockets of its own making. Without it, each reply waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if port != kept:
        write_whole(root / PORT_FILE, str(port))
    return listener


def port_of(root: Path) -> int:
    """Where the web process listens, or will when it is started."""
    if not (port := kept_port(root)):
        write_whole(root / PORT_FILE, str(port := WebSettings.load().web_port or system.free_port()))
    return port


def base_url(root: Path) -> str:
    address, port = WebSettings.load().web_address, port_of(root)
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
