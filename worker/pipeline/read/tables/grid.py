"""A table whose headers are known, and the lines of text that stand for its rows."""

from dataclasses import dataclass, field

from ledger.records.snapshots import Table, TableRow


@dataclass(slots=True)
class GridRow:
    cells: list[str]
    groups: list[str] = field(default_factory=list)
    named: bool = True
    page: int = 0


@dataclass(slots=True)
class Grid:
    """The fields are those of a snapshot's `Table`."""

    columns: list[list[str]]
    rows: list[GridRow]
    caption: str = ""
    units: list[str] = field(default_factory=list)
    label_columns: int = 0

    def written(self) -> tuple[str, Table]:
        """A line for each row, which names its groups and columns so that it can be quoted alone; and the offsets."""
        names = [f"{' '.join(headers).rstrip(':,')}: " if headers else "" for headers in self.columns]
        lines, rows, start = [], [], 0
        for row in self.rows:
            line, bounds = _named(row, names) if names and row.named else _unnamed(row)
            lines.append(line)
            rows.append(TableRow(start, start + len(line), bounds, row.groups, row.named))
            start += len(line) + 1
        table = Table(
            start=0,
            end=max(0, start - 1),
            caption=self.caption,
            columns=self.columns,
            units=self.units,
            label_columns=self.label_columns,
        )
        table.rows = rows
        return "\n".join(lines), table


def _named(row: GridRow, names: list[str]) -> tuple[str, list[int]]:
    line, bounds = "; ".join(row.groups), list[int]()
    for name, cell in zip(names, row.cells, strict=True):
        if cell:
            line += f"; {name}{cell}" if line else name + cell
        bounds += (len(line) - len(cell), len(line))
    return line, bounds


def _unnamed(row: GridRow) -> tuple[str, list[int]]:
    """An empty cell keeps its place, since only its place tells what a later cell means."""
    line, bounds = "".join(f"{group}; " for group in row.groups), list[int]()
    filled = [column for column, cell in enumerate(row.cells) if cell]
    for column, cell in enumerate(row.cells):
        if 0 < column <= filled[-1] and not (column == 1 and cell and line.endswith(":")):
            line += " |" if line and line[-1] != " " else "|"
        if cell:
            line += f" {cell}" if column else cell
        bounds += (len(line) - len(cell), len(line))
    return line, bounds
