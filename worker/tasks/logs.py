"""Log lines that say which run and stage they belong to, as text or as JSON."""

import json
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Literal

from queue_specs.environment import Settings

_context: ContextVar[dict[str, str] | None] = ContextVar("log_context", default=None)
_OURS = ("nightdesk", "scheduler", "worker", "ledger")


class LogSettings(Settings):
    log_format: Literal["text", "json"] = "text"
    """`text`, or `json` for one object a line with `role`, `run`, `slug` and `stage`."""
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    """`debug`, `info`, `warning` or `error`."""


@contextmanager
def log_context(**fields: str) -> Iterator[None]:
    token = _context.set(fields)
    try:
        yield
    finally:
        _context.reset(token)


class _Formatter(logging.Formatter):
    def __init__(self, role: str, as_json: bool) -> None:
        super().__init__()
        self.role, self.as_json = role, as_json

    def format(self, record: logging.LogRecord) -> str:
        fields, message = _context.get() or {}, super().format(record)
        moment, level = datetime.fromtimestamp(record.created, UTC), record.levelname.lower()
        if self.as_json:
            return json.dumps(
                {"time": moment.isoformat(), "level": level, "role": self.role, **fields, "message": message}
            )
        place = " ".join(filter(None, [self.role, fields.get("slug"), fields.get("run", "")[:8], fields.get("stage")]))
        printable = "".join(char if char.isprintable() or char == "\n" else " " for char in message)
        return f"{moment.astimezone():%H:%M:%S} {level:<7} [{place}] {printable}"


def configure_logging(role: str) -> None:
    """Libraries speak only from `warning` up: httpx would log whole URLs, keys and all."""
    settings = LogSettings.load()
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Formatter(role, settings.log_format == "json"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for noisy in ("celery.backends.redis", "celery.worker.request"):  # their failures are rows in the ledger
        logging.getLogger(noisy).setLevel(logging.CRITICAL if settings.log_level != "debug" else logging.WARNING)
    for package in _OURS:
        logging.getLogger(package).setLevel(settings.log_level.upper())
