"""A run's row and its dossier: creating, moving on, ending. Every move is conditional on the old state."""

import json
from collections.abc import Collection
from datetime import datetime
from typing import Literal
from uuid import UUID, uuid4

from ledger.database import Row, Sql, Transaction
from ledger.records.base import Record, fingerprint
from ledger.records.dossier import Checkpoint, Dossier, open_dossier
from ledger.records.lifecycle import Setup, StopReason
from ledger.records.matrix import Matrix
from ledger.records.night import NightTerms
from ledger.records.report import FinalReport, ReportUnread
from queue_specs.plan import Plan

Origin = Literal["queue", "command", "schedule"]
Only = Collection[UUID] | None
"""Limits a query to some runs, as for a `run` command; None means all."""
AMONG = "(CAST(:only AS uuid[]) IS NULL OR run.id = ANY(CAST(:only AS uuid[])))"
EARLIER = "CAST(run.plan ->> 'after' AS uuid)"
"""The id of the run that a follow-up starts from."""
CHANNEL = "nightdesk"
LARGE_MATRIX, PAUSE_A_CELL = 5000, 0.005
"""Once the rows of so many cells are in the dossier, it takes seconds to open, under the run's lock."""


class Run(Record):
    id: UUID
    slug: str
    plan: Plan
    setup: Setup
    origin: Origin
    status: str
    stage: str
    cycle: int
    step: int
    epoch: int
    sitting: int
    received_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    exported_at: datetime | None
    export_note: str
    worked_seconds: float
    stop_reason: StopReason | None
    at_once: bool
    night: NightTerms | None
    sources_read: int
    findings: int
    error: str

    @property
    def has_documents(self) -> bool:
        return bool(self.plan.documents or self.setup.mock)

    @classmethod
    def of(cls, row: Row) -> "Run":
        return cls.model_validate(row._asdict())


def among(only: Only) -> list[UUID] | None:
    return None if only is None else list(only)


def note(db: Sql, run_id: UUID, kind: str, detail: str = "") -> None:
    """Add to the run's timeline."""
    db.execute(
        "INSERT INTO event (run_id, kind, detail) VALUES (:id, :kind, :detail)", id=run_id, kind=kind, detail=detail
    )


def notify(db: Sql) -> None:
    """Wake the schedulers, once the transaction commits."""
    db.execute(f"NOTIFY {CHANNEL}")


def get(db: Sql, run_id: UUID) -> Run:
    return Run.of(db.rows("SELECT * FROM run WHERE id = :id", id=run_id)[0])


def get_many(db: Sql, ids: Collection[UUID]) -> list[Run]:
    found = {row.id: Run.of(row) for row in db.rows("SELECT * FROM run WHERE id = ANY(:ids)", ids=list(ids))}
    return [found[run_id] for run_id in ids]


def ahead_of(db: Sql, ids: Collection[UUID]) -> list[UUID]:
    """Unfinished runs that one of these is waiting for: it follows them, or they hold its report folder."""
    rows = db.rows(
        f"""SELECT other.id FROM run JOIN run AS other ON other.slug = run.slug OR other.id = {EARLIER}
           WHERE run.id = ANY(:ids) AND run.status = 'queued' AND other.exported_at IS NULL AND other.id <> run.id""",
        ids=list(ids),
    )
    return [row.id for row in rows]


def hurry(db: Sql, ids: Collection[UUID]) -> None:
    """Someone waits for these runs, so they start and go on whatever the night's window says."""
    db.execute(
        """WITH impatient AS (  -- they have parked for as long as an unattended run may wait
               UPDATE unit SET not_before = now() WHERE run_id = ANY(:ids) AND status = 'pending' AND awaits <> '{}')
           UPDATE run SET at_once = true, held_for = NULL, held_until = NULL
           WHERE id = ANY(:ids) AND finished_at IS NULL""",
        ids=list(ids),
    )


def lock(tx: Transaction, run_id: UUID) -> Run:
    run = Run.of(tx.rows("SELECT * FROM run WHERE id = :id FOR NO KEY UPDATE", id=run_id)[0])
    cells = len(run.plan.row_names) * len(run.plan.columns)
    if cells > LARGE_MATRIX and not run.stage.startswith("row"):
        tx.allow_pause(PAUSE_A_CELL * cells)
    return run


