from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledger.records.night import NightTerms, Window
from queue_specs.errors import InputError
from scheduler.night_settings import night_terms
from tests.night.conftest import drop_many
from tests.support import tides
from tests.support.home import until


@pytest.fixture
def terms(monkeypatch):
    def read(window, zone="Europe/Berlin", **others):
        for name, value in {"NIGHT_WINDOW": window, "TIMEZONE": zone, **others}.items():
            monkeypatch.setenv(f"NIGHTDESK_{name}", value)
        return night_terms()

    return read


def is_open(terms, moment):
    return moment < terms.night_at(moment).closes


@pytest.mark.parametrize(
    ("window", "zone", "opens", "closes"),
    [
        ("22:00-06:00", "Europe/Berlin", "2026-12-31 21:00", "2027-01-01 05:00"),
        ("01:00-05:00", "Asia/Kolkata", "2026-06-30 19:30", "2026-06-30 23:30"),
        ("22:00-24:00", "UTC", "2026-06-30 22:00", "2026-07-01 00:00"),
        # The clocks go forward: seven hours. They go back: nine.
        ("22:00-06:00", "Europe/Berlin", "2026-03-28 21:00", "2026-03-29 04:00"),
        ("22:00-06:00", "Europe/Berlin", "2026-10-24 20:00", "2026-10-25 05:00"),
        ("22:00-06:00", "America/New_York", "2026-03-08 03:00", "2026-03-08 10:00"),
        ("22:00-06:00", "Australia/Lord_Howe", "2026-10-03 11:30", "2026-10-03 19:00"),
        # An end that the clocks skip counts as reached when they jump; one that comes twice, the first time.
        ("02:30-06:00", "Europe/Berlin", "2026-03-29 01:00", "2026-03-29 04:00"),
        ("22:00-02:30", "Europe/Berlin", "2026-03-28 21:00", "2026-03-29 01:00"),
        ("02:30-06:00", "Europe/Berlin", "2026-10-25 00:30", "2026-10-25 05:00"),
        ("22:00-02:30", "Europe/Berlin", "2026-10-24 20:00", "2026-10-25 00:30"),
        ("00:00-06:00", "America/Santiago", "2026-09-06 04:00", "2026-09-06 09:00"),
    ],
)
def test_the_window_is_open_from_its_first_minute_to_its_last_and_only_then(terms, window, zone, opens, closes):
    night = terms(window, zone)
    opens, closes = (datetime.fromisoformat(f"{moment}Z") for moment in (opens, closes))
    minutes = [opens + timedelta(minutes=number) for number in range(-180, 14 * 60)]
    assert [moment for moment in minutes if is_open(night, moment)] == [m for m in minutes if opens <= m < closes]
    assert night.night_at(opens - timedelta(seconds=1)).ends == night.night_at(closes).begins == opens


CLOCK = st.builds(time, st.integers(0, 23), st.sampled_from([0, 15, 30, 59]))


@given(
    st.sampled_from(["Europe/London", "America/Havana", "Pacific/Chatham", "Africa/Cairo", "Pacific/Kiritimati"]),
    st.integers(0, 2 * 365 * 1440).map(lambda minutes: datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=minutes)),
    st.lists(CLOCK, min_size=2, max_size=2, unique=True),
)
def test_nights_follow_each_other_without_a_gap_and_agree_with_the_wall_clock(zone, moment, ends):
    opens, closes = ends
    terms = NightTerms(zone=zone, window=Window(opens=opens, closes=closes))
    night, wall = terms.night_at(moment), moment.astimezone(ZoneInfo(zone))
    assert night.begins <= moment < night.ends == terms.night_at(night.ends).begins
    assert night.begins <= night.closes <= night.ends
    if not wall.fold:
        within = opens <= wall.time() < closes if opens < closes else not closes <= wall.time() < opens
        assert is_open(terms, moment) == within


