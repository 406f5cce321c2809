"""A worker's own model settings. A run names the endpoint and the model; the worker supplies only the key."""

import time
from dataclasses import replace
from functools import lru_cache

from worker.models.chat.settings import ModelChoice, ModelSettings, configured_models

REREAD_SECONDS = 30
"""A key that is corrected in .env takes effect without a restart."""


def configuration() -> tuple[list[ModelChoice], ModelSettings]:
    """Raises `InputError`."""
    return _read(int(time.monotonic() / REREAD_SECONDS))


def model_at(endpoint: str | None, name: str | None) -> tuple[ModelChoice, ModelSettings] | None:
    choices, settings = configuration()
    choice = next((each for each in choices if each.endpoint == endpoint), None)
    return (replace(choice, name=name or choice.name), settings) if choice else None


@lru_cache(maxsize=1)
def _read(period: int) -> tuple[list[ModelChoice], ModelSettings]:
    return configured_models(), ModelSettings.load()
