"""The stages of a run, each usable alone: no database, no workers, nothing stored.

Where a stage can use a model it uses the configured one, unless `engine` is "local". Trouble that a run would put
among its warnings is issued as a Python warning.
"""

from ledger.records.sources import Hit
from nightdesk.service.single_stages import analyse, check, expand, queries, read, reflect, search, select, write
from nightdesk.service.stage_values import Analysis, Judgement, Page, Passage, Query, Reflection
from worker.pipeline.search.provider import (
    Ask,
    Provider,
    ProviderError,
    RefusedError,
    Service,
    ThrottledError,
    TransientError,
)

__all__ = [
    "Analysis",
    "Ask",
    "Hit",
    "Judgement",
    "Page",
    "Passage",
    "Provider",
    "ProviderError",
    "Query",
    "Reflection",
    "RefusedError",
    "Service",
    "ThrottledError",
    "TransientError",
    "analyse",
    "check",
    "expand",
    "queries",
    "read",
    "reflect",
    "search",
    "select",
    "write",
]