def free_slug(tx: Transaction, wanted: str, name: str, question: str) -> str:
    """`wanted`, or `wanted-2` and so on if it belongs to another name with another question."""
    tx.lock("slugs")
    slug, number = wanted, 1
    taken = "SELECT bool_and(name <> :name AND question <> :question) FROM run WHERE slug = :slug"
    while tx.value(taken, slug=slug, name=name, question=question):
        number += 1
        slug = f"{wanted}-{number}"
    return slug


def create(tx: Transaction, start: Checkpoint, *, name: str, origin: Origin, intake_id: UUID | None = None) -> UUID:
    """Queue a run that begins at `start`. The same plan, while its run is open, gives that run."""
    tx.lock("slugs")
    dossier = start.dossier
    plan, setup = dossier.plan.model_dump(mode="json"), dossier.setup.model_dump(mode="json")
    plan_hash = fingerprint([plan, setup])
    run_id: UUID | None = tx.value(
        "SELECT id FROM run WHERE slug = :slug AND plan_hash = :hash AND finished_at IS NULL",
        slug=dossier.slug,
        hash=plan_hash,
    )
    if run_id:
        note(tx, run_id, "given again", "the same plan came while this run was open")
        return run_id
    run_id = uuid4()
    dossier.run_id = str(run_id)
    now = tx.value("SELECT clock_timestamp()")
    question = dossier.earlier.asked if dossier.earlier else dossier.plan.question
    row = {"id": run_id, "slug": dossier.slug, "name": name, "question": question, "origin": origin}
    row |= {"plan": plan, "plan_hash": plan_hash, "setup": setup, "priority": dossier.plan.priority}
    row |= {"intake_id": intake_id, "stage": start.stage, "received_at": now}
    tx.insert("run", [{**row, "created_at": dossier.plan.created_at or now}])
    tx.execute(
        "INSERT INTO dossier (run_id, state, checkpoint) VALUES (:id, :state, :checkpoint)",
        id=run_id,
        state=dossier.model_dump_json(),
        checkpoint=start.model_dump_json(exclude={"snapshots"}),
    )
    note(tx, run_id, "queued")
    notify(tx)
    return run_id


def dossier_of(db: Sql, run_id: UUID) -> Dossier:
    return open_dossier(db.value("SELECT state::text FROM dossier WHERE run_id = :id", id=run_id))


def checkpoint_of(db: Sql, run_id: UUID) -> Checkpoint:
    """Without its snapshots, which the ledger has."""
    return Checkpoint.model_validate_json(
        db.value("SELECT checkpoint::text FROM dossier WHERE run_id = :id", id=run_id)
    )


def save_checkpoint(tx: Transaction, run_id: UUID, checkpoint: Checkpoint) -> None:
    tx.execute("UPDATE dossier SET checkpoint = :json WHERE run_id = :id", id=run_id, json=checkpoint.model_dump_json())


def save_dossier(tx: Transaction, run_id: UUID, dossier: Dossier) -> None:
    tx.execute("UPDATE dossier SET state = :json WHERE run_id = :id", id=run_id, json=dossier.model_dump_json())


def start(tx: Transaction, run_id: UUID) -> Run | None:
    row = tx.row(
        """UPDATE run SET status = 'running', started_at = coalesce(started_at, now()), held_for = NULL,
               held_until = NULL
           WHERE id = :id AND status = 'queued' RETURNING *""",
        id=run_id,
    )
    if row:
        note(tx, run_id, "started")
    return Run.of(row) if row else None


def move_to(tx: Transaction, run: Run, dossier: Dossier, stage: str, quorum: int | None) -> Run:
    """Begin the next step of a locked run."""
    so_far = dossier.matrix or Matrix()
    row = tx.rows(
        """WITH saved AS (UPDATE dossier SET state = :state WHERE run_id = :id),
                noted AS (INSERT INTO event (run_id, kind, detail) VALUES (:id, 'stage', :detail))
           UPDATE run SET stage = :stage, step = step + 1, quorum = :quorum, cycle = :cycle, worked_seconds = :worked,
               stop_reason = :stop_reason, sources_read = :read, findings = :findings
           WHERE id = :id RETURNING *""",
        id=run.id,
        state=dossier.model_dump_json(),
        detail=f"{stage}, cycle {dossier.cycle}",
        stage=stage,
        quorum=quorum,
        cycle=dossier.cycle,
        worked=run.worked_seconds,
        stop_reason=dossier.stop_reason,
        read=sum(source.state == "read" for source in dossier.sources) or so_far.sources_read,
        findings=len(dossier.findings) or so_far.cells_filled,
    )[0]
    return Run.of(row)


