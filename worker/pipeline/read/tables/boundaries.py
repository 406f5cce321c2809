"""Where one table ends and the next begins, in rows that came as one."""

from collections.abc import Iterator

from worker.pipeline.read.tables.cells import PlacedRow, are_names, is_figure, is_period
from worker.pipeline.read.tables.headers import SAMPLE, figure_columns, stands_out


def separate_tables(rows: list[PlacedRow]) -> Iterator[tuple[list[PlacedRow], bool]]:
    """Each table's rows, and whether its start is sure. If not, neither header may be trusted to name them."""
    start, body, sure = 0, list[PlacedRow](), True
    after_last, gap = 0, False
    for number, row in enumerate(rows):
        own = row.own()
        if len(own) < 2 or (not body and len(own) == 2 and row.cells[0].endswith(":")):
            gap |= not own
            continue
        starts, doubtful = False, False
        if body and row.cells == body[0].cells:  # the same header again, under a title of its own
            starts = len(body) > 1 and any(any(other.cells) for other in rows[after_last:number])
        elif body:
            marked = row.is_marked() and not row.from_above
            worded = len(body) > 1 and _has_names_under_figures(row, rows[after_last - 1])
            if (gap or marked or worded) and (below := _filled(rows[number + 1 : number + 1 + SAMPLE // 5])):
                starts = _starts_anew(row, body, below, marked=marked, gap=gap)
                if not starts and worded and stands_out(row, body[1:]) and stands_out(row, below):
                    starts = _is_about_the_same(row, body, below)
                    several = len(figure_columns(below).intersection(own)) > 1
                    doubtful = not starts and several and all(row.cells[each][0].isupper() for each in own)
        if starts or doubtful:
            cut = next((at for at in range(after_last, number) if not any(rows[at].cells)), after_last)
            yield rows[start:cut], sure
            start, body, sure = cut, [], starts
        if len(body) < SAMPLE:
            body.append(row)
        after_last, gap = number + 1, False
    yield rows[start:], sure


def _filled(rows: list[PlacedRow]) -> list[PlacedRow]:
    return [row for row in rows if any(row.cells)]


def _has_names_under_figures(row: PlacedRow, above: PlacedRow) -> bool:
    figures = (at for at in range(len(row.cells) - 1, 0, -1) if row.cells[at] and _is_value(above.cells[at]))
    last = next(figures, None)
    return last is not None and not _is_value(row.cells[last]) and are_names([cell for cell in row.cells if cell])


def _is_value(cell: str) -> bool:
    return is_figure(cell) and not is_period(cell)


def _is_about_the_same(row: PlacedRow, body: list[PlacedRow], below: list[PlacedRow]) -> bool:
    """The header's corner comes again, or the labels do, which so far came once each."""
    labels = [other.cells[0] for other in body[1:]]
    later = [other.cells[0] for other in below]
    again = len(set(labels)) == len(labels) and later[0] == labels[0] and set(later) <= set(labels) - {row.cells[0]}
    again &= len(labels) <= len(below) + 1 and len(labels) < SAMPLE // 5
    return row.cells[0] == body[0].cells[0] != labels[-1] or again


def _starts_anew(row: PlacedRow, body: list[PlacedRow], below: list[PlacedRow], *, marked: bool, gap: bool) -> bool:
    """With a header of its own: a marked one, or one that stands out after a blank row."""
    if marked and not body[-1].is_marked() and not any(map(_is_value, row.cells)):
        return True
    if not gap:
        return False
    used = {column for other in body for column in other.own()}
    wider = len(row.own()) > len(used) and not used.issuperset(row.own())
    return wider or stands_out(row, below[:1] if len(body) > 1 else []) or stands_out(row, body[1:])
