"""The operator's wall clock, which night windows and schedules are written by."""

import os
import time
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Annotated
from zoneinfo import TZPATH, ZoneInfo, ZoneInfoNotFoundError, available_timezones

from pydantic import BeforeValidator

from queue_specs.environment import Settings
from queue_specs.errors import InputError


@cache
def _zone_names() -> dict[str, str]:
    return {name.casefold(): name for name in available_timezones()}


def _zone_named(name: object) -> object:
    if not isinstance(name, str):
        return name
    if known := _zone_names().get(name.replace(" ", "_").casefold()):
        return ZoneInfo(known)
    raise ValueError(f"“{name}” is not a time zone; write one such as Europe/Berlin or America/New_York")


class ClockSettings(Settings):
    timezone: Annotated[ZoneInfo | None, BeforeValidator(_zone_named)] = None
    """The zone of schedules, the window and commands, such as `Europe/Berlin`; by default the machine's."""


def operator_zone() -> ZoneInfo:
    """The zone that is set, or else the machine's."""
    if zone := ClockSettings.load().timezone:
        return zone
    from tzlocal import get_localzone_name

    try:
        return ZoneInfo(get_localzone_name() or "UTC")
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(
            "This machine's time zone has no name that is known. Set NIGHTDESK_TIMEZONE, such as Europe/Berlin."
        ) from None


def keep_operator_time() -> None:
    """Make the zone that is set this process's local one, and its children's, for every time shown or typed."""
    if zone := ClockSettings.load().timezone:
        # The C library knows only the machine's own zone files, and takes any other name for UTC.
        is_known = any(Path(folder, zone.key).is_file() for folder in TZPATH)
        os.environ["TZ"] = zone.key if is_known else f":{files('tzdata.zoneinfo') / zone.key}"
        time.tzset()
