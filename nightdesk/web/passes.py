"""What a browser shows in place of the token: a ticket in the sign-in address, and then a cookie.

Both are signed with the token and expire, so neither gives it away, and a new token ends them all.
"""

import hmac
import secrets
import time
from pathlib import Path
from typing import Literal

from nightdesk.servers.embedded import STATE

Purpose = Literal["ticket", "cookie"]
SIGN_IN = "/sign-in"
_STUBS = f"{STATE}/tickets"


def issue(token: str, purpose: Purpose, seconds: int) -> str:
    terms = f"{int(time.time()) + seconds}.{secrets.token_hex(4)}"
    return f"{terms}.{_signature(token, f'{purpose} {terms}')}"


def is_valid(token: str, purpose: Purpose, shown: str) -> bool:
    terms, _, signature = shown.rpartition(".")
    return is_same(signature, _signature(token, f"{purpose} {terms}")) and not _has_expired(terms)


def is_same(shown: str, secret: str) -> bool:
    return hmac.compare_digest(shown.encode(errors="replace"), secret.encode())


def cookie_name(token: str) -> str:
    """Cookies know no ports, so two workspaces on one machine need a name each."""
    return f"nightdesk-{_signature(token, 'cookie name')[:6]}"


def secret_path(token: str) -> str:
    """A browser sends a cookie to every port of its host, but only under the cookie's path. No other server knows this.

    So it must be in no reply to a stranger: a server that knew it could lead the browser there on a port of its own.
    """
    return f"/{_signature(token, 'secret path')[:20]}"


def sign_in_address(root: Path, base_url: str, token: str, seconds: int) -> str:
    """Its ticket has a stub in the workspace until it is used, so that a restart cannot make a used one good again."""
    ticket = issue(token, "ticket", seconds)
    (root / _STUBS).mkdir(mode=0o700, parents=True, exist_ok=True)
    for stub in (root / _STUBS).glob("[0-9]*.*"):
        if _has_expired(stub.name):
            stub.unlink(missing_ok=True)
    _stub(root, ticket).touch()
    return f"{base_url}{SIGN_IN}?ticket={ticket}"


def redeem(root: Path, token: str, ticket: str) -> bool:
    """True once for each ticket."""
    if not is_valid(token, "ticket", ticket):
        return False
    try:
        _stub(root, ticket).unlink()
    except FileNotFoundError:
        return False
    return True


def _stub(root: Path, ticket: str) -> Path:
    """Its name lacks the signature, so it signs nobody in."""
    return root / _STUBS / ticket.rpartition(".")[0]


def _has_expired(terms: str) -> bool:
    return time.time() >= int(terms.partition(".")[0])


def _signature(token: str, text: str) -> str:
    return hmac.new(token.encode(), text.encode(errors="replace"), "sha256").hexdigest()[:32]
