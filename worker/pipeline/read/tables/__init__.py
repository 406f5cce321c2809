"""Tables of every format. A reader hands over raw cells, and gets blocks whose rows name their columns."""

from worker.pipeline.read.tables.builder import table_blocks
from worker.pipeline.read.tables.cells import RawCell, RawRow

__all__ = ["RawCell", "RawRow", "table_blocks"]
