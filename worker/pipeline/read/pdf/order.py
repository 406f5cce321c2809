"""The order in which a page's lines are read."""

from collections import Counter
from itertools import groupby, pairwise

from worker.pipeline.read.pdf.bidi import runs_leftward
from worker.pipeline.read.pdf.sheet import PrintedLine, joined


def regions_of(lines: list[PrintedLine]) -> list[list[PrintedLine]]:
    """Each column of prose, and each stretch that has none, in order. Within one, lines keep the file's order."""
    apart: list[PrintedLine] = []
    for line in lines:
        # A file that draws its columns row by row gives one line for both.
        apart += line.pieces if len(line.pieces) == 1 or all(_is_wordy(piece.text) for piece in line.pieces) else [line]
    gutters = _gutters(apart)
    return _ordered([part for line in apart for part in _split_at(line, gutters)]) if lines else []


def is_running_text(lines: list[PrintedLine]) -> bool:
    """Whether most of its lines are long, and go on with a sentence."""
    going_on = [line for line in lines[1:] if not line.text[0].isupper() and line.text[0].isalpha()]
    return len(going_on) >= max(1, 0.55 * (len(lines) - 1)) and _share_of_wordy(lines) > 0.5


def _share_of_wordy(lines: list[PrintedLine]) -> float:
    return sum(any(_is_wordy(piece.text) for piece in line.pieces) for line in lines) / len(lines)


def _is_wordy(text: str) -> bool:
    return len(text) >= 20 or len(text.encode()) >= 30


def _gutters(lines: list[PrintedLine]) -> list[float]:
    """Left edges at which many lines of prose start beside another."""
    prose = [line for line in lines if len(line.pieces) == 1 and _is_wordy(line.text)]
    ends: dict[int, float] = {}
    for line in prose:
        ends[round(line.top)] = min(line.right, ends.get(round(line.top), line.right))
    starts = Counter(round(line.left) for line in prose if line.left > ends[round(line.top)])
    return sorted(left - 2 for left, count in starts.items() if count >= 2)


def _split_at(line: PrintedLine, gutters: list[float]) -> list[PrintedLine]:
    """Parts a paragraph's short last line from its neighbour in the next column."""
    sides: dict[int, list[PrintedLine]] = {}
    if len(line.pieces) == 1 or len(line.pieces) > len(gutters) + 1:
        return [line]
    for piece in line.pieces:
        sides.setdefault(sum(piece.left > gutter for gutter in gutters), []).append(piece)
    return [line] if len(sides) == 1 else [joined(pieces) for pieces in sides.values()]


def _ordered(lines: list[PrintedLine]) -> list[list[PrintedLine]]:
    if columns := _columns(lines):
        return [region for column in columns for region in _ordered(column)]
    # Cut the page into bands at whatever spans the columns, such as a title or a wide table.
    bands: list[list[PrintedLine]] = []
    for row in _rows(lines):
        if bands and _gap(bands[-1] + row) is not None and (_gap(bands[-1]) is not None or _gap(row) is None):
            bands[-1] += row
        elif bands and _heads(bands[-1], row):
            bands.append([bands[-1].pop(), *row])
        else:
            bands.append(row)
    listed = {line: number for number, line in enumerate(lines)}
    bands = [sorted(band, key=listed.__getitem__) for band in bands]
    if len(bands) < 2 or not any(map(_columns, bands)):
        return [lines]
    regions: list[list[PrintedLine]] = []
    for in_columns, group in groupby(bands, key=lambda band: bool(_columns(band))):
        if in_columns:
            regions += [region for band in group for region in _ordered(band)]
        else:
            regions.append([line for band in group for line in band])
    return regions


def _heads(band: list[PrintedLine], row: list[PrintedLine]) -> bool:
    """Whether the last line under some columns is the heading of what follows them."""
    *others, last = band
    above = last.top - max((line.bottom for line in others), default=last.top)
    return (
        len(others) > 3
        and above > max(0.3 * last.size, row[0].top - last.bottom - last.size)
        and _gap(others) is not None
    )


def _rows(lines: list[PrintedLine]) -> list[list[PrintedLine]]:
    """Top down, parted wherever a white strip crosses the page."""
    rows: list[list[PrintedLine]] = []
    reached = 0.0
    for line in sorted(lines, key=lambda line: line.top):
        if rows and line.top < reached:
            rows[-1].append(line)
            reached = max(reached, line.bottom)
        else:
            rows.append([line])
            reached = line.bottom
    return rows


def _gap(lines: list[PrintedLine]) -> float | None:
    """The leftmost place where a white strip runs down through all the lines."""
    reached = None
    for line in sorted(lines, key=lambda line: line.left):
        if reached is not None and line.left - reached > 0.4 * line.size:
            return line.left
        reached = line.right if reached is None else max(reached, line.right)
    return None


def _columns(lines: list[PrintedLine]) -> list[list[PrintedLine]]:
    if (gap := _gap(lines)) is None:
        return []
    sides = [[line for line in lines if line.left < gap], [line for line in lines if line.left >= gap]]
    if any(sum(_is_wordy(line.text) for line in side) < max(2, len(side) / 3) for side in sides):
        return []
    # Text that is drawn from side to side and back stands in the cells of a table, unless it runs on down each side.
    returns = sum(before.left >= gap > line.left for before, line in pairwise(lines))
    if returns >= max(2, min(map(len, sides)) / 8) and not all(map(is_running_text, sides)):
        return []
    if any(_share_of_wordy(side) < 0.2 for side in sides):  # rows of figures
        return []
    return sides[::-1] if runs_leftward([line.text for line in lines]) else sides
