"""The operator's settings for the night as a whole."""

import re
from datetime import time
from typing import Annotated

from pydantic import BeforeValidator, Field

from ledger.records.night import NightTerms, Window
from queue_specs import spellings
from queue_specs.environment import Settings
from queue_specs.errors import InputError
from scheduler.clock import operator_zone
from worker.models.chat.prices import price
from worker.models.chat.settings import ModelSettings, configured_models

_TIME = r"(\d{1,2})(?:[:.h]?(\d\d))?\s*(?:([ap])\.?m\.?)?"
_WINDOW = re.compile(rf"{_TIME}\s*(?:[-‐–—−]|to)\s*{_TIME}", re.I)


def _window(written: object) -> object:
    if not isinstance(written, str):
        return written
    if not (match := _WINDOW.fullmatch(written.strip())):
        raise ValueError(f"“{written}” is not a window; write it like 22:00-06:00")
    if bool(match[3]) != bool(match[6]):
        raise ValueError(f"“{written}” says am or pm for one end only; write it like 22:00-06:00")
    opens, closes = _time(*match.groups()[:3]), _time(*match.groups()[3:])
    if opens == closes:
        raise ValueError(f"“{written}” closes when it opens; to start plans at any hour, leave it unset")
    return Window(opens=opens, closes=closes)


def _time(hours: str, minutes: str | None, half: str | None) -> time:
    hour, minute = int(hours), int(minutes or 0)
    if minute > 59 or not (1 <= hour <= 12 if half else (hour, minute) <= (24, 0)):
        raise ValueError(f"there is no {hour}:{minute:02}{f' {half}m' if half else ''}; write it like 22:00-06:00")
    return time(hour % 12 + 12 * (half.lower() == "p") if half else hour % 24, minute)


class NightSettings(Settings):
    night_window: Annotated[Window | None, BeforeValidator(_window)] = None
    """When queued plans may start, such as `22:00-06:00`."""
    night_token_limit: Annotated[int, Field(ge=1), BeforeValidator(spellings.count)] | None = None
    """Model tokens that all plans together may use in one night."""
    night_cost_limit: Annotated[float, Field(gt=0), BeforeValidator(spellings.dollars)] | None = None
    """US dollars that all plans together may spend on the model in one night."""


def night_terms() -> NightTerms | None:
    """None if the night has neither a window nor a cap."""
    night = NightSettings.load()
    if not (night.night_window or night.night_token_limit or night.night_cost_limit):
        return None
    if night.night_cost_limit is not None:
        for model in configured_models()[:1]:
            if price(model, ModelSettings.load(), 1, 1) is None:
                raise InputError(
                    f"NIGHTDESK_NIGHT_COST_LIMIT cannot be kept, since the price of {model.name} is not known. Set "
                    "NIGHTDESK_MODEL_INPUT_PRICE and NIGHTDESK_MODEL_OUTPUT_PRICE, or use NIGHTDESK_NIGHT_TOKEN_LIMIT."
                )
    return NightTerms(
        zone=operator_zone().key,
        window=night.night_window,
        token_limit=night.night_token_limit,
        cost_limit=night.night_cost_limit,
    )
