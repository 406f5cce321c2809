"""Where pages may be fetched from, and how politely."""

from functools import cache
from importlib.metadata import version
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from queue_specs.environment import Settings, comma_list

AGENT = "Nightdesk"
"""The name by which a robots.txt addresses us."""


def _networks(value: Any) -> Any:
    return [ip_network(network, strict=False) for network in comma_list(value)]


class FetchSettings(Settings):
    allow_networks: Annotated[list[IPv4Network | IPv6Network], BeforeValidator(_networks)] = []
    """Private ranges that pages may come from, such as `10.1.0.0/16,127.0.0.1`."""
    host_delay: float = Field(1, ge=0, le=60)
    """Seconds between requests to one host, over all workers."""
    page_timeout: float = Field(45, gt=0, le=100)
    """Seconds for fetching one page."""
    max_page_bytes: int = Field(20_000_000, ge=1000, le=500_000_000)
    """The size in bytes of the largest page that is fetched."""
    contact: str = Field("", pattern=r"^[ -~]*$", max_length=200)
    """Your email address or URL, which is sent in the user agent."""


@cache
def user_agent(contact: str) -> str:
    """In the form that Wikimedia asks of every client."""
    return f"{AGENT}/{version('nightdesk')} ({contact or 'automated research assistant'}) httpx/{version('httpx')}"
