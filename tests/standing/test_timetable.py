from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest

from ledger import runs, standing, watch
from nightdesk.service.plans import submit
from queue_specs.plan import Plan
from scheduler import submissions
from scheduler.digest import gather
from tests.spine.test_intake import PLAN, Crash
from tests.standing.office import WEEKLY

SECOND, WEEK = timedelta(seconds=1), timedelta(weeks=1)


def wall(moment, zone="Europe/Berlin"):
    return f"{moment.astimezone(ZoneInfo(zone)):%a %H:%M}"


@pytest.fixture
def stands(office):
    office.drop()
    office.end_runs()
    return office


def test_a_dropped_plan_runs_now_and_again_at_its_slot(stands):
    slot = stands.next_at()
    assert wall(slot) == "Mon 02:00"
    assert not stands.tick(slot - SECOND)
    assert stands.tick(slot)
    assert [(run.slug, run.origin, run.plan.schedule) for run in stands.runs()] == [
        ("tides", "queue", "0 2 * * 1"),
        ("tides", "schedule", "0 2 * * 1"),
    ]
    assert (stands.plans()["tides"]["last_status"], stands.warnings()) == ("queued", "")


def test_a_paused_plan_lets_its_slots_pass_and_does_not_make_up_for_them(stands):
    slot = stands.next_at()
    standing.set_paused(stands.db, "tides", True)
    stands.tick(slot)
    standing.set_paused(stands.db, "tides", False)
    stands.tick(slot + SECOND)
    assert len(stands.runs()) == 1
    stands.tick(stands.next_at())
    assert len(stands.runs()) == 2


def test_after_downtime_it_runs_once_however_many_schedulers_look(stands):
    now = stands.next_at() + 30 * WEEK + timedelta(days=1)
    for _ in range(2):
        with ThreadPoolExecutor(6) as pool:
            list(pool.map(stands.tick, [now] * 6))
        stands.end_runs()
    assert len(stands.runs()) == 2
    assert now < stands.next_at() < now + WEEK
    assert stands.db.value("SELECT count(*) FROM event WHERE kind IN ('slot skipped', 'given again')") == 0


@pytest.mark.parametrize(("owner", "name"), [(runs, "create"), (standing, "move")])
def test_a_crash_while_queueing_neither_loses_nor_doubles_the_run(stands, monkeypatch, owner, name):
    real, slot = getattr(owner, name), stands.next_at()

    def step_then_crash(*arguments, **options):
        real(*arguments, **options)
        raise Crash

    with monkeypatch.context() as patch:
        patch.setattr(owner, name, step_then_crash)
        with pytest.raises(Crash):
            stands.tick(slot)
    assert (len(stands.runs()), stands.next_at()) == (1, slot)
    stands.tick(slot)
    assert len(stands.runs()) == 2


def test_slots_do_not_pile_up_behind_an_open_run(office):
    office.drop()
    for _ in range(3):
        office.tick(now := office.next_at())
    office.end_runs()
    assert not office.tick(now)
    assert len(office.runs()) == 1
    assert office.db.value("SELECT count(*) FROM event WHERE kind = 'slot skipped'") == 3


@pytest.mark.parametrize(
    ("first", "again", "fields"),
    [
        ("tides.json", "tides.json", {}),
        ("Tides!.json", "Tides!.json", {}),
        ("Tides!.json", "tides.json", {}),
        ("tides.json", "other.json", {"output_path": "memory/research/tides/final.md"}),
    ],
)
def test_dropping_the_slug_again_replaces_plan_and_schedule(office, first, again, fields):
    office.drop(first)
    office.drop(again, PLAN | fields | {"question": "What is a neap tide?", "schedule": "30 4 * * fri"})
    office.end_runs()
    assert (list(office.plans()), wall(office.next_at())) == (["tides"], "Fri 04:30")
    office.tick(office.next_at())
    assert (office.slugs(), office.runs()[-1].plan.question) == (["tides"] * 3, "What is a neap tide?")


def test_a_plan_that_took_a_numbered_slug_keeps_it(office):
    office.drop("tides.json", PLAN)
    office.drop("Tides!.json", WEEKLY | {"question": "What is a neap tide?"})
    office.end_runs()
    office.tick(office.plans()["tides-2"]["next_at"])
    assert office.slugs() == ["tides", "tides-2", "tides-2"]


def test_dropping_it_without_a_schedule_ends_it_and_says_so(stands):
    stands.drop(plan=PLAN)
    assert stands.plans() == {}
    assert "standing plan “tides” has ended" in stands.warnings()


def test_a_rejected_file_leaves_the_standing_plan_as_it_was(stands):
    before = stands.plans()
    stands.drop(plan=WEEKLY | {"schedule": "0 0 31 4 *"})
    assert "never due" in stands.reason("tides.json")
    assert stands.plans() == before


