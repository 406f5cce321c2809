"""Parse stored bytes, unless this version of the reader already has."""

from ledger import texts
from ledger.database import Sql
from worker.pipeline.read import UnreadableError, parse


def read_once(db: Sql, blob: str, reader: str, name: str) -> texts.Reading:
    """`reader` is the `reader_key` for these bytes; `name` is their URL or path."""
    if known := texts.reading(db, blob, reader):
        return known
    content = texts.blob(db, blob)
    if content is None:
        return texts.Reading(error="its stored bytes were pruned")
    try:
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
