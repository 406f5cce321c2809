import socket
import threading
import time
from ipaddress import ip_address

import pytest

from worker.calls.pace import MemoryPace
from worker.calls.shared import MemoryCalls
from worker.pipeline.fetch.addresses import _look_up
from worker.pipeline.fetch.fetcher import Fetcher
from worker.pipeline.fetch.settings import FetchSettings
from worker.pipeline.fetch.turns import Turns


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """A stubbed resolver: a name leads to the addresses put here, or to a function's, and to nothing else."""
    known, real = {}, socket.getaddrinfo

    def resolve(host, port, *arguments, **options):
        if host in known:
            found = known[host]() if callable(known[host]) else known[host]
            return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (address, port or 0)) for address in found]
        return real(host, port, type=socket.SOCK_STREAM, flags=socket.AI_NUMERICHOST)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    _look_up.cache_clear()
    for scheme in ("http", "https", "all", "no"):
        monkeypatch.delenv(f"{scheme}_proxy", raising=False)
        monkeypatch.delenv(f"{scheme.upper()}_PROXY", raising=False)
    return known


@pytest.fixture(autouse=True)
def dialled(monkeypatch):
    """Every address that was dialled. None but loopback can be, even if a guard breaks."""
    addresses, real = [], socket.create_connection

    def dial(address, *arguments, **options):
        assert ip_address(address[0]).is_loopback
        addresses.append(address[0])
        return real(address, *arguments, **options)

    monkeypatch.setattr(socket, "create_connection", dial)
    return addresses


@pytest.fixture
def slept(monkeypatch):
    """Sleeping moves the clock on at once. Gives the list of sleeps."""
    sleeps, real, really_sleep = [], time.monotonic, time.sleep
    earlier = set(threading.enumerate()) - {threading.current_thread()}

    def sleep(seconds):
        """A thread that an earlier test left, such as one that renews leases, would make the clock race."""
        (really_sleep if threading.current_thread() in earlier else sleeps.append)(seconds)

    monkeypatch.setattr(time, "sleep", sleep)
    monkeypatch.setattr(time, "monotonic", lambda: real() + sum(sleeps))
    return sleeps


def new_fetcher(calls=None, pace=None, waits=0, **settings):
    settings = FetchSettings(**{"allow_networks": "127.0.0.0/8", "host_delay": 0, **settings})
    return Fetcher(settings, calls or MemoryCalls(), Turns(pace or MemoryPace(), waits))


def in_turn(*replies):
    """A route that gives these replies one after another, and then the last for good."""
    waiting = list(replies)
    return lambda request: waiting.pop(0) if len(waiting) > 1 else waiting[0]
