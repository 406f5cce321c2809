"""A language model reads a row's clues once, for all its columns. What it says is checked like any other value."""

import re
from collections.abc import Sequence

from pydantic import Field

from ledger.records.matrix import Cell, Clue, MatrixRow, Proposal
from queue_specs.matrix import MAX_COLUMNS, Column, tokens_a_row
from worker.language.relation import NoJudgeError
from worker.models.chat.client import Model
from worker.models.chat.prompts import Prompt, Shape, clip, quoted, tokens
from worker.pipeline.matrix.judging import Backed, Judge, looked_up
from worker.pipeline.matrix.settling import settle
from worker.pipeline.matrix.subjects import Subject
from worker.pipeline.matrix.values import typed, whole_words
from worker.pipeline.matrix.wording import Wording

PURPOSE = "cells"
REPLY, REPLY_A_CELL, LONGEST_HEADING = 60, 70, 60
BAR = 0.8
"""The entailment that a value needs once the model has read it too."""
REFUSED = "What the language model read in its sources did not pass the check."
_FILL = """You fill one row of a table for someone who will act on it. For each column, give the number of the passage \
that states its value for this row's subject, and the value: the few words of that passage, copied exactly, with any \
unit. For a column with options, the value is one of them. Where passages give different values, give each. A passage \
may be about a namesake, a relative, a rival or a plan: take nothing from those. Never infer, calculate or recall. If \
no passage states a column's value, give that column passage 0 and an empty value."""


class Filled(Shape):
    column: int
    passage: int
    value: str


class Cells(Shape):
    cells: list[Filled] = Field(max_length=3 * MAX_COLUMNS)


def propose(model: Model, row: MatrixRow, columns: Sequence[Column]) -> list[Proposal] | None:
    """None if the model gave no reply."""
    lines = [f"Table: {clip(quoted(model.plan.question), 150)}", f"Row: {quoted(row.name)}"]
    lines += [f"Column {number}: {_described(column, row.name)}" for number, column in enumerate(columns, 1)]
    task, reply_tokens = "\n".join(lines), REPLY + REPLY_A_CELL * len(columns)
    room = tokens_a_row(len(columns)) - reply_tokens - Prompt(PURPOSE, _FILL, task, Cells, 0, [""]).tokens
    items: list[str] = []
    for number, clue in enumerate(row.clues, 1):
        if (room := room - tokens(item := _shown(number, clue)) - 1) < 0 and items:
            break
        items.append(item)
    if not (reply := model.ask(Prompt(PURPOSE, _FILL, task, Cells, reply_tokens, items))):
        return None
    return [
        Proposal(column=columns[each.column - 1].name, value=each.value, clue=each.passage - 1 if each.value else None)
        for each in reply.value.cells
        if 1 <= each.column <= len(columns) and (each.passage - 1 in reply.shown or not each.value)
    ]


def checked(row: MatrixRow, subject: Subject, columns: Sequence[Column], language: str) -> dict[str, Cell]:
    """The cells that the model's reading changes. What was looked up by its label needs no reader, and stays."""
    sources, cells = {source.id: source for source in row.sources}, {}
    for column in columns:
        judge = Judge(subject, Wording.of(subject, column, language), BAR)
        own, local = [each for each in row.proposals if each.column == column.name], row.cells[column.name]
        exact = looked_up(judge.wording, row.clues)
        read = [(each.value, row.clues[each.clue]) for each in own if each.clue is not None]
        try:
            passed = [backed for value, clue in read if (backed := _backed(judge, value, clue))]
        except NoJudgeError:
            continue
        if passed and (cell := settle([*exact, *passed], sources)):
            cells[column.name] = cell
        elif read and not local.values:
            cells[column.name] = Cell(state="not_found", reason=REFUSED)
        elif own and not read and local.values and not exact:
            cells[column.name] = Cell(state="not_found", reason="The language model found that its sources do not say.")
    return cells


def _backed(judge: Judge, said: str, clue: Clue) -> Backed | None:
    column, language = judge.wording.column, clue.language
    if column.type in ("yes_no", "choice"):
        wanted, backed = typed(column, said, language), judge.option(clue)
        return backed if wanted and backed and backed.value.text == wanted.text else None
    words = r"\s+".join(map(re.escape, said.removesuffix(".").split()))
    found = re.search(rf"(?<![a-z\d])(?<!\d[.,]){words}(?![a-z\d]|[.,]\d)", clue.text, re.IGNORECASE)
    value = found and typed(column, whole_words(clue.text, *found.span()), language, clue.unit)
    return judge.value(value, clue) if value else None


def _described(column: Column, row: str) -> str:
    options = column.choices or ["yes", "no"] * (column.type == "yes_no")
    kind = f"options: {'; '.join(options)}" if options else column.type
    return quoted(f"{column.name} ({kind}) {column.question.replace('{row}', row)}")


def _shown(number: int, clue: Clue) -> str:
    place = clip(quoted(" > ".join([*clue.evidence.context, *filter(None, [clue.evidence.dated])])), LONGEST_HEADING)
    text = f"{clue.label}: {clue.text} {clue.unit}" if clue.label else clue.text
    return f"[{number}] ({place}) {quoted(text)}"
