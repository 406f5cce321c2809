"""Nightdesk: overnight research in which every statement leads to a stored source.

These names and those of `nightdesk.stages` are the whole public interface.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ledger.records.report import Changes
    from nightdesk.api import ask, diff, history, research, submit
    from nightdesk.service.results import PastRun, Result
    from queue_specs.errors import InputError, NightdeskError

__all__ = [
    "Changes",
    "InputError",
    "NightdeskError",
    "PastRun",
    "Result",
    "ask",
    "diff",
    "history",
    "research",
    "submit",
]

# Every command and worker imports this package, so nothing is loaded before it is asked for.
_HOMES = {
    "Changes": "ledger.records.report",
    "InputError": "queue_specs.errors",
    "NightdeskError": "queue_specs.errors",
    "PastRun": "nightdesk.service.results",
    "Result": "nightdesk.service.results",
    "ask": "nightdesk.api",
    "diff": "nightdesk.api",
    "history": "nightdesk.api",
    "research": "nightdesk.api",
    "submit": "nightdesk.api",
}

if not TYPE_CHECKING:  # or a type checker would accept any name at all

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
