"""What all records share."""

import hashlib
import json
from typing import Any

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    # Each process uses few of the records, so building them all would only slow its start.
    model_config = ConfigDict(defer_build=True)


def sha256(content: bytes | str) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()


def fingerprint(value: Any) -> str:
    """The same hash for the same JSON value, whatever the order of its keys."""
    return sha256(json.dumps(value, sort_keys=True, default=str))
