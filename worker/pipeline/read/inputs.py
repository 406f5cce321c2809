"""Read what a person names, a URL or a file, with no servers."""

import os
import stat
from functools import partial
from pathlib import Path
from urllib.parse import urljoin

from ledger.records.snapshots import Snapshot
from worker.calls.waiting import sleep_through_waits
from worker.pipeline.read.document import Document
from worker.pipeline.read.notices import UnreadableError
from worker.pipeline.read.parsing import MAX_BYTES, parse

FETCH_SECONDS = 60


def read_input(url_or_path: str | os.PathLike[str]) -> Snapshot:
    """Raises `UnreadableError`, also when the page cannot be fetched or the file cannot be opened."""
    return parse_input(url_or_path).snapshot()


def parse_input(url_or_path: str | os.PathLike[str]) -> Document:
    name = os.fspath(url_or_path)
    if "://" in name:
        return _fetched(name.strip())
    return parse(file_bytes(Path(os.path.expanduser(name))), name=name)  # noqa: PTH111 (Path's raises for "~lock")


def file_bytes(path: Path) -> bytes:
    """Never opens a pipe or a device, which could block for good."""
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise UnreadableError("a folder", "name the files in it", kind="unsupported")
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableError("not an ordinary file", kind="unsupported")
        if status.st_size > MAX_BYTES:
            raise UnreadableError(f"larger than {MAX_BYTES // 1_000_000} MB", kind="too_large")
        return path.read_bytes()
    except FileNotFoundError:
        raise UnreadableError("no such file", kind="unavailable") from None
    except (OSError, ValueError) as error:
        raise UnreadableError(f"cannot be opened ({getattr(error, 'strerror', error)})", kind="unavailable") from None


def _fetched(url: str) -> Document:
    from worker.pipeline.fetch.browser import BrowserSettings
    from worker.pipeline.fetch.fetcher import FetchError, fetcher_alone, get
    from worker.pipeline.read.shells import is_shell, rendered

    try:
        page = sleep_through_waits(lambda: get(url, seconds=FETCH_SECONDS))
        if (browser := BrowserSettings.load()).usable and is_shell(page):
            page = sleep_through_waits(partial(rendered, page, url, fetcher_alone(), browser, seconds=FETCH_SECONDS))
    except FetchError as error:
        raise UnreadableError(str(error), kind="unavailable") from None
    document = parse(page.content, content_type=page.content_type, name=page.url)
    for block in document.blocks:
        block.links = [(words, _absolute(page.url, address)) for words, address in block.links]
    return document


def _absolute(base: str, address: str) -> str:
    try:
        return urljoin(base, address.strip())
    except ValueError:
        return address
