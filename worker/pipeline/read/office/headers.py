"""Authors seldom mark a table's headers as such. They make them bold or give them a colour."""

from collections.abc import Sequence

from worker.pipeline.read.document import Block
from worker.pipeline.read.tables import RawCell, table_blocks
from worker.pipeline.read.tables.cells import are_names, is_figure

LONGEST_LIST_OF_FACTS = 20


def office_table(rows: Sequence[Sequence[RawCell | str]], caption: str = "") -> list[Block]:
    """Cells come marked as headers wherever they are set apart."""
    likely = _header_likely(rows)
    _keep_header_marks(rows)
    return table_blocks(rows, caption=caption, header_likely=likely)


def _keep_header_marks(rows: Sequence[Sequence[RawCell | str]]) -> None:
    """Bold type means a header at the top, after a gap, in names that follow figures, and in the first column.

    Elsewhere it is emphasis, and taking it for a header would give wrong names to the rows below.
    """
    at_top, above = True, list[RawCell | str]()
    for row in rows:
        filled = [cell for cell in row if text_of(cell)]
        marked = [_is_marked(cell) for cell in filled]
        if len(filled) < 2:  # a gap, a title or the name of a group
            at_top = at_top or not filled
            continue
        anew = all(marked) and are_names([*map(text_of, filled)]) and any(is_figure(text_of(cell)) for cell in above)
        at_top, above = anew or (at_top and all(marked[1:])), filled
        for cell in () if at_top else filled[1:]:
            if isinstance(cell, RawCell):
                cell.header = False


def _header_likely(rows: Sequence[Sequence[RawCell | str]]) -> bool:
    """Whether an unmarked first row of words names the columns. Not in a form, where labels stand beside values."""
    filled = ([cell for cell in row if text_of(cell)] for row in rows)
    first = next((cells for cells in filled if len(cells) > 1), [])
    labels = [_is_marked(cell) or text_of(cell).endswith(":") for cell in first]
    if len(first) % 2 == 0 and all(labels[::2]) and not any(labels[1::2]):
        return False
    # Two columns may well be a list of facts, but not a long one.
    return len(rows) > LONGEST_LIST_OF_FACTS or any(len(row) > 2 for row in rows)


def text_of(cell: RawCell | str) -> str:
    return cell if isinstance(cell, str) else cell.text


def _is_marked(cell: RawCell | str) -> bool:
    return isinstance(cell, RawCell) and cell.header
