"""A matrix in a plan: its columns, its limits, and the work that a row may take."""

import math
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

ColumnType = Literal["text", "number", "date", "yes_no", "choice"]
MAX_ROWS, MAX_COLUMNS, LONGEST_ROW = 2000, 30, 300
RowName = Annotated[str, Field(min_length=1, max_length=LONGEST_ROW)]

ROW_FILES = (".csv", ".tsv", ".xlsx", ".xlsm", ".ods", ".xls")
COLUMNS_A_QUERY = 6
SECONDS_A_ROW, SECONDS_A_CELL = 20, 4
TOKENS_A_ROW, TOKENS_A_CELL = 1500, 500
"""The most that a row's one call to the model takes, with its reply."""


class Column(BaseModel):
    """One thing to find out about every row."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    name: str = Field(min_length=1, max_length=200, description="Its heading.")
    question: str = Field("", max_length=400, description="What it asks; {row} stands for the row's name.")
    type: ColumnType = Field("text", description="The kind of value.")
    choices: list[Annotated[str, Field(min_length=1, max_length=100)]] = Field(
        [], max_length=20, description="The values that a `choice` may have."
    )

    @model_validator(mode="after")
    def _choices_suit_the_type(self) -> Self:
        if self.choices and "type" not in self.model_fields_set:
            self.type = "choice"
        if self.type == "choice" and len(self.choices) < 2:
            raise ValueError(f"{self.name!r} is a choice, so it needs two or more 'choices'. List them")
        if self.choices and self.type != "choice":
            raise ValueError(f"{self.name!r} has 'choices', but its type is {self.type}. Make its type 'choice'")
        return self


def searches_a_row(columns: int) -> int:
    """One for the row's name, and one for each few columns."""
    return 1 + math.ceil(columns / COLUMNS_A_QUERY)


def tokens_a_row(columns: int) -> int:
    return TOKENS_A_ROW + TOKENS_A_CELL * columns


def usual_limits(rows: int, columns: int) -> dict[str, float]:
    return {
        "time_limit": 900.0 + rows * (SECONDS_A_ROW + SECONDS_A_CELL * columns),
        "token_limit": 60_000 + rows * tokens_a_row(columns),
        "max_sources": 1 + 2 * searches_a_row(columns),
    }
