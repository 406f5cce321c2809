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
    allowed_roots: Annotated[list[Path], BeforeValidator(_path_list)] = []
    """Folders outside the workspace that queued plans may read from and write to."""
    straggler_wait: float = Field(5, ge=0)
    """Seconds without news after which a step that has enough goes on without the rest."""