def test_a_file_that_moves_to_another_slug_names_the_plan_it_leaves_standing(stands, caplog):
    stands.drop(plan=WEEKLY | {"output_path": "memory/research/sea/final.md"})
    assert sorted(stands.plans()) == ["sea", "tides"]
    assert "tides, from an earlier tides.json, still stands" in caplog.text


def test_submitting_twice_before_the_scheduler_comes_gives_one_standing_plan(office, monkeypatch):
    monkeypatch.setenv("NIGHTDESK_HOME", str(office.workspace.root))
    for line in ("0 2 * * 1", "0 3 * * 1"):
        submit(PLAN | {"schedule": line}, "submit()", "tides")
    office.settle()
    assert [plan["schedule"] for plan in office.plans().values()] == ["0 3 * * 1"]


@pytest.mark.parametrize("mock", [False, True])
@pytest.mark.parametrize(("name", "schedule"), [("tides", None), ("tides", "* * * * *"), ("new", "* * * * *")])
def test_a_run_by_hand_changes_no_standing_plan(stands, name, schedule, mock):
    before = stands.plans()
    plan = submissions.accept(Plan(**PLAN, schedule=schedule), name, stands.workspace, confined=False, mock=mock)
    stands.db.transact(lambda tx: submissions.record(tx, plan, "command"))
    assert stands.plans() == before
    assert ("nightdesk submit" in stands.warnings()) == bool(schedule)


def test_a_plan_that_cannot_be_accepted_needs_attention_until_a_later_slot_works(office):
    (notes := office.workspace.root / "notes").mkdir()
    office.drop(plan=WEEKLY | {"documents": ["notes"]})
    office.drop("other.json")
    office.end_runs()
    notes.rmdir()
    office.tick(office.next_at())
    [entry] = gather(office.db).attention
    assert (entry.slug, entry.status, entry.path("final.md")) == ("tides", "rejected", None)
    assert "there is no 'notes'" in entry.cause
    assert office.plans()["tides"]["error"] == entry.cause
    assert office.slugs() == ["other", "other", "tides"]

    notes.mkdir()
    office.tick(office.next_at())
    assert (office.slugs().count("tides"), gather(office.db).attention) == (2, [])


def test_a_stored_plan_that_no_longer_reads_stops_no_other(stands):
    stands.drop("other.json")
    stands.end_runs()
    stands.db.execute("""UPDATE standing_plan SET plan = plan || '{"max_cycles": 99}' WHERE slug = 'other'""")
    stands.tick(stands.next_at())
    assert stands.slugs() == ["other", "tides", "tides"]
    assert "did not run" in stands.plans()["other"]["error"]


def test_the_model_is_chosen_anew_each_time_and_its_loss_is_said(stands, monkeypatch):
    monkeypatch.setenv("LLM_API_BASE", "http://127.0.0.1:1/v1")
    stands.tick(stands.next_at())
    stands.end_runs()
    monkeypatch.delenv("LLM_API_BASE")
    stands.tick(stands.next_at())
    assert [run.setup.engine for run in stands.runs()] == ["local", "model", "local"]
    assert "none is configured now" in stands.warnings()


def test_an_old_created_at_does_not_put_each_later_run_first(office):
    office.drop(plan=WEEKLY | {"created_at": "2020-01-01"})
    office.end_runs()
    office.drop("other.json", PLAN)
    office.tick(office.next_at())
    assert [runs.get(office.db, each).slug for each in watch.admissible(office.db, None, 9)] == ["other", "tides"]


def test_a_new_zone_to_the_west_does_not_repeat_mondays_run(stands, monkeypatch):
    stands.tick(slot := stands.next_at())
    stands.end_runs()
    monkeypatch.setenv("NIGHTDESK_TIMEZONE", "America/New_York")
    for hours in (1, 12):
        stands.tick(slot + timedelta(hours=hours))
    assert (len(stands.runs()), wall(stands.next_at(), "America/New_York")) == (2, "Mon 02:00")


def test_a_new_zone_to_the_east_does_not_lose_mondays_run(stands, monkeypatch):
    monkeypatch.setenv("NIGHTDESK_TIMEZONE", "Asia/Tokyo")
    stands.tick(stands.next_at() - timedelta(hours=1))
    assert (len(stands.runs()), wall(stands.next_at(), "Asia/Tokyo")) == (2, "Mon 02:00")


def test_a_zone_mistyped_in_the_night_leaves_the_plans_running(stands, monkeypatch, caplog):
    monkeypatch.setenv("NIGHTDESK_TIMEZONE", "Europe/Berlim")
    stands.tick(stands.next_at())
    assert (len(stands.runs()), wall(stands.next_at())) == (2, "Mon 02:00")
    assert "NIGHTDESK_TIMEZONE" in caplog.text
