"""How long the desk takes over each of its pages in a large ledger.

    python -m benchmarks.pages [--runs 10000] [--workspace FOLDER]

The ledger is that of `history.py`, with generated texts for some of its sources. The report and the matrix are real
runs; the large matrix is that one, repeated. Exits with 1 if the median of all pages is over the target.
"""

import argparse
import itertools
import random
import statistics
import sys
import tempfile
import time
from contextlib import closing
from functools import partial
from pathlib import Path

from benchmarks.history import build, vocabulary
from ledger import texts
from ledger.database import Database
from ledger.history import text_index
from ledger.names import find_run
from ledger.records.base import sha256
from ledger.records.report import FinalReport
from ledger.records.snapshots import Snapshot
from queue_specs.matrix import MAX_COLUMNS, MAX_ROWS
from tests.support.home import Home, forget_settings
from tests.support.site import Site

TARGET_MS, TRIES = 200, 7
TEXTS, WORDS_A_TEXT = 5000, 400
DOCS = Path(__file__).parents[1] / "docs"


def store_texts(db: Database) -> None:
    words, dice = vocabulary(), random.Random(3)
    zipf = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    for source in db.rows("SELECT run_id, id FROM source WHERE id = 1 LIMIT :most", most=TEXTS):
        snapshot = Snapshot(text=" ".join(dice.choices(words, cum_weights=zipf, k=WORDS_A_TEXT)))
        texts.store_snapshot(db, snapshot)
        change = "UPDATE source SET snapshot = :sha WHERE run_id = :run_id AND id = :id"
        db.execute(change, sha=snapshot.sha256, **source._asdict())


def research(home: Home) -> None:
    report = {"question": "What happens to a run when a worker crashes?", "documents": [str(DOCS)]}
    home.run("run", home.write("report.json", report))
    home.run("run", "report.json")
    names = [f"Tarn{number}" for number in range(20)]
    for number, name in enumerate(names):
        home.write(f"tarns/{name}.md", f"# {name}\n\nDepth: {7 * number + 3} m\n\nOutflow: River {number}")
    columns = [{"name": "Depth", "type": "number"}, "Outflow"]
    matrix = {"question": "How deep are they?", "documents": ["tarns"], "rows": names, "columns": columns}
    for name in ("matrix", "largest"):
        home.run("run", home.write(f"{name}.json", matrix))


def enlarge(db: Database, home: Home) -> None:
    """To the largest matrix that a plan may have, with a finding for each cell that has one."""
    report = FinalReport.model_validate(home.report("largest"))
    table, known, report.findings = report.tables[0], {each.id: each for each in report.findings}, []
    repeats = MAX_COLUMNS // len(table.columns)
    table.columns, table.types = table.columns * repeats, table.types * repeats
    rows = itertools.islice(itertools.cycle(table.rows), MAX_ROWS)
    table.rows = [row.model_copy(update={"cells": [x.model_copy() for x in row.cells * repeats]}) for row in rows]
    for cell in (cell for row in table.rows for cell in row.cells if cell.findings):
        report.findings.append(known[cell.findings[0]].model_copy(update={"id": len(report.findings) + 1}))
        cell.findings = [len(report.findings)]
    content = report.model_dump_json()
    change = "UPDATE report_file SET content = :content, sha256 = :sha WHERE run_id = :run AND name = 'final.json'"
    db.execute(change, content=content, sha=sha256(content), run=find_run(db, "largest"))


def addresses() -> dict[str, str]:
    return {
        "Morning": "/",
        "Morning, 30 days": "/?since=30d",
        "Ask": "/ask",
        "Queue": "/queue",
        "Report": "/runs/report",
        "Report, a citation": "/runs/report/findings/1",
        "Report, changes": "/runs/report/changes",
        "Table": "/runs/matrix/table?sort=1&row=1&column=1",
        "Table, 2,000 by 30": "/runs/largest/table?sort=1&row=1&column=1",
        "Search, no words": "/search",
        "Search, the commonest word": "/search?q=the",
        "Search, two common words": "/search?q=energy+market",
        "Search, a rare word": f"/search?q={vocabulary()[30_000]}",
    }


def milliseconds(site: Site, address: str) -> float:
    began = time.perf_counter()
    site.http.get(address).raise_for_status()
    return 1000 * (time.perf_counter() - began)


def measure(home: Home, runs: int) -> bool:
    home.start("web")
    with closing(Site(home)) as site, closing(home.embedded_database()) as db:
        if not db.value("SELECT count(*) FROM run"):
            db.transact(partial(build, runs=runs))
            store_texts(db)
        if not home.report("largest"):
            research(home)
            enlarge(db, home)
            text_index.catch_up(db)
            db.execute("VACUUM ANALYZE")
        print(f"{db.value('SELECT count(*) FROM run'):,} runs. Milliseconds of {TRIES} requests over HTTP.")
        print(f"{'':30} {'first':>6} {'median':>6}")
        medians = []
        for name, address in addresses().items():
            times = [milliseconds(site, address) for _ in range(TRIES)]
            medians.append(statistics.median(times))
            print(f"{name:30} {times[0]:6.0f} {medians[-1]:6.0f}", flush=True)
    print(f"{'The median page':37} {statistics.median(medians):6.0f}")
    return statistics.median(medians) < TARGET_MS


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10_000)
    parser.add_argument("--workspace", type=Path, help="to build the ledger in, and use it again")
    given = parser.parse_args()
    forget_settings()
    with tempfile.TemporaryDirectory() as temporary:
        folder = (given.workspace or Path(temporary)).resolve()
        folder.mkdir(exist_ok=True)
        folder.chmod(0o755)  # as root, Postgres runs as another user
        with closing(Home(folder)) as home:
            return int(not measure(home, given.runs))


if __name__ == "__main__":
    sys.exit(main())
