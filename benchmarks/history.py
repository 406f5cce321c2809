"""How long the database takes over `runs`, `show` and `findings` in a large ledger.

    python benchmarks/history.py [--runs 10000] [--workspace FOLDER]

It builds an embedded database of its own, in a temporary folder or, to be used again, in FOLDER. Exits with 1 if a
query's median is over the target.
"""

import argparse
import itertools
import os
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import psutil
import psycopg

from ledger.database import Database, Transaction
from ledger.history import finding_search, past_runs, words
from ledger.history.filters import Period
from ledger.names import find_run
from ledger.schema import migrate
from nightdesk.servers.embedded import Servers

TARGET_MS = 100
FINDINGS_A_RUN = 50
VOCABULARY = 50_000
COMMON = "the of and in to a is for that with energy market study growth data system cost water policy model".split()
CHINESE = "的是在和能源市场研究增长数据系统成本" + "".join(map(chr, range(0x5400, 0x5F00)))

# Zipf's law: rank r is drawn about as often as 1/r, so the first word is in three findings of four.
BUILD = """
INSERT INTO run (id, slug, name, question, plan, plan_hash, setup, origin, status, stage, cycle, received_at,
                 started_at, finished_at, exported_at, findings, sources_read, confidence, tokens, cost, summary)
SELECT md5(n::text)::uuid, 'question-' || n, 'question ' || n, question, jsonb_build_object('question', question), '',
       '{"engine": "model", "model": "some-model"}', 'queue',
       CASE WHEN n % 97 = 0 THEN 'failed' WHEN n % 11 = 0 THEN 'partial' ELSE 'complete' END, 'deliver', 3,
       at, at, at + interval '5 minutes', at + interval '5 minutes', :each, 20, random(), 40000, 0.02,
       repeat(question || ' ', 6)
FROM generate_series(1, :runs) AS n, LATERAL (SELECT now() - (:runs - n) * interval '1 hour' AS at) AS moment, LATERAL (
    SELECT string_agg(word, ' ') AS question FROM generate_series(1, 10 + n * 0) AS place,
        LATERAL (SELECT floor(power(:words, random()))::int + place * 0 AS rank) AS drawn JOIN word USING (rank)
    WHERE NOT chinese) AS asked;

INSERT INTO event (run_id, at, kind, detail)
SELECT id, received_at + n * interval '8 seconds', 'stage', 'search, cycle 1' FROM run, generate_series(1, 35) AS n
ORDER BY 2;

INSERT INTO model_call (run_id, sitting, key, status, purpose, model, prompt_tokens, completion_tokens, cost)
SELECT id, 1, n, 'done', 'step ' || n % 5, 'some-model', 3000, 300, 0.002 FROM run, generate_series(1, 12) AS n;

INSERT INTO snapshot (sha256, text) VALUES (encode(sha256('text'), 'hex'), 'text');
INSERT INTO snapshot_structure (snapshot, reader, structure) SELECT sha256, '', '{}' FROM snapshot;

INSERT INTO source (run_id, id, url, host, site, type, retracted, local, state, reason, cited, snapshot)
SELECT id, n, 'https://' || host || '/' || md5(id::text || n), host, host, 'web_page', false, false,
       CASE WHEN n > 18 THEN 'failed' ELSE 'read' END, CASE WHEN n > 18 THEN 'HTTP 404' ELSE '' END, n <= 18,
       (SELECT sha256 FROM snapshot)
FROM (SELECT id, n, 'site' || floor(power(5000, random())) || '.example' AS host
      FROM run, generate_series(1, 20) AS n) AS drawn;

CREATE TEMPORARY TABLE made ON COMMIT DROP AS
SELECT run.id AS run_id, received_at, n AS id, 1 + n % 18 AS source_id, n <= :each * 0.9 AS passed, claim, words,
       (random() + random()) / 2 AS confidence, CASE WHEN random() < 0.01 THEN 'failed' ELSE 'passed' END AS refetch
FROM run, generate_series(:each, 1, -1) AS n, LATERAL (
    SELECT string_agg(word, CASE WHEN chinese THEN '' ELSE ' ' END) AS claim,
           string_agg(concat(replace(terms, '#', place || 'A'), ' ~' || left(md5(pair), 4)), ' ')::tsvector AS words
    FROM (SELECT place, word.*, lag(stem) OVER (ORDER BY place) || ' ' || stem AS pair FROM (
          SELECT place, CASE WHEN right(slug, 1) = '7' THEN -floor(power(:characters, random()))
                             ELSE floor(power(:words, random())) END::int AS rank
          FROM generate_series(1, 12 + n % 20) AS place) AS drawn,
         LATERAL (SELECT * FROM word WHERE word.rank = drawn.rank OFFSET 0) AS word) AS placed) AS written;

INSERT INTO finding (run_id, id, claim, kind, dimension, cycle, confidence, passed)
SELECT run_id, id, claim, 'observation', 'overview', 1, confidence, passed FROM made;

INSERT INTO evidence (run_id, finding_id, position, source_id, snapshot, start_offset, end_offset, quote)
SELECT run_id, id, 1, source_id, (SELECT sha256 FROM snapshot), 0, 4, claim FROM made;

INSERT INTO finding_check (run_id, finding_id, name, result, reason)
SELECT run_id, id, name, result, 'as checked' FROM made, LATERAL (VALUES ('quote', 'passed'), ('numbers', 'passed'),
    ('support', CASE WHEN passed THEN 'passed' ELSE 'failed' END), ('refetch', refetch)) AS checks (name, result);

INSERT INTO finding_index (run_id, finding_id, received_at, confidence, words, tags)
SELECT made.run_id, made.id, received_at, confidence, words,
       ARRAY[verdict, 'quote=passed', 'numbers=passed', 'support=' || verdict, 'refetch=' || refetch,
             '~' || floor(confidence * 20), '@example', '@' || host]
FROM made JOIN source ON (source.run_id, source.id) = (made.run_id, source_id),
     LATERAL (SELECT CASE WHEN passed THEN 'passed' ELSE 'failed' END AS verdict) AS judged
ORDER BY received_at, made.id DESC
"""


