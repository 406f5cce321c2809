from itertools import count

import pytest

from ledger import runs
from ledger.names import find_run
from nightdesk.service import standing
from queue_specs.errors import InputError
from scheduler.intake import SETTLE, Inbox
from tests.history.ledgers import add_run


def test_the_start_of_one_slug_names_its_latest_run_and_a_whole_slug_wins(db):
    add_run(db, "tides-weekly", days_ago=2)
    weekly, tides, marees = (add_run(db, slug) for slug in ("tides-weekly", "tides", "marées"))
    assert [find_run(db, name) for name in ("tides-w", "tides", "maré")] == [weekly, tides, marees]
    with pytest.raises(InputError, match="tides, tides-weekly"):
        find_run(db, "tid")


def test_a_start_that_fits_a_slug_and_an_id_names_both(db):
    start = str(run_id := add_run(db, "tides"))[:8]
    add_run(db, f"{start}-notes")
    with pytest.raises(InputError, match=rf"{start}-notes, {run_id} \(tides\)"):
        find_run(db, start)


@pytest.mark.parametrize("name", ["", "%", "t_des", "ides", "\0", "\udcff"])
def test_a_name_is_no_pattern(db, name):
    add_run(db, "tides")
    with pytest.raises(InputError, match="No run is named"):
        find_run(db, name)


def test_nothing_is_cancelled_by_a_name_that_may_mean_something_else(desk, db, command):
    add_run(db, "tides-north")
    waiting = [add_run(db, slug, status="queued") for slug in ("tides-south", "winds-west")]
    desk.home.drop("winds", question="Why does the wind blow?")

    assert "already ended" in command("cancel", "tides-n").err
    with pytest.raises(InputError, match="tides-north, tides-south"):
        command("cancel", "winds-west", "tides")
    with pytest.raises(InputError, match="still in the queue folder"):
        command("cancel", "winds")
    assert [run.stop_reason for run in runs.get_many(db, waiting)] == [None, None]


def test_the_start_of_a_slug_cancels_its_run(home, db):
    waiting = add_run(db, "tides-south", status="queued")
    home.run("cancel", "tides-s")
    assert runs.get(db, waiting).status == "cancelled"


def test_a_standing_plan_is_stopped_only_by_its_whole_slug(desk, db):
    desk.home.drop("tides-weekly", question="Why are there tides?", schedule="@weekly")
    inbox = Inbox(db, desk.workspace, count(step=SETTLE).__next__)
    inbox.scan()
    inbox.scan()
    with pytest.raises(InputError, match="whole slug: tides-weekly"):
        standing.stop(["tides"])
    assert len(standing.listed().plans) == 1
