"""The search over the text of stored sources, and where such a text came from."""

from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, Label
from sqlalchemy.dialects.postgresql import TSQUERY, distinct_on
from sqlmodel import cast, col, func, select, true

from ledger.database import Database, Sql, Transaction
from ledger.history import words
from ledger.history.results import QuotePlace, TextMatch, TextOrigin
from ledger.session import AnySelect, read_rows, select_fields
from ledger.tables.evidence import Evidence, Source
from ledger.tables.queue import Run
from ledger.tables.texts import Snapshot, TextIndex

RANKED = 1000
"""So many matching stretches are ranked, those that were indexed last."""


def search(db: Database, text: str, *, limit: int) -> list[TextMatch]:
    """The best stretch of each text, the best first."""
    asked = words.parse(text)
    found = (
        select(TextIndex)
        .where(col(TextIndex.words).bool_op("@@")(cast(asked.matching, TSQUERY)))
        .order_by(col(TextIndex.id).desc())
        .limit(RANKED)
        .subquery("found")
        .c
    )
    score = func.ts_rank(found.words, cast(asked.any_term, TSQUERY)) + func.ts_rank(
        found.words, cast(asked.every_term, TSQUERY)
    )
    each = (
        select(found.snapshot, found.start_offset, found.end_offset, score.label("score"))
        .add_columns(func.count().over().label("ranked"))
        .ext(distinct_on(found.snapshot))
        .order_by(found.snapshot, score.desc(), found.start_offset)
        .subquery("each")
    )
    best = each.select().order_by(each.c.score.desc(), each.c.snapshot).limit(limit).subquery("best")
    origin = _latest_reading(best.c.snapshot).lateral("origin")
    stretch = func.substr(Snapshot.text, best.c.start_offset + 1, best.c.end_offset - best.c.start_offset)
    matches = (
        origin.select()
        .add_columns(best.c.start_offset.label("start"), stretch.label("text"), best.c.ranked)
        .join_from(best, origin, true())
        .join(Snapshot, col(Snapshot.sha256) == best.c.snapshot)
        .order_by(best.c.score.desc(), best.c.snapshot)
    )

    def ask(tx: Transaction) -> list[TextMatch]:
        tx.execute("SET LOCAL plan_cache_mode = force_custom_plan")  # a rare word and a common one need other plans
        return read_rows(tx, TextMatch, matches)

    return db.transact(ask)


def origin(db: Sql, snapshot: str) -> TextOrigin | None:
    return next(iter(read_rows(db, TextOrigin, _latest_reading(snapshot))), None)


def first_quote(db: Sql, run_id: UUID, finding: int) -> QuotePlace | None:
    own = select_fields(QuotePlace, Evidence).where(col(Evidence.run_id) == run_id, col(Evidence.finding_id) == finding)
    return next(iter(read_rows(db, QuotePlace, own.order_by(col(Evidence.position)))), None)


def _latest_reading(snapshot: ColumnElement[str] | str) -> AnySelect:
    """A run's columns are subqueries, since with a join the planner walks through all runs, newest first."""

    def of_its_run(name: str) -> Label[Any]:
        return select(getattr(Run, name)).where(Run.id == Source.run_id).scalar_subquery().label(name)

    received_at = of_its_run("received_at")
    sources = select_fields(TextOrigin, Source).add_columns(of_its_run("question"), received_at)
    return (
        sources.where(col(Source.snapshot) == snapshot).correlate_except(Source).order_by(received_at.desc()).limit(1)
    )
