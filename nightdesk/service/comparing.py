"""Compare any two stored runs. Nothing is fetched, and no model is asked."""

from uuid import UUID

from ledger import comparisons, runs
from ledger.database import Sql
from ledger.names import find_run
from ledger.records.report import Changes
from nightdesk.service.access import open_ledger
from queue_specs.errors import InputError
from worker.tasks.stages.compare import changes_between


def diff(first: str, second: str | None = None) -> Changes:
    """With one name, from that run's baseline to it."""
    with open_ledger() as db:
        return _changes_between(db, first, second)


def _changes_between(db: Sql, first: str, second: str | None) -> Changes:
    earlier_id = None if second is None else _ended(db, first)
    later_id = _ended(db, first if second is None else second)
    later = runs.dossier_of(db, later_id)
    # What a recheck found stays as it was told, even after its texts are pruned or the rules improve.
    if later.changes and (told := later.changes.baseline) and earlier_id in (None, UUID(told.run_id)):
        return later.changes
    if not (earlier_id := earlier_id or comparisons.baseline(db, later_id)):
        raise InputError(
            f"No earlier run of {later.slug} has anything to compare run {str(later_id)[:8]} with. "
            "Run its plan again, or name two runs; `nightdesk runs` lists them."
        )
    return changes_between(db, runs.dossier_of(db, earlier_id), later)[0]


def _ended(db: Sql, name: str) -> UUID:
    run = runs.get(db, find_run(db, name))
    if not run.finished_at:
        raise InputError(
            f"Run {str(run.id)[:8]} of {run.slug} is still {run.status}. "
            f"Wait for it to end, or give the id of an earlier one; `nightdesk runs {run.slug}` lists them."
        )
    return run.id
