"""The services that are away: who probes each, who waits for it, and when they are woken."""

from collections.abc import Collection
from datetime import datetime, timedelta
from uuid import UUID

from ledger.database import Sql, Transaction
from ledger.records.outages import Outage, Trouble
from ledger.records.usage import MODEL_SLOT
from ledger.runs import AMONG, Only, among
from ledger.units import OPEN

FORGOTTEN_AFTER = timedelta(minutes=1)
"""For an outage that nobody waits for, and that nobody has probed since it could be."""
_PROBING = "EXISTS (SELECT FROM unit WHERE id = outage.prober AND lease_until > now())"
_WAITERS = f"""run JOIN unit ON (unit.run_id, unit.step) = (run.id, run.step)
               AND run.status = 'running' AND unit.status IN {OPEN} AND awaits <> '{{}}'"""


class Awaited(Outage):
    runs: list[UUID]
    """Those that are parked for it."""

    @property
    def sentence(self) -> str:
        return f"Waiting for {self}." if self.runs else f"Going on without {self}."


def get(db: Sql, services: Collection[str]) -> list[Outage]:
    rows = db.rows("SELECT * FROM outage WHERE service = ANY(:services)", services=list(services))
    return [Outage.model_validate(row._asdict()) for row in rows]


def current(db: Sql) -> list[Awaited]:
    rows = db.rows(
        f"""SELECT *, ARRAY(SELECT DISTINCT run.id FROM {_WAITERS} WHERE service = ANY(awaits) AND NOT refused) AS runs
            FROM outage ORDER BY since"""
    )
    return [Awaited.model_validate(row._asdict()) for row in rows]


def sitting(db: Sql, run_id: UUID) -> tuple[datetime, bool, datetime]:
    """When the run was last started, whether someone waits for it at a terminal, and the time now."""
    row = db.rows(
        """SELECT (SELECT max(at) FROM event WHERE run_id = run.id AND kind = 'started') AS began, at_once, now()
           FROM run WHERE id = :run""",
        run=run_id,
    )[0]
    return row.began, row.at_once, row.now


def record(tx: Transaction, trouble: Trouble) -> None:
    tx.lock(f"outage {trouble.service}")
    earlier = next(iter(get(tx, [trouble.service])), None)
    end(tx, trouble.service)
    tx.insert("outage", [Outage.after(trouble, earlier, tx.value("SELECT clock_timestamp()")).model_dump()])


def end(db: Sql, service: str) -> None:
    db.execute("DELETE FROM outage WHERE service = :service", service=service)


def take_probe(db: Sql, outage: Outage, unit_id: int) -> bool:
    """It lasts as long as the unit's lease, so the death of its worker frees it."""
    return bool(
        db.execute(
            f"""UPDATE outage SET prober = :unit
                WHERE service = :service AND failed_at = :failed_at AND (prober = :unit OR NOT {_PROBING})""",
            service=outage.service,
            failed_at=outage.failed_at,
            unit=unit_id,
        )
    )


def wake(db: Sql, only: Only) -> None:
    """All units whose service is back, and for each that is due a probe, the one that has been parked longest."""
    db.execute(
        f"""WITH waiting AS (SELECT unit.id, awaits, touched_at, coalesce(not_before > now(), false) AS parked
                             FROM {_WAITERS} WHERE {AMONG} AND waiting_for <> :slot),
                 back AS (SELECT id FROM waiting WHERE parked
                          AND NOT awaits <@ ARRAY(SELECT service FROM outage WHERE NOT refused)),
                 probes AS (SELECT (SELECT id FROM waiting WHERE service = ANY(awaits)
                                    ORDER BY parked, touched_at LIMIT 1)
                            FROM outage WHERE probe_at <= now() AND NOT {_PROBING})
            UPDATE unit SET not_before = now()
            WHERE id IN (TABLE back UNION TABLE probes) AND status = 'pending' AND not_before > now()""",
        only=among(only),
        slot=MODEL_SLOT,
    )


def forget_old(db: Sql) -> None:
    db.execute(
        f"""DELETE FROM outage WHERE probe_at < now() - :age AND NOT {_PROBING}
            AND NOT EXISTS (SELECT FROM {_WAITERS} WHERE service = ANY(awaits))""",
        age=FORGOTTEN_AFTER,
    )
