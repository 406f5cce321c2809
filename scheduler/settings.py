"""How the scheduler runs a night."""

import os
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field

from queue_specs.environment import Settings


def _path_list(value: object) -> object:
    return [part for part in value.split(os.pathsep) if part] if isinstance(value, str) else value


class SchedulerSettings(Settings):
    max_active: int = Field(64, ge=1)
    """How many runs are worked on at once."""
    allowed_roots: Annotated[list[Path], BeforeValidator(_path_list)] = []
    """Folders outside the workspace that queued plans may name, separated by `:`."""
    straggler_wait: float = Field(5, ge=0)
    """Seconds to wait for slow pages once most have come. The best hits are always waited for."""
