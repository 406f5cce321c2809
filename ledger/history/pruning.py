"""Remove old shared calls, bytes and snapshots that nothing cites or needs."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial

from ledger.comparisons import COMPARABLE, LOOK_BACK
from ledger.database import Database, Sql, Transaction
from ledger.runs import EARLIER

_BATCH = 200
_MAY_GO_ON = "run.status NOT IN ('complete', 'no_evidence')"
"""Open, or ended in a way that `resume` continues."""

_BASELINES = f"""
    SELECT id, slug, started_at FROM (
        SELECT id, slug, started_at, row_number() OVER (PARTITION BY slug ORDER BY received_at DESC) AS age FROM run
        WHERE slug IN (SELECT slug FROM run WHERE plan ->> 'schedule' IS NOT NULL) AND {COMPARABLE}) AS standing
    WHERE age <= {LOOK_BACK}"""
"""The runs with which a standing question's next run may be compared, however long it is in coming."""

# A call belongs to no run, so a run's calls are known by when they were made.
_OLD_CALL = f"""
    greatest(made_at, lease_until) < least(:cutoff, now() - interval '1 day')
    AND NOT coalesce(made_at <@ (
        SELECT range_agg(CASE
            WHEN finished_at IS NULL THEN tstzrange(least(started_at, fresh_since), NULL)
            ELSE tstzrange(least(started_at, finished_at),
                           greatest(started_at, finished_at) + interval '1 hour') END)
        FROM run, LATERAL (
            SELECT now() - least((plan ->> 'max_age')::numeric, 1e10) * interval '1 second' AS fresh_since) AS plan_
        WHERE {_MAY_GO_ON} OR finished_at > fresh_since), false)"""

_UNNEEDED_CALL = f"""{_OLD_CALL} AND NOT EXISTS (
    SELECT FROM model_call JOIN ({_BASELINES}) AS baseline ON baseline.id = run_id WHERE key = shared_call.key)"""

_OLD_MEMORY = f"""
    used_at < :cutoff AND NOT EXISTS (
        SELECT FROM ({_BASELINES} UNION ALL SELECT id, slug, started_at FROM run WHERE {_MAY_GO_ON}) AS user_
        WHERE user_.slug = model_memory.slug AND user_.started_at <= used_at)"""

# Any hash in these documents counts, whichever field holds it, so that a new field cannot be forgotten here.
_UNNEEDED_TEXTS = f"""
    WITH documents (json) AS (
        SELECT state::text || checkpoint::text FROM dossier JOIN run ON run.id = run_id
        WHERE {_MAY_GO_ON} OR run.id IN (SELECT id FROM ({_BASELINES}) AS baseline)
            OR run.id IN (SELECT {EARLIER} FROM run WHERE {_MAY_GO_ON})
        UNION ALL SELECT state::text FROM matrix_row JOIN run ON run.id = run_id WHERE {_MAY_GO_ON}
        UNION ALL SELECT concat(input, result) FROM unit WHERE input IS NOT NULL OR result IS NOT NULL
        UNION ALL SELECT reply::text FROM shared_call WHERE NOT ({_OLD_CALL})),
    held AS (SELECT id FROM run WHERE {_MAY_GO_ON} OR finished_at >= :cutoff
             UNION SELECT {EARLIER} FROM run WHERE {_MAY_GO_ON}),
    named (sha256) AS MATERIALIZED (
        SELECT found[1] FROM documents, regexp_matches(json, '"([0-9a-f]{{64}})"', 'g') AS found
        UNION SELECT snapshot FROM evidence
        UNION SELECT snapshot FROM statistic
        UNION SELECT unnest(snapshots) FROM comparison
        UNION SELECT snapshot FROM source WHERE cited OR run_id IN (SELECT id FROM held)
        UNION SELECT blob FROM document WHERE run_id IN (SELECT id FROM held)
        UNION SELECT blob FROM "fetch" WHERE fetched_at >= :cutoff
        UNION SELECT sha256 FROM blob WHERE stored_at >= :cutoff
        UNION SELECT sha256 FROM snapshot WHERE stored_at >= :cutoff),
    needed (sha256) AS MATERIALIZED (
        SELECT sha256 FROM named
        UNION SELECT snapshot FROM reading JOIN named ON sha256 = blob
        UNION SELECT blob FROM reading JOIN named ON sha256 = snapshot)
    SELECT 'blob' AS kind, sha256, pg_column_size(content) AS size FROM blob
    WHERE NOT EXISTS (SELECT FROM needed WHERE needed.sha256 = blob.sha256)
    UNION ALL SELECT 'snapshot', sha256, pg_column_size(text) FROM snapshot
    WHERE NOT EXISTS (SELECT FROM needed WHERE needed.sha256 = snapshot.sha256)"""

