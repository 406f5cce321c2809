"""The form in which a language model writes, and the statements that are made of it."""

import re
from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from ledger.records.calculations import Operation
from ledger.records.drafts import Form, Statement, Working
from worker.language.guard import visible_line
from worker.models.chat.prompts import Shape
from worker.pipeline.select.showing import Listing
from worker.pipeline.verify.citing import MOST_CITED

RULES = """Use only the numbered findings. A strict checker reads each statement alone, beside the findings that it \
lists, and refuses what they do not plainly say. So a statement is one sentence that names its subject, with no "it" \
or "this" that leans on another, and no citation in its text.
- A "fact" stays close to its findings' words, keeps their numbers, names, hedges and conditions, and adds nothing.
- An "inference" is your conclusion or advice, in your own words. It rests on findings from two or more places, or on \
one and the asker's premise, and adds no number or name.
- For a figure that must be worked out, also give the steps of its calculation, which code then does. Operands are as \
the findings or the question write them, or "#1" for the first step's result, or "12 months" for a year; `unit` is \
only for a conversion.
- To show code or exact words, list that one finding and leave the text empty.
Where findings disagree, say which source says what. Where a later document replaces an earlier one, give the value \
in force and name the earlier as such."""
TABLES = """Use a table only to set several things against the same attributes. `columns` names the attributes, and \
each row has a name and one cell for each column. A cell is a short phrase that is checked with its row and column; \
write no bare yes or no. A cell that the findings do not fill has no text and no findings."""
_MARKER = re.compile(r"\s*\[\d+(?:,\s*\d+)*\](?=[\s.,;。\[]|$)")
_FORMS: dict[str, Form] = {"paragraph": "paragraph", "list": "item", "steps": "step", "caveats": "caveat"}


class Sum(Shape):
    operation: Operation
    operands: list[str] = Field([], max_length=12)
    unit: str = ""


class Written(Shape):
    text: str = ""
    findings: list[int] = Field([], max_length=MOST_CITED)
    kind: Literal["fact", "inference"] = "fact"
    calculation: list[Sum] = Field([], max_length=5)


class Block(Shape):
    form: Literal["paragraph", "list", "steps", "caveats"] = "paragraph"
    statements: list[Written] = Field([], max_length=16)


class Row(Shape):
    name: str = ""
    cells: list[Written] = Field([], max_length=6)


class Table(Shape):
    columns: list[str] = Field([], max_length=6)
    rows: list[Row] = Field([], max_length=15)


def statement_of(written: Written, shown: Listing, form: Form = "paragraph") -> Statement:
    """Its citations are kept as the model gave them, right or wrong: judging those is for review."""
    text, ids = visible_line(_MARKER.sub("", written.text)), shown.ids(written.findings)
    if not text and ids:
        finding = shown.findings[shown.numbers(ids[:1])[0] - 1]
        is_code = finding.evidence[0].form == "code" and form != "cell"
        own = "code" if is_code else "quote" if form == "paragraph" else form
        return Statement.of(finding).model_copy(update={"form": own})
    return Statement(
        text=text,
        findings=ids,
        kind="inference" if written.kind == "inference" else "observation",
        author="model",
        form=form,
        working=[Working.model_validate(dict(step)) for step in written.calculation],
    )


def statements_of(tables: list[Table], blocks: list[Block], shown: Listing, *, lead: int = 0) -> list[Statement]:
    """A table comes after the first `lead` blocks."""
    groups = [[statement_of(each, shown, _FORMS[block.form]) for each in block.statements] for block in blocks]
    said: dict[str, Statement] = {}
    groups = [[x for x in group if x.text and said.setdefault(x.text, x) is x] for group in groups]
    groups[lead:lead] = [list(_cells(table, shown)) for table in tables]
    for group in filter(None, groups):
        group[0].opens_block = True
    return [statement for group in groups for statement in group]


def _cells(table: Table, shown: Listing) -> Iterator[Statement]:
    """Only of rows that have a cell for each column, since a short row's cells may stand under the wrong ones."""
    columns, rows = list(map(visible_line, table.columns)), {visible_line(row.name): row.cells for row in table.rows}
    if rows and all(len(cells) == len(columns) - 1 for cells in rows.values()):
        columns = columns[1:]  # it gave the rows' names a heading
    for name, cells in rows.items():
        for column, cell in zip(columns, cells, strict=True) if len(cells) == len(set(columns)) == len(columns) else ():
            yield statement_of(cell, shown, "cell").model_copy(update={"row": name, "column": column})
