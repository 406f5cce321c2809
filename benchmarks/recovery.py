"""Seconds from a fault until every run is under way again, with default settings. Prints one JSON line."""

import json
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import psutil

from benchmarks.world import World, question
from tests.support.home import Home, forget_settings, until

PLANS = 4


def _everything(home: Home) -> None:
    home.close()
    home.start("serve")


FAULTS: dict[str, Callable[[Home], None]] = {
    "network worker killed": lambda home: home.role("network").kill(),
    "compute worker killed": lambda home: home.role("compute").kill(),
    "supervisor killed": lambda home: psutil.Process(home.role("scheduler").ppid()).kill(),
    "network worker frozen": lambda home: home.role("network").suspend(),
    "compute worker frozen": lambda home: home.role("compute").suspend(),
    "Valkey killed": lambda home: home.server("valkey").kill(),
    "Postgres killed": lambda home: home.server("postgres").kill(),
    "everything killed, and serve started again": _everything,
}


def recovery(harm: Callable[[Home], None]) -> float:
    """The fault falls while pages are being fetched; the runs have recovered once all have read them."""
    world = World(PLANS, delay=1, model_delay=0, trouble=0)
    with tempfile.TemporaryDirectory() as folder, closing(world), closing(Home(Path(folder), world.settings)) as home:
        home.root.chmod(0o755)
        for topic in range(PLANS):
            home.drop(f"plan-{topic}", question=question(topic), scope="quick")
        home.start("serve")
        with closing(home.embedded_database()) as db:
            until(lambda: db.value("SELECT count(*) FROM unit WHERE stage = 'fetch' AND status = 'running'"))
            harm(home)
            since = time.monotonic()
            until(lambda: db.value("SELECT count(*) FROM run WHERE sources_read > 0") == PLANS, 300)
            return round(time.monotonic() - since, 1)


if __name__ == "__main__":
    forget_settings()
    print(json.dumps({fault: recovery(harm) for fault, harm in FAULTS.items()}))
