"""A table's cells as a reader finds them, and their places once spans are laid out."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from worker.pipeline.read.characters import normalised
from worker.pipeline.read.notices import UnreadableError

MAX_CELLS = 2_000_000
WIDEST_SPAN = 100
_LEADER = re.compile(r"(?<=\S)(?<![.·…])(?: ?[.·…]){4,}$|^(?:[.·…] ?){3,}[.·…] (?=\S)")
_CURRENCY = r"(?:[A-Z]{0,3}[$€£¥₹]|USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD|SEK|NOK|DKK|PLN)"
_FIGURE = re.compile(
    rf"[-+−–(<>≤≥~≈±]{{0,2}} ?(?:{_CURRENCY} ?)?[-−(]?[.,]?\d[\d.,'’ /:–-]*(?:[eE][-+]?\d+)?"
    rf"\)? ?(?:[%‰]|{_CURRENCY})?\)?[*†‡⁰¹²³⁴-⁹]*(?: ?[(\[±][^A-Za-z]*)?"
)
_BREAK_IN_DIGITS = re.compile(r"(?<=\d)[ \r]*+\n\s*+(?=\d)")
_PERIOD = re.compile(r"(?:1[89]|2[01])\d\d(?:[-–/](?:\d\d|\d{4}))?[*†‡⁰¹²³⁴-⁹]*(?: ?[(\[].*)?")


@dataclass(slots=True)
class RawCell:
    text: str
    across: int = 1
    down: int = 1
    header: bool = False
    """The format marks it as a header, or sets it apart as one."""


RawRow = Sequence[RawCell | str | None]
"""A place that another cell's span covers is left out, as in HTML, or holds None."""


@dataclass(slots=True)
class PlacedRow:
    """A cell that spans rows or columns stands in each of them."""

    number: int
    cells: list[str] = field(default_factory=list)
    from_left: Collection[int] = ()
    from_above: Collection[int] = ()
    """The columns whose cell began further left, and further up."""
    marked: Collection[int] = ()
    """The columns whose cell is marked as a header."""
    given: int = 0
    """How many columns the source gave it, be they empty."""

    def own(self) -> list[int]:
        """The columns in which a cell with text begins, or comes down from above."""
        return [column for column, cell in enumerate(self.cells) if cell and column not in self.from_left]

    def is_marked(self) -> bool:
        """A header row's corner is often left unmarked, and so are its empty cells."""
        if not self.marked:
            return False
        own = self.own()
        return bool(own) and all(column in self.marked for column in own[len(own) > 2 :])


def is_figure(text: str) -> bool:
    """A number, an amount, a date or a time."""
    return len(text) < 50 and _FIGURE.fullmatch(text) is not None


def is_period(text: str) -> bool:
    """A year or a month, which may well name a column."""
    return _PERIOD.fullmatch(text) is not None


def are_names(texts: Sequence[str]) -> bool:
    """Whether these cells could name several columns: all differ, and none is a value or a dash."""
    worded = all(any(map(str.isalnum, text)) and (is_period(text) or not is_figure(text)) for text in texts)
    return worded and len(set(texts)) == len(texts) > 1


def place(rows: Iterable[RawRow]) -> list[PlacedRow]:
    """All rows come out equally wide."""
    placed: list[PlacedRow] = []
    hanging: dict[int, tuple[RawCell, int, bool]] = {}
    width = 0
    for number, cells in enumerate(rows):
        if not hanging and all(type(cell) is str for cell in cells):
            row = PlacedRow(number, [_cleaned(cell) if cell else "" for cell in cells])  # type: ignore[arg-type]
        else:
            row = _with_spans(number, cells, hanging)
        row.given = len(row.cells)
        while row.cells and not row.cells[-1]:
            row.cells.pop()
        placed.append(row)
        width = max(width, len(row.cells))
        if width * len(placed) > MAX_CELLS:
            raise UnreadableError(f"a table of more than {MAX_CELLS:,} cells", "split it", kind="too_large")
    for row in placed:
        row.cells += [""] * (width - len(row.cells))
    return placed


def _with_spans(number: int, cells: RawRow, hanging: dict[int, tuple[RawCell, int, bool]]) -> PlacedRow:
    """`hanging` has, by column, each cell from above: with its last row, and whether it began further left."""
    standing = {column: (cell, continued) for column, (cell, _, continued) in hanging.items()}
    from_above, column = set(standing), 0
    for raw in cells:
        if raw is None:
            continue
        cell = RawCell(_cleaned(raw)) if isinstance(raw, str) else RawCell(_cleaned(raw.text), header=raw.header)
        across, down = (1, 1) if isinstance(raw, str) else (raw.across, raw.down)
        while column in standing:
            column += 1
        for step in range(max(1, min(across, WIDEST_SPAN)) if column < 10 * WIDEST_SPAN else 1):
            standing[column + step] = cell, step > 0
            if down > 1:
                hanging[column + step] = cell, number + down - 1, step > 0
    for ended in [column for column, (_, last, _) in hanging.items() if last <= number]:
        del hanging[ended]
    return PlacedRow(
        number,
        [standing[column][0].text if column in standing else "" for column in range(max(standing, default=-1) + 1)],
        {column for column, (_, continued) in standing.items() if continued} or (),
        from_above or (),
        {column for column, (cell, _) in standing.items() if cell.header} or (),
    )


def _cleaned(text: str) -> str:
    """Two lines of a cell must not join into one figure."""
    text = normalised(_BREAK_IN_DIGITS.sub("; ", text) if "\n" in text else text)
    return _LEADER.sub("", text) if len(text) > 4 and (text[-1] in ".·…" or text[0] in ".·…") else text
