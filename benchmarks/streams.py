"""A night with and without open progress streams: `python -m benchmarks.streams --help`. Prints one JSON line."""

import argparse
import json
import statistics
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import psutil

from benchmarks.world import World, question
from tests.support.home import Home, forget_settings, until
from tests.support.site import Site


def cpu_seconds(processes: list[psutil.Process]) -> float:
    """With that of their children that have ended. On a busy machine it says more than the clock."""
    total = 0.0
    for process in processes:
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def night(plans: int, streams: int) -> dict[str, float]:
    """Timed from when the workers are up. A watcher whose run ends turns to another, so all streams stay open."""
    world = World(plans, delay=0.3, model_delay=2, trouble=0)
    with tempfile.TemporaryDirectory() as folder, closing(world), closing(Home(Path(folder), world.settings)) as home:
        home.root.chmod(0o755)
        home.start("serve")
        with closing(Site(home)) as site, closing(home.embedded_database()) as db:
            until(lambda: db.value("SELECT count(DISTINCT queue) FROM worker") == 3)
            web, events, turn = home.role("web"), [], threading.Lock()
            started, cpu_before = time.monotonic(), (cpu_seconds(home.processes()), cpu_seconds([web]))
            bodies = ({"question": question(topic), "scope": "quick", "max_cycles": 1} for topic in range(plans))
            unended = [site.http.post("/api/v1/runs", json=body).json()["id"] for body in bodies]

            def watch(number: int) -> None:
                while runs := list(unended):
                    run = runs[number % len(runs)]
                    with site.http.stream("GET", f"/api/v1/runs/{run}/events") as reply:
                        events.extend(line for line in reply.raise_for_status().iter_lines() if line.startswith("data"))
                    with turn:
                        unended[:] = [other for other in unended if other != run]

            with ThreadPoolExecutor(streams or 1) as threads:
                watchers = threads.map(watch, range(streams))
                while db.value("SELECT count(*) FROM run WHERE exported_at IS NULL"):
                    time.sleep(0.25)
                seconds = time.monotonic() - started
                list(watchers)
            return {
                "seconds": round(seconds, 1),
                "cpu_seconds": round(cpu_seconds(home.processes()) - cpu_before[0], 1),
                "web_cpu_seconds": round(cpu_seconds([web]) - cpu_before[1], 1),
                "web_mb": round(web.memory_full_info().pss / 2**20),
                "events": len(events),
                "complete": db.value("SELECT count(*) FROM run WHERE status = 'complete'"),
            }


def main() -> None:
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("--plans", type=int, default=60)
    flags.add_argument("--streams", type=int, default=50)
    flags.add_argument("--rounds", type=int, default=3, help="pairs of nights, in alternating order")
    options = flags.parse_args()
    forget_settings()
    nights: dict[int, list[dict[str, float]]] = {0: [], options.streams: []}
    for number in range(options.rounds):
        for streams in sorted(nights, reverse=bool(number % 2)):
            nights[streams].append(night(options.plans, streams))
    unwatched, watched = (statistics.median(each["seconds"] for each in own) for own in nights.values())
    print(json.dumps({"slowdown": round(watched / unwatched, 2), "nights_by_streams": nights}))


if __name__ == "__main__":
    main()