_ACTIVITY = """SELECT count(*) FILTER (WHERE status = 'running') AS running, count(*) AS runs,
                      count(started_at) AS started, count(finished_at) AS ended, sum(sitting) AS sittings FROM run"""


@dataclass
class Removed:
    count: int = 0
    size: int = 0
    """Bytes, as stored."""

    def add(self, sizes: list[int]) -> None:
        self.count += len(sizes)
        self.size += sum(sizes)


@dataclass
class Pruned:
    shared_calls: Removed = field(default_factory=Removed)
    blobs: Removed = field(default_factory=Removed)
    snapshots: Removed = field(default_factory=Removed)
    uploads: Removed = field(default_factory=Removed)
    """Files in the workspace, which the caller removes."""
    put_off: bool = False
    """Texts were left for later, because a run was at work."""


def prune(db: Database, older_than: timedelta, *, dry_run: bool = False) -> Pruned:
    cutoff: datetime = db.value("SELECT now() - :age", age=older_than)
    pruned = Pruned()
    for table, column, is_old in (("shared_call", "reply", _UNNEEDED_CALL), ("model_memory", "value", _OLD_MEMORY)):
        calls, size = f"FROM {table} WHERE {is_old}", f"coalesce(pg_column_size({column}), 0) AS size"
        statement = f"SELECT {size} {calls}" if dry_run else f"DELETE {calls} RETURNING {size}"
        pruned.shared_calls.add([row.size for row in db.rows(statement, cutoff=cutoff)])

    # A run at work may come upon any stored text again, and is not known to need it until its step ends.
    before = db.rows(_ACTIVITY)[0]
    unneeded = db.rows(_UNNEEDED_TEXTS, cutoff=cutoff)
    for table, removed in (("blob", pruned.blobs), ("snapshot", pruned.snapshots)):
        rows = [row for row in unneeded if row.kind == table]
        for start in range(0, len(rows), _BATCH):
            batch = rows[start : start + _BATCH]
            remove = partial(_remove, table=table, digests=[row.sha256 for row in batch], activity=tuple(before))
            if before.running or not (dry_run or db.transact(remove)):
                pruned.put_off = True
                return pruned
            removed.add([row.size for row in batch])
    return pruned


def _remove(tx: Transaction, table: str, digests: list[str], activity: tuple[int, ...]) -> bool:
    """Unless a run has been queued, started or resumed since `activity`. For this moment none can be."""
    tx.execute("LOCK TABLE snapshot, blob, run IN SHARE ROW EXCLUSIVE MODE")
    if tuple(tx.rows(_ACTIVITY)[0]) != activity:
        return False
    if table == "blob":
        tx.execute("DELETE FROM document WHERE blob = ANY(:digests)", digests=digests)
    tx.execute(f"DELETE FROM {table} WHERE sha256 = ANY(:digests)", digests=digests)
    return True


def paths_in_use(db: Sql, older_than: timedelta) -> set[str]:
    """The files and folders that standing plans name, and runs that are recent or may go on."""
    rows = db.rows(
        f"""WITH plans AS (SELECT plan FROM standing_plan
                           UNION ALL SELECT plan FROM run WHERE {_MAY_GO_ON} OR finished_at >= now() - :age)
            SELECT jsonb_array_elements_text(plan -> 'documents') AS path FROM plans
            UNION SELECT plan ->> 'rows' FROM plans WHERE jsonb_typeof(plan -> 'rows') = 'string'""",
        age=older_than,
    )
    return {row.path for row in rows}


def reclaim(db: Sql) -> None:
    """Make the freed space usable at once. The embedded server is seldom up long enough to do so itself."""
    db.execute("VACUUM (ANALYZE) shared_call, model_memory, blob, snapshot, snapshot_terms, reading, document")
