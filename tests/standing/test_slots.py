from contextlib import suppress
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from queue_specs.errors import PlanError
from queue_specs.reader import make_plan
from scheduler.slots import in_new_zone, next_slot

BERLIN = ZoneInfo("Europe/Berlin")
CHANGES = [
    ("Europe/Berlin", "2027-03-28"),
    ("Europe/Berlin", "2027-10-31"),
    ("America/New_York", "2027-11-07"),
    ("America/Santiago", "2024-09-08"),  # at midnight
    ("America/Santiago", "2024-04-07"),
    ("Australia/Lord_Howe", "2027-10-03"),  # by half an hour
    ("Australia/Lord_Howe", "2027-04-04"),
]


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


@pytest.mark.parametrize(
    ("line", "after", "slot"),
    [
        ("0 2 * * 1", "2027-01-01 12:00", "2027-01-04 01:00"),
        ("0 2 * * 1", "2027-01-04 01:00", "2027-01-11 01:00"),
        ("30 2 * * *", "2027-03-27 12:00", "2027-03-28 01:00"),
        ("30 2 * * *", "2027-03-28 01:00", "2027-03-29 00:30"),
        ("*/10 2 * * *", "2027-03-28 01:00", "2027-03-29 00:00"),
        ("30 2 * * *", "2027-10-30 12:00", "2027-10-31 00:30"),
        ("30 2 * * *", "2027-10-31 01:10", "2027-11-01 01:30"),
        ("0 0 29 2 *", "2027-01-01 00:00", "2028-02-28 23:00"),
    ],
)
def test_the_next_slot_in_berlin(line, after, slot):
    assert next_slot(line, utc(after), BERLIN) == utc(slot)


@given(st.sampled_from(CHANGES), st.integers(0, 4), st.integers(0, 59), st.floats(0, 1, exclude_max=True))
def test_a_daily_plan_runs_once_a_day_when_the_clocks_change_however_late_it_is_looked_at(change, hour, minute, late):
    zone, day, hour = ZoneInfo(change[0]), utc(change[1]), (hour - 1) % 24
    now, shown = day - timedelta(days=3), []
    for _ in range(6):
        slot = next_slot(f"{minute} {hour} * * *", now, zone)
        assert slot > now
        shown.append(slot.astimezone(zone))
        now = slot + timedelta(hours=2 * late)
    assert [(each.date() - shown[0].date()).days for each in shown] == list(range(6))
    assert sum((each.hour, each.minute) != (hour, minute) for each in shown) <= 1


def test_a_line_without_an_hour_does_not_pause_when_the_zone_changes():
    slot, west = utc("2027-01-04 12:15"), ZoneInfo("America/Los_Angeles")
    assert in_new_zone("*/15 * * * *", slot, BERLIN, west, utc("2027-01-04 12:05")) == slot


FIELD = st.sampled_from("* 0 1 2 4 7 29 30 31 60 */7 */0 1-5 5-1 L LW 5L 1#5 1#1/2 L/2 1,L feb mon ? ٣ 1,".split())


@given(st.tuples(FIELD, FIELD, FIELD))
def test_a_line_is_either_refused_or_has_a_next_slot(days):
    now = utc("2097-03-01 00:00")
    with suppress(PlanError):
        line = make_plan({"question": "Why?", "schedule": f"0 2 {' '.join(days)}"}).schedule
        assert next_slot(line, now, BERLIN) > now


@pytest.mark.parametrize(
    ("line", "words"), [("0 0 30 2 *", "never due"), ("0 0 */20 * 1#2", "never due"), ("@reboot", "@daily")]
)
def test_a_line_that_cannot_run_is_refused_with_a_remedy(line, words):
    with pytest.raises(PlanError, match=words):
        make_plan({"question": "Why?", "schedule": line})
