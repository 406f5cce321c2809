"""A whole night from a cold start: `python -m benchmarks.night --help`. Prints one JSON line. Linux only."""

import argparse
import json
import random
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import psutil

from benchmarks.world import World, question
from tests.support.home import Home, forget_settings


def megabytes(home: Home) -> float:
    total = 0
    for process in home.processes():
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 2**20


def serve(home: Home, world: World, options: argparse.Namespace) -> dict[str, Any]:
    """A kill falls each time the plans have made another paid call each: on one process, then on all."""
    plan = {"scope": options.scope, "max_cycles": options.cycles}
    for topic in range(options.plans):
        home.drop(f"plan-{topic}", question=question(topic), **plan)
    dice, calls_before = random.Random(options.seed), world.paid_calls().total()
    started, service = time.monotonic(), home.start("serve", "--until-empty")
    peak, kills, calls_at_kill = 0.0, 0, calls_before
    while service.poll() is None:
        time.sleep(0.5)
        peak = max(peak, megabytes(home))
        if kills < options.kills and world.paid_calls().total() - calls_at_kill >= options.plans:
            kills, calls_at_kill = kills + 1, world.paid_calls().total()
            if kills % 2:
                with suppress(psutil.Error):
                    dice.choice([each for each in home.processes() if each.pid != service.pid]).kill()
            else:
                home.close()
                service = home.start("serve", "--until-empty")
    seconds, calls = time.monotonic() - started, world.paid_calls()
    reports = [report for topic in range(options.plans) if (report := home.report(f"plan-{topic}"))]
    return {
        "exit_code": service.returncode,
        "complete": sum(report["status"] == "complete" for report in reports),
        "seconds": round(seconds, 1),
        "peak_mb": round(peak),
        "kills": kills,
        "paid_calls": calls.total() - calls_before,
        "paid_twice": calls.total() - len(calls),
        "pages_for_each_plan": sum(source["read"] for report in reports for source in report["sources"])
        / options.plans,
        "prompt_tokens_for_each_plan": sum(report["usage"]["prompt_tokens"] for report in reports) // options.plans,
        "delivered_twice": len(list(home.research.glob("*/history"))),
        "left_running": len(home.processes()),
    }


def night(*arguments: str) -> dict[str, Any]:
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("--plans", type=int, default=60)
    flags.add_argument("--scope", default="quick")
    flags.add_argument("--cycles", type=int, default=1)
    flags.add_argument("--delay", type=float, default=0.3, help="seconds for a search or a page")
    flags.add_argument("--model-delay", type=float, default=2, help="seconds for a model reply")
    flags.add_argument("--trouble", type=float, default=0, help="share of pages that fail, loop or never answer")
    flags.add_argument("--kills", type=int, default=0, help="times to kill -9")
    flags.add_argument("--seed", type=int, default=0, help="decides which processes are killed")
    flags.add_argument("--again", action="store_true", help="then run the same plans again, on the warm cache")
    options = flags.parse_args(arguments or None)
    forget_settings()
    world = World(options.plans, delay=options.delay, model_delay=options.model_delay, trouble=options.trouble)
    with tempfile.TemporaryDirectory() as folder, closing(world), closing(Home(Path(folder), world.settings)) as home:
        home.root.chmod(0o755)
        figures = serve(home, world, options)
        if options.again:
            again = serve(home, world, options)
            figures["again"] = {name: again[name] for name in ("complete", "seconds", "paid_calls")}
    return figures


if __name__ == "__main__":
    print(json.dumps(night()))
