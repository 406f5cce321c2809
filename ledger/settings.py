"""Where the ledger is."""

from pydantic import Field

from queue_specs.environment import Settings


class LedgerSettings(Settings):
    database_url: str | None = Field(None, pattern=r"^postgres(ql)?(\+\w+)?://", repr=False)
