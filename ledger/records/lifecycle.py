"""How a run is set up, why it may be stopped, and how it ends."""

from typing import Literal

from ledger.records.base import Record

EndStatus = Literal["complete", "partial", "no_evidence", "cancelled", "failed"]
Status = Literal["queued", "running", EndStatus]
StopReason = Literal["cancelled", "time_limit", "token_limit", "cost_limit", "night_window", "night_cap"]
HALTS = ("cancelled", "night_window", "night_cap")
"""After these, not even the writing may call a model."""


class Setup(Record):
    """How a run is done. It is fixed at intake and holds no key: workers supply those."""

    engine: Literal["local", "model"] = "local"
    model: str | None = None
    endpoint: str | None = None
    providers: list[str] = []
    mock: bool = False
