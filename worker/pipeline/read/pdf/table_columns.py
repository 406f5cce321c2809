"""A table's columns: the strips of the page in which the cells of its rows stand."""

from bisect import bisect_left
from itertools import pairwise

from worker.pipeline.read.pdf.rows import TextRow
from worker.pipeline.read.pdf.sheet import Column, PrintedLine, Rule


def under(cell: PrintedLine | Column, columns: list[Column]) -> list[int]:
    """The columns that it reaches into."""
    start = bisect_left(columns, cell.left + 0.5, key=lambda column: column.right)
    return list(range(start, bisect_left(columns, cell.right - 0.5, lo=start, key=lambda column: column.left)))


def columns_of(body: list[TextRow], names: list[PrintedLine], walls: list[Rule]) -> list[Column]:
    """`names` is the header's lowest row, and `walls` are the rules between columns."""
    rows = [row.cells for row in body if row.has_cells]
    if not walls:
        return _with_names(_strips(rows), names)
    places: list[float] = []
    for rule in walls:
        if not places or rule.at - places[-1] > 4:
            places.append(rule.at)
    cells = [cell for row in (*(row.cells for row in body), names) for cell in row]
    edges = [
        min(places[0], *(cell.left for cell in cells)) - 2,
        *places,
        max(places[-1], *(c.right for c in cells)) + 2,
    ]
    columns: list[Column] = []
    for left, right in pairwise(edges):
        heads, *inside = ([cell for cell in row if left < cell.left + 1 < right] for row in (names, *rows))
        no_corner = not columns and all(len(row) > 1 for row in inside)
        # Some tables rule only a few of their columns.
        if sum(len(row) > 1 for row in inside) > len(inside) / 2 and (len(heads) > 1 or not names or no_corner):
            columns += _with_names(_strips([row for row in inside if row]), heads)
        else:
            columns.append(Column(left + 1, right - 1))
    return columns


def _strips(rows: list[list[PrintedLine]]) -> list[Column]:
    """The fullest rows set the columns, and a cell that spans several changes none."""
    columns: list[Column] = []
    for row in sorted(rows, key=len, reverse=True):
        for cell in row:
            found = under(cell, columns)
            if len(found) == 1:
                columns[found[0]].widen(cell)
            elif not found:
                at = bisect_left(columns, cell.left, key=lambda column: column.left)
                columns.insert(at, Column(cell.left, max(cell.right, cell.left + 1.1)))
    # A wide space in one cell is no gutter if more cells run across it than stop at it.
    reached = [[under(cell, columns) for cell in row] for row in rows]
    for at in range(len(columns) - 1, 0, -1):
        across = sum(any(at - 1 in found and at in found for found in row) for row in reached)
        apart = sum(any(f[-1:] == [at - 1] for f in row) and any(f[:1] == [at] for f in row) for row in reached)
        if across > apart:
            columns[at - 1].widen(columns.pop(at))
    return columns


def _with_names(columns: list[Column], names: list[PrintedLine]) -> list[Column]:
    """A name may stand beside its figures, as when it is set to the left and they to the right; or over none."""
    named = {at for name in names for at in under(name, columns)}
    strays = [name for name in names if not under(name, columns)]
    empty = []
    for name in strays:
        after = bisect_left(columns, name.left, key=lambda column: column.left)
        free = [at for at in (after, after - 1) if 0 <= at < len(columns) and at not in named]
        if len(free) == 2 and after > 1 and not any(other.left > name.left for other in strays):
            free.sort(key=lambda at: max(columns[at].left - name.right, name.left - columns[at].right))
        elif len(free) == 2 and (after > 1 or len(names) == len(columns)):
            free.reverse()
        if free and not _is_passed(name, columns[free[0]], names):
            columns[free[0]].widen(name)
            named.add(free[0])
        else:
            empty.append(Column(name.left, max(name.right, name.left + 1.1)))
    return sorted(columns + empty, key=lambda column: column.left)


def _is_passed(name: PrintedLine, column: Column, names: list[PrintedLine]) -> bool:
    """Whether another name stands between the two."""
    start, end = min(name.right, column.right), max(name.left, column.left)
    return any(other is not name and start < other.left < end for other in names)


def cut_at_gutters(cell: PrintedLine, columns: list[Column]) -> list[PrintedLine]:
    """Two cells may stand so close that they were taken for one."""
    found = under(cell, columns)
    cuts = [
        number
        for number, (word, after) in enumerate(pairwise(cell.words), 1)
        if len(found) > 1
        and cell.gaps[number - 1] > (0.65 if cell.monospaced else 0.38)
        and any(word.right < columns[at].left and columns[at - 1].right < after.left for at in found[1:])
    ]
    return cell.cut(cuts)
