"""From bytes to a snapshot's text and structure. Importing this package loads no parser."""

from worker.pipeline.read.document import READER_VERSION
from worker.pipeline.read.notices import UnreadableError
from worker.pipeline.read.parsing import parse, read, reader_key

__all__ = ["READER_VERSION", "UnreadableError", "parse", "read", "reader_key"]
