"""A chart as the table of the values that it draws, from the copy of them that is saved with it."""

from contextlib import suppress

from worker.pipeline.read.archive import Element, all_text, attribute, child, children, descendants, whole_number
from worker.pipeline.read.document import Block, note
from worker.pipeline.read.limits import count_unpacked
from worker.pipeline.read.office.asides import CHARTS
from worker.pipeline.read.office.number_formats import shown_number
from worker.pipeline.read.office.package import PackagePart, is_on, setting
from worker.pipeline.read.tables import table_blocks


def chart_blocks(part: PackagePart) -> list[Block]:
    chart = child(part.root, "chart")
    from_1904 = is_on(setting(part.root, "date1904"))
    axes = children(child(chart, "plotArea"), "catAx", "dateAx", "valAx")
    across = _title(axes[0]) if axes else ""
    # Series that share their categories share a table.
    tables: dict[tuple[tuple[int, str], ...], list[tuple[str, dict[int, str]]]] = {}
    for series in descendants(chart, "ser"):
        categories, values, sizes = (
            _points(next(iter(children(series, *names)), None), from_1904)
            for names in (("cat", "xVal"), ("val", "yVal"), ("bubbleSize",))
        )
        name = " ".join(map(all_text, descendants(child(series, "tx"), "v")))
        measure = _measure(series.getparent(), axes[1:])
        name = f"{name} ({measure})" if name and measure and name != measure else name or measure or "Value"
        columns = [(name, values), (f"{name} size", sizes)]
        if values:
            tables.setdefault(tuple(categories.items()), []).extend(column for column in columns if column[1])
    if not tables:
        part.package.asides.unread[CHARTS] += 1
    caption = f"Chart: {_title(chart)}".removesuffix(": ")
    blocks = []
    for labels, columns in tables.items():
        names, points = dict(labels), sorted({point for _, values in columns for point in values})
        count_unpacked(100 * len(points) * len(columns))
        rows = [[names.get(point, ""), *(values.get(point, "") for _, values in columns)] for point in points]
        blocks += table_blocks([[across, *(name for name, _ in columns)], *rows], caption=caption, header_rows=1)
    return blocks


def sheet_chart_blocks(part: PackagePart) -> list[Block]:
    """A chart of the workbook's own cells adds only its title. One of another workbook's is all that shows them."""
    values = descendants(part.root, "val", "yVal")
    formulas = [all_text(child(each, "numRef", "f")) for each in values]
    if not formulas or not all(formula and "[" not in formula and "#REF" not in formula for formula in formulas):
        return chart_blocks(part)
    title = _title(child(part.root, "chart"))
    return [note(f"Chart: {title}")] if title else []


def _title(node: Element | None) -> str:
    lines = descendants(child(node, "title"), "p", "v")
    return " ".join("".join(map(all_text, line.iter("{*}t", "{*}v"))) for line in lines).strip()


def _measure(plot: Element, axes: list[Element]) -> str:
    """The title of the axis that the plot's values are drawn against, which often holds their unit."""
    own = {attribute(node, "val") for node in children(plot, "axId")[1:]}
    return next((_title(axis) for axis in axes if setting(axis, "axId") in own), "")


def _points(node: Element | None, from_1904: bool) -> dict[int, str]:
    levels = [
        _level(level, from_1904) for level in descendants(node, "numCache", "numLit", "strCache", "strLit", "lvl")
    ]
    points = levels[0] if levels else {}
    for outer in levels[1:4]:  # a year above its quarters is stated once
        label = ""
        for point in sorted(points):
            label = outer.get(point, label)
            points[point] = f"{label} {points[point]}"
    return points


def _level(level: Element, from_1904: bool) -> dict[int, str]:
    code, points = all_text(child(level, "formatCode")), {}
    for point in children(level, "pt"):
        text = all_text(child(point, "v"))
        if level.tag.endswith(("numCache", "numLit")):
            with suppress(ValueError):
                text = shown_number(float(text), attribute(point, "formatCode") or code, from_1904=from_1904)
        points[whole_number(attribute(point, "idx"))] = text
    return points
