"""The rules for units, leases and lost runs, straight on the ledger."""

from datetime import timedelta

import pytest

from ledger import runs, shared_calls, units, watch
from ledger.records.dossier import Checkpoint, Dossier
from queue_specs.plan import Plan


@pytest.fixture
def run(db):
    """At epoch 1 of a step with three queued units, of which two are enough."""

    def begin(tx):
        dossier = Dossier(slug="tides", plan=Plan(question="Why are there tides?"))
        run_id = runs.create(tx, Checkpoint(stage="index", dossier=dossier), name="tides", origin="queue")
        moved = runs.move_to(tx, runs.start(tx, run_id), dossier, "fetch", 2)
        units.add(tx, moved, "network", [units.NewUnit(key) for key in "abc"])
        units.queue_due(tx, moved)
        runs.next_epoch(tx, run_id)
        return runs.get(tx, run_id)

    return db.transact(begin)


def needs(db, *, probes_came_through=True, straggler_wait=600):
    drained = watch.clock(db) + timedelta(minutes=1 if probes_came_through else -1)
    return [row.need for row in watch.needing_a_push(db, None, drained, straggler_wait)]


def expire_leases(db):
    db.execute("UPDATE unit SET lease_until = now() - interval '1 s' WHERE status = 'running'")


def test_a_run_behind_a_backlog_is_not_lost_however_long_it_waits(db, run):
    assert needs(db, probes_came_through=False) == []
    assert needs(db) == ["lost"]


def test_a_run_is_not_lost_while_it_has_a_live_lease(db, run):
    units.claim(db, 1, run.epoch, "worker")
    assert needs(db) == []
    expire_leases(db)
    assert needs(db) == ["lost"]


def test_a_parked_run_is_not_lost_holds_no_slot_and_keeps_its_attempts(db, run):
    for unit in (1, 2, 3):
        units.park(db, units.claim(db, unit, run.epoch, "worker"), 600, "its turn")
    assert needs(db) == []
    assert db.value(f"SELECT {watch.PARKED} FROM run")
    assert db.value("SELECT max(attempts) FROM unit") == 0
    db.execute("UPDATE unit SET not_before = now() WHERE id = 1")
    assert needs(db) == ["due"]


def test_stragglers_are_left_only_with_a_quorum_and_never_when_required(db, run):
    first, second, _ = (units.claim(db, unit, run.epoch, "worker") for unit in (1, 2, 3))
    units.finish(db, first, "{}")
    assert needs(db, straggler_wait=0) == []
    units.finish(db, second, "{}")
    assert (needs(db), needs(db, straggler_wait=0)) == ([], ["stragglers"])
    db.execute("UPDATE unit SET required = true")
    assert needs(db, straggler_wait=0) == []


def test_a_unit_has_one_holder_and_none_under_a_stale_epoch(db, run):
    assert units.claim(db, 1, run.epoch - 1, "late") is None
    assert units.claim(db, 1, run.epoch, "first").attempts == 1
    assert units.claim(db, 1, run.epoch, "first").attempts == 1  # its reply was lost, so it asks again
    assert units.claim(db, 1, run.epoch, "second") is None


def test_a_late_result_is_kept_and_a_later_one_is_not(db, run):
    late = units.claim(db, 1, run.epoch, "frozen")
    expire_leases(db)
    epoch = db.transact(lambda tx: units.queue_due(tx, run) and runs.next_epoch(tx, run.id))
    later = units.claim(db, 1, epoch, "second")
    assert not units.fail(db, 1, "frozen", "not its to fail", weight=units.MAX_FAILURES)
    assert units.finish(db, late, '"late"') == epoch
    units.finish(db, later, '"later"')
    assert db.value("SELECT result FROM unit WHERE id = 1") == "late"


def test_a_shared_call_is_made_by_one_holder_and_reused_while_fresh(db):
    def claim(holder, max_age=600, since=None):
        return shared_calls.claim(db, "key", "search", holder, max_age, since)

    began = watch.clock(db)
    assert [claim("first"), claim("second")] == [True, False]
    db.execute("UPDATE shared_call SET lease_until = now() - interval '1 s'")
    assert claim("second") is True
    shared_calls.finish(db, "key", "search", "first", {"value": 1})
    assert claim("third") == claim("third", max_age=0, since=began) == {"value": 1}
    assert claim("third", max_age=0) is True
