"""Do a request's heavy work in another process, which is let go when idle.

So a process that answers requests holds no learned model, and outlives a page or a report that takes a reader or a
renderer down.
"""

import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection, Pipe
from queue import Empty, LifoQueue
from typing import Any, ParamSpec, TypeVar

import psutil

from queue_specs import errors
from queue_specs.errors import NightdeskError
from worker.tasks.logs import configure_logging

P = ParamSpec("P")
T = TypeVar("T")
PROCESSES, MOST_REQUESTS = 2, 20
SECONDS, IDLE_SECONDS = 180, 60
MAX_MEGABYTES = 2000
_BUSY = "Nightdesk is busy with other searches, checks and downloads. Try again in a minute."


class _SideProcess:
    """It starts with its first job."""

    def __init__(self) -> None:
        self._running: tuple[subprocess.Popen[bytes], Connection] | None = None
        self._turn, self._idle_timer = threading.Lock(), threading.Timer(0, self._stop)

    def do(self, job: Callable[[], T]) -> T:
        self._idle_timer.cancel()
        with self._turn:
            try:
                outcome: T | NightdeskError = self._exchange(job)
            except BaseException:
                self._stop()
                raise
        self._idle_timer = threading.Timer(IDLE_SECONDS, self._let_go)
        self._idle_timer.daemon = True
        self._idle_timer.start()
        if isinstance(outcome, NightdeskError):
            raise outcome
        return outcome

    def _exchange(self, job: Callable[[], Any]) -> Any:
        if not self._running or self._running[0].poll() is not None:
            self._running = _start()
        (process, pipe), give_up = self._running, time.monotonic() + SECONDS
        try:
            pipe.send(job)
            while not pipe.poll(0.1):
                if time.monotonic() > give_up:
                    raise NightdeskError(f"This took more than {SECONDS} seconds. Ask for less, or use the command.")
                if _megabytes(process.pid) > MAX_MEGABYTES:
                    raise NightdeskError(
                        f"This needs more than {MAX_MEGABYTES:,} MB. Ask for less, or use the command."
                    )
            return pipe.recv()
        except (EOFError, OSError, psutil.Error):
            raise NightdeskError("The process that did this work ended early; see the log. Try again.") from None

    def _let_go(self) -> None:
        with self._turn:
            self._stop()

    def _stop(self) -> None:
        if self._running:
            (process, pipe), self._running = self._running, None
            process.kill()
            process.wait()
            pipe.close()


_free = LifoQueue[_SideProcess]()  # the latest to have worked is the one that has its models loaded
for _ in range(PROCESSES):
    _free.put(_SideProcess())
_places = threading.Semaphore(MOST_REQUESTS)


def call(work: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> T:
    """`work` is a function at the top of a module. Raises what it raises, or `NightdeskError` at a limit."""
    if not _places.acquire(blocking=False):
        raise NightdeskError(_BUSY)
    try:
        side = _free.get(timeout=SECONDS)
    except Empty:
        raise NightdeskError(_BUSY) from None
    else:
        try:
            return side.do(partial(work, *arguments, **options))
        finally:
            _free.put(side)
    finally:
        _places.release()


def _start() -> tuple[subprocess.Popen[bytes], Connection]:
    """Not through `multiprocessing`, whose new process would import from the workspace, where plans can write."""
    ours, theirs = Pipe()
    with theirs:
        command = [sys.executable, "-P", "-m", __name__]
        return subprocess.Popen(command, stdin=theirs.fileno(), stdout=sys.stderr), ours


def _megabytes(pid: int) -> float:
    """Mapped weights are shared with the workers, and do not count."""
    memory = psutil.Process(pid).memory_info()
    return float(memory.rss - getattr(memory, "shared", 0)) / 1e6


def _work(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for its parent, with which it ends
    configure_logging("side")
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send(_outcome(pipe.recv()))


def _outcome(job: Callable[[], Any]) -> Any:
    try:
        return job()
    except NightdeskError as error:  # a subclass with arguments of its own would not unpickle
        common = next(kind for kind in type(error).__mro__ if kind.__module__ == errors.__name__)
        return error if type(error) is common else common(str(error))


if __name__ == "__main__":
    _work(Connection(sys.stdin.fileno()))
