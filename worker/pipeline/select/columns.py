"""A table's column, with what its cells hold."""

import re
from dataclasses import dataclass
from functools import cached_property

from worker.language.quantities import Quantity, quantities
from worker.pipeline.select.cells import header_terms


@dataclass(frozen=True, eq=False)
class Column:
    number: int
    name: str
    unit: str
    cells: list[str]
    language: str

    @cached_property
    def terms(self) -> set[str]:
        return header_terms([self.name], self.language)

    @cached_property
    def figures(self) -> list[Quantity | None]:
        """For each cell, the one figure that it is."""
        # Under a unit, 1950 is no year.
        read = {
            cell: quantities(f"{cell}.0") if self.unit and cell.isdigit() else quantities(cell, self.language)
            for cell in set(self.cells)
        }
        return [read[x][0] if len(read[x]) == 1 and len(x) - len(read[x][0].shown) <= 2 else None for x in self.cells]

    @cached_property
    def kind(self) -> str:
        filled = [figure for cell, figure in zip(self.cells, self.figures, strict=True) if re.search(r"\w", cell)]
        if not filled or 5 * sum(map(bool, filled)) < 4 * len(filled):
            return "text"
        return "date" if all(each.is_date for each in filled if each) else "number"

    @cached_property
    def measure(self) -> str:
        stated = [*filter(None, self.figures[:5]), *quantities(f"1 {self.unit}"), *quantities(f"{self.unit}1")]
        return next(("money" if each.kind == "money" else each.dimension for each in stated if each.unit), "")