def test_without_a_window_the_cap_runs_from_noon_to_noon(terms):
    night = terms("", NIGHT_COST_LIMIT="$2.50").night_at(datetime(2026, 7, 1, 1, tzinfo=UTC))
    assert (night.begins, night.closes) == tuple(datetime(2026, *day, 10, tzinfo=UTC) for day in ((6, 30), (7, 1)))


@pytest.mark.parametrize(
    "written", ["22:00-06:00", " 22:00 – 6:00 ", "22-6", "10pm to 6 a.m.", "2200-0600", "22.00-6.00"]
)
def test_a_window_may_be_written_as_people_write_it(terms, written):
    assert str(terms(written).window) == "22:00-06:00"


@pytest.mark.parametrize("written", ["22:00", "25:00-06:00", "22:60-06:00", "6-6", "0:00-24:00", "10-6am", "13pm-6am"])
def test_a_window_that_is_unclear_is_refused_with_a_remedy(terms, written):
    with pytest.raises(InputError, match=r"NIGHTDESK_NIGHT_WINDOW: .*(write it like|leave it unset)"):
        terms(written)


def test_a_cap_in_dollars_is_refused_while_the_price_is_unknown(terms, monkeypatch):
    monkeypatch.setenv("LLM_API_BASE", "http://127.0.0.1:9/v1")
    with pytest.raises(InputError, match="NIGHTDESK_MODEL_INPUT_PRICE"):
        terms("", NIGHT_COST_LIMIT="5")


def set_window(home, opens_in_hours, closes_in_hours):
    now = datetime.now(ZoneInfo("Asia/Kathmandu"))
    opens, closes = (now + timedelta(hours=hours) for hours in (opens_in_hours, closes_in_hours))
    home.settings |= {"NIGHTDESK_TIMEZONE": "Asia/Kathmandu", "NIGHTDESK_NIGHT_WINDOW": f"{opens:%H:%M}-{closes:%H:%M}"}
    return opens.replace(second=0, microsecond=0)


def test_queued_plans_wait_for_the_window_while_run_ignores_it(home, db, web):
    home.settings |= tides.on_the_web(web)
    opens = set_window(home, 2, 10)
    home.drop("tides", question=tides.QUESTION)
    home.run("serve", "--until-empty")

    (waiting,) = [row for row in home.lines("status", "--json") if row["kind"] == "run"]
    assert (waiting["status"], datetime.fromisoformat(waiting["held_until"]), web.requests) == ("queued", opens, [])
    said = f"the next night, from {opens:%a %H:%M} (the window is closed)"
    assert said in waiting["waiting_for"]
    assert said in (home.research / "index.md").read_text()

    home.run("run", home.write("tides.json", {"question": tides.QUESTION, "scope": "quick"}))
    assert [row.status for row in db.rows("SELECT status FROM run ORDER BY received_at")] == ["queued", "complete"]

    set_window(home, -1, 1)
    home.run("serve", "--until-empty")
    assert home.report("tides")["run_id"] == waiting["id"]
    assert [row["id"] for row in home.lines("show", "tides", "--json")] == [waiting["id"]]


def test_when_the_window_has_closed_active_runs_deliver_and_the_rest_wait(home, db, chat, web):
    chat.answers["read"] = lambda _: web.closing.wait() and None
    home.settings["NIGHTDESK_MAX_ACTIVE"] = "1"
    set_window(home, -1, 1)
    drop_many(home, 2)
    home.start("serve")
    until(lambda: "read" in chat.steps)
    home.close()
    set_window(home, -2, -0.1)
    calls = len(chat.requests)
    home.run("serve", "--until-empty")

    ended, waiting = db.rows("SELECT * FROM runs ORDER BY finished_at")
    assert (ended.status, ended.stop_reason, waiting.held_for) == ("partial", "night_window", "night_window")
    assert home.report(ended.slug)["findings"]
    assert len(chat.requests) == calls
