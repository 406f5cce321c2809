"""What a browser shows in place of the token: a ticket in the sign-in address, and then a cookie.

Both are signed with the token and expire, so neither gives it away, and a new token ends them all.
"""

import hmac
import secrets
import time
from typing import Literal

Purpose = Literal["ticket", "cookie"]
SIGN_IN = "/sign-in"


def issue(token: str, purpose: Purpose, seconds: int) -> str:
    terms = f"{int(time.time()) + seconds}.{secrets.token_hex(4)}"
    return f"{terms}.{_signature(token, f'{purpose} {terms}')}"


def is_valid(token: str, purpose: Purpose, shown: str) -> bool:
    terms, _, signature = shown.rpartition(".")
    return is_same(signature, _signature(token, f"{purpose} {terms}")) and time.time() < int(terms.partition(".")[0])


def is_same(shown: str, secret: str) -> bool:
    return hmac.compare_digest(shown.encode(errors="replace"), secret.encode())


def cookie_name(token: str) -> str:
    """Cookies know no ports, so two workspaces on one machine need a name each."""
    return f"nightdesk-{_signature(token, 'cookie name')[:6]}"


def sign_in_address(base_url: str, token: str, seconds: int) -> str:
    return f"{base_url}{SIGN_IN}?ticket={issue(token, 'ticket', seconds)}"


def _signature(token: str, text: str) -> str:
    return hmac.new(token.encode(), text.encode(errors="replace"), "sha256").hexdigest()[:32]
