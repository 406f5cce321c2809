"""Which addresses a page may be fetched from."""

import socket
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

from worker.pipeline.fetch.replies import ConnectionFailedError, FetchError, TooSlowError

Address = IPv4Address | IPv6Address
Networks = Sequence[IPv4Network | IPv6Network]
REMEMBERED_SECONDS = 10
_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
_PROTOCOL_ASSIGNMENTS = IPv4Network("192.0.0.0/24")  # older Pythons call most of it global


def is_allowed(address: Address, allowed: Networks) -> bool:
    """An IPv6 address that stands for an IPv4 one is judged as that."""
    if any(address in network for network in allowed):
        return True
    if isinstance(address, IPv4Address):
        return address.is_global and not address.is_multicast and address not in _PROTOCOL_ASSIGNMENTS
    inner = IPv4Address(address.packed[-4:]) if address in _NAT64 else address.ipv4_mapped or address.sixtofour
    return is_allowed(inner, allowed) if inner else address.is_global and address in _GLOBAL_UNICAST


def addresses_of(host: str, seconds: float, allowed: Networks | None) -> list[str]:
    """The addresses that may be dialled for `host`; all of them if `allowed` is None.

    The caller dials these and not the name, so a second answer from the resolver cannot lead elsewhere.
    """
    found = _resolve(host, seconds)
    usable = [str(address) for address in found if allowed is None or is_allowed(address, allowed)]
    if not usable:
        raise FetchError(
            f"refused: {found[0]} is a private or reserved address; NIGHTDESK_ALLOW_NETWORKS can allow its range"
        )
    return usable


def _resolve(host: str, seconds: float) -> list[Address]:
    try:
        found = _look_up(host, int(time.monotonic() / REMEMBERED_SECONDS)).result(seconds)
    except TimeoutError:
        raise TooSlowError(f"timed out looking up {host}") from None
    if not found:
        _look_up.cache_clear()  # so that a second try asks again
        raise ConnectionFailedError(f"the name {host} could not be resolved")
    return found


@lru_cache(256)
def _look_up(host: str, period: int) -> Future[list[Address]]:
    """A look-up costs more CPU than a request, and a site's robots.txt and pages come in a row."""
    answer: Future[list[Address]] = Future()

    def ask_the_system() -> None:
        try:
            rows = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
            answer.set_result(list(dict.fromkeys(ip_address(row[4][0]) for row in rows)))
        except (OSError, ValueError):
            answer.set_result([])

    try:
        answer.set_result([ip_address(host)])
    except ValueError:
        threading.Thread(target=ask_the_system, daemon=True).start()  # the system's resolver takes no deadline
    return answer
