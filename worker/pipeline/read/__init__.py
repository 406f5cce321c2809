"""From bytes to a snapshot's text. Importing this package loads no parser."""

from worker.pipeline.read.document import READER_VERSION, UnreadableError
from worker.pipeline.read.formats import parse, read, reader_key

__all__ = ["READER_VERSION", "UnreadableError", "parse", "read", "reader_key"]
