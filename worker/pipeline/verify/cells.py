"""A table's cell as a claim."""

from collections.abc import Iterator

CLAUSE = 4
"""Words from which a cell can say by itself what it measures."""


def readings(row: str, column: str, value: str) -> Iterator[str]:
    """It stands if one of these is borne out. Each names its row; a bare value needs its column too."""
    value = value.removesuffix(".")
    yield f"{row}, {column}: {value}."
    if len(value.split()) >= CLAUSE:
        yield f"{row}: {value}."
