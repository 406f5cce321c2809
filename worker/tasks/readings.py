"""Parse stored bytes, unless this version of the reader already has."""

import time
from functools import cache

from ledger import texts, units
from ledger.records.snapshots import NoticeKind, ReadingNotice
from worker.pipeline.read import UnreadableError, parse
from worker.pipeline.read.pdf import ocr
from worker.tasks.stage import Job, Stage

OCR_SHARE = 0.5
"""Of the plan's time limit: once the run has worked so long, no more pages go through OCR."""


def mendable() -> list[NoticeKind]:
    """A stored reading with such a notice is made again, since what it lacked may be there now."""
    return ["needs_ocr"] if ocr.installed() else []


def read_once(job: Job, blob: str, reader: str, name: str) -> texts.Reading:
    """`reader` is the `reader_key` for these bytes; `name` is their URL or path."""
    db = job.db
    known = texts.reading(db, blob, reader)
    if known and not any(notice.kind in mendable() for notice in known.notices):
        return known
    content = texts.blob(db, blob)
    if content is None:
        pruned = UnreadableError("its stored bytes were pruned", "run the plan again", kind="unavailable")
        return known or texts.Reading(error=str(pruned), notices=[pruned.notice])
    try:
        with ocr.within(ocr.Allowance(job.calls, job.deadline, cache(lambda: _end_of_ocr(job)))):
            document = parse(content, content_type=reader.partition(" ")[2], name=name)
    except UnreadableError as error:
        reading = texts.Reading(error=str(error), notices=[error.notice])
    else:
        snapshot = document.snapshot()
        texts.store_snapshot(db, snapshot)
        reading = texts.Reading(
            snapshot=snapshot.sha256,
            published=snapshot.published,
            notices=document.notices,
            **dict(document.identity()),
        )
    texts.store_reading(db, blob, reader, reading)
    return reading


def _end_of_ocr(job: Job) -> float:
    """The run's own count of its time lacks the step that is under way, and the turns before a unit was parked."""
    in_step = max(units.seconds_in_step(job.db, job.run), job.waits * Stage.deadline)
    return time.monotonic() + OCR_SHARE * job.run.plan.time_limit - job.run.worked_seconds - in_step


def parser_failed(why: str) -> ReadingNotice:
    """For bytes that killed or hung their unit, and so have no reading."""
    return UnreadableError(f"could not be read: {why}").notice
