"""From bytes to a snapshot's text. Importing this package loads no parser."""

from worker.reading.document import READER_VERSION, UnreadableError
from worker.reading.formats import parse, read, reader_key

__all__ = ["READER_VERSION", "UnreadableError", "parse", "read", "reader_key"]
