"""The search over all findings: what is indexed, and how it is asked.

Words and filters share one inverted index, which also knows each row's block. A search goes through the blocks from
the newest and stops when it has `RANKED` matches, so that a word in half of all findings costs no more than a rare one.
"""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import get_args
from uuid import UUID

from ledger.database import Database, Sql, Transaction
from ledger.history import words
from ledger.history.filters import ALWAYS, Period, Row, Where, domain_of, host_of, row_limit, select
from ledger.records.findings import CheckName, Finding
from ledger.records.sources import Source
from queue_specs.errors import InputError

BLOCK = 8192
"""Rows that are searched at a time. The indexes are built on it."""
RANKED = 3000
_BANDS = 20
_RESULTS = ("passed", "failed", "skipped")


def add(db: Sql, run_id: UUID, findings: Sequence[tuple[int, Finding]], sources: Sequence[Source]) -> None:
    hosts = {source.id: host_of(source.url) for source in sources if source.snapshot and not source.local}
    rows = [
        {
            "finding_id": number,
            "confidence": finding.confidence,
            "words": words.vector(finding.claim, [evidence.quote for evidence in finding.evidence]),
            "tags": tags(finding, [hosts.get(evidence.source, "") for evidence in finding.evidence]),
        }
        for number, finding in reversed(findings)  # so that the newest rows, read backwards, are in report order
    ]
    db.execute(
        """INSERT INTO finding_index (run_id, received_at, finding_id, confidence, words, tags)
           SELECT run.id, run.received_at, given.*
           FROM run, json_to_recordset(:rows) AS given (finding_id int, confidence float, words tsvector, tags text[])
           WHERE run.id = :run""",
        run=run_id,
        rows=json.dumps(rows, ensure_ascii=False),
    )


def tags(finding: Finding, hosts: Collection[str]) -> list[str]:
    """Its verdict, its checks, its band of confidence, and every domain that one of its hosts is under."""
    domains = {host.split(".", cut)[-1] for host in hosts if 0 < len(host) < 256 for cut in range(host.count(".") + 1)}
    return [
        "passed" if finding.passed else "failed",
        *(f"{name}={check.result}" for name, check in finding.checks.items()),
        f"~{int(finding.confidence * _BANDS)}",
        *(f"@{domain}" for domain in sorted(domains)),
    ]


@dataclass(frozen=True)
class Matches:
    rows: list[Row]
    """Of the view `findings`, best first, with a `score` if words were given."""
    matches: int
    capped: bool
    """Older findings may match too, and were not looked at."""


def search(
    db: Database,
    text: str = "",
    *,
    run_id: UUID | None = None,
    domain: str | None = None,
    period: Period = ALWAYS,
    min_confidence: float | None = None,
    checks: Collection[str] = (),
    limit: int | None = 20,
    exhaustive: bool = False,
) -> Matches:
    """Without `text`, the newest first. Without `checks`, only findings that passed."""
    limit = row_limit(limit)
    window = None if exhaustive or limit is None else max(RANKED, limit)
    where, score, values = _conditions(domain, period, min_confidence, checks), "NULL::float", {}
    if text.strip():
        asked = words.parse(text)
        where.add("words @@ CAST(:matching AS tsquery)", matching=asked.matching)
        values = {"any_term": asked.any_term, "every_term": asked.every_term}
        # How often the words occur and how near each other, against the text's length.
        score = """(ts_rank(words, CAST(:any_term AS tsquery), 1) + ts_rank(words, CAST(:every_term AS tsquery), 1))
                   * (1 + confidence)"""
    where.add("run_id = :run", run=run_id)
    matches = _in_one_run(where, score) if run_id else _block_by_block(where, score, period)
    statement = f"""
        WITH best AS MATERIALIZED (
            SELECT *, count(*) OVER () AS matches FROM ({matches} LIMIT :window) AS matching
            ORDER BY score DESC, id DESC LIMIT :limit)
        SELECT findings.*, best.score, best.matches
        FROM best, LATERAL (
            SELECT * FROM findings WHERE run_id = best.run_id AND id = best.finding_id OFFSET 0) AS findings
        ORDER BY best.score DESC, best.id DESC"""

    def ask(tx: Transaction) -> list[Row]:
        # The planner cannot know that a block is a sliver of the table, and its guess at a word is often far off.
        tx.execute("SET LOCAL enable_seqscan = off")
        tx.execute("SET LOCAL plan_cache_mode = force_custom_plan")
        return select(tx, statement, window=window and window + 1, limit=limit, **where.values, **values)

    rows = db.transact(ask)
    count = max((row.pop("matches") for row in rows), default=0)
    return Matches(rows, min(count, window or count), count > (window or count))


def _in_one_run(where: Where, score: str) -> str:
    return f"""SELECT id, run_id, finding_id, {score} AS score
               FROM (SELECT * FROM finding_index WHERE run_id = :run OFFSET 0) AS own WHERE {where}"""


def _block_by_block(where: Where, score: str, period: Period) -> str:
    """Each `OFFSET 0` keeps the planner from merging the loops, and `+ 0` keeps it from walking the primary key."""
    dated = Where()
    dated.within("received_at", period)
    return f"""
        SELECT found.* FROM (
            SELECT block FROM generate_series((SELECT max(id) / {BLOCK} FROM finding_index), 0, -1) AS block
            WHERE EXISTS (SELECT FROM finding_index WHERE id / {BLOCK} = block AND {dated} OFFSET 0)
            OFFSET 0) AS blocks,
        LATERAL (
            SELECT id, run_id, finding_id, {score} AS score FROM finding_index
            WHERE ARRAY[id / {BLOCK}] @> ARRAY[block] AND {where} ORDER BY id + 0 DESC OFFSET 0) AS found"""


def _conditions(domain: str | None, period: Period, min_confidence: float | None, checks: Collection[str]) -> Where:
    where = Where()
    needed = [_check_tag(check) for check in checks if check != "any"] if checks else ["passed"]
    if domain is not None:
        needed.append(f"@{domain_of(domain)}")
    where.add("tags @> CAST(:needed AS text[])", needed=needed or None)
    if min_confidence:
        if not 0 <= min_confidence <= 1:
            raise InputError(f"'min-confidence': {min_confidence} is not a share. Give a number from 0 to 1.")
        bands = [f"~{band}" for band in range(int(min_confidence * _BANDS), _BANDS + 1)]
        where.add("tags && CAST(:bands AS text[]) AND confidence >= :least", bands=bands, least=min_confidence)
    where.within("received_at", period)
    return where


def _check_tag(written: str) -> str:
    name, _, result = written.partition("=")
    if written in ("passed", "failed") or (name in get_args(CheckName) and result in _RESULTS):
        return written
    raise InputError(
        f"'check': {written!r} is not a check result. Write passed, failed, any, or NAME=RESULT with one of "
        f"{', '.join(get_args(CheckName))} and one of {', '.join(_RESULTS)}."
    )
