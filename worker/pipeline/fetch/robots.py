"""robots.txt, by RFC 9309: one file for each origin, fetched once for all workers."""

import threading
import time
from collections.abc import Callable
from copy import copy
from typing import TYPE_CHECKING

from worker.calls.shared import Calls, Json
from worker.pipeline.fetch.replies import FetchError, RedirectError, Reply, UnreachableError

if TYPE_CHECKING:
    from protego import Protego

MAX_BYTES = 512 * 1024
SHARED_SECONDS = 6 * 3600
KEPT_SECONDS, FAILURE_SECONDS = 600, 10
KEPT_ORIGINS = 256


class Robots:
    """One process's memory of the files that it has parsed, and briefly of those that it could not get."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[float, Protego | FetchError]] = {}
        self._lock = threading.Lock()

    def of(self, origin: str, calls: Calls, download: Callable[[str], Reply]) -> "Protego":
        """Raises `FetchError` while the file is unreachable, which forbids the whole origin."""
        from protego import Protego

        def make() -> Json:
            self._recall(origin)  # the call that this one waited for may just have failed
            try:
                return {"text": _text(download, origin)}
            except FetchError as error:
                self._keep(origin, copy(error), FAILURE_SECONDS)
                raise

        if rules := self._recall(origin):
            return rules
        rules = Protego.parse(calls.once("robots", {"origin": origin}, make, max_age=SHARED_SECONDS)[0]["text"])
        self._keep(origin, rules, KEPT_SECONDS)
        return rules

    def forget_failures(self) -> None:
        with self._lock:
            self._known = {origin: kept for origin, kept in self._known.items() if not isinstance(kept[1], FetchError)}

    def _recall(self, origin: str) -> "Protego | None":
        until, known = self._known.get(origin, (0, None))
        if until <= time.monotonic():
            return None
        if isinstance(known, FetchError):
            raise copy(known)
        return known

    def _keep(self, origin: str, known: "Protego | FetchError", seconds: float) -> None:
        with self._lock:
            self._known.pop(origin, None)
            self._known[origin] = time.monotonic() + seconds, known
            if len(self._known) > KEPT_ORIGINS:
                del self._known[next(iter(self._known))]


def _text(download: Callable[[str], Reply], origin: str) -> str:
    try:
        reply = download(f"{origin}/robots.txt")
    except RedirectError:
        return ""
    if reply.status == 429 or reply.status >= 500:
        raise UnreachableError(f"its robots.txt gave {reply.status_line}, which forbids the whole site for now")
    text = reply.text.replace("\x00", "")
    # Half a rule would be another rule.
    return text.rpartition("\n")[0] if len(reply.content) >= MAX_BYTES else text
