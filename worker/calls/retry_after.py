"""How long a server asks us to stay away."""

import math
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Seconds, from `retry-after-ms` or either form of `retry-after`. None if they are absent or junk."""
    value = headers.get("retry-after", "")
    for number, scale in ((headers.get("retry-after-ms", ""), 0.001), (value, 1)):
        with suppress(ValueError):
            if math.isfinite(seconds := float(number) * scale):
                return max(0.0, seconds)
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(value)
        return max(0.0, moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time())
    return None
