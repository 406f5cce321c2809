"""Read a page or a file as a run would, with no servers."""

from ledger.records.snapshots import ReadingNotice
from queue_specs.errors import NightdeskError
from worker.pipeline.read import UnreadableError
from worker.pipeline.read.document import Document
from worker.pipeline.read.inputs import parse_input


class NotReadError(NightdeskError):
    def __init__(self, name: str, error: UnreadableError) -> None:
        super().__init__(f"{name}: {error}")
        self.cause: str = str(error)
        self.notice: ReadingNotice = error.notice


def read(url_or_path: str) -> Document:
    try:
        return parse_input(url_or_path)
    except UnreadableError as error:
        raise NotReadError(url_or_path, error) from None
