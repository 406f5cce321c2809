"""When a cron line is due. Each time on the wall clock that it names counts once, whatever the clocks do."""

from datetime import datetime
from zoneinfo import ZoneInfo

from cronsim import CronSim

from ledger.records.night import instant


def next_slot(line: str, after: datetime, zone: ZoneInfo) -> datetime:
    """In UTC."""
    moments = (instant(wall, zone) for wall in CronSim(line, _wall(after, zone)))
    return next(moment for moment in moments if moment > after)


def in_new_zone(line: str, slot: datetime, old: ZoneInfo, new: ZoneInfo, now: datetime) -> datetime:
    """The same time on the new clock, so that Monday's run is neither made twice nor lost."""
    if line.split()[1] == "*":  # it names no hour, and would only pause for the hours between the zones
        return min(slot, next_slot(line, now, new))
    return instant(_wall(slot, old), new)


def _wall(moment: datetime, zone: ZoneInfo) -> datetime:
    return moment.astimezone(zone).replace(tzinfo=None)
