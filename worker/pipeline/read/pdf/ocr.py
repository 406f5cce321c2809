"""Text recognition for scanned pages: the extra `ocr`, within its limits. Importing this loads none of it.

RapidOCR brings its models and runs on ONNX Runtime, so there is no system program or language pack to install.
"""

import json
import math
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import NamedTuple

from worker.calls.shared import Calls, Json, MemoryCalls
from worker.calls.waiting import Wait
from worker.pipeline.read.document import READER_VERSION

MOST_PAGES = 200
"""Of one file."""
PAGE_SECONDS = 100.0
MOST_MEMORY = 2_000_000_000
FAINTEST_INK = 30
"""Of 255 shades of grey. A page with less contrast is blank."""
INSTALL = "install the extra `ocr` (pip install 'nightdesk[ocr]')"
_ENGINE = [sys.executable, "-P", "-m", "worker.pipeline.read.pdf.ocr_engine"]
TRIAL = f"{shlex.join(_ENGINE)} < /dev/null"


class Picture(NamedTuple):
    height: int
    width: int
    grey: bytes


class OcrError(Exception):
    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause)
        self.remedy = remedy


@dataclass
class Allowance:
    """What a unit of work can spare. The times are by `time.monotonic`."""

    calls: Calls = field(default_factory=MemoryCalls)
    """Keeps each page that was recognised."""
    turn_ends: float = math.inf
    """The unit must then be parked. It goes on from the pages that were kept."""
    ends: Callable[[], float] = lambda: math.inf
    """Pages that are left then stay unread."""
    pages_done: int = 0


_allowance: ContextVar[Allowance | None] = ContextVar("allowance", default=None)


def installed() -> bool:
    return find_spec("rapidocr") is not None


def starts() -> bool:
    """Whether the engine and its models load."""
    try:
        return not subprocess.run(_ENGINE, input=b"", capture_output=True, timeout=PAGE_SECONDS).returncode
    except subprocess.TimeoutExpired:
        return False


@contextmanager
def within(allowance: Allowance) -> Iterator[None]:
    """For all that is read inside, at any depth of attachments."""
    outer = _allowance.set(allowance)
    try:
        yield
    finally:
        _allowance.reset(outer)


class Recogniser:
    """Starts its process when the first page needs it."""

    def __init__(self) -> None:
        self._allowance = _allowance.get() or Allowance()
        self._process: subprocess.Popen[bytes] | None = None
        self._thread = ThreadPoolExecutor(1)
        self._broken: OcrError | None = None

    def page(self, name: str, draw: Callable[[], Picture]) -> Json:
        """What `ocr_engine` finds in the picture that `name` stands for. Raises `OcrError`, or `Wait`."""
        request = {"page": name, "reader": READER_VERSION}
        return self._allowance.calls.once("ocr", request, lambda: self._recognise(draw), max_age=math.inf)[0]

    def close(self) -> None:
        self._stop()
        self._thread.shutdown()

    def _recognise(self, draw: Callable[[], Picture]) -> Json:
        if self._broken:
            raise self._broken
        start, ends = time.monotonic(), self._allowance.ends()
        self._check_time(start, ends)
        picture = draw()
        if max(shades := set(picture.grey)) - min(shades) < FAINTEST_INK:
            return {"lines": [], "confidence": 0, "height": picture.height, "width": picture.width}
        process = self._process = self._process or subprocess.Popen(
            _ENGINE, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        reply = self._thread.submit(_exchange, process, picture)
        try:
            while not wait([reply], timeout=0.1).done:
                self._check_time(start, ends)
                if _memory(process) > MOST_MEMORY:
                    raise OcrError(f"OCR needed more than {MOST_MEMORY / 1e9:g} GB", "make a copy with a text layer")
            if not (line := reply.result()).endswith(b"\n"):
                raise OcrError("the OCR process died", "see what `nightdesk doctor` says, and run the plan again")
        except BaseException as error:
            self._stop()
            # Were each page to take its whole time, one file could use up the night.
            self._broken = error if isinstance(error, OcrError) and not self._allowance.pages_done else None
            raise
        self._allowance.pages_done += 1
        found: Json = json.loads(line)
        return found

    def _check_time(self, start: float, ends: float) -> None:
        now = time.monotonic()
        if now > ends:
            raise OcrError("the run's time for OCR ran out", "raise `time_limit`, or run the plan again to go on")
        if now > self._allowance.turn_ends and self._allowance.pages_done:
            raise Wait(0, "its next turn at OCR")
        if now > min(start + PAGE_SECONDS, self._allowance.turn_ends):
            raise OcrError("OCR took too long", "run the plan again when the machine is less busy")

    def _stop(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            self._thread.submit(lambda: None).result()  # until the exchange has let go of the pipes
            with suppress(OSError), process:
                pass


def _exchange(process: "subprocess.Popen[bytes]", picture: Picture) -> bytes:
    assert process.stdin
    assert process.stdout
    try:
        process.stdin.write(b"%d %d\n%b" % picture)
        process.stdin.flush()
    except OSError:
        return b""
    return process.stdout.readline()


def _memory(process: "subprocess.Popen[bytes]") -> int:
    import psutil

    try:
        return psutil.Process(process.pid).memory_info().rss
    except psutil.Error:
        return 0