def vocabulary() -> list[str]:
    syllables = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]
    invented = ["".join(parts) + "k" for parts in itertools.product(syllables, repeat=3)]
    return [*COMMON, *random.Random(1).sample(invented, VOCABULARY - len(COMMON))]


def chinese_vocabulary() -> list[str]:
    dice = random.Random(2)
    return ["的是", "能源", "市场", "研究", *("".join(dice.choices(CHINESE, k=2)) for _ in range(VOCABULARY // 5))]


def build(tx: Transaction, runs: int) -> None:
    """Each word's terms come from the product's own indexer. The indexes grow row by row, as they do in use."""
    ranked = [*enumerate(vocabulary(), 1), *((-rank, word) for rank, word in enumerate(chinese_vocabulary(), 1))]
    tx.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
    tx.execute("SET LOCAL session_replication_role = replica")  # no foreign key is checked, to build faster
    tx.execute("SET LOCAL work_mem = '64MB'")
    tx.execute("SELECT setseed(0.5)")
    tx.execute(
        """CREATE TEMPORARY TABLE word ON COMMIT DROP AS
           SELECT rank, word, regexp_replace(terms, '[0-9]+A', '#', 'g') AS terms, rank < 0 AS chinese,
                  CASE WHEN rank > 0 THEN split_part(terms, '''', 2) END AS stem
           FROM unnest(CAST(:ranks AS int[]), CAST(:words AS text[]), CAST(:terms AS text[]))
               AS given (rank, word, terms)""",
        ranks=[rank for rank, _ in ranked],
        words=[word for _, word in ranked],
        terms=[words.vector(word) for _, word in ranked],
    )
    tx.execute("ALTER TABLE word ADD PRIMARY KEY (rank)")
    tx.execute("ANALYZE word")
    for statement in BUILD.split(";\n\n"):
        tx.execute(statement, runs=runs, each=FINDINGS_A_RUN, words=VOCABULARY, characters=VOCABULARY // 5)


def cases(db: Database, runs: int) -> dict[str, Callable[[], object]]:
    word, slug = vocabulary(), f"question-{runs // 2}"
    search, long_ago = partial(finding_search.search, db), Period.of(None, f"{runs * 9 // 10}h")
    return {
        "runs": lambda: past_runs.listed(db, limit=51),
        "runs --json (all)": lambda: past_runs.listed(db),
        "runs --status failed": lambda: past_runs.listed(db, statuses=["failed"], limit=51),
        "runs, a word that none has": lambda: past_runs.listed(db, "élsewhere", limit=51),
        "show SLUG": lambda: past_runs.story(db, find_run(db, slug)),
        "show PREFIX": lambda: past_runs.story(db, find_run(db, "c4ca4238")),
        "findings, the commonest word": lambda: search("the"),
        **{f"findings, word of rank {rank}": partial(search, word[rank]) for rank in (10, 100, 1000, 30_000)},
        "findings, two common words": lambda: search("energy market"),
        "findings, four common words": lambda: search("energy market study growth"),
        "findings, common OR common": lambda: search("energy OR market"),
        "findings, common without the commonest": lambda: search("energy -the -of"),
        "findings, a phrase of common words": lambda: search('"energy market"'),
        "findings, a phrase of the commonest": lambda: search('"of the and"'),
        "findings, common Chinese word": lambda: search("能源"),
        "findings, Chinese character": lambda: search("的"),
        "findings, common word --run": lambda: search("the", run_id=find_run(db, slug)),
        "findings, common word --domain (common)": lambda: search("the", domain="site1.example"),
        "findings, common word --domain (rare)": lambda: search("the", domain="site4000.example"),
        "findings, common word --until": lambda: search("the", period=long_ago),
        "findings, common word --min-confidence": lambda: search("the", min_confidence=0.99),
        "findings, common word --check": lambda: search("the", checks=["refetch=failed"]),
        "findings, no words": search,
    }


@contextmanager
def database_time() -> Iterator[list[float]]:
    """From sending each statement to having its last row, without Python's work on the rows."""
    moments: list[float] = []

    execute = psycopg.Cursor.execute

    def timed(*arguments: Any, **options: Any) -> Any:
        moments.append(time.perf_counter())
        cursor = execute(*arguments, **options)
        moments.append(time.perf_counter())
        return cursor

    with patch.object(psycopg.Cursor, "execute", timed):
        yield moments
    if not moments:
        sys.exit("No statement was timed: the ledger no longer sends them this way.")


def milliseconds(db: Database, work: Callable[[], object]) -> tuple[float, float]:
    """Elapsed, and the server's CPU time, which other work on the machine does not inflate but which is coarser."""
    db.close()
    server = psutil.Process(db.value("SELECT pg_backend_pid()"))
    before = sum(server.cpu_times()[:2])
    with database_time() as moments:
        work()
    return 1000 * (sum(moments[1::2]) - sum(moments[::2])), 1000 * (sum(server.cpu_times()[:2]) - before)


def measure(folder: Path, runs: int) -> bool:
    os.environ.pop("NIGHTDESK_DATABASE_URL", None)
    os.environ["NIGHTDESK_HOME"] = str(folder)
    with Servers(folder, broker=False) as servers, closing(Database(servers.postgres.url, connections=1)) as db:
        servers.ensure()
        migrate(db)
        if not db.value("SELECT count(*) FROM run"):
            db.transact(partial(build, runs=runs))
            db.execute("VACUUM ANALYZE")
        sample = db.rows(
            """SELECT claim, words::text FROM finding_index JOIN finding USING (run_id)
               WHERE finding.id = finding_id AND finding_index.id = 1"""
        )[0]
        if db.value("SELECT CAST(:words AS tsvector)::text", words=words.vector(sample.claim)) != sample.words:
            sys.exit("This ledger is not indexed as the product would index it. Build it anew.")
        runs, findings = db.value("SELECT count(*) FROM run"), db.value("SELECT count(*) FROM finding")
        print(f"{runs:,} runs, {findings:,} findings. Milliseconds of 7 tries, each on a new connection.")
        print(f"{'':42} {'first':>6} {'median':>6} {'CPU':>6}")
        medians = []
        for name, work in cases(db, runs).items():
            times, cpu = zip(*(milliseconds(db, work) for _ in range(7)), strict=True)
            medians.append(statistics.median(times))
            print(f"{name:42} {times[0]:6.1f} {medians[-1]:6.1f} {statistics.mean(cpu):6.1f}", flush=True)
    return max(medians) < TARGET_MS


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10_000)
    parser.add_argument("--workspace", type=Path)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        Path(temporary).chmod(0o755)  # as root, Postgres runs as another user
        return int(not measure((given.workspace or Path(temporary)).resolve(), given.runs))


if __name__ == "__main__":
    sys.exit(main())
