"""Take a plan that came over HTTP or MCP. It may name no more than a plan in the queue folder may."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from uuid import UUID, uuid4

from ledger import idempotency, intakes, runs
from ledger.database import Sql, Transaction
from ledger.records.base import fingerprint
from ledger.records.lifecycle import Setup
from nightdesk.service import side_process
from nightdesk.service.access import open_ledger
from queue_specs.errors import ConflictError, Fault, InputError, PlanError
from queue_specs.plan import Plan
from queue_specs.reader import make_plan, read_plans
from queue_specs.slugs import slugify
from scheduler import submissions
from scheduler.workspace import RESULT_SUFFIXES, Workspace
from worker.tasks.setup import setup_for

MAX_KEY_LENGTH = 255


@dataclass(frozen=True)
class Accepted:
    id: UUID
    slug: str
    status: str


def submit(fields: Mapping[str, Any], *, now: bool = False, key: str | None = None) -> Accepted:
    """Returns once the run is in the ledger. Raises `PlanError`, whose `faults` name the fields.

    With `now` it does not wait for the night's window. The same `key` gives the same run, for good.
    """
    return _queue(make_plan(fields), now, key)


def submit_json(content: bytes, *, now: bool = False, key: str | None = None) -> Accepted:
    """As `submit`, for a plan that is written as in a file."""
    first, *others = read_plans(content, "plan")
    if others:
        raise PlanError("This is a list of plans. Send each in a request of its own.")
    return _queue(first, now, key)


def usual_setup() -> Setup:
    """Where a plan with nothing but a question would go. Raises `InputError` if the settings allow none."""
    return setup_for(Plan(question="What is configured?"))


def _queue(plan: Plan, now: bool, key: str | None) -> Accepted:
    if key is not None and not 0 < len(key) <= MAX_KEY_LENGTH:
        raise InputError(f"An idempotency key has 1 to {MAX_KEY_LENGTH} characters. Use a UUID.")
    request_hash = fingerprint([plan.model_dump(mode="json", exclude_unset=True)])
    with open_ledger() as db:
        # Asked first, since the files that the plan names may have gone since it was accepted.
        if not (run_id := _given_before(db, key, request_hash)):
            submission = side_process.call(_accept, plan) if isinstance(plan.rows, str) else _accept(plan)

            def record(tx: Transaction) -> UUID:
                tx.lock("slugs")
                if earlier := _given_before(tx, key, request_hash):
                    return earlier
                new = submissions.record(tx, submission, "queue", _intake_if_standing(tx, plan), has_file=False)
                if key:
                    idempotency.record(tx, key, request_hash, new)
                if now:
                    runs.hurry(tx, [new])
                return new

            run_id = db.transact(record)
        run = runs.get(db, run_id)
    return Accepted(run.id, run.slug, run.status)


def _accept(plan: Plan) -> submissions.Submission:
    """It parses the file that `rows` names."""
    submission = submissions.accept(plan, plan.question, Workspace.current(), confined=True)
    # Unlike the author of a file in the queue, a sender can be told now that the name would be changed.
    if plan.output_path and not plan.output_path.lower().endswith(RESULT_SUFFIXES):
        cause = f"'output_path': {plan.output_path!r} must end in one of {', '.join(RESULT_SUFFIXES)}. Rename it."
        raise PlanError(cause, [Fault("output_path", cause)])
    return submission


def _given_before(db: Sql, key: str | None, request_hash: str) -> UUID | None:
    if not (key and (earlier := idempotency.find(db, key))):
        return None
    if earlier.request_hash != request_hash:
        raise ConflictError(f"That idempotency key was used for another plan, in run {earlier.run_id}. Use a new key.")
    run_id: UUID = earlier.run_id
    return run_id


def _intake_if_standing(tx: Transaction, plan: Plan) -> UUID | None:
    """An intake sets up a standing plan, or ends one. To ask a standing question once more must not end it."""
    if not plan.schedule:
        return None
    intake_id, content = uuid4(), plan.model_dump_json(exclude_unset=True).encode()
    intakes.record(tx, intake_id, f"{slugify(plan.question)} (sent)", content, None)
    return intake_id
