"""Matrices of growing size from a cold start: `python -m benchmarks.matrix --help`. Prints a JSON line for each."""

import argparse
import json
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import psutil

from benchmarks.night import megabytes
from benchmarks.world import town
from tests.support.chat import Chat
from tests.support.home import Home, forget_settings
from tests.support.web import Reply, Request, Web

COLUMNS = [{"name": "Population", "type": "number"}, "Year founded"]
PAGES = 3


def facts(number: int) -> list[str]:
    return [f"{2100 + 37 * number:,}", str(1200 + number % 700)]


class Gazetteer:
    """For each town, its own page and those of two others."""

    def __init__(self, web: Web, towns: int) -> None:
        self._web, self._numbers = web, {town(number): number for number in range(towns)}
        self.settings = web.searxng([])
        web.routes["/search"] = self._search
        for number in range(towns + PAGES):
            name, (people, year) = town(number), facts(number)
            opening = f"{name} is a market town that was founded in {year}. It has a population of {people}."
            rest = [f"A fair is held on street {n} in week {n + 3}, and the square is then closed." for n in range(40)]
            web.page(f"/{number}", name, opening, *rest)

    def _search(self, request: Request) -> Reply:
        first = self._numbers[request.query["q"].split()[0]]
        hits = [{"url": f"{self._web.url}/{n}", "title": town(n), "content": ""} for n in range(first, first + PAGES)]
        return Reply({"results": hits, "unresponsive_engines": []})


def matrix(rows: int, *, with_model: bool) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder, closing(Web()) as web:
        settings = Gazetteer(web, rows).settings | (Chat(web).settings if with_model else {})
        with closing(Home(Path(folder), settings)) as home:
            home.root.chmod(0o755)
            home.drop("towns", question="Facts on these towns", rows=list(map(town, range(rows))), columns=COLUMNS)
            started, service, peak = time.monotonic(), home.start("serve", "--until-empty"), 0.0
            busy: dict[int, float] = {}
            while service.poll() is None:
                time.sleep(0.5)
                peak = max(peak, megabytes(home))
                for process in home.processes():
                    with suppress(psutil.Error):
                        busy[process.pid] = sum(process.cpu_times()[:2])
            seconds, report = time.monotonic() - started, home.report("towns")
    table = enumerate(report["tables"][0]["rows"])
    right = sum(cell["value"] == fact for n, row in table for cell, fact in zip(row["cells"], facts(n), strict=True))
    figures = {"seconds": round(seconds, 1), "cpu_seconds": round(sum(busy.values()), 1), "peak_mb": round(peak)}
    return {"rows": rows, "status": report["status"], "right": right / rows / len(COLUMNS), **figures}


if __name__ == "__main__":
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("rows", type=int, nargs="*", default=[50, 500])
    flags.add_argument("--model", action="store_true", help="with a mock language model")
    options = flags.parse_args()
    forget_settings()
    for size in options.rows:
        print(json.dumps(matrix(size, with_model=options.model)), flush=True)
