"""A page that is an empty shell is read as a browser shows it."""

from dataclasses import replace
from urllib.parse import urldefrag

from worker.pipeline.fetch.browser import BrowserSettings, render
from worker.pipeline.fetch.fetcher import Download, Fetcher, FetchError
from worker.pipeline.read.notices import UnreadableError
from worker.pipeline.read.parsing import parse

MAX_BYTES = 5_000_000
MAX_TEXT = 3000
"""Characters outside scripts and menus. With more, a page is spared the reader's verdict on whether it is a shell."""
_NO_TEXT = ("script", "style", "noscript", "template", "svg", "nav", "header", "footer", "aside")


def is_shell(page: Download) -> bool:
    """Quick for an ordinary page, since a worker asks this in the threads that fetch."""
    if "html" not in page.content_type.lower() or len(page.content) > MAX_BYTES:
        return False
    if b"<script" not in page.content.lower():
        return False
    from lxml import etree

    if (root := etree.fromstring(page.content, etree.HTMLParser(encoding="iso-8859-1"))) is None:
        return False
    etree.strip_elements(root, *_NO_TEXT, with_tail=False)
    return len(root.xpath("normalize-space()")) <= MAX_TEXT and _needs_javascript(page)


def rendered(shell: Download, asked: str, fetcher: Fetcher, settings: BrowserSettings, *, seconds: float) -> Download:
    """`asked` is the address with its fragment, by which some apps choose their page. Raises `FetchError` or `Wait`."""
    fragment = urldefrag(asked).fragment
    try:
        page = render(
            replace(shell, url=shell.url + f"#{fragment}" * bool(fragment)), fetcher, settings, seconds=seconds
        )
    except FetchError as error:
        error.args, error.status = (f"it needs JavaScript, and {error}",), error.status if error.outage else None
        raise
    if _needs_javascript(page):
        raise FetchError("an empty shell, even in a browser")
    return page


def _needs_javascript(page: Download) -> bool:
    try:
        parse(page.content, content_type=page.content_type, name=page.url)
    except UnreadableError as error:
        return error.notice.kind == "needs_javascript"
    return False
