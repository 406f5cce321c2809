"""The extra `browser`: whether it is there, and its limits. Importing this loads none of it."""

import socket
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

from pydantic import Field

from queue_specs.environment import Settings
from worker.calls.slots import connection
from worker.pipeline.fetch.fetcher import Download, Fetcher

INSTALL = "install Chromium and the extra `browser` (pip install 'nightdesk[browser]')"
CLOSING_SECONDS = 10


class BrowserSettings(Settings):
    browser: str = ""
    """Chromium's name or path, or `off`. By default it is looked for."""
    browser_timeout: float = Field(30, gt=0, le=60)
    """Seconds for rendering one page."""
    browser_memory: int = Field(1500, ge=100)
    """Megabytes for all the processes of one page."""
    browser_pages: int = Field(2, ge=1, le=32)
    """Pages that one machine renders at once."""

    @property
    def usable(self) -> bool:
        return self.browser.lower() != "off" and installed()


def installed() -> bool:
    return find_spec("playwright") is not None


def render(page: Download, fetcher: Fetcher, settings: BrowserSettings, *, seconds: float) -> Download:
    """The page once its scripts have run. Raises `FetchError`, or `Wait` while other pages take every place."""
    import asyncio

    from worker.pipeline.fetch.chromium import run_scripts

    seconds = min(seconds, settings.browser_timeout)
    key, lease = f"browser:{socket.gethostname()}", seconds + CLOSING_SECONDS
    # The caller's thread may have an event loop of its own, as a notebook's has.
    with connection(fetcher.turns.pace, key, settings.browser_pages, lease=lease), ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, run_scripts(page, fetcher, settings, seconds)).result()
