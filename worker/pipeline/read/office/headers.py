"""Authors seldom mark a table's headers as such. They make them bold or give them a colour."""

from collections.abc import Sequence

from worker.pipeline.read.tables import RawCell


def keep_header_marks(rows: Sequence[Sequence[RawCell | str]]) -> None:
    """Cells come marked if they are set apart. That means a header at the top, after a gap and in the first column.

    Elsewhere it is emphasis, and taking it for a header would give wrong names to the rows below.
    """
    at_top = True
    for row in rows:
        filled = [cell for cell in row if (cell if isinstance(cell, str) else cell.text)]
        marked = [isinstance(cell, RawCell) and cell.header for cell in filled]
        if len(filled) < 2:  # a gap, a title or the name of a group
            at_top = at_top or not filled
            continue
        at_top = at_top and all(marked[1:])
        for cell in () if at_top else filled[1:]:
            if isinstance(cell, RawCell):
                cell.header = False