def next_epoch(tx: Transaction, run_id: UUID) -> int:
    epoch: int = tx.value(
        "UPDATE run SET epoch = epoch + 1, issued_at = clock_timestamp() WHERE id = :id RETURNING epoch", id=run_id
    )
    return epoch


def set_stop_reason(tx: Transaction, run_id: UUID, reason: StopReason) -> None:
    tx.execute("UPDATE run SET stop_reason = :reason WHERE id = :id", id=run_id, reason=reason)
    note(tx, run_id, "stopping", reason)
    hurry(tx, [run_id])


def end(tx: Transaction, run: Run, dossier: Dossier, report: FinalReport) -> None:
    save_dossier(tx, run.id, dossier)
    tx.execute(
        """UPDATE run SET status = :status, finished_at = :finished, quorum = NULL, findings = :findings,
               contradictions = :contradictions, confidence = :confidence, tokens = :tokens, cost = :cost,
               summary = :summary, verdict = :verdict, answer_source = :source, warnings = :warnings, error = :error
           WHERE id = :id""",
        id=run.id,
        status=dossier.status,
        finished=dossier.finished_at,
        findings=len(dossier.findings),
        contradictions=len(dossier.analysis.contradictions),
        confidence=dossier.findings[0].confidence if dossier.findings else None,
        tokens=dossier.usage.tokens,
        cost=dossier.usage.cost,
        summary=report.summary,
        verdict=report.answer and report.answer.state,
        source=report.answer_source,
        warnings=json.dumps([warning.replace("\0", "") for warning in dossier.warnings], ensure_ascii=False),
        error=dossier.error,
    )
    recount(tx, [run.id])
    note(tx, run.id, "ended", dossier.status)
    notify(tx)


def set_unread(db: Sql, run_id: UUID, unread: ReportUnread) -> None:
    db.execute("UPDATE run SET unread = :unread WHERE id = :id", id=run_id, unread=unread.model_dump_json())


def recount(db: Sql, ids: Collection[UUID]) -> None:
    """Add to ended runs what their reports could not know of, such as a batch that was answered later."""
    db.execute(
        """UPDATE run SET tokens = used.tokens, cost = used.cost
           FROM (SELECT run_id, sum(prompt_tokens + completion_tokens) AS tokens, sum(cost) AS cost FROM model_call
                 WHERE run_id = ANY(:ids) AND status <> 'reserved' GROUP BY run_id) AS used
           WHERE id = run_id AND finished_at IS NOT NULL AND used.tokens > run.tokens""",
        ids=list(ids),
    )


def open_twin(db: Sql, run_id: UUID) -> UUID | None:
    """An open run of the very same plan."""
    twin: UUID | None = db.value(
        """SELECT other.id FROM run JOIN run AS other USING (slug, plan_hash)
           WHERE run.id = :id AND other.id <> :id AND other.finished_at IS NULL""",
        id=run_id,
    )
    return twin


def reopen(tx: Transaction, run: Run, checkpoint: Checkpoint) -> None:
    """Queue an ended run again, from its checkpoint."""
    save_dossier(tx, run.id, checkpoint.dossier)
    save_checkpoint(tx, run.id, checkpoint)
    tx.execute(
        """UPDATE run SET status = 'queued', stage = :stage, sitting = sitting + 1, plan = :plan, setup = :setup,
               worked_seconds = 0, stop_reason = NULL, error = '', finished_at = NULL, exported_at = NULL,
               export_tried_at = NULL, export_note = ''
           WHERE id = :id""",
        id=run.id,
        stage=checkpoint.stage,
        plan=checkpoint.dossier.plan.model_dump_json(),
        setup=checkpoint.dossier.setup.model_dump_json(),
    )
    note(tx, run.id, "resumed", f"from {checkpoint.stage}")
    notify(tx)
