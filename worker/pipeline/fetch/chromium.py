"""Run one page's scripts in a Chromium of its own. It has no network: each request is answered from here or fails."""

import asyncio
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from urllib.parse import urldefrag, urlsplit

import psutil
from playwright.async_api import Browser, Error, Page, Playwright, Request, Route, async_playwright

from worker.pipeline.fetch.browser import BrowserSettings
from worker.pipeline.fetch.fetcher import Download, Fetcher
from worker.pipeline.fetch.page_requests import OverLimitError, PageRequests
from worker.pipeline.fetch.replies import ConnectionFailedError, FetchError, TooSlowError
from worker.pipeline.fetch.settings import user_agent

PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
FLAGS = (
    # No name and no address resolves, which stops what cannot be intercepted, such as WebSockets and preconnects.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    # WebRTC's UDP asks no resolver. The headless shell knows the first spelling, and the full browser the second.
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-gpu",
)
REQUESTS_AT_ONCE = 4
QUIET, QUIET_IF_BARE, RESTLESS = 1.0, 4.0, 10.0
"""Seconds with no new text and no request. A page that ticks or polls is taken once the other has rested long."""
BARE = 200
"""Characters, below which a page may still be saying that it loads."""
_FETCHED = ("document", "script", "xhr", "fetch", "other")
_ENVIRONMENT = ("PATH", "HOME", "TMPDIR", "LANG", "LD_LIBRARY_PATH", "CHROME_DEVEL_SANDBOX")
"""All that the browser gets of ours, which holds keys."""


async def run_scripts(shell: Download, fetcher: Fetcher, settings: BrowserSettings, seconds: float) -> Download:
    deadline = time.monotonic() + seconds
    async with async_playwright() as playwright:
        browser = await _launch(playwright, settings, seconds)
        visit = _Rendering(shell, PageRequests(shell.url, fetcher, deadline))
        reading = asyncio.create_task(visit.read(browser, fetcher))
        watching = asyncio.create_task(_watch_memory(browser, settings.browser_memory))
        waits = [reading, watching, visit.failure]
        try:
            done, _ = await asyncio.wait(waits, timeout=deadline - time.monotonic(), return_when="FIRST_COMPLETED")
            if not done:
                raise TooSlowError(f"the browser timed out after {seconds:.0f} s")
            return next(each for each in reversed(waits) if each in done).result()
        except Error:  # its message may hold the page's own words
            raise FetchError("the browser could not show it") from None
        finally:
            for each in waits:
                each.cancel()
            visit.close()
            with suppress(Error):
                await browser.close()
            await asyncio.gather(*waits, return_exceptions=True)


async def _launch(playwright: Playwright, settings: BrowserSettings, seconds: float) -> Browser:
    if settings.browser:
        program = shutil.which(Path(settings.browser).expanduser())
    else:
        program = next(filter(None, map(shutil.which, (*PROGRAMS, playwright.chromium.executable_path))), None)
    if not program:
        remedy = "correct NIGHTDESK_BROWSER" if settings.browser else "install it, or run `playwright install chromium`"
        raise FetchError(f"Chromium was not found; {remedy}")
    try:
        return await playwright.chromium.launch(
            executable_path=program,
            args=FLAGS,
            env={name: os.environ[name] for name in _ENVIRONMENT if name in os.environ},
            chromium_sandbox=os.geteuid() != 0,  # it refuses to start as root with one
            timeout=max(1, seconds * 1000),
        )
    except Error as error:
        why = error.message.partition("\n")[0]
        raise FetchError(f"{program} did not start ({why:.200}); check that it runs, with its sandbox") from None


async def _watch_memory(browser: Browser, megabytes: int) -> Download:
    """Ends only by raising."""
    session = await browser.new_browser_cdp_session()
    while True:
        used = 0
        for each in (await session.send("SystemInfo.getProcessInfo"))["processInfo"]:
            with suppress(psutil.Error):
                memory = psutil.Process(each["id"]).memory_info()
                used += memory.rss - getattr(memory, "shared", 0)
        if used > megabytes * 1_000_000:
            raise FetchError(f"the browser needed more than {megabytes:,} MB")
        await asyncio.sleep(0.2)


