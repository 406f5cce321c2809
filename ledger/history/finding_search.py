"""The search over all findings.

Words and filters share one inverted index, which also knows each row's block. A search goes through the blocks from
the newest and stops when it has `RANKED` matches, so that a word in half of all findings costs no more than a rare one.
"""

from collections.abc import Collection
from typing import get_args
from uuid import UUID

from sqlalchemy import ColumnElement
from sqlalchemy.dialects.postgresql import TSQUERY, array
from sqlalchemy.orm import aliased
from sqlmodel import Double, Integer, cast, col, func, literal_column, null, select, true

from ledger.database import Database, Transaction
from ledger.history import words
from ledger.history.conditions import Conditions, within
from ledger.history.filters import ALWAYS, Period, domain_of, row_limit
from ledger.history.finding_index import BANDS, BLOCK
from ledger.history.results import Matches, PastFinding, ScoredFinding
from ledger.records.findings import CheckName
from ledger.session import AnySelect, in_session, select_fields
from ledger.tables.evidence import FindingIndex
from ledger.tables.views import FindingsView
from queue_specs.errors import InputError

RANKED = 3000
_RESULTS = ("passed", "failed", "skipped")
_ZERO = literal_column("0", Integer)
"""`OFFSET 0` keeps the planner from merging a subquery into its parent, and `id + 0` from walking the primary key."""
_ITS_BLOCK = col(FindingIndex.id) // literal_column(str(BLOCK), Integer)
"""Written out as the indexes have it, since they would not match a parameter."""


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
    entry = _entries_of(run_id) if run_id else FindingIndex
    matching = _scored(entry, text).where(
        *_tagged(entry, checks, domain), *_confident(entry, min_confidence), *within(col(entry.received_at), period)
    )
    if not run_id:
        matching = _block_by_block(matching, period)
    statement = _best_findings(matching.limit(window and window + 1), limit)

    def ask(tx: Transaction) -> Matches:
        # The planner cannot know that a block is a sliver of the table, and its guess at a word is often far off.
        tx.execute("SET LOCAL enable_seqscan = off")
        tx.execute("SET LOCAL plan_cache_mode = force_custom_plan")
        rows = in_session(tx, lambda session: session.connection().execute(statement).all())
        count = rows[0].matches if rows else 0
        found = [ScoredFinding.model_validate(row, from_attributes=True) for row in rows]
        return Matches(rows=found, matches=min(count, window or count), capped=count > (window or count))

    return db.transact(ask)


def _entries_of(run_id: UUID) -> type[FindingIndex]:
    """A run has few, so they are fetched by its id and the inverted index is left alone."""
    return aliased(
        FindingIndex, select(FindingIndex).where(FindingIndex.run_id == run_id).offset(_ZERO).subquery("own")
    )


def _scored(entry: type[FindingIndex], text: str) -> AnySelect:
    """The entries that match `text`, by how often its words occur and how near each other, against their length."""
    entries = select(entry.id, entry.run_id, entry.finding_id)
    if not text.strip():
        return entries.add_columns(cast(null(), Double).label("score"))
    asked = words.parse(text)

    def rank(terms: str) -> ColumnElement[float]:
        return func.ts_rank(entry.words, cast(terms, TSQUERY), 1)

    score = (rank(asked.any_term) + rank(asked.every_term)) * (1 + col(entry.confidence))
    return entries.add_columns(score.label("score")).where(
        col(entry.words).bool_op("@@")(cast(asked.matching, TSQUERY))
    )


def _block_by_block(matching: AnySelect, period: Period) -> AnySelect:
    """The same matches, newest first, from a loop over the blocks that stops when enough have been taken."""
    newest = select(func.max(FindingIndex.id) // BLOCK).scalar_subquery()
    numbers = func.generate_series(newest, 0, -1).table_valued("block").render_derived("numbers")
    in_period = select(_ZERO).where(numbers.c.block == _ITS_BLOCK, *within(col(FindingIndex.received_at), period))
    blocks = select(numbers.c.block).where(in_period.offset(_ZERO).exists()).offset(_ZERO).subquery("blocks")
    found = (
        matching.where(array([_ITS_BLOCK]).contains(array([blocks.c.block])))
        .order_by((col(FindingIndex.id) + _ZERO).desc())
        .offset(_ZERO)
        .lateral("found")
    )
    return found.select().join_from(blocks, found, true())


def _best_findings(matching: AnySelect, limit: int | None) -> AnySelect:
    """Only the best matches are joined to their findings. Each row also has the number of all `matches`."""
    match = matching.subquery("matching").c
    best = (
        select(match.id, match.run_id, match.finding_id, match.score)
        .add_columns(func.count().over().label("matches"))
        .order_by(match.score.desc(), match.id.desc())
        .limit(limit)
        .cte("best")
        .prefix_with("MATERIALIZED")
    )
    finding = (
        select_fields(PastFinding, FindingsView)
        .where(col(FindingsView.run_id) == best.c.run_id, col(FindingsView.id) == best.c.finding_id)
        .offset(_ZERO)
        .lateral("its_finding")
    )
    ranked = finding.select().add_columns(best.c.score, best.c.matches).join_from(best, finding, true())
    return ranked.order_by(best.c.score.desc(), best.c.id.desc())


def _tagged(entry: type[FindingIndex], checks: Collection[str], domain: str | None) -> Conditions:
    needed = [_check_tag(check) for check in checks if check != "any"] if checks else ["passed"]
    if domain is not None:
        needed.append(f"@{domain_of(domain)}")
    return [col(entry.tags).bool_op("@>")(needed)] if needed else []


def _confident(entry: type[FindingIndex], least: float | None) -> Conditions:
    if not least:
        return []
    if not 0 <= least <= 1:
        raise InputError(f"'min-confidence': {least} is not a share. Give a number from 0 to 1.")
    bands = [f"~{band}" for band in range(int(least * BANDS), BANDS + 1)]
    return [col(entry.tags).bool_op("&&")(bands), col(entry.confidence) >= least]


def _check_tag(written: str) -> str:
    name, _, result = written.partition("=")
    if written in ("passed", "failed") or (name in get_args(CheckName) and result in _RESULTS):
        return written
    raise InputError(
        f"'check': {written!r} is not a check result. Write passed, failed, any, or NAME=RESULT with one of "
        f"{', '.join(get_args(CheckName))} and one of {', '.join(_RESULTS)}."
    )