class _Rendering:
    def __init__(self, shell: Download, requests: PageRequests) -> None:
        self.failure: asyncio.Future[Download] = asyncio.get_running_loop().create_future()
        """Only ever gets an exception."""
        self._shell, self._requests, self._url = shell, requests, urldefrag(shell.url).url
        self._threads = ThreadPoolExecutor(REQUESTS_AT_ONCE)
        self._page: Page | None = None
        self._opened, self._pending, self._answered_at = False, 0, time.monotonic()

    async def read(self, browser: Browser, fetcher: Fetcher) -> Download:
        context = await browser.new_context(
            user_agent=user_agent(fetcher.settings.contact), service_workers="block", accept_downloads=False
        )
        context.set_default_timeout(0)
        await context.route("**/*", self._answer)
        page = self._page = await context.new_page()
        await page.goto(self._shell.url, wait_until="commit")
        await self._settle(page)
        if len(content := (await page.content()).encode(errors="replace")) > fetcher.settings.max_page_bytes:
            raise FetchError(f"too large: over {fetcher.settings.max_page_bytes:,} bytes once rendered")
        if not page.url.startswith(("http://", "https://")):
            raise FetchError("it leads away from the web")
        return Download(self._url, "text/html; charset=utf-8", content)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    async def _settle(self, page: Page) -> None:
        size, changed_at = -1, time.monotonic()
        while True:
            await asyncio.sleep(0.1)
            try:
                shown = int(await page.evaluate("document.body ? document.body.innerText.length : 0"))
            except (Error, TypeError, ValueError):  # it is on its way to another page
                continue
            now = time.monotonic()
            if shown != size:
                size, changed_at = shown, now
            shorter, longer = sorted((now - changed_at, now - self._answered_at))
            if not self._pending and (shorter >= (QUIET if size > BARE else QUIET_IF_BARE) or longer >= RESTLESS):
                return

    async def _answer(self, route: Route, request: Request) -> None:
        with suppress(Error):  # the page has gone on, or has been closed
            is_page = request.is_navigation_request() and self._page and request.frame == self._page.main_frame
            is_frame = request.is_navigation_request() and not is_page
            if is_page and not self._opened:
                self._opened = True
                await route.fulfill(content_type=self._shell.content_type or "text/html", body=self._shell.content)
            elif request.resource_type == "stylesheet":  # some apps wait for theirs
                await route.fulfill(content_type="text/css", body="")
            elif is_frame or request.resource_type not in _FETCHED or request.method not in ("GET", "POST"):
                await route.abort()
            else:
                self._pending += 1
                try:
                    await self._fetch(route, request, is_page=bool(is_page))
                finally:
                    self._pending, self._answered_at = self._pending - 1, time.monotonic()

    async def _fetch(self, route: Route, request: Request, *, is_page: bool) -> None:
        """Redirects are followed here, since the browser would follow one without asking."""
        body = (request.post_data_buffer or b"") if request.method == "POST" else None
        try:
            url, reply = await asyncio.get_running_loop().run_in_executor(
                self._threads, self._requests.get, request.url, request.headers, body
            )
            refusal = FetchError(reply.status_line, reply.status)
            if refusal.outage or (is_page and reply.status != 200):
                raise refusal
        except FetchError as error:
            if (is_page or self._spoils(request, error)) and not self.failure.done():
                self.failure.set_exception(_explained(error, request))
            await route.abort()
            return
        if is_page:
            self._url = url
        await route.fulfill(status=reply.status, content_type=reply.headers.get("content-type"), body=reply.content)

    def _spoils(self, request: Request, error: FetchError) -> bool:
        """A page that lacks its data would pass for one that has changed. A tracker that is blocked does no harm."""
        if isinstance(error, OverLimitError):
            return True
        is_own = urlsplit(request.url).hostname == urlsplit(self._url).hostname
        is_data = request.resource_type in ("xhr", "fetch") and not isinstance(error, ConnectionFailedError)
        return error.outage and (is_own or is_data)


def _explained(error: FetchError, request: Request) -> FetchError:
    if not isinstance(error, OverLimitError):
        error.args = (f"its request to {urlsplit(request.url).hostname} failed: {error}",)
    return error
